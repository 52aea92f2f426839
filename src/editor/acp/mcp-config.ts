import { basename, join, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { isRecord } from '../../core/is-record';
import type { McpServer } from '../../core/mcp';
import { Failure, messageOf } from '../../core/notice';
import { variableIn } from '../../system/env';
import { readConfig } from '../../system/config-file';
import { nodeLaunch } from '../../system/processes';

type Values = Record<string, string>;

export interface Variables {
  folder: string;
  home: string;
  env: Values;
  /** What the user has typed for each `${input:id}`. */
  inputs?: Values;
}

/** The ids of the `${input:id}` variables in a configuration. */
export const inputsIn = (servers: unknown): string[] => [
  ...new Set([...JSON.stringify(servers).matchAll(/\$\{input:([^}]+)\}/g)].map(([, id]) => id!)),
];

function valueOf(variable: string, { folder, home, env, inputs }: Variables): string | undefined {
  const [kind, name = ''] = variable.split(/:(.*)/s);
  if (kind === 'env') return variableIn(env, name) ?? '';
  if (kind === 'input') return inputs?.[name];
  const known = {
    workspaceFolder: folder,
    workspaceFolderBasename: basename(folder),
    userHome: home,
    pathSeparator: sep,
    '/': sep,
  };
  return new Map(Object.entries(known)).get(variable);
}

/** Reads servers in the form of VS Code's `mcp.json`. `source` names them in an error. */
export async function readServers(servers: unknown, source: string, variables: Variables): Promise<McpServer[]> {
  if (!isRecord(servers)) throw new Failure(`${source} must be an object of MCP servers by name.`);
  const read = Object.entries(servers).map(async ([name, entry]): Promise<McpServer> => {
    const wrong = (detail: string) => new Failure(`The MCP server “${name}” in ${source} cannot be used.`, { detail });
    const fill = (value: unknown) => {
      if (typeof value === 'object') throw wrong('Its arguments, variables and headers must be text.');
      return String(value).replace(/\$\{([^}]+)\}/g, (whole, variable: string) => {
        const filled = valueOf(variable, variables);
        if (filled === undefined) throw wrong(`${whole} has no value.`);
        return filled;
      });
    };
    const values = (given: unknown = {}): Values => {
      if (!isRecord(given)) throw wrong('"env" and "headers" must be objects.');
      return Object.fromEntries(
        Object.entries(given).flatMap(([key, value]) => (value === null ? [] : [[key, fill(value)]])),
      );
    };
    const {
      command,
      args = [],
      env,
      envFile,
      cwd,
      url,
      headers,
      type: named = url ? 'http' : 'stdio',
    } = isRecord(entry) ? entry : ({} as never);
    const type = typeof named === 'string' && named.trim().toLowerCase();
    if (type === 'stdio' && command && Array.isArray(args)) {
      const pathOf = (given: unknown) => resolve(variables.folder, fill(given));
      const readEnvFile = async (path: string) => {
        const found = await readConfig(path).catch((error: unknown) => {
          throw wrong(`Its envFile ${path} cannot be read: ${messageOf(error)}.`);
        });
        if (!found) throw wrong(`Its envFile ${path} does not exist.`);
        return found.text;
      };
      const text = envFile ? await readEnvFile(pathOf(envFile)) : '';
      const program = {
        command: fill(command),
        args: args.map(fill),
        env: { ...(parseEnv(text) as Values), ...values(env) },
      };
      if (!cwd) return { name, type, ...program };
      // Agents take no folder for a server, and start it in their own.
      const launch = nodeLaunch(join(__dirname, 'run-in.js'), pathOf(cwd), program.command, ...program.args);
      return { name, type, ...launch, env: { ...program.env, ...launch.env } };
    }
    if ((type === 'http' || type === 'sse') && url) return { name, type, url: fill(url), headers: values(headers) };
    if (type !== 'stdio' && type !== 'http' && type !== 'sse')
      throw wrong('Its "type" must be "stdio", "http" or "sse".');
    throw wrong('It needs a "command" with a list of "args", or a "url" with the type "http" or "sse".');
  });
  return Promise.all(read);
}
