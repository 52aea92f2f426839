// What agents, hooks and other IDEs send is read loosely. Whatever comes, what is passed on must have its declared types.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Failure } from '../../../src/core/notice';
import { outline } from '../../../src/core/outline';
import { Transcript } from '../../../src/core/transcript';
import { accountEvents } from '../../../src/runtimes/acp/account';
import { fieldsOf } from '../../../src/runtimes/acp/forms';
import { Options } from '../../../src/runtimes/acp/options';
import { Updates } from '../../../src/runtimes/acp/updates';
import { chatOf, entriesOf, notificationsOf, outcomeOf } from '../../../src/runtimes/cdp/results';
import { readSettings } from '../../../src/runtimes/ollama/settings';
import { conversationOf, errorOf, promptOf, questionOf } from '../../../src/runtimes/pty/payload';
import { ToolCalls } from '../../../src/runtimes/pty/tool-calls';
import { damaged, junk } from '../../support/damaged';
import { TUI_HOOKS } from '../../support/terminal-window';

const RUNS = { seed: 9, numRuns: 1500 };

const TYPES = Object.entries({
  string: `agentTitle category command currency cursor data description detail draft group hint host id input label markdown
    message messageId mimeType mode model name newText oldText output parent path reason selector severity signal
    state status text title toolKind uri`,
  number: 'amount code index line max min position resetsAt size used usedPercent x y',
  'string|boolean': 'value',
  'string|boolean|undefined': 'think',
}).flatMap(([type, names]) => names.split(/\s+/).map((name) => [name, new RegExp(`^(${type})$`)]));
const TYPE_OF = new Map<string, RegExp>(TYPES);

/** A field of a known name has its type, at any depth. */
function assertTyped(value: unknown): void {
  if (typeof value !== 'object' || !value) return;
  for (const [name, field] of Object.entries(value)) {
    const type = field !== undefined && TYPE_OF.get(name);
    if (type) assert.match(typeof field, type, `${name} is ${JSON.stringify(field)}`);
    else assertTyped(field);
  }
}

/** Events must also fold, and travel to a view. */
function assertFolds(events: object[]): void {
  const transcript = new Transcript((_, item) => outline(item));
  for (const event of events) {
    assertTyped(event);
    transcript.apply(event, 0);
  }
}

const words = { type: 'text', text: 'Words' };
const UNRECORDED_UPDATES = [
  { sessionUpdate: 'plan', entries: [{ content: 'Step', status: 'pending' }] },
  { sessionUpdate: 'plan_update', plan: { type: 'markdown', planId: 'p', content: 'Plan' } },
  { sessionUpdate: 'notice', severity: 'warning', title: 'Title', description: 'More' },
  { sessionUpdate: 'compaction_update', compactionId: 'c', status: 'completed', summary: [words] },
  { sessionUpdate: 'subagent_update', sessionId: 's', title: 'Helper', state: { state: 'running' } },
  { sessionUpdate: 'session_message', messageId: 'm', recipientSessionId: 's', content: [words] },
  { sessionUpdate: 'agent_message_chunk', content: { type: 'resource', resource: { uri: 'a:b', blob: 'AA==' } } },
];

/** The first recorded update of each shape. */
function recordedUpdates(): object[] {
  const files = globSync(join(__dirname, '../../fixtures/recordings/*.ndjson')).sort();
  const lines = files.flatMap((file) => readFileSync(file, 'utf8').trim().split('\n'));
  const updates = lines.flatMap((line) => JSON.parse(line).message?.params?.update ?? []);
  return [...new Map(updates.map((update) => [`${update.sessionUpdate} ${Object.keys(update)}`, update])).values()];
}

