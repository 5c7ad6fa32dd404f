// Pipes without a peer above them, and bare UDP sockets, all on loopback and closed when their test ends.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { nodePipes } from '../../src/platform/node/pipes.js';

export function testPipes(settings = {}) {
  const logged = [];
  const pipes = nodePipes({ onLoopback: true, log: (error) => logged.push(error), ...settings });
  onTestFinished(() => pipes.close());
  return { ...pipes, logged };
}

/** One end of a dial, which records its events. */
export function dialEnd(pipes, dial, onSignal?) {
  const end = { signals: [], datagrams: [], opens: 0, closes: 0, pipe: undefined };
  end.pipe = pipes.dial(
    { transport: 'udp', iceServers: [], relayOnly: false, ...dial },
    {
      signal(text) {
        end.signals.push(text);
        onSignal?.(text);
      },
      open: () => end.opens++,
      datagram: (datagram) => end.datagrams.push([...datagram]),
      close: () => end.closes++,
    },
  );
  onTestFinished(() => end.pipe?.close());
  return end;
}

export function dialPair(offering = testPipes(), answering = testPipes()) {
  const offer = dialEnd(offering, { role: 'offer' }, (text) => answer.pipe.signal(text));
  const answer = dialEnd(answering, { role: 'answer' }, (text) => offer.pipe.signal(text));
  return [offer, answer];
}

export async function bareSocket(address = '127.0.0.1') {
  const socket = createSocket(address.includes(':') ? 'udp6' : 'udp4');
  onTestFinished(() => void socket.close());
  const received = [];
  socket.on('message', (datagram) => received.push(datagram));
  await once(socket.bind(0, address), 'listening');
  return {
    port: socket.address().port,
    received,
    receivedBytes: () => received.reduce((sum, { length }) => sum + length, 0),
    send: (datagram, port) => new Promise((done) => socket.send(datagram, port, address, done)),
  };
}
