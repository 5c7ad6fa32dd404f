// The packet that a player sends each opponent every tick. docs/wire.md describes it.
import type { Input, InputSchema } from '../game/input.js';
import { readInputs, writeInputs } from '../sync/input-coding.js';
import type { Stint } from '../sync/stint.js';
import { BitReader, type BitWriter, unwrap } from '../wire/bits.js';
import { MAX_UNACKED_TICKS } from './limits.js';

/** Hashes are compared at every sixteenth confirmed tick. Each covers all before it, so a lost one does no harm. */
export const CHECKPOINT_TICKS = 16;

/** The sender's hash after this many confirmed ticks. */
export interface Checkpoint {
  readonly ticks: number;
  readonly hash: number;
}

/** What an input packet says besides the inputs. */
export interface InputHeader {
  /** The packet holds the sender's inputs for the ticks from `from` up to `to`. */
  from: number;
  to: number;
  /** The sender has the receiver's inputs for the ticks below this. */
  ack: number;
  /** How late the receiver's inputs reach the sender, in ticks. */
  lag: number | undefined;
  checkpoint: Checkpoint | undefined;
}

/** `fresh` holds, for each of the sender's seats, the inputs that the receiver lacks. */
export type InputPacket = InputHeader & { fresh: Input[][] };

const LAG_STEPS_PER_TICK = 8;
const LAG_BITS = 11;
const LAG_OFFSET = 1 << (LAG_BITS - 1);

export function writeInputPacket(
  writer: BitWriter,
  header: InputHeader,
  schema: InputSchema,
  sender: Stint,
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
      writer.signedGolomb(checkpoint!.ticks / CHECKPOINT_TICKS - Math.floor(to / CHECKPOINT_TICKS), 0);
      writer.bits(checkpoint!.hash, 32);
    }
  }
  for (const log of sender.logs) writeInputs(writer, schema, log, from, to, log.at(from - 1));
  return writer.finish();
}

/** `sender` is the sender's stint, as far as the receiver has it. */
export function readInputPacket(packet: Uint8Array, schema: InputSchema, sender: Stint): InputPacket | undefined {
  const reader = new BitReader(packet);
  const { from, to, ack, lag, checkpoint } = readInputHeader(reader, sender.received);
  if (from < sender.firstTick || to - from > MAX_UNACKED_TICKS || ack < 0) return undefined;
  const fresh = sender.logs.map((log) => readInputs(reader, schema, log.at(from - 1), to - from, log.received - from));
  return reader.finish() ? { from, to, ack, lag, checkpoint, fresh } : undefined;
}

/** The receiver has the sender's inputs below `received`. */
export function readInputHeader(reader: BitReader, received: number): InputHeader {
  const from = unwrap(reader.bits(8), 8, received);
  const to = from + reader.golomb(2);
  const ack = to + reader.signedGolomb(3);
  let lag: InputHeader['lag'];
  let checkpoint: InputHeader['checkpoint'];
  if (reader.flag()) {
    if (reader.flag()) lag = (reader.bits(LAG_BITS) - LAG_OFFSET) / LAG_STEPS_PER_TICK;
    if (reader.flag()) {
      checkpoint = {
        ticks: (Math.floor(to / CHECKPOINT_TICKS) + reader.signedGolomb(0)) * CHECKPOINT_TICKS,
        hash: reader.bits(32),
      };
    }
  }
  return { from, to, ack, lag, checkpoint };
}
