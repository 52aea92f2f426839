// The `terminal`, `hooks` and `configRoot` blocks of provider.json.
import { z } from 'zod';

const args = (description: string) => z.array(z.string()).optional().describe(description);
const variables = (description: string) => z.record(z.string(), z.string()).optional().describe(description);

function compiles(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

const pattern = z.string().refine(compiles, 'is not a regular expression');

const innerPath = z
  .string()
  .min(1)
  .refine((path) => !/^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(path), 'must stay inside the config root');

export const terminalSchema = z
  .object({
    baseArgs: args('Always first. Session, auto-approve, model and prompt arguments follow, in that order.'),
    prompt: z
      .object({
        via: z
          .enum(['positional', 'flag', 'stdin', 'typed'])
          .describe(
            '"stdin" pipes it in, except on Windows. "typed" means that it takes none at launch, so Muster types it once the agent is idle.',
          ),
        flag: z.string().optional().describe('The flag ahead of the prompt, for "flag".'),
        argsBefore: args('Added after baseArgs only when a prompt is passed, such as a subcommand.'),
        onResume: z.boolean().optional().describe('It also takes a prompt when it resumes a conversation.'),
      })
      .refine(({ via, flag }) => via !== 'flag' || flag, 'needs "flag" when "via" is "flag"')
      .optional()
      .describe('How the first prompt is passed.'),
    noPromptArgs: args('Added after baseArgs for a new conversation with no prompt.'),
    newSessionArgs: args('For a new conversation. {id} is a UUID that Muster chooses.'),
    resumeByIdArgs: args('Resumes the conversation {id}. Without it, a restarted session starts afresh.'),
    sessionIdPattern: pattern.optional().describe('An id from a hook is used only if it matches.'),
    sharesSessions: z
      .boolean()
      .optional()
      .describe('Chat and terminal know a conversation by the same id, so it can move between them.'),
    autoApproveArgs: args('Added when the autoApprove setting is on.'),
    autoApproveEnv: variables('Set when the autoApprove setting is on.'),
    autoApproveOnResume: z.boolean().optional().describe('False if it refuses auto-approve when it resumes.'),
    modelArgs: args('Added when the model setting is filled in. {model} is its value.'),
    modelEnv: z.string().optional().describe('The variable that takes the model, for an agent with no flag for it.'),
    mcp: z
      .object({
        format: z
          .enum(['json-file', 'toml-overrides'])
          .describe(
            '"json-file": {file} holds { mcpServers }. "toml-overrides": args repeat for each {name}, {server}.',
          ),
        args: z.array(z.string()),
      })
      .optional()
      .describe('How it takes MCP servers at launch.'),
    env: variables('Set for the terminal UI only.'),
    titles: z
      .array(
        z.object({
          match: pattern,
          means: z
            .enum(['idle', 'turnOver', 'notWorking', 'working', 'needsApproval'])
            .describe(
              '"turnOver" is idle only after a turn, since it also shows behind start-up dialogs. "notWorking" may be idle or asking.',
            ),
        }),
      )
      .optional()
      .describe('Window titles by which it reports its status. The first match counts.'),
  })
  .describe('How to run the agent’s own terminal UI.');

export const configRootSchema = z
  .object({
    default: z.string().describe('Such as "~/.claude".'),
    env: z.string().optional().describe('The variable that replaces it. A relative value starts at the home folder.'),
    envAppend: z.string().optional().describe('A folder that is added to the value of "env".'),
    thenEnv: z
      .object({ name: z.string(), append: z.string().optional() })
      .optional()
      .describe('A second variable, for when "env" is not set.'),
    xdgName: z.string().optional().describe('Its folder in XDG_CONFIG_HOME, or in APPDATA on Windows.'),
    alsoWrite: args('Other roots that get the same hooks.'),
  })
  .describe('Where the agent keeps its user-global config.');

const conditions = z.record(z.string(), pattern).optional();

const trigger = z.union([
  z.string().regex(/^[\w.-]+$/),
  z.object({
    event: z.string().regex(/^[\w.-]+$/),
    when: conditions.describe('Payload fields, as dotted paths, that must all match. A missing field is "".'),
  }),
]);

const triggers = (description: string) => z.array(trigger).optional().describe(description);

const hookEvents = z
  .object({
    cancelled: triggers('The user interrupted the turn.'),
    error: triggers('The turn failed.'),
    needsApproval: triggers('It asks for permission or an answer.'),
    prompt: triggers('A prompt was submitted, and a turn begins.'),
    toolStart: triggers('A tool call begins.'),
    toolEnd: triggers('A tool call has finished.'),
    toolFailed: triggers('A tool call has failed.'),
    working: triggers('It is working.'),
    idle: triggers('The turn is over, or it waits for a prompt with no dialog open.'),
    sessionId: triggers('Says nothing of status; only names the conversation.'),
  })
  .describe('The agent’s own event names, by meaning. Where several match, the first in this list of meanings counts.');

export const HOOK_FORMATS = [
  'nested-json',
  'flat-json',
  'named-group-json',
  'kiro-agent-json',
  'kiro-v1-json',
  'nested-toml',
  'list-toml',
  'opencode-plugin',
  'pi-extension',
] as const;

const hookFile = z.object({
  format: z.enum(HOOK_FORMATS).describe('The shape of the agent’s hook config.'),
  file: innerPath
    .optional()
    .describe('Relative to configRoot; {name} is Muster’s name for its own files. Without it, nothing is installed.'),
  events: hookEvents,
  entry: z
    .record(z.string(), z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])))
    .optional()
    .describe('More keys for the entry of an event, or of every event ("*"). {event} and {name} are filled in.'),
  stdout: z
    .record(z.string(), z.record(z.string(), z.union([z.string().regex(/^[\w ]*$/), z.boolean()])))
    .optional()
    .describe('The JSON that the hook of an event must print, also outside Muster.'),
});

