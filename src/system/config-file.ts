// Reads the files that people and other programs keep settings in.
import { readFile, stat } from 'node:fs/promises';
import { ifMissing, parseJsonc } from './files';

/** Far above any config that a person keeps, and quick to parse. */
const MAX_CONFIG_BYTES = 2_000_000;
/** Far above any schema. Parsing and copying a value recurse. */
const MAX_CONFIG_DEPTH = 100;

export interface ConfigText {
  text: string;
  /** The byte-order mark, if it has one, to write back ahead of the text. */
  mark: string;
}

/** Undefined if there is no such file. It refuses what is not UTF-8, which would be misread and then written back so. */
export async function readConfig(path: string, maxBytes = MAX_CONFIG_BYTES): Promise<ConfigText | undefined> {
  const stats = await stat(path).catch(ifMissing);
  if (!stats) return undefined;
  // A pipe or a device may never end.
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > maxBytes) throw new Error(`it is larger than ${maxBytes / 1e6} MB`);
  const bytes = await readFile(path).catch(ifMissing);
  if (!bytes) return undefined;
  const whole = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  const mark = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
  return { text: whole.slice(mark.length), mark };
}

/** Like `parseJsonc`, for text that anyone may have written. */
export async function parseJsonConfig(text: string): Promise<unknown> {
  const { visit } = await import('jsonc-parser');
  let depth = 0;
  const enter = () => {
    if (++depth > MAX_CONFIG_DEPTH) throw new Error(`it is nested more than ${MAX_CONFIG_DEPTH} levels deep`);
  };
  const leave = () => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
  return parseJsonc(text);
}

/** Undefined if there is no such file. */
export async function readJsonConfig(path: string): Promise<unknown> {
  const config = await readConfig(path);
  return config && parseJsonConfig(config.text);
}
