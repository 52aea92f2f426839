// One writer for each shape of hook config. A writer is pure: it takes a file's text and gives the text that it should have.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../core/is-record';
import type { HookFileSpec, HooksSpec } from '../terminal-schema';
import { HOOK_VARIABLES, hookCommand, isOwnCommand, ownName } from './command';
import { addJson, json } from './json-syntax';
import { opencodePlugin, piExtension, PLUGIN_MARK } from './plugins';
import { valueAt, type Path, type Syntax } from './syntax';
import { toml } from './toml-syntax';

/** `undefined` stands for no file. Both reject, with the reason, for a file that must be left alone. */
export interface Writer {
  install(text: string | undefined): Promise<string | undefined>;
  remove(text: string | undefined): Promise<string | undefined>;
}

type Entry = Record<string, unknown>;

interface ListFormat {
  syntax: Syntax;
  /** What must stand beside the hooks. */
  header?(name: string): Entry;
  /** Where an event's entries are listed. */
  listOf(event: string, name: string): Path;
  entry(command: string, extra: Entry, event: string, name: string): Entry;
}

const byEvent = (event: string) => ['hooks', event];
const typed = (command: string, extra: Entry) => ({ type: 'command', command, ...extra });
const grouped = (command: string, extra: Entry) => ({ hooks: [typed(command, extra)] });
const bare = (command: string, extra: Entry) => ({ ...extra, command });

const LIST_FORMATS = {
  'nested-json': { syntax: json, listOf: byEvent, entry: grouped },
  'nested-toml': { syntax: toml, listOf: byEvent, entry: grouped },
  'flat-json': { syntax: json, header: () => ({ version: 1 }), listOf: byEvent, entry: typed },
  'list-toml': { syntax: toml, listOf: () => ['hooks'], entry: bare },
  'named-group-json': {
    syntax: json,
    header: (name) => ({ [name]: { enabled: true } }),
    listOf: (event, name) => [name, event],
    entry: typed,
  },
  'kiro-agent-json': {
    syntax: json,
    // A profile that lists no tools has none.
    header: (name) => ({ name, description: 'The default agent, reporting its status to Muster.', tools: ['*'] }),
    listOf: byEvent,
    entry: bare,
  },
  'kiro-v1-json': {
    syntax: json,
    header: () => ({ version: 'v1' }),
    listOf: () => ['hooks'],
    entry: (command, extra, event, name) => ({
      name: `${name}-${event}`,
      trigger: event,
      action: { type: 'command', command },
      timeout: 10,
      enabled: true,
      ...extra,
    }),
  },
} satisfies Record<string, ListFormat>;

const PLUGIN_FORMATS = { 'opencode-plugin': opencodePlugin, 'pi-extension': piExtension };

const isPlugin = (format: string): format is keyof typeof PLUGIN_FORMATS => format in PLUGIN_FORMATS;

/** Fills in each `{placeholder}` that `values` has, in one pass, so that a value is never read as a placeholder. */
export const fill = (template: string, values: Record<string, string>): string =>
  template.replace(/\{(\w+)\}/g, (whole, key: string) => (Object.hasOwn(values, key) ? values[key]! : whole));

export const fillJson = <T>(value: T, values: Record<string, string>): T =>
  JSON.parse(JSON.stringify(value), (_key, inner: unknown) =>
    typeof inner === 'string' ? fill(inner, values) : inner,
  ) as T;

const eventsOf = ({ events }: HookFileSpec): string[] => [
  ...new Set(
    Object.values(events).flatMap((triggers = []) => triggers.map((it) => (typeof it === 'string' ? it : it.event))),
  ),
];

/** The entry of each event, and the list that it belongs in. */
export function entriesOf(spec: HookFileSpec, providerId: string, platform = process.platform) {
  if (isPlugin(spec.format)) return [];
  const format: ListFormat = LIST_FORMATS[spec.format];
  const name = ownName(providerId);
  return eventsOf(spec).map((event) => {
    const extra = fillJson({ ...spec.entry?.['*'], ...spec.entry?.[event] }, { event, name });
    const command = hookCommand(providerId, event, spec.stdout?.[event], platform);
    return { event, list: format.listOf(event, name), entry: format.entry(command, extra, event, name) };
  });
}

const jsonText = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/**
 * What a file that Muster makes holds besides its entries. Only a file that is back to this is deleted with them,
 * so it differs from the empty file that a user would keep: by a comment, or in JSON, which has none, by a blank line.
 */
const madeFile = (syntax: Syntax, blank: string) => (syntax === json ? `${blank}\n` : '# Created by Muster.\n');

async function parseTable(syntax: Syntax, text: string): Promise<Entry> {
  const value = await syntax.parse(text);
  if (!isRecord(value)) throw new Error('it does not hold an object');
  return value;
}

