import { basename } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../core/notice';
import { titleOf, type SessionSummary } from '../../core/state';
import type { SessionStore } from '../../core/storage';
import { plainRow } from '../messages';
import { dayName } from './days';

const RECENT_SESSIONS = 20;

export interface Found {
  session: SessionSummary;
  /** Where the words are, unless they are in the title. */
  hit?: { index: number; text: string };
}

type Row = vscode.QuickPickItem & { found?: Found };

const factsOf = ({ providerName, folder, updatedAt }: SessionSummary): string =>
  [providerName, basename(folder), dayName(updatedAt, Date.now(), vscode.env.language)].join(' · ');

const sessionRow = (session: SessionSummary): Row => ({
  label: titleOf(session),
  detail: factsOf(session),
  found: { session },
});

async function rowsFor(store: SessionStore, query: string): Promise<Row[]> {
  if (!query) return (await store.list({ limit: RECENT_SESSIONS })).map(sessionRow);
  const rows = (await store.search(query)).map(({ session, index, excerpt }): Row => {
    const text = excerpt.toLowerCase().includes(query.toLowerCase()) ? query : query.split(/\s/)[0]!;
    const found = { session, hit: { index, text } };
    if (excerpt === titleOf(session)) return { ...sessionRow(session), ...(excerpt === session.opening && { found }) };
    return { label: excerpt, detail: `${titleOf(session)} · ${factsOf(session)}`, found };
  });
  return rows.length ? rows : [{ label: 'No session has these words.' }];
}

/** Searches every session as the user types. With no words, it offers the latest sessions. */
export function pickFromHistory(store: SessionStore, title: string): Promise<Found | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  // The order is the store's. `sortByLabel` is in every VS Code, though not yet in its stable typings.
  Object.assign(picker, { title, placeholder: 'Words in any title, message, tool call or output', sortByLabel: false });
  let searching: Promise<void> | undefined;

  /** One search at a time, and then one for whatever has been typed meanwhile. */
  async function search(): Promise<void> {
    picker.busy = true;
    for (let query: string | undefined; query !== picker.value.trim();) {
      query = picker.value.trim();
      const rows = await rowsFor(store, query).catch((error): Row[] => [{ label: messageOf(error) }]);
      picker.items = rows.map((row) => plainRow({ ...row, alwaysShow: true }));
    }
    picker.busy = false;
    searching = undefined;
  }

  return new Promise((resolve) => {
    picker.onDidChangeValue(() => (searching ??= search()));
    picker.onDidAccept(async () => {
      // Enter may come ahead of the results for the last letters.
      const row = searching ? await searching.then(() => picker.items[0]) : picker.selectedItems[0];
      if (!row?.found) return;
      resolve(row.found);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
    searching = search();
  });
}
