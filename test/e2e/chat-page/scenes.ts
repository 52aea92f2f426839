// Every state of the chat, for checks that apply to all of them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../../../scripts/paths.mjs';
import { END, permission, say } from './chat-page';

export const tool = (id, call, rest = {}) => ({ type: 'tool', id, call: { status: 'completed', ...call }, ...rest });
export const report = (fields) => ({ type: 'report', report: fields });
export const PICTURE = {
  kind: 'image',
  name: 'icon.png',
  mimeType: 'image/png',
  data: readFileSync(join(projectRoot, 'media/icon.png'), 'base64'),
};

const choices = (...names) => names.map((name) => ({ value: name, name, description: `What ${name} does` }));
export const OFFERS = report({
  commands: ['init', 'review', 'compact', 'context'].map((name) => ({ name, description: `Runs ${name}` })),
  options: [
    { id: 'mode', name: 'Mode', category: 'mode', value: 'Ask', choices: choices('Ask', 'Accept Edits', 'Plan') },
    { id: 'model', name: 'Model', category: 'model', value: 'Large', choices: choices('Large', ...'ABCDEFGHIJKL') },
    { id: 'fast', name: 'Fast', value: false },
  ],
});

export const FORM = {
  kind: 'form',
  id: 'form',
  title: 'How should the cart round?',
  fields: [
    { name: 'way', title: 'Rounding', type: 'select', required: true, choices: choices('Half up', 'Half even') },
    { name: 'where', title: 'Apply to', type: 'multi-select', max: 1, choices: choices('Lines', 'Total') },
    { name: 'digits', title: 'Digits', type: 'integer', min: 0, max: 4, default: 2 },
    { name: 'note', title: 'Note', description: 'Goes into the commit', type: 'string' },
    { name: 'tests', title: 'Add tests', type: 'boolean' },
  ],
};

const BEFORE = `export function total(items) {\n  let sum = 0;\n  for (const item of items) {\n    sum += item.price;\n  }\n  return sum;\n}\n`;
const edit = ({ folder }) => ({
  title: `Edit ${folder}/src/cart.ts`,
  toolKind: 'edit',
  content: [
    {
      kind: 'diff',
      path: `${folder}/src/cart.ts`,
      oldText: BEFORE,
      newText: BEFORE.replace('item.price;', 'round(item.price * item.quantity, 2);'),
    },
  ],
});
const TEST_RUN = { title: 'npm test', toolKind: 'execute', command: 'npm test' };
const PLAN = report({
  plans: [
    {
      id: 'plan',
      entries: [
        { text: 'Find where the total is computed', status: 'completed' },
        { text: 'Multiply by the quantity', status: 'in_progress' },
        { text: 'Run the tests', status: 'pending' },
      ],
    },
  ],
});
const ANSWER = `## The total is fixed

\`total()\` in \`src/cart.ts:4\` ignored **quantities**. See [the guide](https://example.com/guide).

\`\`\`ts
// Two mugs now cost twice one mug.
const sum: number = total([{ name: "mug", price: 8, quantity: 2 }]);
\`\`\`

| Cart | Before | After |
| --- | ---: | ---: |
| Two mugs | 8 | 16 |

- [x] Quantities
- [ ] Discounts

> Rounding is unchanged.
`;
const changed = (path, change, reported) => ({ path, change, added: 3, removed: 1, reported });
export const CHANGES = {
  type: 'changes',
  changes: { turn: 0, files: [changed('notes.md', 'added', false), changed('src/cart.ts', 'modified', true)] },
};

export const SCENES = {
  async empty(chat) {
    chat.emit(OFFERS);
    await chat.sees('/init');
  },
  async answer(chat) {
    await chat.startTurn('The cart total is wrong when I buy two of something.');
    chat.emit(
      OFFERS,
      { type: 'text', role: 'thought', text: '**Looking at the total**\n\nIt probably ignores the quantity.' },
      tool('read', { title: 'Read src/cart.ts', toolKind: 'read' }),
      tool('edit', { ...edit(chat), decision: { choice: 'Allow', allowed: true } }),
      tool('run', {
        ...TEST_RUN,
        output: '\x1b[32m✓\x1b[0m adds prices\n\x1b[1;32m2 passing\x1b[0m \x1b[90m(4ms)\x1b[0m',
      }),
      say(ANSWER),
      END,
      CHANGES,
      report({
        usage: { used: 20_000, size: 200_000, cost: { amount: 0.12, currency: 'USD' } },
        suggestions: ['Add discounts'],
      }),
    );
    await chat.page.locator('.code-keyword').first().waitFor();
  },
  async approval(chat) {
    await chat.startTurn('Fix the total.');
    chat.emit(
      OFFERS,
      PLAN,
      say('I will multiply each price by its quantity.'),
      tool('edit', { ...edit(chat), status: 'pending' }),
      permission('edit', { title: 'Edit src/cart.ts', toolId: 'edit' }),
      permission('other'),
    );
    await chat.sees('1 of 2');
  },
  async busy(chat) {
    await chat.startTurn('Fix the total.');
    chat.emit(
      OFFERS,
      PLAN,
      { type: 'subagent', id: 'sub', subagent: { title: 'Explorer', description: 'Find callers', stoppable: true } },
      tool('grep', { title: 'Search total(', toolKind: 'search' }, { parent: 'sub' }),
      { ...say('Two callers.'), parent: 'sub' },
      tool('lint', {
        title: 'npm run lint',
        toolKind: 'execute',
        status: 'failed',
        exit: { code: 1 },
        output: '\x1b[31m1 error',
      }),
      tool('run', { ...TEST_RUN, status: 'in_progress', stoppable: true, output: 'running…' }),
      report({
        quota: [{ label: '5 hours', usedPercent: 91, resetsAt: Date.now() }],
        account: { signedIn: true, label: 'Pro plan' },
      }),
    );
    await chat.sees('Explorer');
    await chat.send('Then add discounts');
    await chat.send('And update the README');
    chat.post({ type: 'compose', attachments: [PICTURE, { kind: 'link', name: 'cart.ts', uri: 'file:///cart.ts' }] });
    await chat.sees('2 prompts');
    await chat.prompt.fill('/co');
    await chat.sees('Runs compact');
  },
  async form(chat) {
    await chat.startTurn('Round the total.');
    chat.emit({ type: 'request', request: FORM });
    await chat.sees('Half even');
  },
  async failure(chat) {
    await chat.startTurn('Fix the total.');
    const actions = [
      { label: 'Try Again', name: 'retry' },
      { label: 'Show Log', name: 'show-log' },
    ];
    chat.emit(
      OFFERS,
      { type: 'media', media: PICTURE },
      { type: 'notice', notice: { severity: 'info', title: 'The conversation was compacted.' } },
      { type: 'banner', key: 'disk', notice: { severity: 'warning', title: 'This chat is not being saved.' } },
      {
        type: 'turn-end',
        reason: 'failed',
        notice: { severity: 'error', title: 'Agent exited with code 1.', detail: 'It said:', output: 'boom', actions },
      },
    );
    await chat.sees('boom');
    chat.post({ type: 'find' });
    await chat.page.getByRole('search').waitFor();
    await chat.button('Mode: Ask').click();
  },
};
