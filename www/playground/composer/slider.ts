import type { Store } from '../state/store.ts';

/** One drag of a slider, or one run of key presses on it, is one gesture. */
export function followSlider(store: Store, slider: HTMLInputElement, onMove: (value: number) => void): void {
  slider.addEventListener('input', () => onMove(slider.valueAsNumber));
  for (const type of ['pointerup', 'touchend', 'blur']) slider.addEventListener(type, () => store.endGesture());
}
