import type * as acp from '@agentclientprotocol/sdk/unstable';
import type { McpServer } from '../../core/mcp';
import { findExecutable } from '../../system/executables';
import type { Agent } from './agent';
import type { AcpHost } from './host';

/** What every request that opens a session tells the agent. */
export type Setup = Pick<
  acp.NewSessionRequest,
  'cwd' | 'mcpServers' | 'additionalDirectories' | 'systemPrompt' | '_meta'
>;

const pairs = (values: Record<string, string>) => Object.entries(values).map(([name, value]) => ({ name, value }));

async function serverFor(agent: Agent, server: McpServer): Promise<acp.McpServer> {
  const { name } = server;
  agent.redactor.addServer(server);
  if (server.type !== 'stdio') return { type: server.type, name, url: server.url, headers: pairs(server.headers) };
  // The protocol asks for an absolute path.
  const command = (agent.program && (await findExecutable(server.command, agent.program.env))) ?? server.command;
  return { name, command, args: server.args, env: pairs(server.env) };
}

/** `unsupported` names the MCP servers whose transport the agent lacks. */
export async function setupFor(agent: Agent, host: AcpHost): Promise<{ setup: Setup; unsupported: string[] }> {
  const { cwd } = agent;
  const servers = await host.mcpServers(cwd);
  const takes = ({ type }: McpServer) => type === 'stdio' || !!agent.capabilities.mcpCapabilities?.[type];
  const mcpServers = await Promise.all(servers.filter(takes).map((server) => serverFor(agent, server)));
  const others = agent.sessionCapabilities.additionalDirectories ? host.otherFolders(cwd) : [];
  const text = agent.sessionCapabilities.systemPrompt && host.systemPrompt()?.trim();
  const systemPrompt = text ? { mode: 'append', content: [{ type: 'text' as const, text }] } : undefined;
  return {
    setup: {
      systemPrompt,
      cwd,
      mcpServers,
      additionalDirectories: others.length ? others : undefined,
      _meta: agent.spec.launch.meta,
    },
    unsupported: servers.filter((server) => !takes(server)).map(({ name }) => name),
  };
}
