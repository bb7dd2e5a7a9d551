import * as wasm from '../../../pkg/webgpu/conjoin.js';
import { Host, type Wasm } from './host.ts';
import { serve } from './serve.ts';

// This module has the CPU module's classes without the mixtures, which are never sent here.
serve(new Host(wasm as unknown as Wasm, 'webgpu'));
