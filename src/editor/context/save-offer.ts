import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Notice } from '../../core/notice';
import type { Session } from '../../sessions/session';
import { isInside } from '../../system/paths';
import type { Editor } from '../editor';
import { notify, showError } from '../messages';

const BANNER = 'unsaved-files';
const SAVE = { label: 'Save', name: 'save-files' };
const ALWAYS_SAVE = { label: 'Always Save', name: 'save-files', arg: 'always' };
/** A formatter or a dialog can hold a save up for any time, and must not hold the prompt with it. */
const SAVE_WAIT_MS = 3000;

const settings = () => vscode.workspace.getConfiguration('muster');
const policy = () => settings().get<'offer' | 'always' | 'never'>('saveBeforeTurn', 'offer');

function unsavedIn({ state }: Session): vscode.Uri[] {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  return [...textDocuments, ...notebookDocuments]
    .filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file' && isInside(state.cwd, uri.fsPath))
    .map(({ uri }) => uri);
}

const saveAll = (session: Session) => Promise.all(unsavedIn(session).map((uri) => vscode.workspace.save(uri)));

function offerOf({ state }: Session, [first, ...others]: vscode.Uri[]): Notice {
  const name = basename(first!.fsPath);
  return {
    severity: 'info',
    title: others.length ? `${name} and ${others.length} more have unsaved changes.` : `${name} has unsaved changes.`,
    detail: `${state.providerName} may read the version on disk.`,
    actions: [SAVE, ALWAYS_SAVE],
  };
}

/** Offers to save while a prompt is being typed, so that the prompt itself never waits for an answer. */
export function registerSaveOffer({ context, sessions, catalog }: Editor): void {
  /** The files of each session's offer. A dismissed offer comes back only for other files. */
  const offered = new Map<Session, string>();

  /** A model server has no tools, and sees only what is attached. */
  const readsDisk = async ({ state }: Session) => (await catalog.find(state.providerId))?.ways[state.way] !== 'ollama';

  async function save(session: Session, arg?: string): Promise<void> {
    if (arg === ALWAYS_SAVE.arg) await settings().update('saveBeforeTurn', 'always', vscode.ConfigurationTarget.Global);
    await saveAll(session);
  }

  async function offerInNotice(session: Session, { title, detail }: Notice): Promise<void> {
    const choices = [SAVE, ALWAYS_SAVE].map((action) => ({ arg: undefined, ...action, title: action.label }));
    const choice = await notify('info', `${title} ${detail}`, ...choices);
    if (choice) await save(session, choice.arg);
  }

  function offer(session: Session): void {
    const unsaved = unsavedIn(session);
    if (unsaved.join() === (offered.get(session) ?? '')) return;
    const notice = unsaved.length ? offerOf(session, unsaved) : undefined;
    const isNew = !offered.has(session);
    if (notice) offered.set(session, unsaved.join());
    else offered.delete(session);
    session.emit({ type: 'banner', key: BANNER, notice });
    const bannerIsSeen = session.inView && session.state.way !== 'terminal';
    if (notice && isNew && !bannerIsSeen) offerInNotice(session, notice).catch(showError);
  }

  async function prepareTurn(session: Session): Promise<void> {
    if (policy() === 'never' || !unsavedIn(session).length || !(await readsDisk(session))) return;
    if (policy() === 'always') await Promise.race([saveAll(session), sleep(SAVE_WAIT_MS)]);
    offer(session);
  }

  async function drafting(session: Session): Promise<void> {
    if (policy() === 'offer' && unsavedIn(session).length && (await readsDisk(session))) offer(session);
  }

  const update = () => offered.forEach((_, session) => offer(session));
  sessions.addAction(SAVE.name, save);
  context.subscriptions.push(
    sessions.observe({ prepareTurn, drafting: (session) => void drafting(session).catch(showError) }),
    sessions.onRemoved((session) => offered.delete(session)),
    // Saving and reverting show as a change of `isDirty`.
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.isDirty || update()),
    vscode.workspace.onDidSaveTextDocument(update),
    vscode.workspace.onDidCloseTextDocument(update),
    vscode.workspace.onDidSaveNotebookDocument(update),
  );
}
