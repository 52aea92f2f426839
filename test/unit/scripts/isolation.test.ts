import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { homedir, userInfo } from 'node:os';
import { binFolder, isolatedEnvironment } from '../../support/environment';
import { tempFolder } from '../../support/temp';

describe('the isolation of tests', () => {
  it("hides the developer's home", () => {
    assert.notEqual(homedir(), userInfo().homedir);
  });

  it("keeps the machine's folders off PATH, also in a login shell", function () {
    if (process.platform === 'win32') this.skip();
    const home = tempFolder();
    const options = { env: isolatedEnvironment(home), encoding: 'utf8', stdio: 'pipe' } as const;
    assert.equal(execFileSync('/bin/bash', ['-lc', 'printf %s "$PATH"'], options), binFolder(home));
  });
});
