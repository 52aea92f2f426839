// What every runtime owes its user, written once. A runtime joins with one call of `contractSuite`.
import assert from 'node:assert/strict';
import type { Item } from '../../src/core/items';
import type { ProviderDirectory, ProviderInfo } from '../../src/core/providers';
import { plainChoice, type PermissionRequest } from '../../src/core/requests';
import type { Runtime, RuntimeKind } from '../../src/core/runtime';
import type { Status, Way } from '../../src/core/state';
import type { Session } from '../../src/sessions/session';
import { Sessions } from '../../src/sessions/sessions';
import { openStore } from '../support/stored';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';

/** A runtime with an agent behind it, and the prompts that make that agent do each thing. */
export interface Subject {
  kind: RuntimeKind;
  providerId: string;
  cwd: string;
  target?: string;
  /** Called again for the window after a restart. */
  runtime(): Runtime | Promise<Runtime>;
  /** A prompt that ends by itself, with a reply that holds `reply`. */
  short: { prompt: string; reply: string };
  /** A prompt that runs until it is stopped. `started` says when, if "working" comes too early for a Stop. */
  endless?: { prompt: string; started?(session: Session): boolean | Promise<boolean> };
  /** A prompt that asks for permission at least once. `done` says whether the permitted thing has happened. */
  asking?: { prompt: string; done?(): boolean | Promise<boolean> };
  /** Before each scenario, which expects an empty chat. */
  reset?(): unknown;
  stop?(): unknown;
}

const WAYS: Record<RuntimeKind, Way> = { acp: 'chat', ollama: 'chat', pty: 'terminal', cdp: 'ide' };
const quiet = () => {};

const textOf = (items: Item[], kind: 'user' | 'agent') =>
  items.flatMap((item) => (item.kind === kind ? item.text : []));
const count = (texts: string[], part: string) => texts.join('').split(part).length - 1;

export function contractSuite(name: string, prepare: () => Subject | Promise<Subject>, timeoutMs = 20_000): void {
  describe(`The runtime contract: ${name}`, function () {
    this.timeout(timeoutMs * 2);
    let subject: Subject;
    let sessions: Sessions;
    let session: Session;
    const home = tempFolder();

    function openWindow(): Sessions {
      const { kind, providerId, cwd } = subject;
      const provider: ProviderInfo = { id: providerId, name, ways: { [WAYS[kind]]: kind }, settings: {} };
      const providers: ProviderDirectory = {
        list: async () => [provider],
        find: async () => provider,
        whyUnavailable: async () => undefined,
        onChange: () => ({ dispose: quiet }),
      };
      const log = { trace: quiet, info: quiet, warn: quiet, error: quiet };
      const window = new Sessions({ store: openStore(home), providers, log, folders: () => [cwd] });
      window.addRuntime(kind, async () => subject.runtime());
      return window;
    }

    const waitFor = <T>(what: string, probe: () => T) =>
      until(what, probe, timeoutMs).catch(async (error) => {
        const { status, banners } = session.state;
        throw new Error(`${error.message} ${JSON.stringify({ status, banners, last: await session.history(5) })}`);
      });
    const status = (wanted: Status) =>
      waitFor(wanted, () => session.state.status === wanted && !session.state.queue.length);
    const replies = async () => count(textOf(await session.history(), 'agent'), subject.short.reply);

    async function shortTurn(): Promise<void> {
      const before = await replies();
      session.send({ text: subject.short.prompt });
      await waitFor('the reply', async () => (await replies()) > before);
      await status('idle');
    }

    async function answerAll(verdict: 'allow' | 'reject'): Promise<PermissionRequest[]> {
      const asked: PermissionRequest[] = [];
      session.send({ text: subject.asking!.prompt });
      await status('waiting');
      while (session.state.status === 'waiting') {
        const request = session.state.requests[0] as PermissionRequest;
        const answer = { kind: 'choice', choiceId: plainChoice(request, verdict)!.id } as const;
        asked.push(request);
        assert.equal(await session.answer(request.id, answer), true);
        assert.equal(await session.answer(request.id, answer), false, 'a second click does nothing');
        await waitFor('the next request or the end', () => ['waiting', 'idle'].includes(session.state.status));
      }
      return asked;
    }

    before(async () => {
      subject = await prepare();
      sessions = openWindow();
    });

    beforeEach(async () => {
      await subject.reset?.();
      const { providerId, cwd, target, kind } = subject;
      session = await sessions.create({ providerId, cwd, target, way: WAYS[kind] });
    });

    afterEach(() => sessions.close(session));

    after(async () => {
      await sessions?.dispose();
      await subject?.stop?.();
    });

    it('takes prompts sent while it starts, and shows each prompt and reply once, in order', async () => {
      const { prompt } = subject.short;
      session.send({ text: prompt });
      session.send({ text: prompt });
      const said = async () =>
        (await session.history()).filter(
          (item) => item.kind === 'user' || (item.kind === 'agent' && item.text.includes(subject.short.reply)),
        );
      await waitFor('both replies', async () => (await said()).length >= 4);
      await status('idle');
      assert.deepEqual(
        (await said()).map(({ kind }) => kind),
        ['user', 'agent', 'user', 'agent'],
      );
      assert.deepEqual(textOf(await said(), 'user'), [prompt, prompt]);
    });

    it('stops a turn, and takes the next prompt', async function () {
      const { endless } = subject;
      if (!endless || !(await session.connect()).cancel) return this.skip();
      session.send({ text: endless.prompt });
      await status('working');
      await waitFor('the turn to be under way', () => endless.started?.(session) ?? true);
      await session.stop();
      await status('idle');
      await shortTurn();
    });

    it('waits for approval, and goes on when allowed', async function () {
      if (!subject.asking) return this.skip();
      const [first] = await answerAll('allow');
      assert.ok(first!.title, 'the request says what it is for');
      assert.deepEqual(session.state.requests, []);
      if (subject.asking.done) assert.equal(await subject.asking.done(), true);
    });

    it('does not do what was rejected, and takes the next prompt', async function () {
      if (!subject.asking) return this.skip();
      await answerAll('reject');
      if (subject.asking.done) assert.equal(await subject.asking.done(), false);
      await shortTurn();
    });

    it('settles an open request on Stop', async function () {
      if (!subject.asking || !(await session.connect()).cancel) return this.skip();
      session.send({ text: subject.asking.prompt });
      await status('waiting');
      await session.stop();
      await status('idle');
      assert.deepEqual(session.state.requests, []);
      if (subject.asking.done) assert.equal(await subject.asking.done(), false);
    });

    it('has its transcript once after a restart, and goes on', async () => {
      await shortTurn();
      const before = await session.history();
      await sessions.dispose();
      sessions = openWindow();
      session = await sessions.open(session.id);
      assert.deepEqual(await session.history(), JSON.parse(JSON.stringify(before)));
      await shortTurn();
      const after = await session.history();
      assert.deepEqual(textOf(after, 'user'), [...textOf(before, 'user'), subject.short.prompt]);
      assert.equal(await replies(), count(textOf(before, 'agent'), subject.short.reply) + 1);
    });
  });
}
