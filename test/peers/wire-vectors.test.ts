// The test vectors of docs/wire.md, up to the hub's own messages.
import { readPacket, writePacket } from '../../src/link/packet.js';
import { DialMessage } from '../../src/peer/dialler.js';
import { BitReader, BitWriter } from '../../src/wire/bits.js';
import { ByteWriter } from '../../src/wire/bytes.js';
import { Certificate } from '../../src/wire/certificate.js';
import { bool, bytes, list, optional, text, u32, varint } from '../../src/wire/codec.js';
import { FromHub, ToHub, WIRE_VERSION } from '../../src/wire/hub-protocol.js';
import { Envelope, Greeting, Note } from '../../src/wire/peer-protocol.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const EMPTY = new Uint8Array();
const AA = Uint8Array.of(0xaa);
const AABB = Uint8Array.of(0xaa, 0xbb);
const peer = '000102030405060708090a0b0c0d0e0f';
const [hubKey, player, linkKey] = ['11', '22', '33'].map((byte) => byte.repeat(32));
const signature = '44'.repeat(64);
const certificate = { hubKey, id: peer, player, linkKey, expiresAtMs: 300, signature };
const trust = { keys: [hubKey], revoked: [AABB] };
const ice = { stunPort: 300, turn: { urls: ['t'], username: 'u', credential: 'c', lifetimeMs: 9 } };

function bitsVector(kind, order, value) {
  function write() {
    const writer = new BitWriter();
    writer[kind](value, order);
    return writer.finish();
  }
  return { value, write, read: (given) => new BitReader(given)[kind](order) };
}

function packetVector({ frames = [], fullNumber = false, ...header }) {
  const value = { wantsAck: false, ...header, frames: frames.map((frame) => ({ index: 0, count: 1, ...frame })) };
  function write() {
    const writer = new ByteWriter();
    writePacket(writer, value, fullNumber);
    return writer.view();
  }
  return { value, write, read: (given) => readPacket(given, -1, 300) };
}

testVectors('primitive', {
  u32: vectorOf(u32, 0x01020304),
  varint: vectorOf(varint(), 300),
  text: vectorOf(text(9), 'a€'),
  bytes: vectorOf(bytes(9), Uint8Array.of(9, 8)),
  list: vectorOf(list(optional(bool), 9), [undefined, true]),
});

testVectors('bits', { golomb: bitsVector('golomb', 1, 9), signed: bitsVector('signedGolomb', 0, -2) });

testVectors('packet', {
  ping: packetVector({ number: 5, wantsAck: true }),
  bare: packetVector({ number: 258, frames: [{ lane: 2, data: AABB }] }),
  ack: packetVector({ number: 7, ack: { numbers: [300, 299, 290], delayMs: 12 } }),
  full: packetVector({ number: 70_000, fullNumber: true }),
  named: packetVector({
    number: 0,
    wantsAck: true,
    frames: [{ lane: 2, binding: { serial: 3, delivery: 'ordered', name: '@hi' }, sequence: 0, data: AA }],
  }),
  batch: packetVector({
    number: 2,
    wantsAck: true,
    frames: [{ lane: 2, sequence: 5, batched: true, data: Uint8Array.of(1, 0xaa, 2, 0xaa, 0xbb) }],
  }),
  frames: packetVector({
    number: 1,
    wantsAck: true,
    frames: [
      { lane: 2, sequence: 4, index: 1, count: 3, data: AA },
      { lane: 20, data: EMPTY },
    ],
  }),
});

testVectors('handshake', {
  certificate: vectorOf(Certificate, certificate),
  greeting: vectorOf(Greeting, { certificate, tag: 1, transports: ['udp', 'webrtc'] }),
});

testVectors('envelope', {
  call: vectorOf(Envelope, { type: 'call', tag: 1, handshake: AABB }),
  answer: vectorOf(Envelope, { type: 'answer', tag: 1, handshake: AABB }),
  refusal: vectorOf(Envelope, { type: 'refusal', tag: 1, flaw: 'revoked' }),
  sealed: vectorOf(Envelope, { type: 'sealed', tag: 2, sealed: AABB }),
  reset: vectorOf(Envelope, { type: 'reset', tag: 2 }),
});

testVectors('note', {
  probe: vectorOf(Note, { type: 'probe', stamp: 300 }),
  echo: vectorOf(Note, { type: 'echo', stamp: 300 }),
  forward: vectorOf(Note, { type: 'forward', peer, envelope: AABB }),
  forwarded: vectorOf(Note, { type: 'forwarded', peer, envelope: AABB }),
  declined: vectorOf(Note, { type: 'declined', peer }),
});

testVectors('dial', {
  signal: vectorOf(DialMessage, { type: 'signal', attempt: 1, text: '{}' }),
  decline: vectorOf(DialMessage, { type: 'decline' }),
  goodbye: vectorOf(DialMessage, { type: 'goodbye' }),
  unused: vectorOf(DialMessage, { type: 'unused' }),
});

const hello = { type: 'hello', version: WIRE_VERSION, incarnation: 7, player, linkKey, proof: signature };
testVectors('to-hub', {
  hello: vectorOf(ToHub, { ...hello, attempt: 0 }),
  'hello-again': vectorOf(ToHub, { ...hello, attempt: 1, earlier: certificate }),
  prod: vectorOf(ToHub, { type: 'prod' }),
  ice: vectorOf(ToHub, { type: 'ice' }),
  pong: vectorOf(ToHub, { type: 'pong', token: 300 }),
  relay: vectorOf(ToHub, { type: 'relay', peer, envelope: AABB }),
});

testVectors('from-hub', {
  'wrong-version': vectorOf(FromHub, { type: 'wrongVersion', version: 1 }),
  welcome: vectorOf(FromHub, { type: 'welcome', certificate, dateMs: 5, trust, ice }),
  challenge: vectorOf(FromHub, { type: 'challenge', nonce: peer }),
  renewal: vectorOf(FromHub, { type: 'renewal', certificate }),
  trust: vectorOf(FromHub, { type: 'trust', trust }),
  revocation: vectorOf(FromHub, { type: 'revocation', revoked: AABB }),
  ice: vectorOf(FromHub, { type: 'ice', ice: { stunPort: 0 } }),
  dismissed: vectorOf(FromHub, { type: 'dismissed', reason: 'replaced' }),
  ping: vectorOf(FromHub, { type: 'ping', token: 300, dateMs: 5 }),
  relay: vectorOf(FromHub, { type: 'relay', peer, envelope: AABB }),
  'unknown-peer': vectorOf(FromHub, { type: 'unknownPeer', peer }),
});
