// With two VS Codes: how soon a change in the other's chat shows in Muster's, and what following it costs while it is idle.
//
//   npm run bench ide
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright-core';
import { main } from '../../scripts/main';
import { shownChat } from '../../test/support/chat';
import { onlyPorts, openOtherVsCode } from '../../test/support/ide';
import { openWorkbench } from '../../test/support/workbench';

const TICKS = 60;
/** Four of the reads that a bridge polling every 5 s would make. */
const IDLE_MS = 20_000;
/** Scroll bars fade for a moment after a turn. */
const SETTLE_MS = 3000;

/** Notes when each "tickN." first is in the page. Both pages read the machine's one clock. */
const noteTicks = (frame: Frame, selector: string) =>
  frame.evaluate(`{
    globalThis.seen = {};
    const area = document.querySelector(${JSON.stringify(selector)});
    new MutationObserver(() => {
      for (const [, tick] of area.textContent.matchAll(/tick(\\d+)\\./g)) seen[tick] ??= Date.now();
    }).observe(area, { subtree: true, childList: true, characterData: true });
  }`);

/** Stands between Muster and the debugging port, and counts the bytes. */
async function countingRelay(port: number) {
  const bytes = { toIde: 0, fromIde: 0 };
  const server = createServer({ noDelay: true }, (muster) => {
    const ide = connect({ port, host: '127.0.0.1', noDelay: true });
    muster.on('data', ({ length }) => (bytes.toIde += length)).on('error', () => ide.destroy());
    ide.on('data', ({ length }) => (bytes.fromIde += length)).on('error', () => muster.destroy());
    muster.pipe(ide).pipe(muster);
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  return { bytes, port: (server.address() as AddressInfo).port };
}

main(async () => {
  const other = await openOtherVsCode();
  const relay = await countingRelay(other.port);
  const here = await openWorkbench({ settings: await onlyPorts({ vscode: [relay.port] }) });
  try {
    await here.runCommand('Muster: Attach to IDE');
    await here.pick('Visual Studio Code');
    await here.dialog.getByRole('button', { name: 'Continue' }).click();
    const chat = await shownChat(here);
    await Promise.all([noteTicks(other.page.mainFrame(), '.chat-viewpane'), noteTicks(chat.frame, 'body')]);
    await chat.send(`tick ${TICKS}`);
    await chat.paragraphs(`tick${TICKS}.`).waitFor({ timeout: 60_000 });
    await chat.status('idle').waitFor();

    const [there, shown] = await Promise.all(
      [other.page.mainFrame(), chat.frame].map((frame) => frame.evaluate<Record<string, number>>('seen')),
    );
    const delays = Object.keys(there!)
      .map((tick) => shown![tick]! - there![tick]!)
      .sort((a, b) => a - b);
    const at = (share: number) => delays[Math.ceil(share * delays.length) - 1];
    console.log(`From the other chat's DOM to Muster's, ${delays.length} changes (target 250 ms):`);
    console.log(`  median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, slowest ${at(1)} ms`);

    await sleep(SETTLE_MS);
    const before = { ...relay.bytes };
    await sleep(IDLE_MS);
    const { toIde, fromIde } = relay.bytes;
    console.log(
      `Idle for ${IDLE_MS / 1000} s: ${toIde - before.toIde} bytes to the IDE, ${fromIde - before.fromIde} from it.`,
    );
  } finally {
    await Promise.all([here.close(), other.close()]);
  }
});
