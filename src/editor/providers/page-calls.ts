// What the Providers page can ask of the editor.
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { authVariables } from '../../catalog/environment';
import { installHooks, removeHooks } from '../../catalog/hooks/hooks';
import { describeProblem } from '../../catalog/provider';
import { rankProviders } from '../../catalog/ranking';
import { hookSubject, parseSetting, providerDetails, providerRow, providerVersion } from '../../catalog/status';
import { pendingUpstream } from '../../catalog/upstream';
import { Failure } from '../../core/notice';
import type { Overview, ProvidersCalls } from '../../core/providers-page';
import type { Editor } from '../editor';
import { newChat } from '../sessions/session-commands';
import { windowFolders } from '../workspace';
import { changeChoices } from './choices';
import { install, isInstalling, uninstall, update } from './install';
import { storeVariable } from './stored-keys';
import { checkSources, reviewUpstream } from './upstream';

const run = async (command: string, ...args: unknown[]) =>
  void (await vscode.commands.executeCommand(command, ...args));

const settingsOf = (folder?: vscode.Uri) => vscode.workspace.getConfiguration('muster', folder);

function defaults(): Overview['defaults'] {
  const chosen = (folder?: vscode.Uri) => settingsOf(folder).inspect<string>('defaultProvider');
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({
    folder: uri.toString(),
    label: `In ${name}`,
    id: chosen(uri)?.workspaceFolderValue ?? chosen(uri)?.workspaceValue ?? '',
  }));
  return [{ label: 'New Chat starts', id: chosen()?.globalValue ?? '' }, ...folders];
}

export function pageCalls(editor: Editor): ProvidersCalls {
  const { catalog, context } = editor;
  const cwd = () => windowFolders()[0];
  return {
    async overview() {
      const [providers, problems, pending] = await Promise.all([
        catalog.providers(),
        catalog.problems(),
        pendingUpstream(catalog),
      ]);
      const ranked = rankProviders(providers, [], {}).usable;
      const rows = await Promise.all(ranked.map((provider) => providerRow(catalog, provider)));
      const idOf = async (name: string) => (await catalog.find(name))?.id ?? name;
      return {
        rows: rows.map((row) => ({ ...row, installing: isInstalling(row.id) })),
        problems: problems.map((problem) => ({ file: problem.file, text: describeProblem(problem) })),
        pendingChanges: pending?.changes.length ?? 0,
        defaults: await Promise.all(defaults().map(async (choice) => ({ ...choice, id: await idOf(choice.id) }))),
      };
    },
    details: async (id) => providerDetails(catalog, await catalog.provider(id), cwd()),
    version: async (id) => providerVersion(catalog, await catalog.provider(id)),
    async refresh() {
      await (await catalog.launcher()).loginEnv({ refresh: true });
      await catalog.reload();
      const problems = await checkSources(editor, true);
      if (problems.length) throw new Failure(problems.join(' '));
    },
    async open(id, way) {
      if (way === 'chat') await newChat(editor, false, id);
      else await run(way === 'terminal' ? 'muster.newTerminalSession' : 'muster.attachToIde', id);
    },
    install: async (id, way) => void (await install(editor, id, way)),
    update: async (id, what) => void (await update(editor, id, what)),
    uninstall: (id) => uninstall(editor, id),
    async setExecutable(id, input) {
      // "Copy as path" on Windows adds quotes.
      const executable = input.trim().replace(/^"(.*)"$/, '$1');
      if (executable) await (await catalog.launcher()).validate(await catalog.provider(id), executable);
      await changeChoices(id, () => ({ executable }));
    },
    async setKey(id, name, value) {
      const provider = await catalog.provider(id);
      if (!authVariables(provider).some((variable) => variable.name === name)) {
        throw new Failure(`${provider.name} does not take ${name}.`);
      }
      await storeVariable(context.secrets, id, name, value.trim());
    },
    async setSetting(id, key, input) {
      const value = parseSetting(await catalog.provider(id), key, input);
      await changeChoices(id, ({ settings }) => ({ settings: { ...settings, [key]: value } }));
    },
    setPassed: (id, pattern, passed) =>
      changeChoices(id, ({ passEnv = [] }) => ({
        passEnv: [...passEnv.filter((other) => other !== pattern), ...(passed ? [pattern] : [])],
      })),
    async setHooks(id, installed) {
      await (installed ? installHooks : removeHooks)(await hookSubject(catalog, await catalog.provider(id), cwd()));
      catalog.changed();
    },
    async setDefault(folder, id) {
      const { Global, WorkspaceFolder } = vscode.ConfigurationTarget;
      const uri = folder ? vscode.Uri.parse(folder) : undefined;
      await settingsOf(uri).update('defaultProvider', id || undefined, uri ? WorkspaceFolder : Global);
    },
    openManifest: async (id) => run('vscode.open', vscode.Uri.file((await catalog.provider(id)).file)),
    async openProblem(file) {
      if (!(await catalog.problems()).some((problem) => problem.file === file)) return;
      await (isAbsolute(file)
        ? run('vscode.open', vscode.Uri.file(file))
        : run('workbench.action.openSettings', 'muster.agents'));
    },
    reviewUpstream: () => reviewUpstream(editor),
    newProvider: () => run('muster.newProvider'),
    doctor: () => run('muster.doctor'),
  };
}
