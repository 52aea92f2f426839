import { serveApi } from '../../support/api-server';
import { tempFolder } from '../../support/temp';
import { closeWindows, steppedWindow } from '../sessions/stepped-window';

const servers = [];
const PROVIDERS = [
  { id: 'agent', name: 'Agent', description: 'Does as the test says.', ways: { chat: 'acp' } },
  { id: 'absent', name: 'Absent', ways: { chat: 'acp', terminal: 'pty' } },
  { id: 'other', name: 'Other IDE', ways: { ide: 'cdp' } },
];

export async function closeServers() {
  for (const server of servers.splice(0)) server.dispose();
  await closeWindows();
}

/** A real server over real sessions, whose agent takes each step when the test says so. */
export async function servedWindow({ port = 0, pages = tempFolder(), catalog = undefined, ...options } = {}) {
  const window = steppedWindow(options);
  const { sessions, store, home, folder } = window;
  const addresses = [];
  const logged = [];
  const note = (line) => logged.push(line);
  const serve = async (at) => {
    const served = await serveApi({
      sessions,
      store,
      home,
      pages,
      port: at,
      log: { trace: note, info: note, warn: note, error: note },
      folder,
      addresses: () => addresses,
      catalog: catalog ?? {
        list: async () => PROVIDERS,
        find: async (id) => PROVIDERS.find((provider) => provider.id === id),
        whyUnavailable: async (id) => (id === 'absent' ? 'Not installed' : undefined),
      },
    });
    servers.push(served.server);
    return served;
  };
  const { server, ...client } = await serve(port);
  const newCode = async () => (await server.link(new URL(client.origin))).url.hash.replace('#pair.', '');
  const pair = (code) => client.call('POST', '/pair', { code }, { authorization: undefined });
  const newCredential = async () => (await pair(await newCode())).body.credential;
  return { ...window, ...client, server, serve, addresses, logged, newCode, pair, newCredential };
}
