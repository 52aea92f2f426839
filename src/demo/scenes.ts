import type { AvailableCommand } from '@agentclientprotocol/sdk/unstable';
import { randomUUID } from 'node:crypto';
import type { Settings, Stage } from './stage';

type Scene = (stage: Stage) => Promise<void>;

const SCRIPTED = '> This is the **scripted** Demo agent. It has no model, and it touches none of your files.\n\n';

const FILE = 'src/cart.ts';

const BEFORE = `import type { Item } from './item';

/** The amount to charge, in dollars. */
export function total(items: Item[], discount = 0): number {
  const sum = items.reduce((sum, item) => sum + item.price * item.count, 0);
  return sum * (1 - discount);
}
`;

const AFTER = `import type { Item } from './item';

const cents = (dollars: number) => Math.round(dollars * 100);

/** The amount to charge, in dollars. */
export function total(items: Item[], discount = 0): number {
  const sum = items.reduce((sum, item) => sum + cents(item.price) * item.count, 0);
  return Math.round(sum * (1 - discount)) / 100;
}
`;

const STEPS = ['Find where the total is computed', 'Add up whole cents', 'Run the tests'];

const green = (text: string) => `\x1b[32m${text}\x1b[0m`;
const dim = (text: string) => `\x1b[2m${text}\x1b[0m`;

const TEST_OUTPUT = [
  '\x1b[1mcart\x1b[0m',
  `  ${green('✔')} adds up an empty cart`,
  `  ${green('✔')} charges $0.30 for three items at $0.10`,
  `  ${green('✔')} rounds a discount to the cent ${dim('(2 ms)')}`,
  '',
  `${green('3 passing')} ${dim('(14 ms)')}`,
];

async function investigate(stage: Stage): Promise<void> {
  const found = `${FILE}:4: export function total(items: Item[], discount = 0): number {`;
  await stage.look({ title: 'Search for "function total"', kind: 'search' }, found);
  await stage.look({ title: `Read ${FILE}`, kind: 'read' }, BEFORE);
}

const fix: Scene = async (stage) => {
  await stage.update({ sessionUpdate: 'session_info_update', title: 'Fix the cart total' });
  await stage.think(
    'Three items at $0.10 come to 0.30000000000000004. That is binary floating point, so the sum should be made in whole cents.',
  );
  await stage.say(`${SCRIPTED}Suppose that a cart's total is a fraction of a cent off. I'll find out why.`);
  await stage.plan(STEPS, 0);
  await investigate(stage);
  await stage.plan(STEPS, 1);
  await stage.say('`total` adds up dollars as floats, and `0.1` has no exact binary form. Whole cents are exact.');
  if (!(await stage.edit(FILE, BEFORE, AFTER))) {
    await stage.plan([], 0);
    return stage.say('Understood, no edit. Send anything to see this again, or type `/` for the other scenes.');
  }
  await stage.plan(STEPS, 2);
  const tested = await stage.run('npm test', TEST_OUTPUT);
  await stage.plan(STEPS, tested ? 3 : 2, { proposed: true });
  await stage.say(`The total is now exact${tested ? ', and **all 3 tests pass**' : '. The tests were not run'}.

| Cart | Before | After |
| --- | --: | --: |
| 3 × $0.10 | 0.30000000000000004 | **0.3** |
| $19.99, 15% off | 16.9915 | **16.99** |

\`\`\`ts
total([{ price: 0.1, count: 3 }]); // 0.3
\`\`\`

To work on your own code, run **Muster: New Chat With…** and choose a real agent.`);
};

const plan: Scene = async (stage) => {
  await stage.think('Only a plan is wanted, so I will read the code and change nothing.');
  await investigate(stage);
  await stage.plan(STEPS, 1, { proposed: true });
  await stage.say(`${SCRIPTED}## Plan

1. Convert each price to **whole cents** before adding.
2. Round once, after the discount.
3. Run \`npm test\`.

Send \`/fix\` in the mode *Ask first* to see it carried out.`);
};

const markdown: Scene = (stage) =>
  stage.say(`${SCRIPTED}## Formatted as it streams

Text can be **bold**, *italic*, ~~struck out~~ or \`code\`, and it can [link to a page](https://agentclientprotocol.com).

- Lists
  - nest
- [x] and tasks
- [ ] get boxes

| Way in | Status comes from |
| --- | --- |
| Chat | the protocol |
| Terminal | the agent's hooks |
| Another IDE | its page |

\`\`\`python
def fibonacci(count: int):
    """Yields the first Fibonacci numbers."""
    a, b = 0, 1
    for _ in range(count):
        yield a
        a, b = b, a + b
\`\`\`
`);

const question: Scene = async (stage) => {
  await stage.say(`${SCRIPTED}An agent can ask before it decides.`);
  const answers = await stage.ask('How should amounts be rounded?', {
    properties: {
      rounding: {
        type: 'string',
        title: 'Rounding',
        oneOf: [
          { const: 'half up', title: 'Half up', description: '2.5 becomes 3' },
          { const: 'half even', title: 'Half even', description: '2.5 becomes 2, as banks do it' },
        ],
      },
      tests: { type: 'boolean', title: 'Add tests for it', default: true },
    },
    required: ['rounding'],
  });
  if (!answers) return stage.say('Then I would keep the rounding as it is.');
  await stage.say(`I would round **${String(answers.rounding)}**, ${answers.tests ? 'with' : 'without'} new tests.`);
};

const subagents: Scene = async (stage) => {
  const delegate = async (title: string, file: string, finding: string) => {
    const subagent = { sessionUpdate: 'subagent_update', sessionId: randomUUID() } as const;
    await stage.update({ ...subagent, title, state: { state: 'running' } });
    const child = stage.of(subagent.sessionId);
    try {
      await child.look({ title: `Read ${file}`, kind: 'read' }, BEFORE);
      await child.say(finding);
    } finally {
      await stage.rest(subagent.sessionId);
    }
  };
  await stage.say(`${SCRIPTED}Two subagents will review the cart at the same time.`);
  await Promise.all([
    delegate('Check the arithmetic', FILE, 'Prices are added as floats, so the total can be a fraction of a cent off.'),
    delegate('Check the input', FILE, 'Nothing stops a discount above 100%, which would make the total negative.'),
  ]);
  await stage.say('They found **two** problems: inexact sums, and a discount with no upper limit.');
};

const SCENES: [name: string, description: string, scene: Scene][] = [
  ['fix', 'Fix a bug: a plan, a diff, approvals and a test run', fix],
  ['plan', 'Propose a plan and change nothing', plan],
  ['markdown', 'Stream tables, lists and code', markdown],
  ['question', 'Ask you a question in a form', question],
  ['subagents', 'Hand work to two subagents', subagents],
];

export const COMMANDS: AvailableCommand[] = SCENES.map(([name, description]) => ({ name, description }));

export function sceneFor(prompt: string, { mode }: Settings): Scene {
  const scene = SCENES.find(([name]) => prompt.split(/\s/)[0] === `/${name}`)?.[2] ?? fix;
  return scene === fix && mode === 'plan' ? plan : scene;
}
