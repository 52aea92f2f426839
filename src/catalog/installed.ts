// The record of a copy that Muster installed under `agents/<id>/`. Writing it is what completes an install.
import { join } from 'node:path';
import { readJsonc } from '../system/files';
import type { Env } from './provider';

export interface Installed {
  version: string;
  /** Its folder, beside the record. */
  folder: string;
  /** Relative to that folder. */
  program: string;
  /** The program is a script, which runs on the Node that runs Muster. */
  isScript?: boolean;
  /** What starts it over ACP. They are kept here so that no download changes them without a new install. */
  args: string[];
  env: Env;
  /** An adapter that was installed without its own copy of the agent. */
  needsAgent?: boolean;
}

export const agentFolder = (home: string, id: string): string => join(home, 'agents', id);

export const recordFile = (home: string, id: string): string => join(agentFolder(home, id), 'installed.json');

/** A damaged record counts as none, so that installing again repairs it. */
export async function readInstalled(home: string, id: string): Promise<Installed | undefined> {
  const record = (await readJsonc(recordFile(home, id)).catch(() => undefined)) as Installed | undefined;
  return typeof record?.folder === 'string' && typeof record.program === 'string' ? record : undefined;
}
