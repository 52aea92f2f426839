import * as vscode from 'vscode';
import { Catalog } from '../../catalog/catalog';
import type { Log } from '../../core/lifecycle';
import { musterHome } from '../../system/paths';
import { storedVariables } from './stored-keys';

/** Reads nothing until the catalog is first used. */
export function createCatalog(context: vscode.ExtensionContext, log: Log): Catalog {
  const catalog = new Catalog({
    extensionRoot: context.extensionPath,
    pack: context.asAbsolutePath('dist/providers.json'),
    home: musterHome(),
    log,
    settings() {
      const settings = vscode.workspace.getConfiguration('muster');
      return {
        agents: settings.get('agents'),
        providers: settings.get('providers'),
        passEnv: settings.get('passEnv'),
        upstream: settings.get('upstream'),
      };
    },
    secrets: (id) => storedVariables(context.secrets, id),
  });
  context.subscriptions.push(
    catalog,
    context.secrets.onDidChange(() => catalog.changed()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      const affects = (name: string) => event.affectsConfiguration(`muster.${name}`);
      if (['agents', 'upstream'].some(affects)) void catalog.reload();
      else if (['providers', 'passEnv', 'defaultProvider'].some(affects)) catalog.changed();
    }),
  );
  return catalog;
}
