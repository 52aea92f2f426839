import assert from 'node:assert/strict';
import { packagesAreCurrent } from '../../../scripts/install.mjs';
import { tempFolder } from '../../support/temp';

describe('whether packages need installing', () => {
  const packages = {
    '': {},
    'node_modules/a': { version: '1.0.0' },
    'node_modules/b': { version: '1.0.0', optional: true },
  };
  const currentWith = (installed) =>
    packagesAreCurrent(
      tempFolder({
        'package-lock.json': { packages },
        ...(installed && { 'node_modules/.package-lock.json': { packages: installed } }),
      }),
    );

  it("does not miss another platform's optional package", () => {
    assert.equal(currentWith({ 'node_modules/a': { version: '1.0.0' } }), true);
  });

  it('notices a fresh clone, a missing package and another version', () => {
    assert.equal(currentWith(undefined), false);
    assert.equal(currentWith({ 'node_modules/b': { version: '1.0.0' } }), false);
    assert.equal(currentWith({ 'node_modules/a': { version: '0.9.0' } }), false);
  });
});
