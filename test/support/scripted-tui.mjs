#!/usr/bin/env node
// A terminal UI for faults and races. It takes hooks as `--settings <json>` and notes all that it gets in `tui.log`.
// Flags: --deaf=<ms> discards input for so long, --silent never reports that it is ready, --no-paste leaves bracketed paste off.
// Prompts: "go on" runs until Esc, "ask" asks for permission, "flood <MB>", "size", "variable <name>", "exit <code>"; any other gets "Pong."
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

/** An Enter this soon after a paste is part of it. */
const PASTE_MS = 50;

const [string, boolean] = [{ type: 'string' }, { type: 'boolean' }];
const { values: flags, positionals } = parseArgs({
  options: {
    settings: string,
    'session-id': string,
    resume: string,
    deaf: string,
    silent: boolean,
    'no-paste': boolean,
  },
  allowPositionals: true,
  strict: false,
});
const hooks = flags.settings ? JSON.parse(flags.settings).hooks : {};
const note = (entry) => appendFileSync('tui.log', `${JSON.stringify(entry)}\n`);
const print = (output) => process.stdout.write(output);

async function hook(event, payload = {}) {
  const command = hooks[event]?.[0].hooks[0].command;
  if (!command) return '';
  const child = spawn('/bin/sh', ['-c', command], { stdio: ['pipe', 'pipe', 'ignore'] });
  child.stdin
    .on('error', () => {})
    .end(JSON.stringify({ session_id: flags.resume ?? flags['session-id'], ...payload }));
  return text(child.stdout);
}

/** Takes the keys while a turn waits for one. */
let onKey;
const key = (...wanted) =>
  new Promise((resolve) => (onKey = (pressed) => wanted.includes(pressed) && resolve(pressed)));

async function ask() {
  const call = { tool_name: 'Bash', tool_input: { command: 'touch asked' } };
  await hook('PreToolUse', { ...call, tool_use_id: 'call-1' });
  print('Run it? [Enter/Esc]\r\n');
  const pressed = key('\r', '\x1b');
  const answer = await Promise.race([pressed, hook('PermissionRequest', call).then((reply) => reply || pressed)]);
  if (answer === '\x1b') return '';
  if (answer.includes('deny')) return 'Not run.';
  note({ ran: true });
  await hook('PostToolUse', { ...call, tool_use_id: 'call-1', tool_response: { stdout: 'touched' } });
  return 'Ran.';
}

async function flood(megabytes) {
  const block = `\x1b[32m${'0123456789'.repeat(9)}\x1b[0m\n`.repeat(1000);
  for (let sent = 0; sent < megabytes * 1e6; sent += block.length) {
    if (!print(block)) await once(process.stdout, 'drain');
    if ((sent + block.length) % 1e6 === 0) note({ flooded: sent + block.length });
  }
  return 'Flooded.';
}

async function submit(prompt) {
  note({ prompt });
  const [word, argument] = prompt.trim().split(' ');
  if (word.startsWith('/')) return;
  const escape = word === 'go' && key('\x1b');
  await hook('UserPromptSubmit', { prompt });
  if (word === 'exit') {
    print('Something broke\r\n');
    process.exit(Number(argument));
  }
  const replies = {
    go: () => escape.then(() => ''),
    size: () => `${process.stdout.columns}x${process.stdout.rows}`,
    flood: () => flood(Number(argument)),
    variable: () => `It is ${process.env[argument]}.`,
    ask,
  };
  const reply = await (replies[word]?.() ?? 'Pong.');
  onKey = undefined;
  print(`\r\n\x1b[35m${reply || 'Interrupted.'}\x1b[0m\r\n> `);
  await hook(reply ? 'Stop' : 'Interrupt', { last_assistant_message: reply });
}

let listening = false;
let typed = '';
let pasting = false;
let pastedAt = 0;
let unread = '';

function read(data) {
  note({ input: data });
  if (!listening) return;
  // A long paste comes in pieces, which may cut its end marker in two.
  unread += data;
  if (unread.includes('\x1b[200~') && !unread.includes('\x1b[201~')) return;
  const whole = unread;
  unread = '';
  for (const piece of whole.split(/(\x1b\[20[01]~|\r)/).filter(Boolean)) {
    if (onKey) onKey(piece);
    else if (piece === '\x1b[200~') pasting = true;
    else if (piece === '\x1b[201~') [pasting, pastedAt] = [false, Date.now()];
    else if (piece !== '\r' || pasting || Date.now() - pastedAt < PASTE_MS) {
      typed += piece;
      print(piece.slice(0, 40).replace(/\p{Cc}/gu, ' '));
    } else {
      void submit(typed);
      typed = '';
    }
  }
}

note({ args: process.argv.slice(2), pid: process.pid, url: process.env.MUSTER_HOOK_URL });
if (flags.resume === 'forgotten') {
  print('No such conversation\r\n');
  process.exit(1);
}
process.stdin.setRawMode(true).setEncoding('utf8').on('data', read);
setTimeout(
  async () => {
    listening = true;
    print(`${flags['no-paste'] ? '' : '\x1b[?2004h'}Scripted terminal\r\n> `);
    await hook('SessionStart');
    if (positionals[0]) await submit(positionals[0]);
    else if (!flags.silent) await hook('Ready');
  },
  Number(flags.deaf ?? 0),
);
