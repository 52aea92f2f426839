// The parsers of text and of files that people write. Those for what agents send are in `runtimes/fuzz.test.ts`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import fc from 'fast-check';
import { checkEntry } from '../../src/catalog/agent-entry';
import { forPlatform } from '../../src/catalog/folders';
import { hookWriter } from '../../src/catalog/hooks/formats';
import { toml } from '../../src/catalog/hooks/toml-syntax';
import { readNpmConfig } from '../../src/catalog/install/npm-config';
import { registryEntries } from '../../src/catalog/registry';
import { check, FieldError, manifestSchema } from '../../src/catalog/schema';
import { Failure } from '../../src/core/notice';
import { judge, readRules } from '../../src/core/rules';
import { parseCommand } from '../../src/core/rules-command';
import { suggestRules } from '../../src/core/rules-suggest';
import { readServers } from '../../src/editor/acp/mcp-config';
import { withEndingsOf } from '../../src/runtimes/acp/text-merge';
import { keyOf } from '../../src/runtimes/pty/keys';
import { linkTarget } from '../../src/system/link-target';
import { highlighterFor } from '../../webview-ui/chat/markdown/highlight';
import { isPath, pathsIn } from '../../webview-ui/chat/markdown/targets';
import { styledRuns } from '../../webview-ui/chat/tools/ansi';
import { diffLines } from '../../webview-ui/chat/tools/diff';
import { extensionRoot } from '../support/built';
import { damaged, textOf } from '../support/damaged';
import { tempFolder } from '../support/temp';

const RUNS = { seed: 9, numRuns: 500 };
const holds = (...parts) =>
  fc.assert(
    fc.asyncProperty(...parts.slice(0, -1), async (...args) => void (await parts.at(-1)(...args))),
    RUNS,
  );

/** Anything but an error of this class, which names its cause, is a crash. */
async function orRefused(Reason, work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Reason)) throw error;
  }
}

describe('damaged settings', () => {
  it('in a provider.json give a manifest for each system, or the field at fault', () => {
    const files = globSync(join(extensionRoot, 'providers/*/*/provider.json')).sort();
    const manifests = files.map((file) => JSON.parse(readFileSync(file, 'utf8')));
    return holds(damaged(...manifests), fc.constantFrom('linux', 'darwin', 'win32'), (fields, platform) =>
      orRefused(FieldError, () => check(manifestSchema, forPlatform(check(manifestSchema, fields), platform))),
    );
  });

  it('in muster.agents give an entry, or the field at fault', () =>
    holds(damaged({ name: 'A', command: 'a', args: ['b'], env: { C: 'd' }, url: 'ws://e', headers: {} }), (entry) =>
      orRefused(FieldError, () => {
        const { command = '', args = [], env = {} } = checkEntry('a', entry);
        for (const word of [command, ...args, ...Object.values(env)]) assert.equal(typeof word, 'string');
      }),
    ));

  it('in the registry cost only their own entry', () => {
    const entry = { id: 'a', name: 'A', version: '1', distribution: { npx: { package: 'a' }, binary: { x: {} } } };
    return holds(damaged(entry), (bad) =>
      assert.equal(registryEntries({ agents: [bad, { ...entry, id: 'good' }] }).at(-1).id, 'good'),
    );
  });

  it('in MCP servers give text throughout, or a reason', () => {
    const folder = tempFolder({ '.env': 'A=1' });
    const servers = damaged(
      { a: { command: 'a', args: ['${env:B}'], env: { C: 'd' }, envFile: '.env', cwd: '.' } },
      { a: { type: 'http', url: 'http://a', headers: { B: '${input:c}' } } },
    );
    return holds(servers, (given) =>
      orRefused(Failure, async () => {
        const read = await readServers(given, 'mcp.json', { folder, home: folder, env: {}, inputs: { c: '' } });
        JSON.stringify(read, (_, value) => (assert.match(typeof value, /object|string/), value));
      }),
    );
  });

  it('in rules give rules that can be applied, or a reason for each', () => {
    const rules = [
      { action: 'deny', kind: 'edit', path: 'a/*', folder: '/p' },
      { action: 'allow', command: 'ls *' },
    ];
    const subject = { kind: 'edit', command: 'ls a', paths: ['/p/a/b'], suspects: [], folder: '/p', home: '/h' };
    return holds(damaged(rules), (setting) => {
      const { rules, problems } = readRules(setting);
      assert.equal(rules.length + problems.length, setting.length);
      assert.match(judge(rules, subject).action, /^(allow|ask|deny)$/);
    });
  });

  it('in .npmrc leave the lines after them readable', () => {
    const home = tempFolder();
    return holds(textOf('a', '=', '"', "'", ' ', '#', ';', '${A}', '${', '\n', '\r\n', '\uFEFF'), async (text) => {
      writeFileSync(join(home, '.npmrc'), `${text}\nregistry = "http://last"\n`);
      assert.equal((await readNpmConfig({ HOME: home })).get('registry'), 'http://last');
    });
  });

  it('in TOML get hooks and give back the same values, or are left alone', () => {
    const lines = ['a = 1', '# note', '', '[b]', '[hooks]', '[[hooks]]', '[[hooks.Stop]]', 'hooks = []', 'Stop = []'];
    const more = [
      'hooks = [{ c = 1 },]',
      'hooks.d = 1',
      'hooks = { e = 1 }',
      'f = """\n[[hooks]]\n"""',
      'command = "x"',
    ];
    const text = fc.array(fc.constantFrom(...lines, ...more), { maxLength: 5 }).map((all) => all.join('\n'));
    return holds(text, fc.constantFrom('list-toml', 'nested-toml'), async (before, format) => {
      const writer = hookWriter({ format, events: { idle: ['Stop'] } }, 'agent');
      const installed = await writer.install(before).catch((error) => assert.match(error.name, /^(Syntax)?Error$/));
      if (installed === undefined) return;
      assert.equal(await writer.install(installed), installed);
      const values = async (text) =>
        JSON.stringify(await toml.parse(text), (key, value) =>
          key === 'hooks' && JSON.stringify(value) === '{}' ? undefined : value,
        );
      assert.equal(await values(await writer.remove(installed)), await values(before));
    });
  });
});

