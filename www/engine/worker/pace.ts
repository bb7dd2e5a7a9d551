const FRAME_MS = 1000 / 60;

/** Learns how much work fills a frame. Work is counted in network passes, so that it carries over between jobs. */
export class Pace {
  #passesPerFrame = 0;
  private readonly latency: number;

  /** `latency` is what a wait for the device costs when it has nothing to do. */
  constructor(latency = 0) {
    this.latency = latency;
  }

  /** Rounds up: a frame that runs late costs less than a worker that sits idle. */
  steps(passesPerStep: number): number {
    return Math.max(1, Math.ceil(this.#passesPerFrame / passesPerStep));
  }

  record(passes: number, elapsed: number): void {
    const fitting = (passes * Math.max(FRAME_MS, this.latency)) / Math.max(elapsed - this.latency, 0.1);
    // Timers are coarse, so one short measurement is not trusted far.
    this.#passesPerFrame = Math.min(fitting, 2 * Math.max(this.#passesPerFrame, passes));
  }
}
