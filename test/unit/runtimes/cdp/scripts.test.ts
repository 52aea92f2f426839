import fc from 'fast-check';
import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import { chatOf, entriesOf, isSkip, outcomeOf, parsed } from '../../../../src/runtimes/cdp/results';
import { pageCode, parameters } from '../../../../src/runtimes/cdp/script-code';
import { windowPages } from '../../../../src/runtimes/cdp/windows';

const codeFor = (make, text) => pageCode({ make, takesObject: false }, parameters.sendMessage(text));

describe("A script's parameter", () => {
  const habits = {
    'a placeholder, also in a comment': (text) => '/* ${M} */ // ${M}\n${M}'.replace(/\$\{M\}/g, JSON.stringify(text)),
    'single quotes': (text) => `'${text}'`,
    'a template': (text) => `\`${text}\``,
    'params.text': (params) => JSON.stringify(params.text),
    'params.message': (params) => JSON.stringify(params.message),
  };
  const hostile = fc.array(
    fc.oneof(
      fc.constantFrom('*/', '$&', "$'", '$$', '${x}', '`', '"', "'", '\\', '\n', '\u2028', '\ud83d'),
      fc.string({ unit: 'binary' }),
    ),
    { minLength: 1 },
  );
  for (const [habit, make] of Object.entries(habits)) {
    it(`stays text through ${habit}`, () => {
      const property = fc.property(
        hostile,
        (parts) => runInNewContext(codeFor(make, parts.join(''))) === parts.join(''),
      );
      fc.assert(property, { seed: 5, numRuns: 60 });
    });
  }

  it('is refused to a script that recodes it, which would send the marker', () => {
    assert.throws(() => codeFor((text) => `atob("${btoa(text)}")`, 'a*b'), /recodes/);
  });
});

describe("A script's result", () => {
  it('is a success or not in every known form', () => {
    const done = (raw) => outcomeOf(parsed(raw)).done;
    for (const raw of [
      true,
      'true',
      'sent',
      'switched-by-title',
      'clicked (aria)',
      'opened (toggle)',
      '{"ok":true}',
      { success: true },
      { resolved: true },
    ]) {
      assert.equal(done(raw), true, JSON.stringify(raw));
    }
    for (const raw of [
      false,
      undefined,
      null,
      'error: no input',
      'no button found',
      'not_found',
      'panel_hidden',
      { found: false },
      { sent: false },
    ]) {
      assert.equal(done(raw), false, JSON.stringify(raw));
    }
    assert.deepEqual(outcomeOf({ found: true, x: 0, y: 2 }).click, { x: 0, y: 2 });
  });

  it('is a chat only if it lists messages, and an unknown status is not idle', () => {
    assert.throws(() => chatOf({ error: 'no root' }), /no root/);
    assert.throws(() => chatOf({ id: '', status: 'error', messages: [] }));
    assert.throws(() => chatOf(undefined), /returned undefined/);
    assert.equal(chatOf({ status: 'pondering', messages: [] }).status, 'unknown');
    assert.equal(chatOf({ status: 'panel_hidden' }).status, 'hidden');
    assert.deepEqual(
      chatOf({ status: 'idle', messages: [null, { role: 'assistant', kind: 'thought', content: 'hm' }] }).messages,
      [{ role: 'thought', text: 'hm' }],
    );
  });

  it('is a list in every known form', () => {
    const expected = [{ id: 'a', name: 'A', active: true }];
    assert.deepEqual(entriesOf({ options: [{ id: 'a', name: 'A' }], currentValue: 'a' }), expected);
    assert.deepEqual(entriesOf([{ id: 'a', title: 'A', active: true }]), expected);
    assert.deepEqual(entriesOf({ models: ['A'], current: 'B' }), [{ id: 'A', name: 'A', active: false }]);
    assert.throws(() => entriesOf({ models: [], error: 'no menu' }), /no menu/);
  });

  it('skips a webview only by its own word, and not by what a chat says', () => {
    assert.equal(isSkip({ __adhdev_skip_iframe: true }), true);
    assert.equal(isSkip({ messages: [{ content: '__adhdev_skip_iframe' }] }), false);
  });
});

describe("A port's windows", () => {
  it('are its workbenches, whatever their folders are called', () => {
    const urls = [
      'devtools://devtools/x',
      'vscode-file://app/workbench.html?folder=agent',
      'vscode-file://app/workbench-agent.html',
      'vscode-file://app/explorer.html',
    ];
    const pages = urls.map((url) => ({ url, title: 'Output' }));
    assert.deepEqual(windowPages(pages, { targetFilter: { urlExcludes: ['agent'] } }), [pages[1]]);
  });
});
