import { join } from 'node:path';
import * as vscode from 'vscode';
import { Emitter } from '../../core/lifecycle';
import { messageOf } from '../../core/notice';
import type { TurnFile } from '../../review/attribute';
import type { Content, Version } from '../../review/content';
import type { Ledger } from '../../review/ledger';
import { placeHunks, type PlacedHunk } from '../../review/pending';
import type { Reviews } from '../../sessions/review/reviews';
import type { SessionReview } from '../../sessions/review/session-review';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { bytesOfDocument } from './create-reviews';
import { AWAITS_REVIEW } from './names';

/** A file that awaits review. */
export interface OpenFile {
  owner: SessionReview;
  file: TurnFile;
  uri: vscode.Uri;
}

export interface OpenHunk extends OpenFile {
  hunk: PlacedHunk;
}

/** By the path that the session was given, under which the editor knows the file too. */
export const uriOf = ({ state }: Session, path: string): vscode.Uri => vscode.Uri.file(join(state.cwd, path));

/** What awaits review in this window's sessions, kept at hand for the views. */
export class OpenChanges {
  private readonly bySession = new Map<Session, { owner: SessionReview; ledger: Ledger; files: OpenFile[] }>();
  private byPath = new Map<string, OpenFile[]>();
  private readonly sides = new WeakMap<TurnFile, Promise<[Content?, Content?]>>();
  private readonly placed = new WeakMap<
    vscode.TextDocument,
    { version: number; files: OpenFile[]; hunks: Promise<OpenHunk[]> }
  >();
  private readonly changed = new Emitter();
  readonly onChange = this.changed.on;
  private loading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly editor: Editor,
    private readonly reviews: Reviews,
  ) {
    const { sessions, context } = editor;
    const load = (session: Session) =>
      void (this.loading = Promise.all([this.loading, this.load(session)]).then(() => {}));
    context.subscriptions.push(
      reviews.onChange(load),
      sessions.onAdded(load),
      sessions.onRemoved(load),
      sessions.onChange(({ session, keys }) => (keys.includes('foreign') || keys.includes('open')) && load(session)),
    );
    sessions.list().forEach(load);
  }

  /** Resolves when all that is on disk by now is known here. */
  async current(): Promise<this> {
    await this.editor.sessions.restore();
    await this.loading;
    return this;
  }

  /** The sessions that have something to review. */
  sessions(): Session[] {
    return this.editor.sessions.list().filter((session) => this.filesOf(session).length > 0);
  }

  filesOf(session: Session): OpenFile[] {
    return this.bySession.get(session)?.files ?? [];
  }

  ledgerOf(session: Session): Ledger | undefined {
    return this.bySession.get(session)?.ledger;
  }

  /** Several, if several sessions have changed it. */
  at({ scheme, fsPath }: vscode.Uri): OpenFile[] {
    return (scheme === 'file' && this.byPath.get(fsPath)) || [];
  }

  get count(): number {
    return [...this.bySession.values()].reduce((sum, { files }) => sum + files.length, 0);
  }

  sidesOf({ owner, file }: OpenFile): Promise<[before?: Content, after?: Content]> {
    const read = async (version?: Version) =>
      version && { bytes: await owner.review.place.store.readOne(version.id), mode: version.mode };
    const sides = this.sides.get(file) ?? Promise.all([read(file.before), read(file.after)]);
    this.sides.set(file, sides);
    return sides;
  }

  /** The open hunks of a document as it stands, from the top. */
  hunksIn(document: vscode.TextDocument): Promise<OpenHunk[]> {
    const [files, known] = [this.at(document.uri), this.placed.get(document)];
    if (files.length === 0) return Promise.resolve([]);
    if (known?.version === document.version && known.files === files) return known.hunks;
    const place = async (open: OpenFile) => {
      const [[before, after], now] = await Promise.all([this.sidesOf(open), bytesOfDocument(document)]);
      return placeHunks(open.file, before, after, now).map((hunk) => ({ ...open, hunk }));
    };
    const hunks = Promise.all(files.map(place)).then((all) => all.flat().sort((a, b) => a.hunk.line - b.hunk.line));
    this.placed.set(document, { version: document.version, files, hunks });
    return hunks;
  }

  private async load(session: Session): Promise<void> {
    const isHere = () => this.editor.sessions.list().includes(session) && !session.state.foreign;
    try {
      const owner = isHere() ? await this.reviews.of(session) : undefined;
      const ledger = await owner?.review.read();
      if (owner && ledger && isHere()) {
        const files = ledger.pending.map((file) => ({ owner, file, uri: uriOf(session, file.path) }));
        this.bySession.set(session, { owner, ledger, files });
      } else if (!this.bySession.delete(session)) return;
      this.publish();
    } catch (error) {
      const notice = {
        severity: 'warning' as const,
        title: 'Its changes cannot be reviewed.',
        detail: messageOf(error),
      };
      session.emit({ type: 'banner', key: 'review', notice });
    }
  }

  private publish(): void {
    this.byPath = new Map();
    for (const open of [...this.bySession.values()].flatMap(({ files }) => files)) {
      const real = vscode.Uri.file(join(open.owner.review.place.folder, open.file.path));
      for (const path of new Set([open.uri.fsPath, real.fsPath]))
        this.byPath.set(path, [...(this.byPath.get(path) ?? []), open]);
    }
    const { workspaceState } = this.editor.context;
    const awaits = this.byPath.size > 0;
    if (workspaceState.get(AWAITS_REVIEW, false) !== awaits) void workspaceState.update(AWAITS_REVIEW, awaits);
    const setContext = (key: string, value: unknown) => void vscode.commands.executeCommand('setContext', key, value);
    setContext('muster.filesToReview', [...this.byPath.keys()]);
    setContext('muster.hasChanges', awaits);
    setContext(
      'muster.canRedo',
      [...this.bySession.values()].some(({ ledger }) => ledger.undos.length > 0),
    );
    this.changed.fire();
  }
}
