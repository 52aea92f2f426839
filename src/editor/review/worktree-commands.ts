import { join } from 'node:path';
import * as vscode from 'vscode';
import { offerSameTrust } from '../../catalog/folder-trust';
import { Failure, messageOf } from '../../core/notice';
import { kindOf, type Change } from '../../review/content';
import type { Worktree, Worktrees } from '../../review/worktrees';
import { countFiles } from '../../sessions/review/session-review';
import { Session } from '../../sessions/session';
import { isInside } from '../../system/paths';
import type { Editor } from '../editor';
import { ask, askText, inform, notify, pick, withProgress } from '../messages';
import { pickProvider } from '../providers/pick-provider';
import { checkTrusted, chooseFolder } from '../workspace';
import { showConflicts } from './undo-commands';
import { listed } from './wording';

const folderOf = ({ path, prefix }: Worktree): string => join(path, prefix, '.');

const listChanges = (changes: Change[], large: string[]): string =>
  listed([
    ...changes.map((change) => `${change.path}  (${kindOf(change)})`),
    ...large.map((path) => `${path}  (too large to apply)`),
  ]);

/** Runs the user's own command line as a task, where its output can be read. Resolves to its exit code. */
function setUp(command: string, worktree: Worktree): Promise<number | undefined> {
  const execution = new vscode.ShellExecution(command, {
    cwd: folderOf(worktree),
    env: { MUSTER_MAIN_FOLDER: worktree.main },
  });
  const name = `Set up ${worktree.branch}`;
  const task = new vscode.Task({ type: 'shell' }, vscode.TaskScope.Workspace, name, 'Muster', execution, []);
  task.presentationOptions = { focus: false, showReuseMessage: false };
  return new Promise((resolve, reject) => {
    const listening = vscode.Disposable.from(
      vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => execution.task.name === name && end(exitCode)),
      vscode.tasks.onDidEndTask(({ execution }) => execution.task.name === name && end(undefined)),
    );
    const end = (code?: number) => (listening.dispose(), resolve(code));
    vscode.tasks.executeTask(task).then(undefined, (error) => (listening.dispose(), reject(error)));
  });
}

export class WorktreeCommands {
  constructor(
    private readonly editor: Editor,
    private readonly worktrees: Worktrees,
  ) {}

  async start(): Promise<void> {
    const { editor } = this;
    checkTrusted();
    const folder = await chooseFolder();
    const ways = [
      { label: 'Chat', iconPath: new vscode.ThemeIcon('comment-discussion'), way: 'chat' as const },
      { label: 'Terminal', iconPath: new vscode.ThemeIcon('terminal'), way: 'terminal' as const },
    ];
    const way = folder && (await pick(ways, { title: 'New Session in Worktree' }))?.way;
    const providerId = way && (await pickProvider(editor, way));
    if (!folder || !way || !providerId) return;
    const name = await askText({
      title: 'New Session in Worktree',
      placeHolder: 'What it is for, in a few words (optional)',
      prompt: 'It starts from the last commit, without your uncommitted changes.',
    });
    if (name === undefined || !(await this.mayRunFilters(folder))) return;

    const settings = vscode.workspace.getConfiguration('muster.worktree');
    const worktree = await withProgress('Making the worktree…', () =>
      this.worktrees.create(folder, name, settings.get('copy')),
    );
    const command = settings.get('setup', '').trim();
    const code = command ? await setUp(command, worktree) : 0;
    if (code !== 0)
      void notify(
        'warning',
        `The set-up command ${code ? `failed with exit code ${code}` : 'did not finish'}. Its output is in the terminal.`,
      );
    await this.offerTrust(providerId, worktree).catch((error) =>
      editor.log.warn(`The agent's trust is unchanged: ${messageOf(error)}`),
    );

    const session = await editor.sessions.create({
      providerId,
      way,
      cwd: folderOf(worktree),
      folder,
      name: name.trim() || undefined,
    });
    session.emit({
      type: 'notice',
      notice: {
        severity: 'info',
        title: `This session works in its own worktree, on the branch ${worktree.branch}.`,
        detail: '"Muster: Apply Worktree to Main Folder" brings its changes over.',
      },
    });
    await editor.views.show(session);
  }