describe('damaged input', () => {
  it('from an ACP agent gives well-formed events, or is refused before any', () => {
    const property = fc.property(damaged(...recordedUpdates(), ...UNRECORDED_UPDATES), (update) => {
      const events = [];
      const updates = new Updates({ emit: (event) => events.push(event), embedTerminal() {}, addSubagent() {} });
      updates.beginTurn([]);
      try {
        updates.apply(update);
      } catch {
        // The agent's connection logs and skips such an update.
        assert.deepEqual(events, []);
      }
      assertFolds(events);
    });
    fc.assert(property, { ...RUNS, numRuns: 5000 });
  });

  it('in a form gives well-formed fields', () => {
    const properties = {
      who: { type: 'string', title: 'Who', description: 'A name', minLength: 1, default: 'Me' },
      one: { type: 'string', oneOf: [{ const: 'a', title: 'A' }] },
      many: { type: 'array', items: { enum: ['a', 'b'] }, maxItems: 2 },
    };
    fc.assert(
      fc.property(damaged({ properties, required: ['who'] }), (schema) => assertTyped(fieldsOf(schema))),
      RUNS,
    );
  });

  it('in the options of a new session gives well-formed ones', () => {
    const choice = { value: 'a', name: 'A', description: 'The first' };
    const offers = damaged(
      { modes: { currentModeId: 'a', availableModes: [{ id: 'a', name: 'A' }] } },
      { models: { currentModelId: 'a', availableModels: [{ modelId: 'a', name: 'A' }] } },
      {
        configOptions: [
          { id: 'o', type: 'select', currentValue: 'a', options: [choice, { name: 'More', options: [choice] }] },
        ],
      },
    );
    const property = fc.property(offers, (offer) => {
      const options = new Options();
      options.offer(offer);
      assertTyped(options.all);
      assert.ok(options.all.every(({ value }) => value !== undefined));
    });
    fc.assert(property, RUNS);
  });

  it('in an account, a quota or a way to sign in gives well-formed events', () => {
    const meter = { meterId: 'm', used: 1, limit: 2, resetsAt: '2030-01-01T00:00:00Z' };
    const said = damaged(
      { account: { state: 'authenticated', accounts: [{ label: 'Pro', email: 'a@example.invalid', active: true }] } },
      { quota: [{ label: 'Week', state: 'exhausted', meters: [meter] }] },
      { authMethods: [{ id: 'login', name: 'Log in' }, { id: 'key' }] },
    );
    const property = fc.property(said, ({ authMethods, ...status }) =>
      assertTyped(accountEvents({ name: 'Agent', capabilities: {}, hello: { authMethods }, ...status })),
    );
    fc.assert(property, RUNS);
  });

  it('from a hook gives well-formed tool calls and words', () => {
    const common = { session_id: 's', cwd: '/project', tool_use_id: 't', prompt: 'Hi', error: 'No', message: 'Sure?' };
    const payloads = damaged(
      { ...common, tool_name: 'Bash', tool_input: { command: 'ls' }, tool_response: { stdout: 'a', stderr: '' } },
      { ...common, tool_name: 'Edit', tool_input: { file_path: 'a', edits: [{ old_string: 'a', new_string: 'b' }] } },
      { ...common, tool_name: 'patch', tool_input: { patch: '*** Begin Patch\n*** Add File: a\n+b\n*** End Patch' } },
    );
    const property = fc.property(payloads, (payload) => {
      const events = [];
      const tools = new ToolCalls(TUI_HOOKS.toolKinds, '/project', (event) => events.push(event));
      tools.start(payload);
      tools.asked(payload);
      tools.end(payload, false);
      assertFolds(events);
      const read = [conversationOf(TUI_HOOKS, payload), promptOf(payload), questionOf(payload), errorOf(payload)];
      assertTyped(read.map((text) => ({ text })));
    });
    fc.assert(property, RUNS);
  });

  it('from an IDE’s script gives a well-formed result, or a reason', () => {
    const messages = [
      { role: 'user', content: 'Hi', position: 0 },
      { kind: 'tool', content: [words], meta: { label: 'Ran', isRunning: true } },
    ];
    const activeModal = { message: 'Run?', buttons: ['Run', { text: 'Skip' }] };
    const results = damaged(
      { id: 'c', title: 'Chat', status: 'idle', inputContent: '', model: 'Swift', messages, activeModal },
      { needsTypeAndSend: true, selector: 'textarea', clickCoords: { x: 1, y: 2 } },
      { current: 'a', models: ['a', { id: 'b', name: 'B' }] },
      { notifications: [{ index: 0, message: 'Hi', severity: 'error' }] },
    );
    const property = fc.property(fc.oneof(results, junk), (value) => {
      for (const read of [chatOf, outcomeOf, entriesOf, notificationsOf]) {
        try {
          assertTyped(read(value));
        } catch (error) {
          assert.equal(error.name, 'Error', error.message);
        }
      }
    });
    fc.assert(property, RUNS);
  });

  it('in Ollama’s settings gives well-formed settings, or a reason', () => {
    const values = { host: 'a:1', model: 'm', think: 'on', keepAlive: '5m', contextLength: 1, options: '{"top_k":1}' };
    const property = fc.property(damaged(values), (settings) => {
      try {
        const { request, ...rest } = readSettings(settings, {});
        assertTyped({ ...rest, think: request.think });
      } catch (error) {
        assert.ok(error instanceof Failure, error.message);
      }
    });
    fc.assert(property, RUNS);
  });
});
