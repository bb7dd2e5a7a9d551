import { parseArgs } from 'node:util';

import type { Gpu } from '../scripts/browsers.ts';
import type { Backend } from '../www/api/types.ts';
import { CONCEPT_COUNTS, OBJECTS } from '../www/bench/workload.ts';
import { nameOf, PEER_SETUPS, type PeerSetup } from './peer/setups.ts';
import { MODELS } from './subjects.ts';

const USUAL_PARTS = ['cpu', 'webgpu', 'stock', 'waits', 'cold', 'download', 'main-thread', 'memory'] as const;
const PARTS = [...USUAL_PARTS, 'features', 'cold-webgpu', 'peer-setups'] as const;
const MAX_ROUNDS = 100;

export interface Options {
  parts: (typeof PARTS)[number][];
  models: string[];
  concepts: number[];
  /** Each part has its own default. */
  rounds?: number;
  gpu: Gpu;
  peers: Record<Backend, PeerSetup>;
}

const setupsOn = (backend: Backend): PeerSetup[] => PEER_SETUPS.filter((setup) => setup.backend === backend);

export const USAGE = `npm run bench -- [OPTIONS]

  --only PART,...    from ${PARTS.join(', ')}
                     [default: all but the last three]
  --models NAME,...  for the step times, from ${MODELS.join(', ')}
                     [default: all; the last is a download of 143 MB]
  --concepts N,...   for the step times, from 1 to ${OBJECTS.length} [default: ${CONCEPT_COUNTS.join(',')}]
  --rounds N         timed rounds
  --gpu KIND         software (SwiftShader, the default) or hardware
  --peer SETUP       how onnxruntime-web runs on WebGPU [default: the first]:
                     ${setupsOn('webgpu').map(nameOf).join(', ')}`;

function choose<Choice>(
  flag: string,
  text: string,
  choices: readonly Choice[],
  name: (choice: Choice) => string = String,
): Choice {
  const chosen = choices.find((choice) => name(choice) === text);
  if (chosen === undefined) throw new Error(`--${flag} takes ${choices.map(name).join(', ')}, not "${text}"`);
  return chosen;
}

function count(flag: string, text: string, most: number): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new Error(`--${flag} takes whole numbers from 1 to ${most}, not "${text}"`);
}

export function readOptions(args: string[]): Options {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    args,
    options: { only: text, models: text, concepts: text, rounds: text, gpu: text, peer: text },
  });
  const peer = (backend: Backend, name = setupsOn(backend).map(nameOf)[0] ?? ''): PeerSetup =>
    choose('peer', name, setupsOn(backend), nameOf);
  return {
    parts: values.only?.split(',').map((part) => choose('only', part, PARTS)) ?? [...USUAL_PARTS],
    models: values.models?.split(',').map((name) => choose('models', name, MODELS)) ?? MODELS,
    concepts: values.concepts?.split(',').map((number) => count('concepts', number, OBJECTS.length)) ?? CONCEPT_COUNTS,
    rounds: values.rounds === undefined ? undefined : count('rounds', values.rounds, MAX_ROUNDS),
    gpu: choose('gpu', values.gpu ?? 'software', ['software', 'hardware'] as const),
    peers: { cpu: peer('cpu'), webgpu: peer('webgpu', values.peer) },
  };
}
