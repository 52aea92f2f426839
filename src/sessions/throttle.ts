/** Runs a job at once, and merges the requests that follow into at most one run per interval. */
export class Throttle {
  private immediate?: NodeJS.Immediate;
  private resting?: NodeJS.Timeout;
  private wanted = false;

  constructor(
    private readonly intervalMs: number,
    private readonly job: () => void,
  ) {}

  request(): void {
    if (this.resting) this.wanted = true;
    else this.hurry();
  }

  /** Does not wait for the interval, only for the rest of what has already arrived. */
  hurry(): void {
    // The interval may end before the immediate has run, and must then not cancel it for nothing.
    this.wanted = true;
    this.immediate ??= setImmediate(() => this.run());
  }

  cancel(): void {
    clearImmediate(this.immediate);
    clearTimeout(this.resting);
    this.immediate = this.resting = undefined;
    this.wanted = false;
  }

  private run(): void {
    this.cancel();
    this.resting = setTimeout(() => (this.wanted ? this.run() : this.cancel()), this.intervalMs);
    this.job();
  }
}