describe('any text', () => {
  const SHELL = ['a', 'b', ' ', ' ', '\t', "'", '"', '\\', '=', '-', '.', ':', '%', ',', 'é', "'$a;|'", '"a\\"b"'];

  it('that the rules read as one exact command has the words that a shell gives it', function () {
    if (process.platform === 'win32') return this.skip();
    const lines = fc.sample(textOf(...SHELL), { ...RUNS, numRuns: 3000 }).map((text) => `show ${text}`);
    const exact = lines.filter((line) => parseCommand(line).exact);
    const input = `show() { for word; do printf '%s\\001' "$word"; done; echo; }\n${exact.join('\n')}\n`;
    const printed = execFileSync('/bin/sh', { input, encoding: 'utf8' }).split('\n');
    assert.ok(exact.length > 500);
    exact.forEach((line, at) =>
      assert.deepEqual(parseCommand(line).parts, [['show', ...printed[at].split('\x01').slice(0, -1)]], line),
    );
  });

  it('as a command is allowed by no rule if it is not understood, and gets only rules that can be saved', () =>
    holds(textOf(...SHELL, '$(', ')', '`', ';', '&&', '>', '\n', '*', 'sh -c '), fc.boolean(), (command, windows) => {
      const subject = { kind: 'execute', command, paths: [], suspects: [], folder: '/p', home: '/h', windows };
      const { action } = judge([{ action: 'allow', kind: 'execute' }], subject);
      assert.equal(action, parseCommand(command, windows).exact ? 'allow' : 'ask');
      assert.deepEqual(readRules(suggestRules(subject).flat()).problems, []);
    }));

  it('keeps its words and shows no escape when it is coloured for a terminal', () => {
    const codes = [
      '\x1b[31m',
      '\x1b[0m',
      '\x1b[38;5;200m',
      '\x1b[48;2;1;2;3m',
      '\x1b[2K',
      '\x1b]0;title\x07',
      '\x1b(B',
    ];
    return holds(textOf('x', '<b>', '\n', ' ', ...codes), fc.constantFrom('', '\x1b', '\x1b[3'), (text, cut) => {
      const shown = styledRuns(text + cut).map((run) => run.text);
      assert.equal(
        shown.join(''),
        codes.reduce((rest, code) => rest.replaceAll(code, ''), text),
      );
    });
  });

  it('is the same text once it is highlighted', () =>
    holds(
      textOf('if', ' ', '"', "'", '<a>', '</span>', '&amp;', '&', '\n', '//', '#', '${', '}', '`', '1'),
      fc.constantFrom('ts', 'html', 'sh', 'yaml'),
      async (code, language) =>
        assert.equal(
          (await highlighterFor(language))(code)
            .map((run) => run.text)
            .join(''),
          code,
        ),
    ));

  it('is given back by each side of a diff', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', '', 'a 😀 b', 'a 😁 b'), { maxLength: 8 });
    return holds(lines, lines, fc.constantFrom('\n', '\r\n'), (before, after, end) => {
      const diff = diffLines(before.map((line) => line + end).join(''), after.map((line) => `${line}\n`).join(''));
      const side = (other) => diff.flatMap(({ kind, text }) => (kind === other ? [] : text));
      assert.deepEqual([side('added'), side('removed')], [before, after]);
      for (const { text, changed = [] } of diff) assert.ok(text.slice(...changed).isWellFormed());
    });
  });

  it('keeps each line’s ending in a file that mixes them, when an agent changes the line', () => {
    const ends = fc.array(fc.constantFrom('\n', '\r\n'), { minLength: 1, maxLength: 8 });
    return holds(ends, fc.nat(7), (all, changed) => {
      const before = all.map((end, at) => `${at}${end}`).join('');
      const after = before.replace(String(changed), 'new');
      assert.equal(withEndingsOf(before, after.replaceAll('\r', '')), after);
    });
  });

  it('has paths only where they stand, and they lead to a whole path or nowhere', () =>
    holds(
      textOf('a', 'b.ts', '/', '\\', ':', '12', '#L', ' ', '(', '.', '~', 'C:', 'file://', '%', '%2F', 'é'),
      fc.constantFrom('linux', 'win32'),
      (text, platform) => {
        for (const { at, path } of pathsIn(text)) assert.ok(text.startsWith(path, at) && isPath(path));
        const { path = '/' } = linkTarget(text, { cwd: '/p', home: '/h', platform }) ?? {};
        assert.ok(isAbsolute(path.replace(/^\w:|\\/, '/')), path);
      },
    ));

  it('that a terminal sends by itself is no key, and changes none', () => {
    const own = textOf('\x1b[I', '\x1b[O', '\x1b[12;40R', '\x1b[?1;2c', '\x1b[<0;3;4M', '\x1b]11;rgb:0/0/0\x07');
    return holds(own, fc.constantFrom('', 'a', '1', '/', '\r', '\x03'), own, (before, key, after) =>
      assert.equal(keyOf(before + key + after), keyOf(key)),
    );
  });
});
