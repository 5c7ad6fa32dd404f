// The bytes of a link packet. docs/wire.md describes them.
import { unwrap } from '../wire/bits.js';
import { ByteReader, type ByteWriter } from '../wire/bytes.js';
import { oneOf, struct, text, type ValueOf, varint } from '../wire/codec.js';
import { MAX_FRAGMENTS, MAX_LANE_NAME_LENGTH } from './limits.js';

export const DELIVERIES = ['ordered', 'unordered', 'latest', 'unreliable'] as const;
export type Delivery = (typeof DELIVERIES)[number];

export function isReliable(delivery: Delivery): boolean {
  return delivery === 'ordered' || delivery === 'unordered';
}

/** Says what a lane number stands for. Lane numbers are reused, and `serial` tells the uses apart. */
const Binding = struct({ serial: varint(), delivery: oneOf(...DELIVERIES), name: text(MAX_LANE_NAME_LENGTH) });
export type Binding = ValueOf<typeof Binding>;

/** One fragment of one message. */
export interface Frame {
  readonly lane: number;
  readonly binding: Binding | undefined;
  /** The message's number in its lane. An unreliable message that fits in one frame needs none. */
  readonly sequence: number | undefined;
  /** Whether the message is a batch of small ones. */
  readonly batched: true | undefined;
  readonly index: number;
  readonly count: number;
  readonly data: Uint8Array;
}

export interface Ack {
  /** Newest first. */
  readonly numbers: readonly number[];
  /** How long the newest waited for this ack, which is no part of the round trip. */
  readonly delayMs: number;
}

export interface Packet {
  readonly number: number;
  readonly wantsAck: boolean;
  readonly ack: Ack | undefined;
  readonly frames: readonly Frame[];
}

/** Marks what shares a path with packets and is none. */
export const NOT_A_PACKET = 0x80;
const FULL_NUMBER = 0x40;
const HAS_ACK = 0x20;
const WANTS_ACK = 0x10;
/** 0 for no body, `FRAMED` for a list of frames, or else the lane of one bare message. */
const BODY = 0x0f;
const FRAMED = 0x0f;

const NAMED = 1;
const NUMBERED = 2;
/** Without it, a packet cut between two frames would be acknowledged as a whole one. */
const MORE = 4;
const BATCHED = 8;

/** Centuries of packets, and far enough below 2^53 that counting on from any number is exact. */
const MAX_PACKET_NUMBER = 2 ** 48;

/** A 16-bit packet number is believed only this far past the newest, so that garbage cannot drag the window away. */
export const SHORT_NUMBER_REACH = 512;
export const MAX_ACKED_PACKETS = 64;
export const MAX_HEADER_BYTES = 11;

// These two are upper bounds, for filling a packet.
export function ackBytes({ numbers }: Ack): number {
  return 4 + (numbers[0]! - numbers.at(-1)! < 1 << 14 ? 2 : 7) * numbers.length;
}

export function frameHeaderBytes(binding: Binding | undefined): number {
  return 18 + (binding ? 10 + 3 * binding.name.length : 0);
}

export function writePacket(writer: ByteWriter, packet: Packet, fullNumber: boolean): void {
  const { number, ack, frames } = packet;
  const only = frames.length === 1 ? frames[0] : undefined;
  // The packet of each tick is one small unreliable message, and pays for no frame header.
  const bare = only && only.lane < FRAMED && only.sequence === undefined && !only.binding ? only : undefined;
  const body = bare?.lane ?? (frames.length > 0 ? FRAMED : 0);
  writer.u8((fullNumber ? FULL_NUMBER : 0) | (ack ? HAS_ACK : 0) | (packet.wantsAck ? WANTS_ACK : 0) | body);
  writer.u16(number);
  if (fullNumber) writer.varint(number);
  if (ack) writeAck(writer, ack);
  if (bare) writer.raw(bare.data);
  else frames.forEach((frame, place) => writeFrame(writer, frame, place < frames.length - 1));
}

/** The two counters say where short numbers lie. Frames are views of `bytes`. */
export function readPacket(bytes: Uint8Array, newestReceived: number, newestSent: number): Packet | undefined {
  const reader = new ByteReader(bytes);
  const flags = reader.u8();
  const lowBits = reader.u16();
  const number = flags & FULL_NUMBER ? reader.varint() : unwrap(lowBits, 16, newestReceived + SHORT_NUMBER_REACH);
  if (flags & NOT_A_PACKET || number < 0 || number > MAX_PACKET_NUMBER || number % 0x1_0000 !== lowBits)
    return undefined;
  const ack = flags & HAS_ACK ? readAck(reader, newestSent) : undefined;
  const frames: Frame[] = [];
  const body = flags & BODY;
  if (body === FRAMED) {
    for (let frameFlags = MORE; frameFlags & MORE;) {
      frameFlags = reader.varint(NAMED | NUMBERED | MORE | BATCHED);
      frames.push(readFrame(reader, frameFlags));
    }
  } else if (body !== 0) {
    const data = reader.raw(reader.remaining);
    frames.push({ lane: body, binding: undefined, sequence: undefined, batched: undefined, index: 0, count: 1, data });
  }
  return reader.finished ? { number, wantsAck: (flags & WANTS_ACK) !== 0, ack, frames } : undefined;
}

function writeAck(writer: ByteWriter, { numbers, delayMs }: Ack): void {
  writer.u16(numbers[0]!);
  writer.u8(Math.min(255, Math.round(delayMs)));
  writer.varint(numbers.length - 1);
  for (let index = 1; index < numbers.length; index++) writer.varint(numbers[index - 1]! - numbers[index]!);
}

function readAck(reader: ByteReader, newestSent: number): Ack {
  let number = unwrap(reader.u16(), 16, newestSent);
  const delayMs = reader.u8();
  const numbers = [number];
  for (let left = reader.count(MAX_ACKED_PACKETS - 1); left > 0; left--) numbers.push((number -= reader.varint()));
  return { numbers, delayMs };
}

function writeFrame(writer: ByteWriter, frame: Frame, more: boolean): void {
  const { lane, binding, sequence, batched, index, count, data } = frame;
  writer.u8(
    (binding ? NAMED : 0) | (sequence === undefined ? 0 : NUMBERED) | (more ? MORE : 0) | (batched ? BATCHED : 0),
  );
  writer.u8(lane);
  if (binding) Binding.write(writer, binding);
  if (sequence !== undefined) {
    writer.varint(sequence);
    writer.varint(count - 1);
    if (count > 1) writer.varint(index);
  }
  writer.bytes(data);
}

function readFrame(reader: ByteReader, flags: number): Frame {
  const lane = reader.u8();
  const binding = flags & NAMED ? Binding.read(reader) : undefined;
  const sequence = flags & NUMBERED ? reader.varint() : undefined;
  const count = flags & NUMBERED ? reader.varint(MAX_FRAGMENTS - 1) + 1 : 1;
  const index = count > 1 ? reader.varint(count - 1) : 0;
  return { lane, binding, sequence, batched: flags & BATCHED ? true : undefined, index, count, data: reader.bytes() };
}
