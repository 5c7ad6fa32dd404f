// The test vectors of docs/wire.md, up to the hub's own messages.
import { readPacket, writePacket } from '../../src/link/packet.js';
import { DialMessage } from '../../src/peer/dialler.js';
import { BitReader, BitWriter } from '../../src/wire/bits.js';
import { ByteWriter } from '../../src/wire/bytes.js';
import { bool, bytes, list, optional, text, u32, varint } from '../../src/wire/codec.js';
import { Envelope, FromHub, ToHub, WIRE_VERSION } from '../../src/wire/hub-protocol.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const EMPTY = new Uint8Array();
const AA = Uint8Array.of(0xaa);
const AABB = Uint8Array.of(0xaa, 0xbb);
const peer = '000102030405060708090a0b0c0d0e0f';
const ticket = { id: peer, proof: AABB };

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
  frames: packetVector({
    number: 1,
    wantsAck: true,
    frames: [
      { lane: 2, sequence: 4, index: 1, count: 3, data: AA },
      { lane: 20, data: EMPTY },
    ],
  }),
});

testVectors('envelope', {
  first: vectorOf(Envelope, { fromTag: 1, toTag: 0, deaf: false, packet: Uint8Array.of(0x10, 0, 0) }),
  reset: vectorOf(Envelope, { fromTag: 2, toTag: 1, deaf: false, packet: EMPTY }),
});

testVectors('dial', {
  signal: vectorOf(DialMessage, { type: 'signal', attempt: 1, text: '{}' }),
  decline: vectorOf(DialMessage, { type: 'decline' }),
  goodbye: vectorOf(DialMessage, { type: 'goodbye' }),
});

const hello = { type: 'hello', version: WIRE_VERSION, incarnation: 7 };
testVectors('to-hub', {
  hello: vectorOf(ToHub, { ...hello, attempt: 0 }),
  'hello-again': vectorOf(ToHub, { ...hello, attempt: 1, ticket }),
  pong: vectorOf(ToHub, { type: 'pong', token: 300 }),
  relay: vectorOf(ToHub, { type: 'relay', peer, envelope: AABB }),
});

testVectors('from-hub', {
  'wrong-version': vectorOf(FromHub, { type: 'wrongVersion', version: 1 }),
  welcome: vectorOf(FromHub, { type: 'welcome', ticket }),
  dismissed: vectorOf(FromHub, { type: 'dismissed', reason: 'replaced' }),
  ping: vectorOf(FromHub, { type: 'ping', token: 300 }),
  relay: vectorOf(FromHub, { type: 'relay', peer, envelope: AABB }),
  'unknown-peer': vectorOf(FromHub, { type: 'unknownPeer', peer }),
});
