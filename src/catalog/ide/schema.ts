import { z } from 'zod';

const perPlatform = <Value extends z.ZodType>(value: Value) =>
  z.object({ darwin: value.optional(), win32: value.optional(), linux: value.optional() });

const oneOrMore = z.union([z.string(), z.array(z.string())]);

const pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'This is not a regular expression.');

/** The fields that `ide` and `extension` providers add to provider.json. All are optional. */
export const ideFields = {
  cli: z.string().optional().describe('The command that starts the IDE, such as "code".'),
  cdpPorts: z
    .array(z.int().min(1).max(65535))
    .optional()
    .describe('Debugging ports on 127.0.0.1, in order of preference. New providers take 9357 and above.'),
  processNames: perPlatform(oneOrMore)
    .optional()
    .describe("The IDE's process names, by which Muster sees that it is running without a debugging port."),
  paths: perPlatform(z.array(z.string()))
    .optional()
    .describe('Where the IDE is installed. A * in a Windows path stands for the user name.'),
  targetFilter: z
    .object({
      urlIncludes: z.string().optional().describe("Text that a window's URL holds."),
      urlExcludes: z.array(z.string()).optional().describe("Texts that a window's URL does not hold."),
      titleExcludes: pattern.optional().describe('A regular expression for the titles of pages to leave out.'),
    })
    .optional()
    .describe("Which of the debugging port's pages are the IDE's windows."),
  inputMethod: z
    .string()
    .optional()
    .describe('"cdp-type-and-send" lets Muster type prompts into inputSelector when there is no script to send them.'),
  inputSelector: z.string().optional().describe("A CSS selector for the chat's input."),
  watchSelector: z
    .string()
    .optional()
    .describe('A CSS selector for the element whose changes start a read. Without it, the whole page is watched.'),
  webviewMatchText: z
    .string()
    .optional()
    .describe('Text in the HTML of the webview in which the webview* scripts run. Letter case matters.'),
  webviewFrame: z
    .enum(['inner', 'outer'])
    .optional()
    .describe(
      'Where webview scripts run: in the content ("inner", the default for webview* scripts), or in the shell around it ("outer", the default for an extension\'s other scripts).',
    ),
  webviewWorld: z
    .enum(['page', 'isolated'])
    .optional()
    .describe('"page", the default, lets webview scripts see React data. "isolated" hides the page\'s own variables.'),
  extensionId: z.string().optional().describe('The in-IDE extension\'s id, such as "saoudrizwan.claude-dev".'),
  extensionIdPattern: z
    .union([pattern, z.object({ source: pattern, flags: z.string().optional() })])
    .optional()
    .describe("A regular expression for the URL of the extension's webview, in place of extensionId."),
  extensionIdPattern_flags: z
    .string()
    .regex(/^[imsu]*$/)
    .optional()
    .describe('The flags of extensionIdPattern.'),
  vscodeCommands: z
    .record(z.string(), z.string())
    .optional()
    .describe('Commands of the IDE by purpose. "focusPanel" is named to the user when the chat is not open.'),
  compatibility: z
    .array(z.object({ ideVersion: z.string(), scriptDir: z.string() }))
    .optional()
    .describe('Script folders by range of IDE versions. The first match is used.'),
  defaultScriptDir: z.string().optional().describe('The script folder for versions that compatibility does not list.'),
};

export type IdeFields = z.infer<z.ZodObject<typeof ideFields>>;
