// The bridge against pages in a plain Chromium: faults, races and other people's scripts.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bridge } from '../../src/runtimes/cdp/bridge';
import { DebugPort } from '../../src/runtimes/cdp/debug-port';
import { Inspector } from '../../src/runtimes/cdp/inspector';
import { verify } from '../../src/runtimes/cdp/verify';
import { until } from '../support/until';
import { heard, musterWithoutEditor, openSampleIde, providerFiles, SAMPLE_CHAT } from '../support/ide';

const AWKWARD = 'Fix **/*.ts $& $$ `${a}` "q" \'s\' \\n </script>\n  (two\n\n\u2028😀 */ globalThis.escaped = 1; /*';
const fixture = (name) => readFileSync(join(__dirname, '../fixtures/ide', name), 'utf8');

describe('The CDP bridge', function () {
  this.timeout(30_000);
  let ide, muster;
  const inPage = (code) => ide.page.evaluate(code);
  const webview = () => ide.page.frames().at(-1);
  const typeThere = async (text, frame = ide.page) => {
    await frame.locator('textarea').fill(text);
    await frame.locator('textarea').press('Enter');
  };

  before(async () => {
    ide = await openSampleIde();
    muster = musterWithoutEditor(ide.port);
    await muster.addProviders({
      ...providerFiles(
        'careless',
        { watchSelector: '#sample-chat', inputSelector: 'textarea[role="textbox"]' },
        fixture('careless-ide.js'),
      ),
      ...providerFiles('unplaced', {}, fixture('careless-ide.js')),
      ...providerFiles(
        'outer',
        { category: 'extension', extensionIdPattern: 'extensionId=FIXTURE', extensionIdPattern_flags: 'i' },
        fixture('outer-frame-extension.js'),
      ),
      ...providerFiles(
        'pointing',
        { webviewMatchText: 'sample-chat', webviewWorld: 'isolated' },
        fixture('pointing-webview-ide.js'),
      ),
    });
  });
  beforeEach(() => ide.show());
  afterEach(() => Promise.all(muster.sessions.list().map((session) => muster.sessions.close(session))));
  after(() => Promise.all([muster?.close(), ide?.close()]));

  it('sends a prompt byte for byte, and puts the draft back', async () => {
    await ide.page.locator('textarea').fill('half a\n  thought');
    const chat = await muster.attach('sample');
    await chat.turn(AWKWARD);
    assert.deepEqual(await inPage('sent'), [AWKWARD]);
    assert.equal(await ide.page.locator('textarea').inputValue(), 'half a\n  thought');
    assert.deepEqual(await chat.said(), [AWKWARD, heard(AWKWARD)]);
  });

  it('types line by line into a rich editor', async () => {
    await inPage(`{
      const rich = Object.assign(document.createElement('div'), { id: 'rich', contentEditable: true, innerText: 'draft' });
      rich.onkeydown = (event) => {
        if (event.key !== 'Enter' || event.shiftKey) return;
        event.preventDefault();
        submit(rich.innerText);
        rich.textContent = '';
      };
      input.replaceWith(rich);
    }`);
    await muster.addProviders(providerFiles('rich', {}, { ...SAMPLE_CHAT, input: '#rich' }));
    await (await muster.attach('rich')).turn('one\ntwo');
    assert.equal(await ide.page.locator('#rich').innerText(), 'draft');
  });

  it('keeps the prompt and the draft when the chat does not take the prompt', async () => {
    await inPage('input.onkeydown = (event) => event.key === "Enter" && event.preventDefault(); input.value = "mine"');
    const chat = await muster.attach('sample');
    chat.session.send({ text: 'ignored' });
    await chat.banner(/did not show that it has the prompt/);
    assert.equal(chat.session.state.queue[0].text, 'ignored');
    assert.deepEqual(await chat.said(), []);
    assert.equal(await inPage('input.value'), 'mine');
  });

  it('keeps a prompt that is too long to type, and takes the next', async () => {
    const chat = await muster.attach('sample');
    chat.session.send({ text: 'x'.repeat(200_001) });
    await chat.banner(/too long to type/);
    chat.session.send({ text: 'short' });
    await until('the reply', async () => (await chat.said()).length === 2);
    assert.deepEqual(
      chat.session.state.queue.map(({ text }) => text.length),
      [200_001],
    );
  });

  it('follows a turn that is typed in the IDE, and runs no script while nothing changes', async () => {
    const chat = await muster.attach('sample');
    await chat.offers('model', 'Deep');
    await typeThere('hold');
    await chat.says('The first half');
    await chat.status('working');
    await inPage('release()');
    await chat.status('idle');
    assert.deepEqual(await chat.said(), ['hold', 'The first half is here.\n\nThe second half is here.']);
    assert.equal(chat.session.state.unread, true);

    const { send } = DebugPort.prototype;
    let calls = 0;
    DebugPort.prototype.send = function (...args) {
      return (calls++, send.apply(this, args));
    };
    // The turn's last change may still be on its way in the first round.
    await until('no call after changes elsewhere', async () => {
      calls = 0;
      await inPage('elsewhere.textContent += "."; input.style.opacity = Math.random()');
      await sleep(500);
      return calls === 0;
    }).finally(() => (DebugPort.prototype.send = send));
  });

  for (const provider of ['sample', 'careless']) {
    it(`still works when the input's role becomes combobox (${provider})`, async () => {
      await inPage('input.role = "combobox"');
      await (await muster.attach(provider)).turn('hello');
    });

    it(`names what is missing when nothing matches, and neither types nor clicks (${provider})`, async () => {
      await inPage(
        'input.role = "none"; var events = []; for (const type of ["keydown", "mousedown", "click", "input"]) addEventListener(type, () => events.push(type), true)',
      );
      const chat = await muster.attach(provider);
      const { title, detail } = await chat.banner(/failed/);
      assert.equal(title, `The script readChat of ${provider} failed on ${provider} (version unknown).`);
      assert.match(detail, /Nothing matches the input, textarea/);
      assert.equal(chat.session.state.status, 'unknown');
      await assert.rejects(chat.session.link.prompt({ text: 'hello' }), /readChat/);
      await assert.rejects(chat.session.runAction({ label: 'New', name: 'ide.new-chat' }), /readChat/);
      assert.deepEqual(await inPage('events'), []);

      await inPage('input.role = "textbox"');
      await chat.status('idle');
      assert.deepEqual(chat.session.state.banners, {});
    });
  }

  for (const provider of ['sample', 'careless', 'unplaced']) {
    it(`takes no Run button outside the chat for an approval (${provider})`, async () => {
      await inPage('window.looksEverywhere = true');
      const chat = await muster.attach(provider);
      await typeThere('hello');
      await chat.says(heard('hello'));
      assert.deepEqual(chat.session.state.requests, []);
      assert.deepEqual(await inPage('clicks'), []);
    });
  }

  for (const provider of ['careless', 'unplaced']) {
    it(`stops a script's click on a button of the same name outside the chat (${provider})`, async () => {
      const chat = await muster.attach(provider);
      chat.session.send({ text: 'deploy' });
      await assert.rejects(chat.choose('Run'), /outside the chat/);
      assert.deepEqual(await inPage('clicks'), []);
      await chat.choose('Skip');
      await chat.says('It is not deployed.');
    });
  }

  it("stops a script's click on another of the question's buttons", async () => {
    await typeThere('deploy');
    await inPage('$(".approval button").textContent = "Skip All"');
    const chat = await muster.attach('careless');
    await assert.rejects(chat.choose('Skip'), /another button than “Skip”/);
    assert.deepEqual(await inPage('clicks'), []);
    await chat.choose('Skip All');
    assert.equal(await inPage('clicks.length'), 1);
  });

  for (const name of ['Run', 'Rerun everything']) {
    it(`stops a script's click on a button "${name}" that is in the chat, and not the question's`, async () => {
      await inPage(`elsewhere.textContent = '${name}'; say('agent', 'Try this.').append(elsewhere)`);
      await typeThere('deploy');
      const chat = await muster.attach('careless');
      await assert.rejects(chat.choose('Run'), /another button than “Run”/);
      assert.deepEqual(await inPage('clicks'), []);
    });
  }

  it('stops a script that is told only "approve", and one that points, at another button than the chosen one', async () => {
    await ide.show('/hosting');
    await typeThere('deploy', webview());
    await webview().evaluate(
      `$('.approval').prepend(make('button', { onclick: () => clicks.push('always') }, 'Always'))`,
    );
    const byWord = await muster.attach('outer', 'sample');
    await assert.rejects(byWord.choose('Run'), /another button than “Run”/);
    await muster.sessions.close(byWord.session);

    await webview().evaluate(`{
      $('.approval button').remove();
      const [run, skip] = document.querySelectorAll('.approval button');
      run.style.cssText = 'position: relative; left: ' + (skip.offsetLeft - run.offsetLeft) + 'px';
    }`);
    await assert.rejects((await muster.attach('pointing')).choose('Skip'), /another button than “Skip”/);
    assert.deepEqual(await webview().evaluate('clicks'), []);
  });

  it('clicks nothing if the question has changed by the time of the answer', async () => {
    const chat = await muster.attach('sample');
    chat.session.send({ text: 'deploy' });
    await chat.status('waiting');
    const [request] = chat.session.state.requests;
    assert.equal(request.title, 'Deploy to production?');
    assert.equal(request.neverByRule, true);
    // Unseen by the watch, as a change in the last moment would be.
    await inPage('Object.defineProperty($(".approval"), "innerText", { value: "Drop the database?" })');
    await assert.rejects(chat.choose('Run'), /no longer asks this/);
    assert.deepEqual(await inPage('clicks'), []);
    assert.equal(chat.session.state.requests[0].title, 'Drop the database?');
  });

  it('keeps a prompt text through a careless placeholder, and switches chats by position', async () => {
    await inPage('input.value = "mine"');
    const chat = await muster.attach('careless');
    await chat.turn(AWKWARD);
    assert.deepEqual(await inPage('[sent, globalThis.escaped, input.value]'), [[AWKWARD], undefined, 'mine']);
    assert.deepEqual(
      chat.session.state.options.map(({ id }) => id),
      ['chat'],
      'it has no scripts for models or modes',
    );
    assert.equal(chat.session.state.abilities.includes('cancel'), false);

    await chat.act('New Chat in the IDE');
    await chat.turn('second');
    await chat.session.setOption('chat', 'Chat 1');
    assert.equal(await ide.page.locator('.tab[aria-selected="true"]').innerText(), 'Chat 1');
    await chat.turn('third');
    assert.deepEqual(
      await chat.said(),
      [AWKWARD, 'second', 'third'].flatMap((text) => [text, heard(text)]),
    );
  });

  it('does it all in a webview that is a target of its own', async () => {
    await ide.show('/hosting');
    const port = await DebugPort.connect(ide.port);
    const { targetInfos } = await port.send('Target.getTargets');
    await port.close();
    assert.equal(targetInfos.filter(({ type }) => type === 'iframe').length, 1);
    const { chats } = await muster.bridge.surveyOne(await muster.catalog.provider('sample'));
    assert.deepEqual(
      chats.map(({ provider }) => provider.id),
      ['sample', 'outer', 'sample-view'],
    );

    const chat = await muster.attach('sample-view', 'sample');
    await chat.offers('model', 'Deep');
    await chat.session.setOption('model', 'Deep');
    await chat.turn('one\ntwo', heard('one\ntwo', 'Deep'));
    chat.session.send({ text: 'deploy' });
    await chat.choose('Run');
    await chat.says('It is deployed.');

    await inPage('document.querySelector("iframe").remove()');
    await chat.status('unknown');
    await ide.show('/hosting');
    await chat.turn('again');
  });

  it("runs an extension's older scripts in the outer frame, with the page's own variables", async () => {
    await ide.show('/hosting');
    const chat = await muster.attach('outer', 'sample');
    await chat.turn(AWKWARD);
    chat.session.send({ text: 'deploy' });
    await chat.choose('Run');
    await chat.says('It is deployed.');
  });

  it('clicks and types where a script in a webview points', async () => {
    await ide.show('/hosting');
    const chat = await muster.attach('pointing');
    await chat.turn('hello');
    chat.session.send({ text: 'deploy' });
    await chat.status('waiting');
    await inPage(
      'document.body.insertAdjacentHTML("beforeend", `<div id="cover" style="position: fixed; inset: 0"></div>`)',
    );
    await assert.rejects(chat.choose('Skip'), /something covers it/);
    await inPage('cover.remove()');
    await chat.choose('Skip');
    assert.deepEqual(await webview().evaluate('clicks'), ['Skip']);
  });

  it('uses the scripts as they are saved', async () => {
    await muster.addProviders(providerFiles('edited', {}, { ...SAMPLE_CHAT, root: '#typo' }));
    const chat = await muster.attach('edited');
    await chat.banner(/#typo/);
    await muster.addProviders(providerFiles('edited', {}, 'module.exports = {'));
    await chat.banner(/did not load/);
    await muster.addProviders(providerFiles('edited', {}, SAMPLE_CHAT));
    await chat.turn('hello');
  });

  it('never offers or attaches to its own window', async () => {
    const target = await muster.targetOf('sample');
    const own = new Bridge({ catalog: muster.catalog, ports: () => [ide.port], ownMark: async () => 'elsewhere' });
    const { listening, chats } = await own.surveyOne(await muster.catalog.provider('sample'));
    assert.deepEqual({ listening, chats }, { listening: true, chats: [] });
    await assert.rejects(own.attach('sample', target), /not open/);
  });

  it('picks and outlines elements inside a webview, and says where a result breaks the contract', async () => {
    await ide.show('/hosting');
    const attachment = await muster.bridge.attach('outer', await muster.targetOf('sample'));
    try {
      const inspector = new Inspector(attachment, muster.bridge.page);
      const box = await webview().locator('[data-testid="model"]').boundingBox();
      const { frameId, proposals } = await inspector.pick((box.x + 5) / 1440, (box.y + 5) / 900);
      assert.deepEqual(
        proposals.map(({ selector }) => selector),
        ['[data-testid="model"]', '#sample-chat'],
      );
      const [{ box: outlined }] = (await inspector.query(frameId, proposals[0].selector)).matches;
      assert.deepEqual([outlined.x, outlined.y].map(Math.round), [box.x, box.y].map(Math.round));
      const { breaches } = await inspector.runScript('readChat');
      assert.deepEqual(
        breaches.map((breach) => breach.split(':')[0]),
        ['The result is not a JSON string.', 'id'],
      );
    } finally {
      await attachment.close();
    }
  });

  it('verifies a provider, and changes nothing that was not agreed to', async () => {
    const attachment = await muster.bridge.attach('sample', await muster.targetOf('sample'));
    const outcomes = async (agrees) => {
      const checks = {};
      await verify(await attachment.driver(), {
        confirm: async () => agrees,
        report: ({ name, outcome }) => (checks[name] = outcome),
      });
      return checks;
    };
    try {
      await typeThere('notify');
      await typeThere('deploy');
      const before = await ide.page.content();
      assert.equal((await outcomes(false))['readChat sees an approval'], 'passed');
      assert.equal(await ide.page.content(), before);
      const notPassed = Object.entries(await outcomes(true)).filter(([, outcome]) => outcome !== 'passed');
      assert.deepEqual(Object.fromEntries(notPassed), { openPanel: 'skipped', listModes: 'skipped' });
      assert.deepEqual(await inPage('clicks'), ['Skip']);
    } finally {
      await attachment.close();
    }
  });

  it('comes back when the IDE restarts, and then sends what has waited', async () => {
    const chat = await muster.attach('sample');
    await chat.turn('before');
    await ide.quit();
    await chat.status('unknown');
    chat.session.send({ text: 'after' });
    await ide.start();
    await ide.show();
    await chat.says(heard('after'));
    assert.deepEqual(await chat.said(), ['before', heard('before'), 'after', heard('after')]);
  });
});
