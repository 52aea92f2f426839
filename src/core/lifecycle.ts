export interface Disposable {
  dispose(): void;
}

export type Subscribe<T> = (listener: (value: T) => void) => Disposable;

/** Tells its listeners at once and in order. */
export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  readonly on: Subscribe<T> = (listener) => {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of this.listeners) listener(value);
  }
}

/** The shape of VS Code's log channel, so that one can be passed as it is. */
export interface Log {
  trace(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}
