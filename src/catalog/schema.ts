// The one description of provider.json: it validates folders, and schemas/provider.schema.json is generated from it.
import { z } from 'zod';
import { ID_RULE, URL_RULE } from './agent-entry';
import { ideFields } from './ide/schema';
import { FieldError } from './provider';
import { configRootSchema, hooksSchema, terminalSchema } from './terminal-schema';
import { trustSchema } from './trust-schema';

const text = z.string().min(1);
const strings = z.array(z.string());
const variables = z.record(z.string(), z.string());
const platform = z.enum(['darwin', 'linux', 'win32']);

export const providerId = z.string().regex(ID_RULE.pattern, ID_RULE.advice);

const spawn = z.looseObject({
  command: text.describe('A name on PATH or a path. {node} is the Node that VS Code runs on.'),
  args: strings.optional().describe("{folder} is this provider's folder, and {key} the value of a declared setting."),
  env: variables.optional().describe('Variables to set.'),
  shell: z.boolean().optional().describe('Accepted and ignored: programs always start from an argument list.'),
});

const remote = {
  url: z
    .string()
    .regex(URL_RULE.pattern, URL_RULE.advice)
    .optional()
    .describe('Where a running ACP agent listens, in place of a command.'),
  headers: variables.optional().describe('HTTP headers for a ws:// or wss:// address.'),
};

const auth = z.looseObject({
  type: z
    .enum(['env_var', 'agent', 'terminal'])
    .describe('A key in a variable, a sign-in that the agent runs itself, or a command to run in a terminal.'),
  id: z.string().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  link: z.string().optional().describe('Where to get a key.'),
  vars: z
    .array(
      z.looseObject({
        name: text,
        label: z.string().optional(),
        secret: z.boolean().optional().describe('False for a variable that is no key, such as an organization.'),
        optional: z.boolean().optional(),
      }),
    )
    .optional()
    .describe('Variables that the agent inherits and that the user can set on the Providers page.'),
  args: strings.optional().describe("Arguments that make the agent's program sign in."),
});

const setting = z.looseObject({
  type: z.enum(['boolean', 'number', 'string', 'select']),
  default: z.union([z.boolean(), z.number(), z.string()]).optional(),
  label: z.string().optional(),
  description: z.string().optional(),
  public: z.boolean().optional().describe('False hides it from the Providers page.'),
  min: z.number().optional(),
  max: z.number().optional(),
  options: z
    .array(z.union([z.string(), z.looseObject({ value: z.string(), label: z.string().optional() })]))
    .optional()
    .describe('The choices of a select.'),
  env: text.optional().describe('A variable that carries the value to the agent.'),
  args: strings.optional().describe('Arguments to add when it has a value, which replaces {value}.'),
  meta: text.optional().describe('A dotted path under the _meta of an ACP session that carries the value.'),
});

const installCommand = z.object({
  os: z.array(platform).optional().describe('The systems that it suits. Without it, all.'),
  command: z
    .array(text)
    .min(1)
    .refine(([program]) => program !== 'sudo', 'Leave out sudo and set elevation.')
    .optional()
    .describe('The program and its arguments, without sudo.'),
  page: text.optional().describe('A download page, for an agent that no command installs.'),
  elevation: z
    .enum(['never', 'on-failure', 'always'])
    .optional()
    .describe('When it runs under sudo. "on-failure" offers that after a permission error. The default is "never".'),
});

const adapter = z.object({
  package: text.describe('The npm package that supplies spawn.command. adapter-lock.json beside this file pins it.'),
  agentPathEnv: text.optional().describe("The variable that tells the adapter where the user's own agent is."),
  bundledAgent: strings
    .optional()
    .describe("Patterns for the packages that hold the adapter's own copy of the agent, left out if the user has one."),
  node: z.int().optional().describe('The oldest major version of Node that the adapter runs on.'),
});

const overridable = z.looseObject({});

