// Measures Conjoin beside onnxruntime-web in one Chromium, and prints Markdown. A missed target is reported, not failed.
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

import { markdownTable } from '../www/bench/figures.ts';
import { type Findings, PEER, type Target } from './findings.ts';
import { type Options, readOptions, USAGE } from './options.ts';
import { coldStart } from './parts/cold.ts';
import { downloadSizes } from './parts/download.ts';
import { features } from './parts/features.ts';
import { mainThread } from './parts/main-thread.ts';
import { memoryUse } from './parts/memory.ts';
import { stepTimes } from './parts/steps.ts';
import { waits } from './parts/waits.ts';
import { PEER_SETUPS } from './peer/setups.ts';
import type { Rival } from './race.ts';
import { PEER_PACKAGE, Stage } from './stage.ts';
import { IMPORTED } from './subjects.ts';

function machine({ browser, adapter }: Stage): string {
  const { version } = JSON.parse(readFileSync(join(PEER_PACKAGE, 'package.json'), 'utf8')) as { version: string };
  const warning = adapter?.isSoftware ? ' (software: its times say nothing of a real GPU)' : '';
  const processor = `${cpus()[0]?.model.trim() ?? 'unknown'}, ${cpus().length} logical cores`;
  return markdownTable(
    ['Processor', 'WebGPU adapter', 'Chromium', PEER],
    [[processor, (adapter?.name ?? 'none') + warning, browser.version(), version]],
  );
}

async function* measure(stage: Stage, options: Options): AsyncGenerator<Findings> {
  const { parts, peers } = options;
  for (const name of options.models) {
    for (const backend of ['cpu', 'webgpu'] as const) {
      const rivals: Rival[] = PEER_SETUPS.filter((setup) =>
        parts.includes('peer-setups') ? setup.backend === backend : parts.includes(backend) && setup === peers[backend],
      );
      if (backend === 'webgpu' && parts.includes('stock') && name === 'scenes') rivals.push('checks');
      if (backend === 'cpu' && name !== IMPORTED && rivals.length > 0) rivals.unshift('floats');
      if (rivals.length > 0) yield await stepTimes(stage, { subject: stage.subject(name), backend, rivals }, options);
    }
  }
  if (parts.includes('waits')) yield await waits(stage, options);
  if (parts.includes('features')) yield await features(stage, options);
  if (parts.includes('cold')) yield await coldStart(stage, 'cpu', options);
  if (parts.includes('cold-webgpu')) yield await coldStart(stage, 'webgpu', options);
  if (parts.includes('download')) yield downloadSizes(stage, options);
  if (parts.includes('main-thread')) yield await mainThread(stage, options);
  if (parts.includes('memory')) yield await memoryUse(stage, options);
}

async function report(options: Options): Promise<void> {
  const stage = await Stage.start(options);
  try {
    console.log(machine(stage));
    const targets: Target[] = [];
    for await (const { title, method, head, rows, targets: own } of measure(stage, options)) {
      console.log(`\n## ${title}\n\n${method}\n\n${markdownTable(head, rows)}`);
      targets.push(...own);
    }
    const rows = targets.map(({ measure, target, measured, isMet }) => [
      measure,
      target,
      measured,
      isMet ? 'yes' : 'NO',
    ]);
    if (rows.length > 0) console.log(`\n## Targets\n\n${markdownTable(['Measure', 'Target', 'Worst', 'Met'], rows)}`);
  } finally {
    await stage.stop();
  }
}

function optionsOrExit(args: string[]): Options {
  try {
    return readOptions(args);
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const args = process.argv.slice(2);
if (args.includes('--help')) console.log(USAGE);
else await report(optionsOrExit(args));
