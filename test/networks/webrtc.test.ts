// Node's WebRTC pipe on loopback, and the signals that it shares with browsers.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCandidate, withoutAddresses } from '../../src/platform/browser/ice-signals.js';
import { until } from '../support/loopback.js';
import { bareSocket, dialEnd, dialPair, testPipes } from './support.js';

const candidateAt = (address, port) => `candidate:1 1 udp 2122260223 ${address} ${port} typ host`;

async function anOffer() {
  const end = dialEnd(testPipes(), { transport: 'webrtc', role: 'offer' });
  await until(() => expect(end.signals.length).toBeGreaterThan(1));
  end.pipe.close();
  return end.signals[0];
}

test('a pipe offers only loopback, carries datagrams both ways, and tells of the other end closing', async () => {
  const [offer, answer] = dialPair('webrtc');
  await until(() => expect([offer.opens, answer.opens]).toEqual([1, 1]));
  offer.pipe.send(Uint8Array.of(0, 1, 2).subarray(1));
  answer.pipe.send(Uint8Array.of(3));
  await until(() => expect([answer.datagrams, offer.datagrams]).toEqual([[[1, 2]], [[3]]]));
  expect(offer.pipe.viaTurn).toBe(false);
  const addresses = [...offer.signals, ...answer.signals].flatMap((text) => parseCandidate(text)?.address ?? []);
  expect(addresses).toEqual(['127.0.0.1', '127.0.0.1']);

  offer.pipe.close();
  await until(() => expect([offer.closes, answer.closes]).toEqual([0, 1]));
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
  const signals = fc.array(fc.oneof(damaged(offer), damaged(`a${offer.slice(1)}`), candidates, fc.string()));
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