  async apply(target: unknown): Promise<void> {
    const worktree = await this.choose(target, 'Worktree to apply');
    if (!worktree) return;
    const { changes, large } = await this.worktrees.unapplied(worktree);
    if (changes.length === 0) return inform(`${worktree.branch} has nothing new to apply.`);
    const detail = `${listChanges(changes, large)}\n\nThey are merged into the files in ${worktree.main}. Nothing is staged or committed.`;
    if (!(await ask('info', `Apply the changes of ${worktree.branch}?`, detail, 'Apply'))) return;
    const outcome = await this.worktrees.apply(worktree);
    const done = `Applied ${countFiles(outcome.changed.length)} from ${worktree.branch}.`;
    if (!(await showConflicts(this.worktrees.storeOf(worktree), worktree.main, outcome, done))) inform(done);
  }

  async open(target: unknown): Promise<void> {
    const worktree = await this.choose(target, 'Worktree to open');
    if (worktree)
      await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folderOf(worktree)), {
        forceNewWindow: true,
      });
  }

  async remove(target: unknown): Promise<void> {
    const { sessions } = this.editor;
    const worktree = await this.choose(target, 'Worktree to remove');
    if (!worktree) return;
    if (sessions.list().some(({ state }) => state.inTurn && isInside(worktree.path, state.cwd)))
      throw new Failure('An agent is working in this worktree.', { detail: 'Stop it first.' });
    const { changes, large, tree } = await this.worktrees.unapplied(worktree);
    const holdsWork = changes.length + large.length > 0;
    const question = holdsWork
      ? `${worktree.branch} holds work that has not been applied. Remove it anyway?`
      : `Remove the worktree of ${worktree.branch}?`;
    const detail = `${holdsWork ? listChanges(changes, large) : 'All its changes are in the main folder.'}\n\n${worktree.path} is deleted, with the ignored files in it, and its sessions are closed.`;
    if (!(await ask('warning', question, detail, holdsWork ? 'Remove and Lose the Work' : 'Remove'))) return;
    await sessions.vacate(worktree.path);
    const branchIsGone = await this.worktrees.remove(worktree, tree);
    inform(`Removed the worktree.${branchIsGone ? '' : ` The branch ${worktree.branch} stays, since it has commits.`}`);
  }

  /** The worktree of the session that was clicked on or is in use, or else the user's pick. */
  private async choose(target: unknown, placeHolder: string): Promise<Worktree | undefined> {
    checkTrusted();
    const session = target instanceof Session ? target : this.editor.views.inActiveTab;
    const own = session && (await this.worktrees.around(session.state.cwd));
    if (own) return own;
    const rows = (await this.worktrees.list()).map((worktree) => ({
      worktree,
      label: worktree.branch,
      description: worktree.main,
    }));
    if (rows.length === 0)
      throw new Failure('There is no worktree.', { detail: '"Muster: New Session in Worktree…" makes one.' });
    return (await pick(rows, { placeHolder, matchOnDescription: true }))?.worktree;
  }

  private async mayRunFilters(folder: string): Promise<boolean> {
    const commands = await this.worktrees.filtersOf(folder);
    if (commands.length === 0) return true;
    const detail = `Its git config names these, and git runs them with your rights to check out files:\n\n${listed(commands)}`;
    return Boolean(await ask('warning', 'Run this repository’s filters?', detail, 'Run Them'));
  }

  private async offerTrust(providerId: string, worktree: Worktree): Promise<void> {
    const { catalog } = this.editor;
    const [{ manifest }, env] = await Promise.all([catalog.provider(providerId), catalog.environment(providerId)]);
    const main = join(worktree.main, worktree.prefix, '.');
    const offer = await offerSameTrust(manifest, env, main, folderOf(worktree));
    if (!offer) return;
    const detail = `Muster would add ${folderOf(worktree)} to ${offer.file}.`;
    if (await ask('info', `${manifest.name} trusts ${main}. Let it trust the worktree too?`, detail, 'Trust'))
      await offer.accept();
  }
}
