// Loaded by mocha before any test file.
import { cacheHome } from '../../scripts/paths.mjs';
import { failureRecorders } from './failure';
import { tempFolder } from './temp';

// No test may touch the developer's own home, however it was started. The tool cache stays where it is.
process.env.XDG_CACHE_HOME = cacheHome;
process.env.HOME = process.env.USERPROFILE = tempFolder();
delete process.env.MUSTER_HOME;

// Pages import their style sheets, which mean nothing outside a browser.
require.extensions['.css'] = () => {};

export const mochaHooks: Mocha.RootHookObject = {
  async afterEach(this: Mocha.Context) {
    if (this.currentTest?.state !== 'failed') return;
    const name = this.currentTest.fullTitle().replace(/\W+/g, '-').slice(0, 120);
    await Promise.allSettled([...failureRecorders].map((record, index) => record(index ? `${name}-${index}` : name)));
  },
};
