import type { Catalog } from '../../catalog/catalog';
import type { Launch, Program } from '../../catalog/provider';
import type { Manifest } from '../../catalog/schema';
import type { Log } from '../../core/lifecycle';
import type { McpServer } from '../../core/mcp';
import type { Action } from '../../core/notice';

export type Quirks = Pick<Manifest, 'apiKeyAsString' | 'missingFileAsEmpty'>;

/** A provider, ready to start. */
export interface AgentSpec {
  id: string;
  name: string;
  launch: Launch;
  /** Its manifest, of which only these are read. */
  quirks: Quirks;
  /** Lead to where the user can store a key that the provider's manifest names. */
  keyActions: Action[];
}

export interface FileText {
  /** As the user sees it, without a byte-order mark. */
  text: string;
  /** Only while there are unsaved changes: the text on disk. */
  saved?: string;
}

/** Files as the editor has them. */
export interface Buffers {
  /** The text as the user sees it, or nothing if there is no such file. */
  read(path: string): Promise<string | undefined>;
  /**
   * Saves the text that `change` makes of the present one, in the file's encoding and with its byte-order mark.
   * No typing can come between the two. If `change` gives nothing, nothing is written.
   */
  update(path: string, change: (present?: FileText) => string | undefined): Promise<void>;
}

/** A key that a user has typed, for an agent that takes it through `authenticate`. */
export interface Key {
  methodId: string;
  apiKey?: string;
}

/** What the ACP runtime needs from the catalog and the editor. */
export interface AcpHost {
  log: Log;
  /** Whether anyone reads `log.trace`. Formatting traffic for nobody would slow a stream. */
  tracing(): boolean;
  version: string;
  catalog: Pick<Catalog, 'provider' | 'launch'>;
  buffers: Buffers;
  /** The folders, other than `cwd`, in which a session may work. */
  otherFolders(cwd: string): string[];
  mcpServers(cwd: string): Promise<McpServer[]>;
  /** The user's standing instructions, to add to the agent's own. */
  systemPrompt(): string | undefined;
  keys: {
    get(providerId: string): Promise<Key | undefined>;
    set(providerId: string, key: Key | undefined): Promise<void>;
    /** Adds to the environment that the catalog gives the agent. */
    setVariable(providerId: string, name: string, value: string): Promise<void>;
  };
  askSecret(title: string, prompt: string): Promise<string | undefined>;

  /** Resolves to the exit code, or to nothing if the user closed the terminal. */
  runInTerminal(title: string, program: Program, cwd: string): Promise<number | undefined>;
  limits?: Partial<Limits>;
}

export const LIMITS = {
  /** An agent takes seconds to start, so it stays for the chat that often follows a closed one. */
  lingerMs: 120_000,
  /** The slowest agents answer `initialize` in 5 s; a first `npx` run downloads too. */
  initializeMs: 45_000,
  /** For any other call that involves no model and no person. Opening a session starts its MCP servers. */
  callMs: 120_000,
  /** From here on a start looks stuck. */
  slowStartMs: 15_000,
  /** Models think quietly for tens of seconds, but an agent with a bad key retries silently for three minutes. */
  silenceMs: 45_000,
  /** Agents confirm a cancel within half a second. */
  cancelMs: 10_000,
  /** The wait before the first try to reconnect. Each later one is twice as long. */
  reconnectMs: 500,
};

export type Limits = typeof LIMITS;

export const limitsOf = (host: AcpHost): Limits => ({ ...LIMITS, ...host.limits });
