// A terminal agent's command line, from its manifest.
import { join } from 'node:path';
import { fill } from '../../catalog/hooks/formats';
import { tomlValue } from '../../catalog/hooks/toml-syntax';
import type { TerminalSpec } from '../../catalog/terminal-schema';
import type { McpServer } from '../../core/mcp';
import { writeJson } from '../../system/files';

/** Linux allows 128 KiB for one argument. Windows allows 32,767 characters for all, and `cmd.exe` 8,191. */
const MAX_PROMPT_BYTES = { posix: 100_000, windows: 16_000, batch: 1500 };

export interface LaunchChoices {
  /** The conversation to resume, or else the id to give a new one. */
  id: string;
  resumes: boolean;
  prompt?: string;
  model?: string;
  autoApprove?: boolean;
  /** For hooks and MCP servers. */
  extraArgs?: string[];
}

export function takesPrompt({ prompt }: TerminalSpec, resumes: boolean, platform = process.platform): boolean {
  if (!prompt || prompt.via === 'typed' || (prompt.via === 'stdin' && platform === 'win32')) return false;
  return !resumes || prompt.onResume === true;
}

/** A PTY is a program's input, so only a shell can put a pipe there. Its script is fixed, and the rest are arguments. */
export const pipedInto = ({ command, args }: { command: string; args: string[] }, prompt: string) => ({
  command: '/bin/sh',
  args: ['-c', 'prompt=$1; shift; printf "%s\\n" "$prompt" | "$@"', 'sh', prompt, command, ...args],
});

export function fitsArgument(text: string, command: string, platform = process.platform): boolean {
  const way = platform !== 'win32' ? 'posix' : /\.(cmd|bat)$/i.test(command) ? 'batch' : 'windows';
  return Buffer.byteLength(text) <= MAX_PROMPT_BYTES[way] && !(way === 'batch' && text.includes('\n'));
}

/** A space keeps a prompt from being read as a flag, or as a subcommand such as `logout`. */
const asArgument = (prompt: string) =>
  prompt.startsWith('-') ? ` ${prompt}` : /^[\w-]+$/.test(prompt) ? `${prompt} ` : prompt;

export function launchLine(
  spec: TerminalSpec,
  choices: LaunchChoices,
): { args: string[]; env: Record<string, string> } {
  const { id, resumes, prompt, model, extraArgs = [] } = choices;
  const filled = (args: string[] = []) => args.map((arg) => fill(arg, { id, model: model ?? '' }));
  const autoApprove = choices.autoApprove && !(resumes && spec.autoApproveOnResume === false);
  const flag = spec.prompt?.via === 'flag' ? spec.prompt.flag : undefined;
  return {
    args: [
      ...filled(spec.baseArgs),
      ...filled(resumes ? [] : prompt ? spec.prompt?.argsBefore : spec.noPromptArgs),
      ...filled(resumes ? spec.resumeByIdArgs : spec.newSessionArgs),
      ...filled(autoApprove ? spec.autoApproveArgs : []),
      ...filled(model ? spec.modelArgs : []),
      ...extraArgs,
      ...(prompt && spec.prompt?.via !== 'stdin' ? [...(flag ? [flag] : []), asArgument(prompt)] : []),
    ],
    env: {
      TERM: 'xterm-256color',
      COLORTERM: 'truecolor',
      ...spec.env,
      ...(autoApprove && spec.autoApproveEnv),
      ...(model && spec.modelEnv && { [spec.modelEnv]: model }),
    },
  };
}

/**
 * A server's variables and headers may be keys, so they go by a private file or the environment, never by argument.
 * The environment holds one value for a name, so a server that would get another's is left out, as `clashes` tells.
 */
export async function mcpLaunch(
  { mcp }: TerminalSpec,
  servers: McpServer[],
  folder: string,
  agentEnv: Record<string, string> = {},
) {
  const env: Record<string, string> = {};
  const clashes: string[] = [];
  if (!mcp || servers.length === 0) return { args: [], env, clashes };
  const filled = (values: Record<string, string>) => mcp.args.map((arg) => fill(arg, values));
  if (mcp.format === 'json-file') {
    const file = join(folder, 'mcp.json');
    await writeJson(file, {
      mcpServers: Object.fromEntries(servers.map(({ name, secrets, ...server }) => [name, server])),
    });
    return { args: filled({ file }), env, clashes };
  }
  const hidden = (value: string) => {
    const variable = `MUSTER_MCP_SECRET_${Object.keys(env).length}`;
    env[variable] = value;
    return variable;
  };
  const tableOf = (server: McpServer) => {
    if (server.type !== 'stdio') {
      const headers = Object.entries(server.headers).map(([header, value]) => [header, hidden(value)] as const);
      return { url: server.url, env_http_headers: Object.fromEntries(headers) };
    }
    const { PATH, ...secrets } = server.env;
    const taken = Object.entries(secrets).find(([name, value]) => (env[name] ?? agentEnv[name] ?? value) !== value);
    if (taken) return void clashes.push(`"${server.name}" needs its own value of ${taken[0]}.`);
    Object.assign(env, secrets);
    const { command, args } = server;
    return { command, args, env_vars: Object.keys(secrets), env: PATH ? { PATH } : undefined };
  };
  const args = servers.flatMap((server) => {
    const table = tableOf(server);
    return table ? filled({ name: server.name.replace(/[^\w-]/g, '_'), server: tomlValue(table) }) : [];
  });
  return { args, env, clashes };
}
