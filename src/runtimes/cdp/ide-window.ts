import { Emitter, type Disposable } from '../../core/lifecycle';
import type { CdpEvent, DebugPort } from './debug-port';
import type { Point } from './results';

export interface Frame {
  id: string;
  parentId?: string;
  url: string;
  /** The CDP session of its process. On the desktop each webview has its own. */
  sessionId: string;
  contextId: number;
}

interface FrameTree {
  frame: Pick<Frame, 'id' | 'parentId' | 'url'>;
  childFrames?: FrameTree[];
}

interface Evaluated {
  result: { value?: unknown };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

interface Picture {
  data: string;
  metadata: { deviceWidth: number; deviceHeight: number };
  /** The number by which it is acknowledged. */
  sessionId: number;
}

const KEYS = {
  Enter: { code: 'Enter', windowsVirtualKeyCode: 13, text: '\r' },
  Backspace: { code: 'Backspace', windowsVirtualKeyCode: 8 },
};
const SHIFT = 8;
/** Text is readable, and a frame is some 100 KB. */
const JPEG = { format: 'jpeg', quality: 80 };

/** One window of an IDE: its frames, in whatever process they run, its keyboard and mouse, and its picture. */
export class IdeWindow {
  /** By session, the page's own JavaScript world in each frame. */
  private readonly contexts = new Map<string, Map<string, number>>();
  private readonly listeners: Disposable[];
  private readonly adopting: Promise<void>[] = [];
  private known?: Promise<Frame[]>;
  private focusHolders = 0;

  private readonly framesChanged = new Emitter();
  private readonly signalled = new Emitter<string>();
  private readonly gone = new Emitter();
  readonly onFramesChanged = this.framesChanged.on;
  /** The page has called `binding`. */
  readonly onSignal = this.signalled.on;
  /** The window was closed, or the IDE has quit. */
  readonly onGone = this.gone.on;

  private constructor(
    private readonly port: DebugPort,
    private readonly sessionId: string,
    readonly binding?: string,
  ) {
    this.listeners = [port.onEvent((event) => this.receive(event)), port.onClose(() => this.gone.fire())];
  }

