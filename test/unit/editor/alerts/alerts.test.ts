import assert from 'node:assert/strict';
import { setImmediate as settled } from 'node:timers/promises';
import { Alerts } from '../../../../src/editor/alerts/alerts';
import { notifierFor } from '../../../../src/editor/alerts/system-notification';
import { terminalWindow } from '../../../support/terminal-window';
import { until } from '../../../support/until';

describe('Alerts', () => {
  let window, session, alerts, told, settings, focused;
  const PROMPT = { type: 'prompt', prompt: { text: 'Fix it' } };
  const END = { type: 'turn-end', reason: 'end_turn' };
  const request = (id) => ({ type: 'request', request: { kind: 'permission', id, title: `Run ${id}`, choices: [] } });

  async function play(...events) {
    for (const event of events) await settled(session.emit(event));
    return told.splice(0);
  }

  beforeEach(async () => {
    [told, settings, focused] = [[], {}, true];
    window = terminalWindow();
    session = await window.create();
    alerts = new Alerts({
      settingsOf: async () => settings,
      windowHasFocus: () => focused,
      alertsWhenFinished: () => true,
      notify: (_, { title, detail }) => told.push([title, detail].join(' ').trim()),
    });
    window.sessions.observe({ event: (from, event) => alerts.event(from, event) });
    window.sessions.onChange((change) => alerts.changed(change.session, change.previous));
  });

  afterEach(() => window.close().finally(() => alerts.dispose()));

  it('tell once of a turn that ends out of view, and not of one in view, unless the window is not focused', async () => {
    assert.deepEqual(await play(PROMPT, END), ['"Fix it" has finished.']);
    session.view();
    assert.deepEqual(await play(PROMPT, request('a'), { type: 'request-gone', id: 'a' }, END), []);
    focused = false;
    assert.deepEqual(await play(PROMPT, END), ['"Fix it" has finished.']);
  });

  it('tell once of several requests, unless the provider’s setting is off', async () => {
    assert.deepEqual(await play(PROMPT, request('a'), request('b')), ['"Fix it" needs you: Run a']);
    await session.stop();
    settings = { approvalAlert: false };
    assert.deepEqual(
      await play({ type: 'request-gone', id: 'a' }, { type: 'request-gone', id: 'b' }, request('c')),
      [],
    );
  });

  it('tell of a failure with its cause, and not of a Stop or an unknown status', async () => {
    const failure = { type: 'turn-end', reason: 'failed', notice: { severity: 'error', title: 'No quota.' } };
    assert.deepEqual(await play(PROMPT, failure), ['"Fix it" has failed: No quota.']);
    assert.deepEqual(await play(PROMPT, { ...END, reason: 'cancelled' }, { type: 'status', status: 'unknown' }), []);
  });

  it('give a session that fails as it opens time to come into view', async () => {
    assert.deepEqual(await play({ type: 'status', status: 'failed' }), []);
    assert.equal(await until('an alert', () => told[0]), '"Scripted TUI #1" has failed.');
  });

  it('tell of a turn that runs past the threshold', async () => {
    settings = { longGeneratingThresholdSec: 0.05 };
    await play(PROMPT);
    assert.equal(await until('an alert', () => told[0]), '"Fix it" has been working for 0.05 seconds.');
  });

  it('give the system their text as text', () => {
    const text = '"$(x)" <b>';
    assert.equal(notifierFor(text, 'linux').args.at(-1), '"$(x)" &lt;b&gt;');
    assert.deepEqual(notifierFor(text, 'darwin').args.slice(-2), ['--', text]);
    assert.deepEqual(notifierFor(text, 'win32'), { ...notifierFor('', 'win32'), env: { MUSTER_NOTICE: text } });
    const env = { MUSTER_NOTICE: text, WSLENV: 'MUSTER_NOTICE' };
    assert.deepEqual(notifierFor(text, 'wsl'), { ...notifierFor('', 'win32'), env });
  });
});
