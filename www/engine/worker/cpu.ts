import * as wasm from '../../../pkg/cpu/conjoin.js';
import { Host } from './host.ts';
import { serve } from './serve.ts';

serve(new Host(wasm, 'cpu'));
