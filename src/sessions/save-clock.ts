import { Throttle } from './throttle';

/** With the write itself, a crash costs under 250 ms of text. */
const SAVE_MS = 200;

interface Saver {
  save(): Promise<void>;
}

/** Has a window's sessions save at the same moment, so that ten cost the disk what one does. */
export class SaveClock {
  private readonly waiting = new Set<Saver>();
  private readonly throttle = new Throttle(SAVE_MS, () => {
    for (const saver of this.waiting) void saver.save();
    this.waiting.clear();
  });

  request(saver: Saver, urgent: boolean): void {
    this.waiting.add(saver);
    if (urgent) this.throttle.hurry();
    else this.throttle.request();
  }

  withdraw(saver: Saver): void {
    this.waiting.delete(saver);
    if (this.waiting.size === 0) this.throttle.cancel();
  }
}
