import { SCRIPT } from '../../tests/browser/support/widgets.ts';
import type { Backend } from '../../www/api/types.ts';
import { median, milliseconds } from '../../www/bench/figures.ts';
import { atMost, type Findings, PEER, times } from '../findings.ts';
import type { Options } from '../options.ts';
import type { Stage } from '../stage.ts';

const CONCEPTS = 3;

export async function coldStart(stage: Stage, backend: Backend, options: Options): Promise<Findings> {
  const { card } = stage.subject();
  const job = { backend, card, setup: options.peers[backend], concepts: CONCEPTS, steps: card.sampling.steps };
  const rounds = options.rounds ?? (backend === 'cpu' ? 5 : 1);
  stage.subject().graph(CONCEPTS, job.setup);
  const [own, peer]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    own.push(
      await stage.visit(SCRIPT, (page) =>
        page.evaluate((it) => bench.conjoinFirstPicture(it.backend, it.card, it), job),
      ),
    );
    peer.push(
      await stage.visit('', (page) => page.evaluate((it) => bench.peerFirstPicture(it.setup, it.card, it), job)),
    );
  }
  const share = median(own) / median(peer);
  return {
    title: `The first finished picture, cold: ${stage.label(backend)}`,
    method:
      `From navigation to the canvas, for ${CONCEPTS} concepts and ${job.steps} steps, with empty caches; the median of ` +
      `${rounds}. The server is on the same machine, so the downloads cost next to nothing.`,
    head: ['Conjoin', PEER, "Share of the peer's time"],
    rows: [[milliseconds(median(own)), milliseconds(median(peer)), times(share)]],
    targets: backend === 'cpu' ? [atMost(`CPU: time to the first picture, against ${PEER}`, 0.5, [share], times)] : [],
  };
}
