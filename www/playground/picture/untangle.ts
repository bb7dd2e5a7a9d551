// Keeps every mark on the picture in sight and within reach, however many share a spot.

const GAP = 2;
/** Each ring on the same spot as others is smaller than the last by this factor. */
const NESTING = 0.8;
const SAME_SPOT = 8;

interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

const overlap = (a: Rectangle, b: Rectangle): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The free place within `bounds` that is nearest to where `wanted` is. */
function freePlace({ x, y, width, height }: Rectangle, bounds: Rectangle, taken: Rectangle[]): Rectangle {
  const within = (left: number, top: number): Rectangle => ({
    x: Math.max(bounds.x, Math.min(left, bounds.x + bounds.width - width)),
    y: Math.max(bounds.y, Math.min(top, bounds.y + bounds.height - height)),
    width,
    height,
  });
  const home = within(x, y);
  const beside = taken.flatMap((other) => [
    within(home.x, other.y + other.height + GAP),
    within(home.x, other.y - height - GAP),
    within(other.x + other.width + GAP, other.y),
    within(other.x - width - GAP, other.y),
  ]);
  const distance = (place: Rectangle): number => Math.hypot(place.x - home.x, place.y - home.y);
  const places = [home, ...beside].sort((a, b) => distance(a) - distance(b));
  return places.find((place) => !taken.some((other) => overlap(place, other))) ?? home;
}

export function untangle(frame: HTMLElement): void {
  const rings = [...frame.querySelectorAll<HTMLElement>('.ring')];
  const centres = rings.map((ring) => {
    const { x, y, width, height } = ring.getBoundingClientRect();
    return [x + width / 2, y + height / 2] as const;
  });
  centres.forEach(([x, y], index) => {
    const under = centres.slice(0, index).filter((other) => Math.hypot(other[0] - x, other[1] - y) < SAME_SPOT);
    rings[index]?.style.setProperty('--nesting', String(NESTING ** under.length));
  });

  const handles = [...frame.querySelectorAll<HTMLElement>('.tag, .corner')];
  for (const { style } of handles) style.transform = '';
  const bounds = frame.getBoundingClientRect();
  const taken: Rectangle[] = [];
  for (const [{ style }, wanted] of handles.map((handle) => [handle, handle.getBoundingClientRect()] as const)) {
    const place = freePlace(wanted, bounds, taken);
    taken.push(place);
    style.transform = `translate(${place.x - wanted.x}px, ${place.y - wanted.y}px)`;
  }
}
