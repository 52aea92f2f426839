import assert from 'node:assert/strict';
import { planTests } from '../../../scripts/test-plan';
import { tempFolder } from '../../support/temp';

describe('choosing tests', () => {
  const [chat, fold, store] = ['test/e2e/chat.test.ts', 'test/unit/core/fold.test.ts', 'test/unit/core2/store.test.ts'];
  const root = tempFolder({ [chat]: '', [fold]: '', [store]: '', 'test/unit/helper.ts': '' });

  it('runs everything by default, the quick suites first', () => {
    const { checks, suites } = planTests(root, []);
    assert.deepEqual(checks, ['lint', 'types']);
    assert.deepEqual(
      [...suites],
      [
        ['unit', [fold, store]],
        ['e2e', [chat]],
      ],
    );
  });

  it('takes checks, folders and files, and runs no file twice', () => {
    const { checks, suites } = planTests(root, ['types', 'test/unit/core/', `./${fold}`]);
    assert.deepEqual(checks, ['types']);
    assert.deepEqual([...suites], [['unit', [fold]]]);
  });

  it('gives Windows the unit tests that need nothing of Unix', () => {
    assert.deepEqual([...planTests(root, ['portable']).suites], [['unit', [fold]]]);
  });

  it('refuses a name that would run nothing', () => {
    assert.throws(() => planTests(root, ['test/unit/flod.test.ts']), /names no tests/);
  });

  it('refuses a test file that no suite would run', () => {
    assert.throws(() => planTests(tempFolder({ 'test/stray.test.ts': '' }), []), /stray.test.ts is in no suite/);
  });
});
