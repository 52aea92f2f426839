import assert from 'node:assert/strict';
import { until } from '../../../support/until';
import { windows } from './window';

const named = (key: string, ...ids: string[]) => ids.map((id) => ({ [key]: id, name: id.toUpperCase() }));
const select = (id: string, category: string, ...values: string[]) => ({
  id,
  name: id,
  category,
  type: 'select',
  currentValue: values[0],
  options: named('value', ...values),
});
const modes = { currentModeId: 'ask', availableModes: named('id', 'ask', 'auto') };
const models = { currentModelId: 'small', availableModels: named('modelId', 'small', 'large') };
const valuesOf = (session) => Object.fromEntries(session.state.options.map(({ id, value }) => [id, value]));

describe('The options of an ACP session', () => {
  const { open, inTurn } = windows();

  /** An agent that keeps its config options as a real one does. */
  async function configurable(capabilities: object = {}) {
    const fresh = (): any[] => [
      select('effort', 'thought_level', 'low', 'high'),
      {
        ...select('model', 'model', 'small'),
        options: [{ group: 'g', name: 'Ours', options: named('value', 'small', 'large') }],
      },
      select('permissions', 'mode', 'ask', 'auto'),
      select('collaboration_mode', 'collaboration_mode', 'default', 'plan'),
      { id: 'fast', name: 'Fast', type: 'boolean', currentValue: false },
      { id: 'future', name: 'Future', type: 'slider' },
    ];
    const w = await open({ capabilities, session: { modes, models, configOptions: fresh() } });
    w.agent.on['session/set_config_option'] = ({ configId, value }, peer: any) => {
      peer.options ??= fresh();
      peer.options.find(({ id }) => id === configId).currentValue = value;
      return { configOptions: peer.options };
    };
    return w;
  }

  it('are its config options, once each, though it also sends modes and models', async () => {
    const w = await configurable();
    const session = await w.chat();
    assert.deepEqual(
      session.state.options.map(({ category }) => category),
      ['thought_level', 'model', 'mode', 'collaboration_mode', undefined],
    );
    assert.equal(session.state.options[1]!.choices![1]!.group, 'Ours');
    await session.setOption('collaboration_mode', 'plan');
    await session.setOption('fast', true);
    const sessionId = session.state.agentSessionId;
    assert.deepEqual(w.agent.received('session/set_config_option'), [
      { sessionId, configId: 'collaboration_mode', value: 'plan' },
      { sessionId, configId: 'fast', type: 'boolean', value: true },
    ]);
    assert.deepEqual(valuesOf(session), {
      effort: 'low',
      model: 'small',
      permissions: 'ask',
      collaboration_mode: 'plan',
      fast: true,
    });
  });

  it('are modes and models in an older agent', async () => {
    const w = await open({ session: { modes, models } });
    const session = await w.chat();
    await session.setOption('mode', 'auto');
    await session.setOption('model', 'large');
    assert.equal(w.agent.received('session/set_mode')[0].modeId, 'auto');
    assert.equal(w.agent.received('session/set_model')[0].modelId, 'large');
    assert.deepEqual(valuesOf(session), { mode: 'auto', model: 'large' });
  });

  it('stay as they were if the agent refuses', async () => {
    const w = await open({
      session: { modes },
      on: { 'session/set_mode': () => Promise.reject(new Error('Not as root')) },
    });
    const session = await w.chat();
    await assert.rejects(session.setOption('mode', 'auto'), (error: any) => error.notice.output === 'Not as root');
    assert.deepEqual(valuesOf(session), { mode: 'ask' });
  });

  it('follow the agent’s own changes', async () => {
    const { session, turn } = await inTurn({ session: { modes } });
    turn.update({ sessionUpdate: 'current_mode_update', currentModeId: 'auto' });
    turn.update({ sessionUpdate: 'config_option_update', configOptions: [select('effort', 'thought_level', 'high')] });
    await until('both', () => session.state.options.length === 2);
    assert.deepEqual(valuesOf(session), { mode: 'auto', effort: 'high' });
  });

  it('follow a change that comes right behind the answer to session/new', async () => {
    const w = await open();
    w.agent.on['session/new'] = (_, peer, id) => {
      const update = { sessionUpdate: 'current_mode_update', currentModeId: 'auto' };
      const messages = [
        { id, result: { sessionId: 's', modes } },
        { method: 'session/update', params: { sessionId: 's', update } },
      ];
      peer.write(messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''));
      return new Promise(() => {});
    };
    const session = await w.chat();
    await until('the mode', () => valuesOf(session).mode === 'auto');
  });

  it('are chosen again after a restart, the model first', async () => {
    const w = await configurable();
    const before = await w.chat();
    await before.setOption('effort', 'high');
    await before.setOption('model', 'large');
    const session = await w.restart(before);
    await session.connect();
    assert.deepEqual(
      w.agent
        .received('session/set_config_option')
        .slice(2)
        .map(({ configId }) => configId),
      ['model', 'effort'],
    );
    assert.deepEqual(valuesOf(session), valuesOf(before));
  });

  it('go with the opening request, and come from session/options, where the agent has that', async () => {
    const w = await configurable({ sessionCapabilities: { options: {}, resume: {} } });
    const before = await w.chat();
    await before.setOption('effort', 'high');
    w.agent.on['session/resume'] = () => ({});
    w.agent.on['session/options'] = () => ({ configOptions: [select('effort', 'thought_level', 'high', 'low')] });
    const session = await w.restart(before);
    await session.connect();
    assert.deepEqual(w.agent.received('session/resume')[0].configOptions[1], { configId: 'effort', value: 'high' });
    assert.deepEqual(valuesOf(session), { effort: 'high' });
  });
});
