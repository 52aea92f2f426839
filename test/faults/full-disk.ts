import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { tempFolder } from '../support/temp';
import { Host } from './host';
import { SUBJECTS } from './subjects';
import { agentText, Trial } from './trial';

/** Runs a command with a small disk of its own at `folder`, which starts with `files` and goes when the command does. */
const onSmallDisk = (folder: string, files = {}) => [
  ...['/usr/bin/unshare', '--mount', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])],
  ...['/bin/sh', '-c', '/bin/mount -t tmpfs -o size=2m none "$0" && /bin/cp -R "$1/." "$0" && shift && exec "$@"'],
  ...[folder, tempFolder(files)],
];

export const fullDiskSuite = (name: keyof typeof SUBJECTS) =>
  describe(`A full disk: ${name}`, function () {
    this.timeout(120_000);
    let subject, trial;

    before(async function () {
      const [command, ...args] = onSmallDisk(tempFolder());
      if (spawnSync(command, [...args, 'true']).status !== 0) return this.skip();
      subject = await SUBJECTS[name]();
    });

    after(async () => {
      await trial?.host.kill();
      subject?.close?.();
    });

    it('leaves the chat going, says that it is not being saved, keeps it open, and catches up', async () => {
      const home = tempFolder();
      const host = new Host(onSmallDisk(home, subject.files));
      trial = new Trial(subject, host, 0, home);
      const replies = (count: number) =>
        trial.waitFor(`${count} replies`, (truth) => agentText(truth) === 'Pong.'.repeat(count) && !truth.state.inTurn);
      await trial.open();
      await trial.send('ping');
      await replies(1);

      assert.equal(await host.call('fill', home), 'ENOSPC');
      await trial.send(`ping ${'long '.repeat(20_000)}`);
      const { state } = await replies(2);
      assert.equal(state.banners['not-saved'].title, 'This chat is not being saved.');
      assert.match(state.banners['not-saved'].detail, /disk that holds the history is full/);
      await assert.rejects(host.call('closeSession'), /could not be saved, so it stays open/);
      await trial.send('ping');
      await trial.draft();
      const whole = await replies(3);

      await host.call('free', home);
      await trial.waitFor('the warning to go', ({ state }) => !state.banners['not-saved']);
      await trial.close();
      await trial.open({ restores: true });
      const back = await host.truth();
      assert.deepEqual([back.items, back.state.draft], [whole.items, whole.state.draft]);
      await trial.recover();
    });

    it('lets a window that opens meanwhile bring its chats back, go on with them, and catch up', async () => {
      const { host, home, sessionId } = trial;
      const before = await host.truth();
      await trial.close();
      assert.equal(await host.call('fill', home), 'ENOSPC');
      await trial.open({ restores: true });
      assert.deepEqual([trial.sessionId, (await host.truth()).items], [sessionId, before.items]);
      await trial.recover();
      const whole = await trial.waitFor('the warning', ({ state }) => state.banners['not-saved']);

      await host.call('free', home);
      await trial.draft();
      await trial.waitFor('the warning to go', ({ state }) => !state.banners['not-saved']);
      await trial.close();
      await trial.open({ restores: true });
      assert.deepEqual((await host.truth()).items, whole.items);
    });
  });
