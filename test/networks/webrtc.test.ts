// Node's WebRTC pipe on loopback, and the signals that it shares with browsers.
import fc from 'fast-check';
import { PeerConnection } from 'node-datachannel';
import { expect, onTestFinished, test } from 'vitest';
import { parseCandidate, withoutAddresses } from '../../src/platform/browser/ice-signals.js';
import { until } from '../support/loopback.js';
import { bareSocket, dialEnd, testPipes } from './support.js';

const candidateAt = (address, port) => `candidate:1 1 udp 2122260223 ${address} ${port} typ host`;

/** Stands in for a browser. The real ones are in lab.test.ts. */
function bareConnection() {
  const connection = new PeerConnection('bare', { iceServers: [], bindAddress: '127.0.0.1' });
  const end = { signals: [], messages: [], connection, channel: undefined };
  connection.onLocalDescription((sdp) => end.signals.push(`o${sdp}`));
  connection.onStateChange(() => undefined);
  end.channel = connection.createDataChannel('bare', { negotiated: true, id: 0 });
  end.channel.onMessage((message) => end.messages.push([...message]));
  end.channel.onClosed(() => undefined);
  onTestFinished(() => {
    end.channel.close();
    connection.close();
  });
  return end;
}

async function anOffer(bare = bareConnection()) {
  await until(() => expect(bare.signals).toHaveLength(1));
  return bare.signals[0];
}

async function openPair() {
  const bare = bareConnection();
  const end = dialEnd(testPipes(), { transport: 'webrtc', role: 'offer' }, (text) => {
    if (text[0] === 'a') bare.connection.setRemoteDescription(text.slice(1), 'answer');
    if (text[0] === 'c') bare.connection.addRemoteCandidate(text.slice(1), '0');
  });
  end.pipe.signal(await anOffer(bare));
  await until(() => expect([end.opens, bare.channel.isOpen()]).toEqual([1, true]));
  return { end, bare };
}

test('a pipe invites an offer, names only loopback, carries datagrams, and tells of the other end closing', async () => {
  const { end, bare } = await openPair();
  expect(end.signals.map((text) => parseCandidate(text)?.address ?? text[0])).toEqual(['i', 'a', '127.0.0.1']);
  end.pipe.send(Uint8Array.of(0, 1, 2).subarray(1));
  bare.channel.sendMessageBinary(Uint8Array.of(3));
  bare.channel.sendMessage('Text is no packet.');
  await until(() => expect([bare.messages, end.datagrams]).toEqual([[[1, 2]], [[3], []]]));
  expect(end.pipe.viaTurn).toBe(false);

  bare.connection.close();
  await until(() => expect(end.closes).toBe(1));
});

test('a second channel closes the pipe', async () => {
  const { end, bare } = await openPair();
  const second = bare.connection.createDataChannel('second');
  second.onClosed(() => second.close());
  await until(() => expect(end.closes).toBe(1));
});

test('a candidate is not dialled if it is a name, or is hidden in the description', async () => {
  const [refused, allowed] = [await bareSocket(), await bareSocket()];
  const { pipe } = dialEnd(testPipes(), { transport: 'webrtc', role: 'answer' });
  pipe.signal(`${await anOffer()}a=${candidateAt('127.0.0.1', refused.port)}\r\n`);
  for (const address of ['localhost', '0.0.0.0']) pipe.signal(`c${candidateAt(address, refused.port)}`);
  pipe.signal(`c${candidateAt('127.0.0.1', allowed.port)}`);
  await until(() => expect(allowed.received.length).toBeGreaterThan(1));
  expect(refused.received).toEqual([]);
});

test('damaged signals throw nothing, and a description that lacks a part closes the pipe', async () => {
  const offer = await anOffer();
  const candidate = `c${candidateAt('127.0.0.1', (await bareSocket()).port)}`;
  const damaged = (text) =>
    fc
      .tuple(fc.nat(text.length), fc.nat(30), fc.string({ unit: 'binary', maxLength: 4 }))
      .map(([at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut));
  // The address and port stay whole, so that no damage can name another socket.
  const candidates = damaged(candidate.slice(0, 28)).map((head) => head + candidate.slice(28));
  const signals = fc.array(fc.oneof(damaged(offer), candidates, fc.string()));
  const pipes = testPipes();
  const property = fc.property(fc.constantFrom('offer', 'answer'), signals, (role, texts) => {
    const { pipe } = dialEnd(pipes, { transport: 'webrtc', role });
    for (const text of texts) pipe.signal(text);
    pipe.send(Uint8Array.of(1));
    expect(pipe.viaTurn).toBe(false);
    pipe.close();
  });
  fc.assert(property, { seed: 1, numRuns: 150 });

  const end = dialEnd(pipes, { transport: 'webrtc', role: 'answer' });
  end.pipe.signal(offer.replace('a=fingerprint', 'a=other'));
  await until(() => expect(end.closes).toBe(1));
});

test('a signal keeps no related address, and a description no address at all', () => {
  const relay = 'candidate:7 1 udp 41885439 203.0.113.2 50000 typ relay';
  expect(parseCandidate(`${relay} raddr 198.51.100.7 rport 4242 generation 0`).line).toBe(
    `${relay} raddr 0.0.0.0 rport 0`,
  );
  const sdp = `v=0\r\nc=IN IP6 2001:db8::7\r\na=${candidateAt('192.168.0.2', 5000)}\r\na=mid:0\r\n`;
  expect(withoutAddresses(sdp)).toBe('v=0\r\nc=IN IP4 0.0.0.0\r\na=mid:0\r\n');
});
