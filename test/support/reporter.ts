import Mocha from 'mocha';
import { writeFileSync } from 'node:fs';

/** Mocha's usual output, and the counts in a file for `npm test` to add up. */
module.exports = class extends Mocha.reporters.Spec {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    super(runner, options);
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = this.stats;
      writeFileSync(process.env.TEST_COUNTS_FILE!, JSON.stringify({ passed, failed, skipped }));
    });
  }
};
