import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import { commentsPrompt, type ReviewComment } from '../../sessions/review/comments-prompt';
import type { Editor } from '../editor';
import { rangeOf } from './inline-review';
import { UNSENT_COMMENTS } from './names';
import type { OpenChanges, OpenHunk } from './open-changes';

/** The editor draws every comment once more for each request that overlaps another, as when sessions are restored. */
const SETTLE_MS = 100;

interface Note extends ReviewComment {
  sessionId: string;
  uri: string;
}

interface Shown extends vscode.Comment {
  note: Note;
}

/** The user's comments on changed lines. They are kept, also across a reload, until they are sent or deleted. */
export class Comments {
  private readonly controller = vscode.comments.createCommentController('muster.review', 'Muster');
  private readonly threads = new Map<Note, vscode.CommentThread>();

  constructor(
    private readonly editor: Editor,
    private readonly changes: OpenChanges,
  ) {
    const { controller } = this;
    controller.options = { prompt: 'Comment for the agent', placeHolder: 'What should the agent do here?' };
    const provider: vscode.CommentingRangeProvider = {
      async provideCommentingRanges(document) {
        const isNew = changes.at(document.uri).some(({ file }) => !file.before);
        if (isNew) return [new vscode.Range(0, 0, document.lineCount - 1, 0)];
        return (await changes.hunksIn(document)).map((open) => rangeOf(document, open));
      },
    };
    // Setting it makes the editor ask again.
    const setProvider = () => (controller.commentingRangeProvider = changes.count > 0 ? provider : undefined);
    let timer: NodeJS.Timeout | undefined;
    const refresh = () => {
      clearTimeout(timer);
      timer = setTimeout(setProvider, SETTLE_MS);
    };
    editor.context.subscriptions.push(controller, changes.onChange(refresh), { dispose: () => clearTimeout(timer) });
    refresh();
    for (const note of editor.context.workspaceState.get<Note[]>(UNSENT_COMMENTS, [])) this.show(note);
    this.publish();
  }

  async start({ uri, hunk }: OpenHunk): Promise<void> {
    const selection = new vscode.Range(hunk.line, 0, Math.max(hunk.line, hunk.end - 1), 0);
    const active = vscode.window.activeTextEditor;
    const view = active?.document.uri.fsPath === uri.fsPath ? active : await vscode.window.showTextDocument(uri);
    view.selection = new vscode.Selection(selection.start, selection.end);
    await vscode.commands.executeCommand('workbench.action.addComment');
  }

  async add({ thread, text }: vscode.CommentReply): Promise<void> {
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const { start, end } = thread.range ?? new vscode.Range(0, 0, 0, 0);
    const hunks = await this.changes.hunksIn(document);
    const open = hunks.find((hunk) => rangeOf(document, hunk).contains(start)) ?? this.changes.at(thread.uri)[0];
    if (!open) throw new Failure('This file no longer awaits review.', { detail: `Your comment was: ${text}` });
    const quote = document.getText(new vscode.Range(start.line, 0, end.line, Infinity));
    const place = { sessionId: open.owner.session.id, uri: thread.uri.toString(), path: open.file.path };
    this.show({ ...place, line: start.line, lastLine: end.line, quote, text }, thread);
    this.save();
  }

  delete({ note }: Shown): void {
    this.threads.get(note)?.dispose();
    this.threads.delete(note);
    this.save();
  }

  /** One prompt for each session that has comments. */
  async send(): Promise<void> {
    const notes = [...this.threads.keys()];
    if (notes.length === 0)
      throw new Failure('There are no comments to send.', { detail: 'Add one with Comment above a change.' });
    for (const id of new Set(notes.map(({ sessionId }) => sessionId))) {
      const session = await this.editor.sessions.open(id);
      const own = notes.filter(({ sessionId }) => sessionId === id);
      session.send({ text: commentsPrompt(own) });
      for (const note of own) this.delete(this.threads.get(note)!.comments[0] as Shown);
      await this.editor.views.show(session);
    }
  }

  private show(note: Note, thread?: vscode.CommentThread): void {
    thread ??= this.controller.createCommentThread(
      vscode.Uri.parse(note.uri),
      new vscode.Range(note.line, 0, note.lastLine, 0),
      [],
    );
    const comment: Shown = {
      note,
      body: note.text,
      mode: vscode.CommentMode.Preview,
      author: { name: 'You' },
      label: 'not sent yet',
    };
    thread.comments = [comment];
    thread.label = 'Comment for the agent';
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(note, thread);
  }

  private save(): void {
    void this.editor.context.workspaceState.update(UNSENT_COMMENTS, [...this.threads.keys()]);
    this.publish();
  }

  private publish(): void {
    void vscode.commands.executeCommand('setContext', 'muster.hasComments', this.threads.size > 0);
  }
}
