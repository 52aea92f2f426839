// Loaded by mocha before any test file.
import { findChromium, findProgram } from '../../scripts/find-program.mjs';
import { cacheHome } from '../../scripts/paths.mjs';
import { isolatedEnvironment } from './environment';
import { failureRecorders } from './failure';
import { tempFolder } from './temp';

/** What a test process keeps of its caller's environment. Switches for tests start with `TEST_`. */
const KEPT =
  /^(TEST_\w+|CI|DEBUG|TERM|NO_COLOR|FORCE_COLOR|TMPDIR|TEMP|TMP|SystemRoot|ComSpec|PATHEXT|DISPLAY|XAUTHORITY)$/i;

/** However a test was started, it cannot see the developer's own home, keys or agents. */
function isolateThisProcess(): void {
  const home = tempFolder();
  const npm = findProgram('npm');
  const env = {
    ...isolatedEnvironment(home, { node: process.execPath, ...(npm && { npm }) }),
    XDG_CACHE_HOME: cacheHome,
    CHROMIUM_PATH: findChromium() ?? '',
  };
  for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
  Object.assign(process.env, env);
}
isolateThisProcess();

// Pages import their style sheets, which mean nothing outside a browser.
require.extensions['.css'] = () => {};

async function recordFailure(title: string): Promise<void> {
  const name = title.replace(/\W+/g, '-').slice(0, 120);
  await Promise.allSettled([...failureRecorders].map((record, index) => record(index ? `${name}-${index}` : name)));
}

export const mochaHooks: Mocha.RootHookObject = {
  async afterEach(this: Mocha.Context) {
    if (this.currentTest?.state === 'failed') await recordFailure(this.currentTest.fullTitle());
  },
};
