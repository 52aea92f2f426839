/** An MCP server that agents are told to use. */
export type McpServer = {
  name: string;
  /** Passwords that the user typed for it, wherever in it they stand. */
  secrets?: string[];
} & (
  | { type: 'stdio'; command: string; args: string[]; env: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> }
);
