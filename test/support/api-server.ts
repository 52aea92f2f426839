// The API's real server over a window's parts, with a client for it.
import { startApi, type ApiOptions } from '../../src/api/server';
import { apiClient } from './api-client';
import { quietLog } from './stored';

type Parts = Pick<ApiOptions, 'sessions' | 'store' | 'catalog' | 'home'> & Partial<ApiOptions> & { folder: string };

export async function serveApi({ folder, ...parts }: Parts) {
  const defaults = { port: 0, pages: folder, log: quietLog, folders: () => [folder], addresses: () => [] };
  const server = await startApi({ ...defaults, ...parts });
  return { server, ...apiClient(server.port, parts.home) };
}
