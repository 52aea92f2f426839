// A loopback connection that a test can break.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** Passes connections on to `port`. After a fault, new connections suffer it too, until `mend`. */
export async function faultyWire(port: number) {
  const pairs = new Set<[near: Socket, far: Socket]>();
  let state: 'whole' | 'stalled' | 'broken' = 'whole';
  const join = ([near, far]: [Socket, Socket]) => near.pipe(far).pipe(near);
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    if (state === 'broken') return void near.destroy();
    const pair: [Socket, Socket] = [near, connect({ port, host: '127.0.0.1', noDelay: true })];
    const drop = () => pairs.delete(pair) && pair.forEach((socket) => socket.destroy());
    pairs.add(pair);
    near.on('close', drop);
    for (const socket of pair) socket.on('error', drop);
    if (state === 'whole') join(pair);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  function cut(): void {
    state = 'broken';
    for (const pair of pairs) for (const socket of pair) socket.destroy();
  }

  return {
    port: (server.address() as AddressInfo).port,
    cut,
    stall(): void {
      state = 'stalled';
      for (const pair of pairs) for (const socket of pair) socket.unpipe();
    },
    /** Muster reads the end of the stream, and can still write. */
    halfClose(): void {
      state = 'broken';
      for (const [near, far] of pairs) {
        far.unpipe(near);
        near.end();
      }
    },
    mend(): void {
      if (state === 'stalled') pairs.forEach(join);
      state = 'whole';
    },
    close(): void {
      cut();
      server.close();
    },
  };
}
