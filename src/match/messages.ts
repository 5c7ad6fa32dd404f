// What the players of a match say to each other. docs/wire.md describes it.
import type { Input, InputSchema } from '../game/input.js';
import { readInputs, writeInputs } from '../sync/input-coding.js';
import { LOG_TICKS, type SeatLog } from '../sync/seat-log.js';
import { BitReader, type BitWriter, unwrap } from '../wire/bits.js';
import { bytes, list, struct, text, u32, union, type ValueOf, varint } from '../wire/codec.js';
import { MAX_GROUP_SIZE } from '../wire/hub-protocol.js';
import { MAX_COMMAND_BYTES, MAX_COMMAND_NAME_LENGTH, MAX_UNACKED_TICKS } from './limits.js';

/** Hashes are compared at every sixteenth confirmed tick. Each covers all before it, so a lost one does no harm. */
export const CHECKPOINT_TICKS = 16;
export const HASH_HISTORY_TICKS = 1024;

const seat = varint(MAX_GROUP_SIZE - 1);

/** The end of a seat's log, coded from a neutral input so that it stands alone. */
const Tail = struct({ seat, from: varint(), count: varint(LOG_TICKS), inputs: bytes(1 << 20) });
export type Tail = ValueOf<typeof Tail>;

/** Sent reliably and in order. */
export const Notice = union({
  ready: {},
  command: { seat, index: varint(), name: text(MAX_COMMAND_NAME_LENGTH), data: bytes(MAX_COMMAND_BYTES) },
  /** The seats that the sender no longer listens to, itself included if it is leaving, and what it has of them. */
  report: { gone: list(seat, MAX_GROUP_SIZE), tails: list(Tail, MAX_GROUP_SIZE) },
  hashes: { from: varint(), hashes: list(u32, HASH_HISTORY_TICKS) },
});
export type Notice = ValueOf<typeof Notice>;

/** What an input packet says besides the inputs. */
export interface InputHeader {
  /** The packet holds the sender's inputs for the ticks from `from` up to `to`. */
  from: number;
  to: number;
  /** The sender has the receiver's inputs for the ticks below this. */
  ack: number;
  /** How late the receiver's inputs reach the sender, in ticks. */
  lag: number | undefined;
  /** The sender's hash after this many confirmed ticks. */
  checkpoint: { ticks: number; hash: number } | undefined;
}

const LAG_STEPS_PER_TICK = 8;
const LAG_BITS = 11;
const LAG_OFFSET = 1 << (LAG_BITS - 1);

export function writeInputPacket(
  writer: BitWriter,
  header: InputHeader,
  schema: InputSchema,
  log: SeatLog,
): Uint8Array {
  const { from, to, ack, lag, checkpoint } = header;
  writer.reset().bits(from, 8);
  writer.golomb(to - from, 2);
  writer.signedGolomb(ack - to, 3);
  if (writer.flag(lag !== undefined || checkpoint !== undefined)) {
    if (writer.flag(lag !== undefined)) {
      const steps = Math.round(lag! * LAG_STEPS_PER_TICK) + LAG_OFFSET;
      writer.bits(Math.max(0, Math.min(2 * LAG_OFFSET - 1, steps)), LAG_BITS);
    }
    if (writer.flag(checkpoint !== undefined)) {
      writer.golomb(Math.floor(to / CHECKPOINT_TICKS) - checkpoint!.ticks / CHECKPOINT_TICKS, 0);
      writer.bits(checkpoint!.hash, 32);
    }
  }
  writeInputs(writer, schema, log, from, to, log.at(from - 1));
  return writer.finish();
}

/** `log` is the sender's, as far as the receiver has it. `fresh` holds the inputs that it lacks. */
export function readInputPacket(
  packet: Uint8Array,
  schema: InputSchema,
  log: SeatLog,
): (InputHeader & { fresh: Input[] }) | undefined {
  const reader = new BitReader(packet);
  const from = unwrap(reader.bits(8), 8, log.received);
  const to = from + reader.golomb(2);
  const ack = to + reader.signedGolomb(3);
  if (from < 0 || to - from > MAX_UNACKED_TICKS || ack < 0) return undefined;
  let lag: InputHeader['lag'];
  let checkpoint: InputHeader['checkpoint'];
  if (reader.flag()) {
    if (reader.flag()) lag = (reader.bits(LAG_BITS) - LAG_OFFSET) / LAG_STEPS_PER_TICK;
    if (reader.flag()) {
      checkpoint = {
        ticks: (Math.floor(to / CHECKPOINT_TICKS) - reader.golomb(0)) * CHECKPOINT_TICKS,
        hash: reader.bits(32),
      };
    }
  }
  const fresh = readInputs(reader, schema, log.at(from - 1), to - from, log.received - from);
  return reader.finish() ? { from, to, ack, lag, checkpoint, fresh } : undefined;
}
