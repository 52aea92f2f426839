// A tunnel like a user's: another origin, a path of its own, and a line that the test can break.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';

const PREFIX = '/some/prefix';

export async function startTunnel(port) {
  const lines = new Set();
  const urls = [];
  let isDown = false;
  const inner = ({ url }) => {
    urls.push(url);
    return !isDown && url.startsWith(`${PREFIX}/`) && url.slice(PREFIX.length);
  };

  const server = createServer((incoming, response) => {
    const path = inner(incoming);
    if (!path) return response.writeHead(502).end();
    const { method, headers } = incoming;
    const onward = request({ host: '127.0.0.1', port, path, method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('upgrade', (incoming, near) => {
    const path = inner(incoming);
    if (!path) return near.destroy();
    const far = connect(port, '127.0.0.1');
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${path} HTTP/1.1\r\n${headers.join('')}\r\n`);
    const end = () => [near.destroy(), far.destroy(), lines.delete(line)];
    const line = { near, far, end };
    lines.add(line);
    for (const side of [near, far]) side.on('error', end).on('close', end);
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const cut = () => {
    isDown = true;
    for (const { end } of lines) end();
  };
  return {
    url: new URL(`http://localhost:${server.address().port}${PREFIX}/`),
    /** Every address that was asked for, as a proxy's log would hold it. */
    urls,
    cut,
    mend: () => void (isDown = false),
    /** What the page sends still arrives, and nothing comes back. */
    loseAnswers: () => lines.forEach(({ near, far }) => far.unpipe(near).resume()),
    stop() {
      cut();
      server.close().closeAllConnections();
    },
  };
}
