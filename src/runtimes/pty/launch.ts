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

export const takesPrompt = ({ prompt }: TerminalSpec, resumes: boolean): boolean =>
  Boolean(prompt && prompt.via !== 'typed' && (!resumes || prompt.onResume));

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
      ...(prompt ? [...(flag ? [flag] : []), asArgument(prompt)] : []),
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

/** A server's variables and headers may be keys, so they go by a private file or the environment, never by argument. */
export async function mcpLaunch({ mcp }: TerminalSpec, servers: McpServer[], folder: string) {
  const env: Record<string, string> = {};
  if (!mcp || servers.length === 0) return { args: [], env };
  const filled = (values: Record<string, string>) => mcp.args.map((arg) => fill(arg, values));
  if (mcp.format === 'json-file') {
    const file = join(folder, 'mcp.json');
    await writeJson(file, { mcpServers: Object.fromEntries(servers.map(({ name, ...server }) => [name, server])) });
    return { args: filled({ file }), env };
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
    Object.assign(env, server.env);
    return { command: server.command, args: server.args, env_vars: Object.keys(server.env) };
  };
  const args = servers.flatMap((server) =>
    filled({ name: server.name.replace(/[^\w-]/g, '_'), server: tomlValue(tableOf(server)) }),
  );
  return { args, env };
}
