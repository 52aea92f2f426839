export interface CallMessage<Method> {
  type: 'call';
  id?: number;
  method: Method;
  args: unknown[];
}

export interface ResultMessage {
  type: 'result';
  id: number;
  value?: unknown;
  error?: string;
}

type Args<Method> = Method extends (...args: infer List) => unknown ? List : never;
type Result<Method> = Method extends (...args: never[]) => infer Value ? Awaited<Value> : never;

/** Calls the host's methods by name. Pass each `result` message to `settle`. */
export class Caller<Methods> {
  /** Random, so that the answer to a call made before a reload matches none made after it. */
  private lastId = Math.floor(Math.random() * 2 ** 40);
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();

  constructor(private readonly post: (message: CallMessage<keyof Methods>) => void) {}

  call<Name extends keyof Methods>(method: Name, ...args: Args<Methods[Name]>): Promise<Result<Methods[Name]>> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.waiting.set(id, { resolve, reject });
      this.post({ type: 'call', id, method, args });
    });
  }

  /** Asks for no answer: the host reports a failure itself. */
  tell<Name extends keyof Methods>(method: Name, ...args: Args<Methods[Name]>): void {
    this.post({ type: 'call', method, args });
  }

  settle({ id, value, error }: ResultMessage): void {
    const call = this.waiting.get(id);
    this.waiting.delete(id);
    if (error === undefined) call?.resolve(value);
    else call?.reject(new Error(error));
  }
}
