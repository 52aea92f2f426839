import { basename, sep } from 'node:path';
import type { McpServer } from '../../core/mcp';
import { Failure } from '../../core/notice';

type Values = Record<string, string>;

export interface Variables {
  folder: string;
  home: string;
  env: Values;
  /** What the user has typed for each `${input:id}`. */
  inputs?: Values;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The ids of the `${input:id}` variables in a configuration. */
export const inputsIn = (servers: unknown): string[] => [
  ...new Set([...JSON.stringify(servers).matchAll(/\$\{input:([^}]+)\}/g)].map(([, id]) => id!)),
];

function valueOf(variable: string, { folder, home, env, inputs }: Variables): string | undefined {
  const [kind, name = ''] = variable.split(/:(.*)/s);
  if (kind === 'env') return env[name] ?? '';
  if (kind === 'input') return inputs?.[name];
  const known = {
    workspaceFolder: folder,
    workspaceFolderBasename: basename(folder),
    userHome: home,
    pathSeparator: sep,
  };
  return new Map(Object.entries(known)).get(variable);
}

/** Reads servers in the form of VS Code's `mcp.json`. `source` names them in an error. */
export function readServers(servers: unknown, source: string, variables: Variables): McpServer[] {
  if (!isRecord(servers)) throw new Failure(`${source} must be an object of MCP servers by name.`);
  return Object.entries(servers).map(([name, entry]): McpServer => {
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
      url,
      headers,
      type = url ? 'http' : 'stdio',
    } = isRecord(entry) ? entry : ({} as never);
    if (type === 'stdio' && command && Array.isArray(args)) {
      return { name, type, command: fill(command), args: args.map(fill), env: values(env) };
    }
    if ((type === 'http' || type === 'sse') && url) return { name, type, url: fill(url), headers: values(headers) };
    throw wrong('It needs a "command" with a list of "args", or a "url" with the type "http" or "sse".');
  });
}
