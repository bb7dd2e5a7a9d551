import * as wasm from '../../../pkg/webgpu/conjoin.js';
import { GpuHost } from './gpu-host.ts';
import type { Wasm } from './host.ts';
import { serve } from './serve.ts';

// This module has the CPU module's classes without mixtures and conversion, which are never sent here.
serve(new GpuHost(wasm as unknown as Wasm, 'webgpu'));
