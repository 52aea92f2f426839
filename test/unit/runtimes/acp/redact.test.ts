import assert from 'node:assert/strict';
import { Redactor } from '../../../../src/runtimes/acp/redact';

describe('A key that an agent repeats', () => {
  it('is hidden in plain text and in JSON, whatever its characters', () => {
    for (const key of ['sk-plain-and-long', 'pass"word\\of-a-server', 'first line\nsecond line']) {
      const redactor = new Redactor();
      redactor.addFrom({ DB_PASSWORD: key, REGION: 'not-a-secret-at-all' });
      const said = `${key} in not-a-secret-at-all`;
      const shown = [redactor.hide(said), JSON.parse(redactor.hide(JSON.stringify(said)))];
      assert.deepEqual(shown, Array(2).fill('[hidden] in not-a-secret-at-all'));
    }
  });
});
