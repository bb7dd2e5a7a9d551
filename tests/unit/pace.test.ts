import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Pace } from '../../www/engine/worker/pace.ts';

/** Steps in each of eight frames, on a device whose step of four passes takes `stepMs`. */
function strides(stepMs: number, latency: number): number[] {
  const pace = new Pace(latency);
  return Array.from({ length: 8 }, () => {
    const steps = pace.steps(4);
    pace.record(4 * steps, latency + steps * stepMs);
    return steps;
  });
}

await test('a slow device takes one step a frame', () => {
  assert.deepEqual(strides(40, 0), [1, 1, 1, 1, 1, 1, 1, 1]);
});

await test('a fast device works up to a full frame', () => {
  assert.deepEqual(strides(1, 2), [1, 2, 4, 8, 16, 17, 17, 17]);
});

await test('a slow wait is spread over many steps', () => {
  assert.equal(strides(2, 100).at(-1), 50);
});
