import * as vscode from 'vscode';
import { isLoopback, parsePublicUrl } from '../../api/access';
import type { ApiServer } from '../../api/server';
import { TokenFile } from '../../api/token';
import { Failure } from '../../core/notice';
import { musterHome } from '../../system/paths';
import { ask, inform, notify, pick } from '../messages';
import { apiSettings, localUrl, type ApiSwitch } from './api-switch';

/** The running server. If it is off, the user is asked first. */
async function serverFor(api: ApiSwitch): Promise<ApiServer | undefined> {
  if (!vscode.workspace.isTrusted) {
    throw new Failure('The dashboard does not start in Restricted Mode.', { detail: 'Trust this folder to use it.' });
  }
  if (apiSettings().get('enabled') !== true) {
    const detail =
      'The dashboard needs it. It listens on this machine only, and lets in only those who have your token or a link from you.';
    if (!(await ask('info', "Turn on Muster's API?", detail, 'Turn On'))) return undefined;
    await apiSettings().update('enabled', true, vscode.ConfigurationTarget.Global);
  }
  return api.apply();
}

async function openInBrowser(api: ApiSwitch, server: ApiServer): Promise<void> {
  const external = await api.forward(server);
  // `openExternal` forwards a loopback port by itself, and would forward a forwarded one again.
  const isPortForward = isLoopback(external.host) && external.pathname === '/';
  const { url } = await server.link(isPortForward ? localUrl(server) : external);
  await vscode.env.openExternal(vscode.Uri.parse(url.href));
}

export async function openDashboard(api: ApiSwitch): Promise<void> {
  const server = await serverFor(api);
  if (!server) return;
  const publicUrl = String(apiSettings().get('publicUrl') ?? '').trim();
  if (!publicUrl) return openInBrowser(api, server);
  const places = [
    { label: 'In the Browser', iconPath: new vscode.ThemeIcon('globe'), open: () => openInBrowser(api, server) },
    {
      label: 'On a Phone',
      iconPath: new vscode.ThemeIcon('device-mobile'),
      description: publicUrl,
      open: () => showDashboardCode(api),
    },
  ];
  await (await pick(places, { placeHolder: 'Where to open the dashboard' }))?.open();
}

export async function showDashboardCode(api: ApiSwitch): Promise<void> {
  const publicUrl = parsePublicUrl(apiSettings().get('publicUrl'));
  if (!publicUrl) {
    const message =
      'A phone reaches the dashboard through a private tunnel of your own. Give Muster its address first.';
    if (await notify('info', message, 'Open Setting'))
      await vscode.commands.executeCommand('workbench.action.openSettings', 'muster.api.publicUrl');
    return;
  }
  const server = await serverFor(api);
  if (!server) return;
  const { showCodePanel } = await import('./code-panel');
  const wanted = apiSettings().get<number>('port');
  const warning =
    server.port === wanted ? undefined : `This window listens on port ${server.port}. The tunnel must lead there.`;
  showCodePanel(await server.link(publicUrl), warning);
}

export async function replaceApiToken(api: ApiSwitch): Promise<void> {
  const detail = 'Every dashboard is signed out at once, and scripts need the new token.';
  if (!(await ask('warning', 'Replace the API token?', detail, 'Replace'))) return;
  const tokens = new TokenFile(musterHome());
  await tokens.replace();
  await api.apply();
  inform(`The new token is in ${tokens.path}.`);
}
