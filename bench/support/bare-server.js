// The least that a `ws` server can do to forward the hub's `relay` messages: it swaps the receiver's id for the sender's.
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';

// A `welcome` with an id of zeros and where that id is in it, and the first byte of `relay` in each direction.
const { welcome, idAt, toHub, fromHub } = JSON.parse(process.argv[2]);
const sockets = new Map();

const server = createServer((_, response) => {
  const { user, system } = process.cpuUsage();
  response.end(`process_cpu_seconds_total ${(user + system) / 1e6}\n`);
});
new WebSocketServer({ server }).on('connection', (socket) => {
  const [id, greeting] = [randomBytes(16), Buffer.from(welcome, 'hex')];
  sockets.set(id.toString('latin1'), socket);
  id.copy(greeting, idAt);
  socket.send(greeting);
  socket.on('error', () => undefined);
  socket.on('message', (message) => {
    if (message[0] !== toHub) return;
    const to = sockets.get(message.toString('latin1', 1, 17));
    message[0] = fromHub;
    id.copy(message, 1);
    to?.send(message);
  });
});
server.listen(0, '127.0.0.1', () => console.log(`At http://127.0.0.1:${server.address().port}`));
