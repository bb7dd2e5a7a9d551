/** The share of a cell at which the denser cells together hold `mass`. */
function levelHolding(shares: Float32Array, mass: number): number {
  let held = 0;
  return shares.toSorted().findLast((share) => (held += share) >= mass) ?? 0;
}

/** Around one square of neighbouring cells, clockwise from its top left. */
const CORNERS = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
] as const;

/** An SVG path, in a square of side `size`, around the densest cells that together hold `mass`. By marching squares. */
export function contour(shares: Float32Array, mass: number, size: number): string {
  const cells = Math.sqrt(shares.length);
  const level = levelHolding(shares, mass);
  if (level === 0) return '';
  // A Gaussian's logarithm is nearly straight across a cell, so a coarse grid gives a round line.
  const heights = shares.map((share) => Math.log(Math.max(share / level, 1e-20)));
  const place = (cell: number): string => ((size * (cell + 0.5)) / cells).toFixed(2);

  let path = '';
  for (let row = 0; row < cells - 1; row++) {
    for (let column = 0; column < cells - 1; column++) {
      const corner = ([right, down]: readonly [number, number]) => {
        const [x, y] = [column + right, row + down];
        return { x, y, height: heights[y * cells + x] ?? 0 };
      };
      let from = corner(CORNERS[3]);
      let crossings = 0;
      for (const to of CORNERS.map(corner)) {
        if (from.height > 0 !== to.height > 0) {
          const along = from.height / (from.height - to.height);
          const [x, y] = [from.x + along * (to.x - from.x), from.y + along * (to.y - from.y)];
          path += `${crossings++ % 2 ? 'L' : 'M'}${place(x)} ${place(y)}`;
        }
        from = to;
      }
    }
  }
  return path;
}
