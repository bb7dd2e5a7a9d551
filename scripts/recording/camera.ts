import { expect, type Page } from '@playwright/test';

import type { Point } from '../../www/api/types.ts';
import type {} from '../../www/widget/index.ts';
import type { Shot } from './gif.ts';

declare global {
  /** Lets the picture take one more frame. Resolves to the share of the steps that is then done. */
  var advancePicture: () => Promise<number>;
}

/** Runs in the page. Sampling waits for an animation frame, so holding those back stops it for each screenshot. */
function holdFrames(): void {
  const waiting: FrameRequestCallback[] = [];
  globalThis.requestAnimationFrame = (callback) => waiting.push(callback);
  globalThis.advancePicture = () =>
    new Promise((resolve) => {
      const widget = document.querySelector('conjoin-sampler');
      if (widget?.state === 'done') resolve(1);
      widget?.addEventListener('progress', ({ detail }) => {
        if (detail.state === 'sampling') resolve(detail.step / detail.steps);
      });
      for (const callback of waiting.splice(0)) callback(performance.now());
    });
}

/** A screenshot has no pointer, so a dot stands for it. */
const pointerStyle = ([x, y]: Point, isDown: boolean): string => `html::after {
  content: ''; position: fixed; z-index: 9; left: ${x - 11}px; top: ${y - 11}px; width: 18px; height: 18px;
  border: 2px solid #fff; border-radius: 50%; background: rgb(20 22 28 / ${isDown ? 95 : 55}%); pointer-events: none;
}`;

/** Uses the page with a real mouse, and photographs it frame by frame, however slow the machine. */
export class Camera {
  readonly shots: Shot[] = [];
  #pointer: Point;
  #isDown = false;
  private readonly page: Page;

  private constructor(page: Page, pointer: Point) {
    this.page = page;
    this.#pointer = pointer;
  }

  /** Call before the page loads. */
  static async watch(page: Page, pointer: Point): Promise<Camera> {
    await page.addInitScript(holdFrames);
    return new Camera(page, pointer);
  }

  async shoot(milliseconds: number): Promise<void> {
    const png = await this.page.screenshot({ style: pointerStyle(this.#pointer, this.#isDown) });
    this.shots.push({ png, milliseconds });
  }

  /** Takes about `frames` shots on the way to the finished picture, and rests on that. */
  async develop(frames: number, rest: number): Promise<void> {
    for (let done = 0, taken = 0; done < 1; done = await this.page.evaluate(() => advancePicture())) {
      if (done * frames <= taken) continue;
      taken++;
      await this.shoot(130);
    }
    await expect(this.page.locator('conjoin-sampler')).toHaveAttribute('state', 'done');
    await this.shoot(rest);
  }

  /** Does something that changes the expression, and waits until the picture has begun to follow. */
  async change(act: () => Promise<unknown>): Promise<void> {
    const widget = this.page.locator('conjoin-sampler');
    const before = await widget.getAttribute('expression');
    await act();
    await expect(widget).not.toHaveAttribute('expression', before ?? '');
  }

  async glide(to: Point, frames = 7): Promise<void> {
    const [x, y] = this.#pointer;
    for (let frame = 1; frame <= frames; frame++) {
      const eased = (1 - Math.cos((Math.PI * frame) / frames)) / 2;
      this.#pointer = [Math.round(x + eased * (to[0] - x)), Math.round(y + eased * (to[1] - y))];
      const move = (): Promise<void> => this.page.mouse.move(...this.#pointer);
      if (this.#isDown) {
        await this.change(move);
        await this.page.evaluate(() => advancePicture());
      } else await move();
      await this.shoot(this.#isDown ? 110 : 60);
    }
  }

  async press(): Promise<void> {
    await this.page.mouse.down();
    this.#isDown = true;
    await this.shoot(160);
  }

  async release(): Promise<void> {
    await this.page.mouse.up();
    this.#isDown = false;
  }
}
