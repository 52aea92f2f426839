import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { Throttle } from '../../../src/sessions/throttle';

describe('a throttle', () => {
  afterEach(() => mock.timers.reset());

  it('runs an urgent job though the interval ends just before its turn', async () => {
    mock.timers.enable({ apis: ['setTimeout'] });
    let runs = 0;
    const throttle = new Throttle(60, () => runs++);
    throttle.hurry();
    await settle();
    throttle.hurry();
    mock.timers.tick(60);
    await settle();
    assert.equal(runs, 2);
  });
});
