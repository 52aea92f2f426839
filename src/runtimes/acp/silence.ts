/** Says when nothing has been heard for a while, and when something is heard again. */
export class SilenceWatch {
  private timer?: NodeJS.Timeout;
  private silent = false;

  constructor(
    private readonly afterMs: number,
    /** While it is the user's turn, the agent has reason to be quiet. */
    private readonly isExcused: () => boolean,
    private readonly onChange: (silent: boolean) => void,
  ) {}

  start(): void {
    this.timer = setTimeout(() => this.set(!this.isExcused()), this.afterMs).unref();
  }

  heard(): void {
    this.timer?.refresh();
    this.set(false);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.set(false);
  }

  private set(silent: boolean): void {
    if (silent !== this.silent) this.onChange((this.silent = silent));
  }
}
