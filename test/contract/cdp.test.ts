import { CdpRuntime } from '../../src/runtimes/cdp/runtime';
import { heard, musterWithoutEditor, openSampleIde } from '../support/ide';
import { quietLog } from '../support/stored';
import { contractSuite } from './suite';

contractSuite('CDP', async () => {
  const ide = await openSampleIde();
  await ide.show();
  const muster = musterWithoutEditor(ide.port);
  return {
    kind: 'cdp',
    providerId: 'sample',
    cwd: muster.cwd,
    target: JSON.stringify(await muster.targetOf('sample')),
    runtime: () => new CdpRuntime(muster.bridge, quietLog),
    short: { prompt: 'ping', reply: heard('ping') },
    endless: { prompt: 'hold' },
    asking: { prompt: 'deploy', done: () => ide.page.evaluate<boolean>('clicks.includes("Run")') },
    reset: () => ide.show(),
    stop: () => Promise.all([muster.close(), ide.close()]),
  };
});
