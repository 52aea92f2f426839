// Calls the functions in providers/_helpers that Muster itself runs in a page.
import { join } from 'node:path';
import { loadModule } from '../../catalog/ide/load-module';
import type { Frame, IdeWindow } from './ide-window';
import type { Point } from './results';

export interface Identity {
  /** The path of its folder or workspace file. */
  workspace?: string;
  remote: boolean;
  /** Muster itself runs in this window. */
  own: boolean;
}

export interface InputState {
  kind: 'monaco' | 'field' | 'rich';
  text: string;
}

export interface Area {
  area?: string;
  input?: string;
  /** The starts of the last messages. */
  said?: string[];
  /** The frame is the chat's own webview. */
  wholeFrame?: boolean;
}

/** The button of a question that the user chose, and the question's other buttons. */
export interface Aim {
  label: string;
  others: string[];
}

interface Signatures {
  watch(binding: string, topic: string, selector?: string): void;
  identify(ownMark?: string): Identity;
  holdsText(text: string): boolean;
  matches(selector: string): boolean;
  chatArea(
    area: Area,
    question: 'holdsPoint' | 'showsLabels' | 'aim' | 'fence' | 'unfence',
    value?: Point | string[] | Aim | (Aim & Point),
  ): unknown;
  input(selector?: string, then?: 'paste' | 'caret', text?: string): InputState | undefined;
  inspect(question: 'pick' | 'query' | 'area' | 'size', value?: unknown): unknown;
}

export class PageFunctions {
  private readonly sources: Record<string, unknown>;
  private readonly tools: unknown;

  /** `helpers` is the built-in `_helpers` folder. */
  constructor(readonly helpers: string) {
    const load = (name: string) => loadModule(join(helpers, name), helpers) as object;
    this.sources = { ...load('bridge.js'), ...load('inspect.js') };
    this.tools = load('page-tools.js');
  }

  call<Name extends keyof Signatures>(
    window: IdeWindow,
    frame: Frame,
    name: Name,
    ...args: Parameters<Signatures[Name]>
  ): Promise<ReturnType<Signatures[Name]>> {
    const code = `(${this.sources[name]})((${this.tools})(), ...${JSON.stringify(args)})`;
    return window.evaluate(frame, code) as Promise<ReturnType<Signatures[Name]>>;
  }
}

/** An IDE update may turn a text box into a combo box, and it is still the same input. */
export const anyTextRole = (selector: string): string =>
  selector.replace(/\[role=(["']?)textbox\1\]/g, ':is([role="textbox"], [role="combobox"], [role="searchbox"])');
