import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { DIST } from '../../scripts/site/paths.ts';
import type { Backend } from '../../www/api/types.ts';
import { atMost, type Findings, megabytes, PEER } from '../findings.ts';
import type { Options } from '../options.ts';
import { BUILDS } from '../peer/setups.ts';
import { PEER_PACKAGE, type Stage } from '../stage.ts';

const gzipped = (bytes: Uint8Array): number => gzipSync(bytes, { level: 9 }).length;
const ownFile = (path: string): number => gzipped(readFileSync(join(DIST, path)));
const peerFile = (name: string): number => gzipped(readFileSync(join(PEER_PACKAGE, 'dist', name)));

function row(engine: string, sizes: number[]): string[] {
  return [engine, ...[...sizes, sizes.reduce((sum, size) => sum + size)].map(megabytes)];
}

export function downloadSizes(stage: Stage, { peers }: Options): Findings {
  const [script, model] = [ownFile('conjoin.js'), ownFile('models/scenes.safetensors')];
  const modules = { cpu: ownFile('conjoin-cpu.wasm'), webgpu: ownFile('conjoin-webgpu.wasm') };
  const rows = (backend: Backend, name: string): string[][] => {
    const setup = peers[backend];
    const files = BUILDS[setup.build];
    const scripts = peerFile(files.script) + peerFile(`${files.module}.mjs`);
    return [
      row(`Conjoin, ${name}`, [script, modules[backend], model]),
      row(`${PEER}, ${name}`, [
        scripts,
        peerFile(`${files.module}.wasm`),
        gzipped(stage.subject().graph(3, setup).bytes),
      ]),
    ];
  };
  return {
    title: 'Download',
    method: 'For `scenes`, with gzip at level 9. Both engines hold the weights in as few bits as the model file does.',
    head: ['Engine', 'Scripts', 'wasm', 'Model', 'In all'],
    rows: [...rows('cpu', 'CPU'), ...rows('webgpu', 'WebGPU')],
    targets: [
      atMost('Download: all that a widget needs on the CPU', 1.4e6, [script + modules.cpu + model], megabytes),
      atMost('Download: the WebGPU module', 1.2e6, [modules.webgpu], megabytes),
    ],
  };
}
