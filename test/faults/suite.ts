// A seed picks a fault, and what the user does before it.
import assert from 'node:assert/strict';
import { FAULTS } from './faults';
import { Host } from './host';
import { SUBJECTS, type Subject } from './subjects';
import { Trial } from './trial';

const MOST_STEPS = 4;

export const seedsFrom = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);

/** One runtime's share of `npm run soak`: 200 seeds in all, from `TEST_SEED` on. */
export const soak = (name: keyof typeof SUBJECTS, first: number, count: number): void =>
  faultSuite(name, seedsFrom(Number(process.env.TEST_SEED ?? 0) + first, count));

export function faultSuite(name: keyof typeof SUBJECTS, seeds: number[]): void {
  (process.platform === 'win32' ? describe.skip : describe)(`Faults: ${name}`, function () {
    this.timeout(120_000);
    let subject: Subject;
    let host: Host;

    before(async () => {
      subject = await SUBJECTS[name]();
      host = new Host();
    });

    after(async () => {
      await host?.kill();
      await subject?.close?.();
    });

    for (const seed of seeds) {
      const [fault, strike] = Object.entries(FAULTS)[seed % Object.keys(FAULTS).length];

      it(`seed ${seed}: ${fault}`, async () => {
        await subject.reset?.();
        const trial = new Trial(subject, host, seed);
        try {
          await trial.open();
          const { short, endless, asking = endless } = subject.prompts;
          await trial.send([short, asking, endless][trial.roll(3)]);
          for (let steps = trial.roll(MOST_STEPS); steps > 0; steps--) {
            await trial.pause(250);
            await trial.step();
          }
          await trial.pause(600);
          trial.diary.push(fault);
          await strike(trial);
          await trial.recover();
          await trial.close();
          assert.ok(!trial.host.late.has(trial.sessionId), 'streamed text is stored within 250 ms');
          host = trial.host;
        } catch (error) {
          const truth = await trial.host.truth().catch(String);
          await trial.host.kill();
          subject.wire?.mend();
          host = new Host();
          throw new Error(`After ${trial.diary.join(', ')}\n${JSON.stringify(truth)}`, { cause: error });
        }
      });
    }
  });
}
