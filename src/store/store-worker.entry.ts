import { parentPort, workerData } from 'node:worker_threads';
import { explain } from './failures';
import type { Call, Report, WorkerOptions } from './messages';
import { StoreService } from './service';

const report = (message: Report) => parentPort?.postMessage(message);
const service = new StoreService(workerData as WorkerOptions, report);

async function answer({ id, method, args }: Call): Promise<void> {
  try {
    const value: unknown = await Reflect.apply(service[method], service, args);
    report({ type: 'result', id, value });
  } catch (error) {
    report({ type: 'result', id, failure: explain(error) });
  }
}

parentPort?.on('message', (call: Call) => void answer(call));
