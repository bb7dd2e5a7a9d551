import { slowConfig } from '../browser/support/outside.ts';

export default slowConfig;
