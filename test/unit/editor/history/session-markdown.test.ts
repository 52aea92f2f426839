import fc from 'fast-check';
import { marked } from 'marked';
import assert from 'node:assert/strict';
import { inert } from '../../../../src/editor/history/inert-markdown';
import { sessionMarkdown } from '../../../../src/editor/history/session-markdown';
import { sessionRecord } from '../../../support/stored';

const tool = (fields) => ({
  kind: 'tool',
  id: 't',
  toolKind: 'edit',
  status: 'completed',
  content: [],
  locations: [],
  ...fields,
});

describe('a session as Markdown', () => {
  it('has each speaker, whole messages, and what the tools did', () => {
    const items = [
      {
        kind: 'user',
        text: 'Fix it',
        at: 0,
        preamble: 'not the user’s',
        attachments: [{ kind: 'link', name: 'a_b.ts', uri: 'file:///a' }],
      },
      { kind: 'thought', text: 'Hm.' },
      { kind: 'agent', text: '```ts\none\n' },
      { kind: 'agent', text: 'Helping.', parent: 'sub' },
      { kind: 'agent', text: 'two\n```', continues: true, lead: '```ts\n' },
      tool({ title: 'Edit', content: [{ kind: 'diff', path: 'a.ts', oldText: 'a\r\nb\r\n', newText: 'a\nB\n' }] }),
      tool({ title: 'Run', status: 'failed', command: 'make', output: '\x1b[31m```\x1b[0m\n' }),
    ];
    assert.deepEqual(
      sessionMarkdown(sessionRecord({ name: 'A *plan*' }), items)
        .trimEnd()
        .split('\n\n'),
      [
        '# A \\*plan\\*',
        'Demo · /project · 1970-01-01 00:00 UTC',
        '## You',
        'Fix it',
        'Attached: a\\_b.ts',
        '## Demo',
        '> **Thinking**\n> \n> Hm.',
        '```ts\none\ntwo\n```',
        '> Helping.',
        '**Tool:** Edit (completed)',
        'a.ts',
        '```diff\n a\n-b\n+B\n```',
        '**Tool:** Run (failed)',
        '```sh\nmake\n```',
        '````text\n```\n````',
      ],
    );
  });

  it('leaves ordinary Markdown as it is, and closes a fence that was left open', () => {
    const ordinary =
      '# Title\n\n- `a<b>` and [a link](https://example.com)\n\n```html\n<b>\n```\n\n| a |\n|---|\n| b |';
    assert.equal(inert(ordinary), ordinary);
    assert.equal(inert('An Array<string> here.\n\n```py\ncut'), 'An Array\\<string> here.\n\n```py\ncut\n```');
  });

  it('renders no HTML, image or command link from any text', () => {
    const pieces = [
      '<img src=x>',
      '<script>',
      '![a](//x)',
      '![a]',
      '[a]: //x',
      '[b](command:x)',
      '<command:x>',
      '```',
      '~~~',
      '`',
      '\n',
      '\n\n',
      '\r',
      '> ',
      '- ',
      '    ',
      '\\',
      '|',
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });
    const staysText = (a: string, b: string) => {
      const items = [
        { kind: 'user', text: a, at: 0 },
        { kind: 'thought', text: b },
        { kind: 'agent', text: b },
        tool({ title: a, output: b, parent: 'sub' }),
        { kind: 'notice', severity: 'info', title: b },
      ];
      assert.doesNotMatch(
        marked.parse(sessionMarkdown(sessionRecord({ name: a }), items)),
        /<img|<script|href="command/,
      );
    };
    fc.assert(fc.property(text, text, staysText), { seed: 1, numRuns: 1000 });
  });
});
