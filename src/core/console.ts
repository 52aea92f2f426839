// What the provider console's page and its host say to each other.

/** In the pixels of the IDE's window. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface ConsoleState {
  provider: string;
  /** The IDE with its version, and its window's title. */
  window: string;
  frames: { id: string; name: string }[];
  scripts: string[];
  /** Why there is no connection, or no scripts. */
  problem?: string;
}

export interface Picked {
  frameId: string;
  /** For the element, then for its ancestors. */
  proposals: { selector: string; count: number }[];
}

export interface Matches {
  count: number;
  /** The first of them. One that is hidden has no box. */
  matches: { tag: string; text: string; box?: Box }[];
}

export interface RunReport {
  /** Indented JSON, or the error. */
  result: string;
  failed: boolean;
  ms: number;
  /** Where the result departs from the scripts' contract. */
  breaches: string[];
}

export interface Check {
  name: string;
  outcome: 'passed' | 'failed' | 'skipped';
  detail: string;
}

export type WizardStep = 'input' | 'user' | 'assistant' | 'busy' | 'approval' | 'buttons';

export interface ConsoleCalls {
  ready(): void;
  reconnect(): Promise<void>;
  /** `x` and `y` are fractions of the window. */
  pick(x: number, y: number): Promise<Picked | undefined>;
  query(frameId: string, selector: string): Promise<Matches>;
  /** `params` is JSON, or empty. */
  runScript(name: string, params: string): Promise<RunReport>;
  runEditor(frameId: string): Promise<RunReport>;
  edit(): Promise<void>;
  /** Resolves to what the new scripts read. */
  writeProvider(frameId: string, selectors: Partial<Record<WizardStep, string>>): Promise<RunReport>;
  verify(): Promise<void>;
}

export type ToConsole =
  | { type: 'state'; state: ConsoleState }
  /** A JPEG in base64, and the size of the window in its own pixels. */
  | { type: 'picture'; jpeg: string; width: number; height: number }
  | { type: 'checks'; checks: Check[] }
  | { type: 'result'; id: number; value?: unknown; error?: string };