function listWriter(format: ListFormat, spec: HookFileSpec, providerId: string): Writer {
  const { syntax } = format;
  const wanted = entriesOf(spec, providerId);
  const header = format.header?.(ownName(providerId)) ?? {};
  const blank = syntax === json ? jsonText(header) : '';
  const made = madeFile(syntax, blank);
  const [top = 'hooks', eventKey] = format.listOf('event', ownName(providerId));

  const isOwn = (entry: unknown): boolean => {
    if (!isRecord(entry)) return false;
    if (Array.isArray(entry.hooks)) return entry.hooks.length > 0 && entry.hooks.every(isOwn);
    return isOwnCommand(entry.command ?? valueAt(entry, ['action', 'command']), providerId);
  };

  /** Where Muster's entries are, under any event, and also inside a group that the user has added to. */
  function ownPaths(value: unknown, path: Path): Path[] {
    if (typeof path.at(-1) === 'number' && isOwn(value)) return [path];
    if (Array.isArray(value)) return value.flatMap((inner, index) => ownPaths(inner, [...path, index]));
    return isRecord(value) ? Object.entries(value).flatMap(([key, inner]) => ownPaths(inner, [...path, key])) : [];
  }

  async function without(text: string, paths: Path[]): Promise<string> {
    for (let path of paths.toReversed()) {
      text = syntax.remove(text, path);
      // So do the lists and tables that this leaves empty.
      while ((path = path.slice(0, -1)).length) {
        const outer = valueAt(await syntax.parse(text), path);
        if (outer && !Object.keys(outer).length) text = syntax.remove(text, path);
      }
    }
    return text;
  }

  function checkShape(config: Entry): void {
    if (eventKey && config[top] !== undefined && !isRecord(config[top])) throw new Error(`"${top}" is not an object`);
    for (const { list } of wanted) {
      const found = valueAt(config, list);
      if (found !== undefined && !Array.isArray(found)) throw new Error(`"${list.join('.')}" is not a list`);
    }
  }

  return {
    async install(original) {
      let text = original === undefined ? made : original.trim() ? original : blank;
      const config = await parseTable(syntax, text);
      checkShape(config);
      const missing = new Set(wanted);
      const stale = ownPaths(config[top], [top]).filter((path) => {
        // Agents that save their config may fill in keys of their own.
        const holds = (entry: Entry) =>
          Object.entries(entry).every(([key, value]) => isDeepStrictEqual(valueAt(config, [...path, key]), value));
        const match = [...missing].find(
          ({ list, entry }) => isDeepStrictEqual(list, path.slice(0, -1)) && holds(entry),
        );
        return !(match && missing.delete(match));
      });
      text = await without(text, stale);
      for (const [key, value] of Object.entries(header)) if (!(key in config)) text = addJson(text, [key], value);
      for (const { list, entry } of missing) text = syntax.append(text, list, entry);
      // Whatever odd file this was, such as one with a key twice, the agent must read from the result what was meant.
      const result = await parseTable(syntax, text);
      if (ownPaths(result[top], [top]).length !== wanted.length) throw new Error(`"${top}" is there more than once`);
      return text;
    },

    async remove(text) {
      if (!text?.trim()) return text;
      const own = ownPaths((await parseTable(syntax, text))[top], [top]);
      if (!own.length) return text;
      const rest = await without(text, own);
      return rest === made ? undefined : rest;
    },
  };
}

/** For a file that is all Muster's. */
function wholeFileWriter(content: string, isOwn: (text: string) => boolean): Writer {
  return {
    async install(text) {
      if (text?.trim() && !isOwn(text)) throw new Error('Muster did not write it');
      return text?.replaceAll('\r\n', '\n') === content ? text : content;
    },
    remove: async (text) => (text && isOwn(text) ? undefined : text),
  };
}

export function hookWriter(spec: HookFileSpec, providerId: string): Writer {
  if (!isPlugin(spec.format)) return listWriter(LIST_FORMATS[spec.format], spec, providerId);
  const source = PLUGIN_FORMATS[spec.format](providerId, eventsOf(spec));
  return wholeFileWriter(source, (text) => text.startsWith(PLUGIN_MARK));
}

export function companionWriter(content: Entry, providerId: string): Writer {
  const name = ownName(providerId);
  return wholeFileWriter(jsonText(fillJson(content, { name })), (text) => text.includes(name));
}

/** For a settings file that has to name the hook file, and the variables that its hooks may see. */
export function pointerWriter(pointer: NonNullable<HooksSpec['pointer']>, hookFile: string, ownFile: string): Writer {
  const { pathKey, variablesKey, defaults = {} } = pointer;
  const blank = jsonText(defaults);
  const made = madeFile(json, blank);
  const variablesOf = (config: Entry): unknown[] => {
    const variables = config[variablesKey] ?? [];
    if (!Array.isArray(variables)) throw new Error(`"${variablesKey}" is not a list`);
    return variables;
  };
  return {
    async install(original) {
      let text = original === undefined ? made : original.trim() ? original : blank;
      const config = await parseTable(json, text);
      if (config[pathKey] === undefined) text = addJson(text, [pathKey], hookFile);
      const missing = HOOK_VARIABLES.filter((name) => !variablesOf(config).includes(name));
      return missing.reduce((rest, name) => json.append(rest, [variablesKey], name), text);
    },
    async remove(original) {
      if (!original?.trim()) return original;
      let text = original;
      const config = await parseTable(json, text);
      const variables = variablesOf(config);
      const own = variables.flatMap((name, index) => (HOOK_VARIABLES.includes(String(name)) ? [index] : []));
      if (own.length && own.length === variables.length) text = json.remove(text, [variablesKey]);
      else text = own.reduceRight((rest, index) => json.remove(rest, [variablesKey, index]), text);
      if (config[pathKey] === ownFile) text = json.remove(text, [pathKey]);
      return text !== original && text === made ? undefined : text;
    },
  };
}
