// The checklist for a provider, run against its IDE.
import { setTimeout as sleep } from 'node:timers/promises';
import { Script as Syntax } from 'node:vm';
import type { Check } from '../../core/console';
import { messageOf } from '../../core/notice';
import { allows } from '../../core/requests';
import { contractName } from './contract';
import type { Driver } from './driver';
import { choicesOf } from './mirror';
import { entriesOf, notificationsOf, type ChatRead, type Entry } from './results';
import { pageCode, parameters, type ScriptName } from './script-code';
import { sendPrompt } from './sending';

const TEST_PROMPT = 'Reply with the word OK, and do nothing else.';
/** For a chat to show a change, and for a model to answer the test prompt. */
const CHANGE_MS = 5000;
const REPLY_MS = 60_000;
const STEP_MS = 50;

class Skipped extends Error {}

export interface VerifyPorts {
  /** Asked before each step that changes something in the IDE. */
  confirm(question: string): Promise<boolean>;
  report(check: Check): void;
  signal?: AbortSignal;
}

export async function verify(driver: Driver, { confirm, report, signal }: VerifyPorts): Promise<void> {
  const { name } = driver.provider;
  let sawBusy = false;
  let chats: Entry[] = [];

  async function check(label: string, needs: ScriptName | undefined, run: () => Promise<string>): Promise<void> {
    if (signal?.aborted) return;
    try {
      if (needs && !driver.has(needs)) throw new Skipped('The provider has no such script.');
      report({ name: label, outcome: 'passed', detail: await driver.window.focused(run) });
    } catch (error) {
      report({ name: label, outcome: error instanceof Skipped ? 'skipped' : 'failed', detail: messageOf(error) });
    }
  }

  async function ask(question: string): Promise<void> {
    // A chat that is not recognised gets no typing and no clicks.
    await driver.read().catch(() => Promise.reject(new Skipped('It needs readChat to work.')));
    if (!(await confirm(question))) throw new Skipped('You skipped it.');
  }

  async function comesTo(holds: (read: ChatRead) => boolean, ms = CHANGE_MS): Promise<boolean> {
    for (const deadline = Date.now() + ms; Date.now() < deadline && !signal?.aborted; await sleep(STEP_MS)) {
      const read = await driver.read();
      sawBusy ||= read.status === 'busy';
      if (holds(read)) return true;
    }
    return false;
  }

  await check('Scripts have no syntax errors', undefined, async () => {
    const { byName } = driver.scripts;
    if (byName.size === 0) throw new Error('The provider has no scripts.');
    for (const [key, script] of byName) {
      const parameter =
        contractName(key) === 'resolveAction'
          ? parameters.resolveAction('x', 'reject', false)
          : parameters.sendMessage('x');
      try {
        new Syntax(pageCode(script, parameter));
      } catch (error) {
        if (error instanceof SyntaxError) throw new Error(`${key}: ${error.message}`, { cause: error });
      }
    }
    return `${byName.size} scripts.`;
  });
  await check('openPanel', 'openPanel', async () => {
    if (!(await confirm(`Open the chat panel in ${name}?`))) throw new Skipped('You skipped it.');
    await driver.perform('openPanel');
    return 'The panel is open.';
  });
  await check('readChat lists the messages', undefined, async () => {
    const { status, messages } = await driver.read();
    if (status === 'hidden' || status === 'unknown') throw new Error(`The chat's status is ${status}.`);
    sawBusy = status === 'busy';
    return `${messages.length} messages.`;
  });
  await check('readChat sees an approval', 'readChat', async () => {
    const { question } = await driver.read();
    if (!question) throw new Skipped('Verify again while the chat asks for approval.');
    if (question.buttons.length === 0) throw new Error('It lists no buttons.');
    return question.buttons.join(', ');
  });
  await check('resolveAction', 'resolveAction', async () => {
    const { question } = await driver.read();
    const refusal = question && choicesOf(question).find((choice) => !allows(choice));
    if (!refusal) throw new Skipped('Verify again while the chat asks for approval.');
    await ask(`Answer the open approval with “${refusal.name}”?`);
    await driver.resolve(refusal.id, 'reject');
    if (!(await comesTo((read) => !read.question))) throw new Error('The approval is still there.');
    return `Clicked “${refusal.name}”.`;
  });
  await check('focusEditor', 'focusEditor', async () => {
    await ask(`Move the focus to the chat's input in ${name}?`);
    await driver.perform('focusEditor');
    return 'The input has the focus.';
  });
  await check('sendMessage', driver.inputSelector ? undefined : 'sendMessage', async () => {
    await ask(`Send “${TEST_PROMPT}” to the chat in ${name}?`);
    const before = await driver.read();
    if (before.status !== 'idle') throw new Skipped('The chat is not idle.');
    const changed = ({ status, messages }: ChatRead) =>
      status === 'busy' || JSON.stringify(messages) !== JSON.stringify(before.messages);
    let lost = '';
    await sendPrompt(driver, {
      text: TEST_PROMPT,
      draft: before.draft,
      confirm: () => comesTo(changed),
      rescue: (draft) => (lost = draft),
    });
    if (lost) throw new Error(`It was sent, but this draft could not be put back: ${lost}`);
    await comesTo(({ status, messages }) => status === 'idle' && messages.at(-1)?.role !== 'user', REPLY_MS);
    return 'The chat shows the prompt.';
  });
  await check('readChat sees the chat working', 'readChat', async () => {
    if (!sawBusy) throw new Skipped('No read said "generating". Verify again during a long reply.');
    return 'A read said "generating".';
  });
  for (const script of ['listModels', 'listModes', 'listSessions'] as const) {
    await check(script, script, async () => {
      await ask(`Run ${script}? It may open a menu in ${name} for a moment.`);
      const entries = await driver.run(script, entriesOf);
      if (script === 'listSessions') chats = entries;
      return entries.map((entry) => entry.name).join(', ') || 'The list is empty.';
    });
  }
  await check('newSession', 'newSession', async () => {
    await ask(`Start a new chat in ${name}?`);
    await driver.perform('newSession');
    if (!(await comesTo(({ messages }) => messages.length === 0))) throw new Error('The chat still has messages.');
    return 'The chat is empty.';
  });
  await check('switchSession', 'switchSession', async () => {
    const chat = chats.find(({ active }) => active) ?? chats[0];
    if (!chat) throw new Skipped('No chat is listed.');
    await ask(`Switch to the chat “${chat.name}” in ${name}?`);
    await driver.switchTo(chat.name);
    return `Switched to “${chat.name}”.`;
  });
  await check('listNotifications', 'listNotifications', async () => {
    return `${(await driver.run('listNotifications', notificationsOf)).length} notifications.`;
  });
  await check('dismissNotification', 'dismissNotification', async () => {
    const [first] = await driver.run('listNotifications', notificationsOf);
    if (!first) throw new Skipped('Verify again while a notification shows.');
    await ask(`Dismiss the notification “${first.message}”?`);
    await driver.perform('dismissNotification', parameters.dismissNotification(first.message, first.index));
    return 'It was dismissed.';
  });
}
