import * as vscode from 'vscode';
import type { Editor } from '../editor';

/** Sets the context keys by which the walkthrough's steps tick themselves off. */
export function registerWalkthrough({ context, sessions }: Editor): void {
  const known = new Map<string, unknown>();
  function set(key: string, value: unknown): void {
    if (known.get(key) !== value) void vscode.commands.executeCommand('setContext', key, value);
    known.set(key, value);
  }
  context.subscriptions.push(
    sessions.onChange(({ session: { state }, previous }) => {
      if (state.status !== 'working' || previous.status === 'working') return;
      set('muster.lastAtWork', state.providerId);
      if (previous.status === 'waiting') set('muster.hasAnswered', true);
    }),
  );
}