  /** `binding` names a function that every frame gets, by which the page calls back. */
  static async attach(port: DebugPort, targetId: string, binding?: string): Promise<IdeWindow> {
    const { sessionId } = await port.send<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true });
    const window = new IdeWindow(port, sessionId, binding);
    await window.adopt(sessionId);
    // The webviews that are there already have been announced by now.
    await Promise.all(window.adopting.splice(0));
    return window;
  }

  /** The main frame comes first. */
  frames(): Promise<Frame[]> {
    return (this.known ??= this.listFrames());
  }

  async mainFrame(): Promise<Frame> {
    const main = (await this.frames()).find(({ parentId }) => !parentId);
    if (!main) throw new Error('The window is loading.');
    return main;
  }

  /** The same frame, in a world that shares only the DOM with the page. */
  async isolated(frame: Frame): Promise<Frame> {
    const world = { frameId: frame.id, worldName: 'muster' };
    const made = await this.port.send<{ executionContextId: number }>(
      'Page.createIsolatedWorld',
      world,
      frame.sessionId,
    );
    return { ...frame, contextId: made.executionContextId };
  }

  async evaluate({ sessionId, contextId }: Frame, expression: string): Promise<unknown> {
    const params = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails: thrown } = await this.port.send<Evaluated>('Runtime.evaluate', params, sessionId);
    if (thrown) throw new Error((thrown.exception?.description ?? thrown.text).split('\n')[0]);
    return result.value;
  }

  /** Where a frame's top left corner is in the window. */
  async originOf(frame: Frame): Promise<Point> {
    const frames = await this.frames();
    const parentOf = (child: Frame) => frames.find(({ id }) => id === child.parentId);
    const parent = parentOf(frame);
    if (!parent) return { x: 0, y: 0 };
    const owner = await this.port.send<object>('DOM.getFrameOwner', { frameId: frame.id }, parent.sessionId);
    const { model } = await this.port.send<{ model: { content: number[] } }>(
      'DOM.getBoxModel',
      owner,
      parent.sessionId,
    );
    // A box is measured from the outermost frame of its own process.
    let outermost = parent;
    for (let above = parentOf(parent); above?.sessionId === parent.sessionId; above = parentOf(above))
      outermost = above;
    const base = await this.originOf(outermost);
    return { x: base.x + model.content[0]!, y: base.y + model.content[1]! };
  }

  async click({ x, y }: Point): Promise<void> {
    await this.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y });
    for (const type of ['mousePressed', 'mouseReleased']) {
      await this.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
    }
  }

  async press(key: keyof typeof KEYS, { shift = false } = {}): Promise<void> {
    const fields = { key, ...KEYS[key], modifiers: shift ? SHIFT : 0 };
    await this.send('Input.dispatchKeyEvent', { ...fields, type: 'keyDown' });
    await this.send('Input.dispatchKeyEvent', { ...fields, type: 'keyUp', text: undefined });
  }

  insertText(text: string): Promise<void> {
    return this.send('Input.insertText', { text });
  }

  /** Editors and menus ignore a window in the background, so it believes itself focused while `work` runs. */
  async focused<T>(work: () => Promise<T>): Promise<T> {
    const emulate = (enabled: boolean) => this.send('Emulation.setFocusEmulationEnabled', { enabled });
    try {
      if (this.focusHolders++ === 0) await emulate(true);
      return await work();
    } finally {
      if (--this.focusHolders === 0) await emulate(false).catch(() => {});
    }
  }

  bringToFront(): Promise<void> {
    return this.send('Page.bringToFront');
  }

  /** A JPEG, in base64. */
  async screenshot(): Promise<string> {
    return (await this.send<{ data: string }>('Page.captureScreenshot', JPEG)).data;
  }

  /** Gives a screenshot each time that the window has been drawn. The next waits until `show` has resolved. */
  film(show: (jpeg: string, size: { width: number; height: number }) => Promise<unknown>): Disposable {
    const listener = this.port.onEvent(({ method, params, sessionId }) => {
      if (method !== 'Page.screencastFrame' || sessionId !== this.sessionId) return;
      const { data, metadata, sessionId: frame } = params as Picture;
      // Zoom makes the page's pixels larger than the window's.
      this.send<{ cssLayoutViewport: { clientWidth: number } }>('Page.getLayoutMetrics')
        .then(({ cssLayoutViewport: { clientWidth: width } }) =>
          show(data, { width, height: (width * metadata.deviceHeight) / metadata.deviceWidth }),
        )
        .catch(() => {})
        .then(() => this.send('Page.screencastFrameAck', { sessionId: frame }))
        .catch(() => {});
    });
    this.send('Page.startScreencast', JPEG).catch(() => {});
    return {
      dispose: () => {
        listener.dispose();
        this.send('Page.stopScreencast').catch(() => {});
      },
    };
  }

  async detach(): Promise<void> {
    for (const listener of this.listeners) listener.dispose();
    await this.port.send('Target.detachFromTarget', { sessionId: this.sessionId }).catch(() => {});
  }

  private send<Result = void>(method: string, params?: object): Promise<Result> {
    return this.port.send(method, params, this.sessionId);
  }

  private async adopt(sessionId: string): Promise<void> {
    this.contexts.set(sessionId, new Map());
    const iframes = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: 'iframe' }] };
    await Promise.all([
      this.binding && this.port.send('Runtime.addBinding', { name: this.binding }, sessionId),
      this.port.send('Runtime.enable', {}, sessionId),
      this.port.send('Page.enable', {}, sessionId),
      this.port.send('Target.setAutoAttach', iframes, sessionId),
    ]);
  }

  private async listFrames(): Promise<Frame[]> {
    const ofSession = async ([sessionId, contexts]: [string, Map<string, number>]) => {
      const flatten = ({ frame: { id, parentId, url }, childFrames = [] }: FrameTree): Frame[] => {
        const contextId = contexts.get(id);
        return [...(contextId ? [{ id, parentId, url, sessionId, contextId }] : []), ...childFrames.flatMap(flatten)];
      };
      // A webview may go at any moment, and its going is announced.
      const tree = await this.port.send<{ frameTree: FrameTree }>('Page.getFrameTree', {}, sessionId).catch(() => {});
      if (!tree) this.known = undefined;
      return tree ? flatten(tree.frameTree) : [];
    };
    return (await Promise.all([...this.contexts].map(ofSession))).flat();
  }

  private receive({ method, params, sessionId = '' }: CdpEvent): void {
    const { sessionId: child = '' } = params as { sessionId?: string };
    if (method === 'Target.detachedFromTarget' && child === this.sessionId) return this.gone.fire();
    const contexts = this.contexts.get(sessionId);
    if (!contexts) return;
    switch (method) {
      case 'Runtime.bindingCalled':
        return this.signalled.fire((params as { payload: string }).payload);
      case 'Target.attachedToTarget':
        this.adopting.push(this.adopt(child).catch(() => {}));
        return;
      case 'Target.detachedFromTarget':
        this.contexts.delete(child);
        break;
      case 'Runtime.executionContextCreated': {
        const { context } = params as { context: { id: number; auxData?: { isDefault: boolean; frameId: string } } };
        if (!context.auxData?.isDefault) return;
        contexts.set(context.auxData.frameId, context.id);
        break;
      }
      case 'Runtime.executionContextDestroyed':
        for (const [frameId, id] of contexts) {
          if (id === (params as { executionContextId: number }).executionContextId) contexts.delete(frameId);
        }
        break;
      case 'Runtime.executionContextsCleared':
        contexts.clear();
        break;
      case 'Page.frameNavigated':
      case 'Page.frameDetached':
        break;
      default:
        return;
    }
    this.known = undefined;
    this.framesChanged.fire();
  }
}
