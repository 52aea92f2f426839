// The process of a scripted agent. It passes its input to the test, and does what the test tells it.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const [address, ...args] = process.argv.slice(2);
const test = connect(address).on('error', () => {});
test.on('close', () => process.exit());
test.write(`${JSON.stringify({ pid: process.pid, args, cwd: process.cwd(), env: process.env })}\n`);
process.stdin.pipe(test);

for await (const line of createInterface({ input: test })) {
  const { stream, base64, exit } = JSON.parse(line);
  if (exit !== undefined) process.exit(exit);
  await new Promise((resolve) => process[stream].write(Buffer.from(base64, 'base64'), resolve));
}