export const hooksSchema = hookFile
  .extend({
    scope: z
      .enum(['user', 'workspace'])
      .optional()
      .describe('With "workspace", files are relative to the session’s folder instead of configRoot.'),
    launchArgs: args(
      'Added at launch. {hooks} is the whole config as JSON; with {event} and {entries} (TOML) they repeat for each event.',
    ),
    second: hookFile.optional().describe('Another file to keep, for an agent that reads two formats.'),
    companionFiles: z
      .record(innerPath, z.record(z.string(), z.unknown()))
      .optional()
      .describe('JSON files that must exist beside the hooks, such as a plugin’s manifest.'),
    pointer: z
      .object({
        file: innerPath,
        pathKey: z.string().describe('The key that names the hook file.'),
        variablesKey: z.string().describe('The key that lists the variables that hooks may see.'),
        defaults: z.record(z.string(), z.unknown()).optional().describe('What a new file starts with.'),
      })
      .optional()
      .describe('A JSON file that must name the hook file.'),
    sessionIdFields: args('Payload fields that name the conversation. Default: session_id, sessionId.'),
    toolKinds: z
      .partialRecord(
        z.enum(['read', 'edit', 'delete', 'move', 'search', 'execute', 'think', 'fetch']),
        z.array(z.string()),
      )
      .optional()
      .describe('The agent’s tool names, by kind. Approval rules go by the kind.'),
    answerInTranscript: z
      .object({ when: conditions, field: z.string() })
      .optional()
      .describe('Takes a turn’s answer from the last such JSON line of the file at "transcript_path".'),
    context: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('What the hook of a prompt prints to tell the agent {text}, such as which files the user has undone.'),
    answers: z
      .object({
        event: z.string(),
        allow: z.record(z.string(), z.unknown()),
        reject: z.record(z.string(), z.unknown()),
        exceptTools: args('Tools whose dialog asks for more than yes or no.'),
      })
      .optional()
      .describe('What a hook prints to answer a request. Only for an agent that shows its own dialog meanwhile.'),
  })
  .refine(({ file, launchArgs }) => file ?? launchArgs, 'needs "file" or "launchArgs"')
  .describe('How the agent reports its status, prompts and tool calls.');

export type TerminalSpec = z.infer<typeof terminalSchema>;
export type ConfigRootSpec = z.infer<typeof configRootSchema>;
export type HooksSpec = z.infer<typeof hooksSchema>;
export type HookFileSpec = z.infer<typeof hookFile>;
export type HookMeaning = keyof HookFileSpec['events'];
