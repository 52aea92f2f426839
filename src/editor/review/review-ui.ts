import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import { isRewound, titleOf } from '../../core/state';
import type { Reviews } from '../../sessions/review/reviews';
import { countFiles, type SessionReview } from '../../sessions/review/session-review';
import { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { inform, pick } from '../messages';
import { sessionFor } from '../sessions/pick-session';
import { checkTrusted } from '../workspace';
import { ChangeNode, ChangesTree } from './changes-tree';
import { Comments } from './comments';
import { createRule, editRules } from './create-rule';
import { liveDiff, showDiff, showTurn, Sides } from './diffs';
import { goToChange, hunkFor } from './hunk-commands';
import { showInlineReview } from './inline-review';
import { OpenChanges, type OpenFile } from './open-changes';
import type { ActionName, CommandName } from './register';
import { ReviewTab } from './review-tab';
import { redo, rewindTo, showConflictsOf, undoFiles, undoLastTurn } from './undo-commands';
import { groupsOf } from './wording';

/** Long enough to be read. */
const STATUS_MS = 3000;

export interface ReviewUi {
  tree: ChangesTree;
  sides: Sides;
  commands: Record<CommandName, (...args: never[]) => unknown>;
  actions: Record<ActionName, (session: Session, arg: string) => unknown>;
}

function turnOf(session: Session, arg: string): number {
  const index = /^\d+$/.test(arg) ? Number(arg) : Infinity;
  if (index >= session.journal.total) throw new Failure('This session has no such turn.');
  return index;
}

/** All of review that shows in the editor. It is made when there is first something to show. */
export function createReviewUi(
  editor: Editor,
  reviews: Reviews,
  view: vscode.TreeView<never>,
  treeChanged: vscode.EventEmitter<void>,
): ReviewUi {
  const { context, sessions, views } = editor;
  const changes = new OpenChanges(editor, reviews);
  const comments = new Comments(editor, changes);
  const tab = new ReviewTab(editor, changes);
  showInlineReview(editor, changes);
  context.subscriptions.push(
    changes.onChange(() => {
      const { count } = changes;
      // Not a badge: the activity bar would add it to the count of agents that are waiting.
      view.description = count > 0 ? countFiles(count) : undefined;
      treeChanged.fire();
    }),
    sessions.onChange(({ session, previous }) => {
      if (titleOf(previous) !== titleOf(session.state) && changes.filesOf(session).length > 0) treeChanged.fire();
    }),
  );
  void changes.current();

  const worktrees = async () => new (await import('./worktree-commands')).WorktreeCommands(editor, reviews.worktrees);
  const handOff = async (owner: SessionReview) => (await import('./hand-off')).handOff(editor, owner);

  /** A command about one session: the one that was clicked on, the only one that it could mean, or the one in use. */
  const onSession =
    (placeHolder: string, run: (owner: SessionReview) => unknown, suits: (session: Session) => unknown = () => true) =>
    async (target?: unknown) => {
      checkTrusted();
      await changes.current();
      const suited = sessions.list().filter(suits);
      const inUse = tab.inFront ?? views.inUse;
      const plainly = inUse && suited.includes(inUse) ? inUse : suited.length === 1 ? suited[0] : undefined;
      const named =
        target instanceof ChangeNode
          ? target.session
          : target instanceof Session || typeof target === 'string'
            ? target
            : plainly;
      const session =
        !named && suited.length > 1
          ? await pickAmong(suited, placeHolder)
          : await sessionFor(editor, named, placeHolder);
      if (session) await run(await reviews.of(session));
    };
  const hasChanges = (session: Session) => changes.filesOf(session).length > 0;

  /** A command about files: the rows that were selected, or the file in the editor. */
  const onFiles =
    (run: (owner: SessionReview, paths: string[]) => unknown) => async (target?: unknown, selection?: unknown) => {
      await changes.current();
      const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
      const nodes = Array.isArray(selection) && selection.includes(target) ? (selection as ChangeNode[]) : [target];
      const files = nodes.flatMap((node) => (node instanceof ChangeNode ? node.files : uri ? changes.at(uri) : []));
      if (files.length === 0) throw new Failure('No change awaits review in this file.');
      for (const owner of new Set(files.map((open) => open.owner))) {
        await run(
          owner,
          files.flatMap((open) => (open.owner === owner ? open.file.path : [])),
        );
      }
    };

  async function reviewChanges(owner: SessionReview): Promise<void> {
    await owner.settle();
    const files = (await changes.current()).filesOf(owner.session);
    if (files.length === 0) return inform('No change awaits review.');
    await tab.show(
      owner.session,
      groupsOf(files, ({ file }) => file).flatMap((group) => group.files.map(liveDiff)),
    );
  }

  async function undoHunk(target?: unknown): Promise<void> {
    const { owner, hunk } = await hunkFor(changes, target);
    await showConflictsOf(owner, await owner.undoHunk(hunk.ref), 'Undid the change.');
  }

  return {
    tree: new ChangesTree(changes),
    sides: new Sides(reviews.root, changes),
    commands: {
      reviewChanges: onSession('Session to review', reviewChanges, hasChanges),
      openChange: (node: ChangeNode) => showDiff(liveDiff(node.files[0] as OpenFile), 'to review'),
      undoLastTurn: onSession('Session whose last turn to undo', undoLastTurn),
      redo: onSession('Session to redo in', redo, (session) => changes.ledgerOf(session)?.undos.length),
      checkpoint: onSession('Session to set a checkpoint in', async ({ turns }) => {
        await turns.checkpoint();
        vscode.window.setStatusBarMessage('$(check) Checkpoint set', STATUS_MS);
      }),
      keepAll: onSession(
        'Session whose changes to keep',
        (owner) => owner.keep(changes.filesOf(owner.session).map(({ file }) => file.path)),
        hasChanges,
      ),
      undoAll: onSession('Session whose changes to undo', (owner) => undoFiles(owner), hasChanges),
      keepFile: onFiles((owner, paths) => owner.keep(paths)),
      undoFile: onFiles(undoFiles),
      keepHunk: (target?: unknown) => hunkFor(changes, target).then(({ owner, hunk }) => owner.keepHunk(hunk.ref)),
      undoHunk,
      nextChange: () => goToChange(changes, 1),
      previousChange: () => goToChange(changes, -1),
      commentOnChange: async (target?: unknown) => comments.start(await hunkFor(changes, target)),
      addComment: comments.add.bind(comments),
      deleteComment: comments.delete.bind(comments),
      sendComments: () => comments.send(),
      newWorktreeSession: async () => (await worktrees()).start(),
      applyWorktree: async (target?: unknown) => (await worktrees()).apply(target),
      openWorktree: async (target?: unknown) => (await worktrees()).open(target),
      removeWorktree: async (target?: unknown) => (await worktrees()).remove(target),
      continueWith: onSession('Session to hand over', handOff),
      editRules,
    },
    actions: {
      'review-changes': async (session, turn) => showTurn(changes, await reviews.of(session), turnOf(session, turn)),
      async 'review-file'(session, arg) {
        const [turn = '', path = ''] = arg.split(/:(.*)/s);
        await showTurn(changes, await reviews.of(session), turnOf(session, turn), path);
      },
      async rewind(session, turn) {
        checkTrusted();
        const index = turnOf(session, turn);
        if (isRewound(session.state, index)) throw new Failure('That turn has been undone already.');
        await rewindTo(await reviews.of(session), index);
      },
      redo: async (session) => (checkTrusted(), redo(await reviews.of(session))),
      'create-rule': (session, requestId) => createRule(editor, session, requestId),
      'edit-rules': editRules,
      'hand-off': async (session) => handOff(await reviews.of(session)),
    },
  };
}

async function pickAmong(sessions: Session[], placeHolder: string): Promise<Session | undefined> {
  const rows = sessions.map((session) => ({
    session,
    label: titleOf(session.state),
    description: session.state.providerName,
  }));
  return (await pick(rows, { placeHolder }))?.session;
}
