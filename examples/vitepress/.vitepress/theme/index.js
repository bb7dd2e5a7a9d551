import 'conjoin/widget';

export { default } from 'vitepress/theme';