export const manifestSchema = z.looseObject({
  type: providerId.describe("The provider's id."),
  name: text,
  category: z
    .enum(['acp', 'cli', 'ide', 'extension', 'model'])
    .describe('An ACP agent, a terminal program, an IDE, an extension in an IDE, or a model server.'),
  displayName: text.optional().describe('The name to show, in place of name.'),
  description: z.string().optional(),
  icon: z.string().optional().describe('An emoji, or an .svg file in this folder. Without one, a monogram is drawn.'),
  homepage: z.string().optional(),
  aliases: strings.optional().describe('Other names for it in settings and the API.'),
  adhdevTypes: strings
    .optional()
    .describe('Types of folders that stand for one way of opening this agent, and replace only that way.'),
  binaries: z.array(text).optional().describe("Names of the agent's own program on PATH, best first."),
  spawn: spawn.optional().describe('How to start it: over ACP for category acp, in a terminal for category cli.'),
  ...remote,
  adapter: adapter.optional().describe('For an agent that speaks ACP through a separate program.'),
  requires: z
    .object({
      node: z.int().optional().describe('The oldest major version of Node, where the program is a Node script.'),
      apiKey: z.boolean().optional().describe('It cannot start without one of the keys in auth.'),
    })
    .optional(),
  auth: z.array(auth).optional().describe('The ways to sign in.'),
  apiKeyAsString: z.boolean().optional().describe('ACP sign-in takes the key itself in _meta, not { apiKey }.'),
  missingFileAsEmpty: z
    .boolean()
    .optional()
    .describe('ACP file reads answer a missing file with empty text, not with an error.'),
  modes: z
    .record(z.string(), z.enum(['asks', 'may-act', 'bypasses']))
    .optional()
    .describe('By the id of an ACP mode: it asks before each change, may act without asking, or bypasses all checks.'),
  environment: z
    .object({
      pass: strings.optional().describe('Names or patterns, such as ACME_*, of further variables that it inherits.'),
      parentMarks: strings
        .optional()
        .describe(
          'Variables that it sets for its own children. No agent inherits them, or it would think itself nested.',
        ),
    })
    .optional(),
  settings: z.record(z.string(), setting).optional().describe('Settings to offer on the Providers page, by key.'),
  install: z
    .union([z.string(), z.array(installCommand)])
    .optional()
    .describe('Commands that install it, best first, or one line of text.'),
  update: z.object({ args: strings }).optional().describe("Arguments that make the agent's program update itself."),
  registryId: text.optional().describe('Its id in the ACP registry, from which Muster can install it.'),
  versionCommand: z
    .union([z.string(), z.literal(false), z.partialRecord(platform, z.string())])
    .optional()
    .describe('Prints the version. Without it, --version, -V and -v are tried. False asks nothing.'),
  testedVersions: strings.optional().describe('Versions or ranges that its maintainer has run.'),
  demo: z.boolean().optional().describe('It is scripted. The picker offers it first to a user who has no agent.'),
  featured: z.int().optional().describe('Its place in the picker among agents not yet used. 1 is the first.'),
  versions: z.record(z.string(), overridable).optional().describe('Scripts to use for a range of IDE versions.'),
  os: z.partialRecord(platform, overridable).optional().describe('Fields that differ on one system.'),
  overrides: z
    .array(z.looseObject({ when: z.object({ os: z.string().optional(), version: z.string().optional() }) }))
    .optional()
    .describe('Fields that differ on one system or in a range of versions.'),
  patterns: z.unknown().optional().describe('Accepted and ignored: status is never guessed from terminal output.'),
  terminal: terminalSchema.optional(),
  hooks: hooksSchema.optional(),
  configRoot: configRootSchema.optional(),
  trust: trustSchema.optional(),
  ...ideFields,
});

export type Manifest = z.infer<typeof manifestSchema>;
export type Spawn = z.infer<typeof spawn>;
export type Setting = z.infer<typeof setting>;
export type InstallCommand = z.infer<typeof installCommand>;

export { FieldError };

type Issue = z.core.$ZodIssue;

/** Of a union's branches, the one that got furthest is the one that the author meant. */
function deepest(issue: Issue): Issue {
  if (issue.code !== 'invalid_union') return issue;
  const [inner] = issue.errors.flat().sort((a, b) => b.path.length - a.path.length);
  return inner?.path.length ? deepest({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

/** Throws a `FieldError` for the first field at fault. */
export function check<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value, {
    jitless: true, // Compiling a validator costs more than it saves on a few dozen files.
    error: (issue) => (issue.input === undefined ? 'This field is required.' : undefined),
  });
  if (result.success) return result.data;
  const issue = deepest(result.error.issues[0]!);
  throw new FieldError(z.core.toDotPath(issue.path), issue.message);
}
