import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../core/notice';
import type { Claims } from '../../review/claims';
import { reviewObserver } from '../../sessions/review/review-observer';
import type { Reviews } from '../../sessions/review/reviews';
import { RulesObserver } from '../../sessions/review/rules-observer';
import { musterHome } from '../../system/paths';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { showError } from '../messages';
import { AWAITS_REVIEW, rulesSetting, SNAPSHOT_SCHEME, UNSENT_COMMENTS } from './names';
import type { ReviewUi } from './review-ui';

/** Each is `muster.<name>`. */
const COMMANDS = [
  'reviewChanges',
  'openChange',
  'undoLastTurn',
  'redo',
  'checkpoint',
  'keepAll',
  'undoAll',
  'keepFile',
  'undoFile',
  'keepHunk',
  'undoHunk',
  'nextChange',
  'previousChange',
  'commentOnChange',
  'addComment',
  'deleteComment',
  'sendComments',
  'newWorktreeSession',
  'applyWorktree',
  'openWorktree',
  'removeWorktree',
  'continueWith',
  'editRules',
] as const;
const ACTIONS = ['review-changes', 'review-file', 'rewind', 'redo', 'create-rule', 'edit-rules', 'hand-off'] as const;

export type CommandName = (typeof COMMANDS)[number];
export type ActionName = (typeof ACTIONS)[number];

const snapshotsFolder = () => join(musterHome(), 'snapshots');

export function register(editor: Editor): void {
  const { context, sessions, log } = editor;
  let loadingClaims: Promise<Claims> | undefined;
  const claims = () =>
    (loadingClaims ??= import('../../review/claims').then(({ Claims }) => new Claims(snapshotsFolder())));
  const rules = new RulesObserver({
    setting: rulesSetting,
    memory: context.globalState,
    providers: editor.catalog,
    log,
  });

  let loadingReviews: Promise<Reviews> | undefined;
  const reviews = () =>
    (loadingReviews ??= import('./create-reviews').then(async ({ createReviews }) => {
      const made = createReviews(editor, await claims());
      const first = made.onChange(() => (first.dispose(), ui().catch(showError)));
      return made;
    }));
  let loadingUi: Promise<ReviewUi> | undefined;
  const ui = (): Promise<ReviewUi> =>
    (loadingUi ??= Promise.all([import('./review-ui'), reviews()]).then(([{ createReviewUi }, made]) =>
      createReviewUi(editor, made, view, changed),
    ));

  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<never>('muster.changes', {
    canSelectMany: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: async (node) => (await (await ui()).tree.children(node)) as never[],
      getTreeItem: async (node) => (await ui()).tree.item(node),
    },
  });

  for (const name of COMMANDS) {
    addCommand(editor, `muster.${name}`, async (...args: never[]) => (await ui()).commands[name](...args));
  }
  for (const name of ACTIONS)
    sessions.addAction(name, async (session, arg = '') => (await ui()).actions[name](session, arg));

  context.subscriptions.push(
    changed,
    view,
    sessions.observe(rules),
    sessions.observe(reviewObserver(reviews, log)),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('muster.rules')) for (const session of sessions.list()) rules.check(session);
    }),
    snapshotFiles(ui),
    ...claimUsersWrites(editor, claims),
  );
  const { workspaceState } = context;
  if (workspaceState.get(AWAITS_REVIEW) || workspaceState.get(UNSENT_COMMENTS, []).length > 0)
    context.subscriptions.push(onFirstFileShown(ui));
}

/** A snapshot cannot tell who wrote a file, but the editor knows when the user did. */
function claimUsersWrites({ log }: Editor, claims: () => Promise<Claims>): vscode.Disposable[] {
  const claim = (...uris: vscode.Uri[]) => {
    if (!existsSync(snapshotsFolder())) return;
    // The write came before its event, and so before a snapshot that starts in this same millisecond.
    const at = new Date(Date.now() - 1);
    for (const { scheme, fsPath } of uris) {
      if (scheme === 'file')
        claims()
          .then((made) => made.addUsers(fsPath, at))
          .catch((error) => log.warn(`Noting a save failed: ${messageOf(error)}`));
    }
  };
  const { workspace } = vscode;
  return [
    // A turn may end between the write and the event that follows it.
    workspace.onWillSaveTextDocument(({ document }) => claim(document.uri)),
    workspace.onDidSaveTextDocument(({ uri }) => claim(uri)),
    workspace.onDidSaveNotebookDocument(({ uri }) => claim(uri)),
    workspace.onDidCreateFiles(({ files }) => claim(...files)),
    workspace.onDidDeleteFiles(({ files }) => claim(...files)),
    workspace.onDidRenameFiles(({ files }) => claim(...files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]))),
  ];
}

/** The old sides of diffs. It is there from the start, since a reloaded window opens its diffs again. */
function snapshotFiles(ui: () => Promise<ReviewUi>): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const readFile = async (uri: vscode.Uri) => (await ui()).sides.read(uri);
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changed.event,
    watch(uri) {
      const watching = ui().then(({ sides }) =>
        sides.watch(uri, () => changed.fire([{ type: vscode.FileChangeType.Changed, uri }])),
      );
      return { dispose: () => void watching.then((watch) => watch.dispose()) };
    },
    stat: async (uri) => ({
      type: vscode.FileType.File,
      ctime: 0,
      mtime: Date.now(),
      size: (await readFile(uri)).length,
    }),
    readFile,
    readDirectory: refuse,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(SNAPSHOT_SCHEME, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}

/** Brings back what awaited review when the window closed, once there is a file to show it in. */
function onFirstFileShown(load: () => Promise<unknown>): vscode.Disposable {
  const waiting = vscode.languages.registerCodeLensProvider(
    { scheme: 'file' },
    { provideCodeLenses: () => load().then(() => void waiting.dispose()) },
  );
  return waiting;
}
