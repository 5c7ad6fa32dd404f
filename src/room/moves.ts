// The packet that a client sends each tick: what it has had of the host's, and its last few inputs.
import type { Input, InputSchema } from '../game/input.js';
import { readInputs, writeInputs } from '../sync/input-coding.js';
import { BitReader, type BitWriter } from '../wire/bits.js';
import { ACK_BITS, type Acks, SERIAL_BITS, TIME_ORDER } from './replication/format.js';

/** An input that is older would come too late anyway. */
export const MOVES_PER_PACKET = 7;
const COUNT_BITS = 3;

export interface Move {
  readonly input: Input;
  /** How far behind this tick the rows were that the player was looking at, in `LAG_PARTS` of a tick. */
  readonly lag: number;
}

export interface MovesPacket {
  readonly acks: Acks | undefined;
  /** The newest version of each bundle that the client has. */
  readonly bundles: readonly number[];
  readonly firstTick: number;
  readonly moves: readonly Move[];
}

export function writeMoves(writer: BitWriter, schema: InputSchema, packet: MovesPacket): Uint8Array {
  const { acks, bundles, firstTick, moves } = packet;
  if (writer.reset().flag(acks !== undefined)) {
    writer.bits(acks!.newest, SERIAL_BITS);
    if (writer.flag(acks!.earlier !== -1)) writer.bits(acks!.earlier, ACK_BITS);
  }
  for (const snapshot of bundles) if (writer.flag(snapshot > 0)) writer.golomb(snapshot, TIME_ORDER);
  writer.golomb(firstTick, TIME_ORDER);
  writer.bits(moves.length, COUNT_BITS);
  moves.forEach(({ lag }, place) => writer.signedGolomb(lag - (moves[place - 1]?.lag ?? 0), 0));
  writeInputs(writer, schema, { at: (place) => moves[place]!.input }, 0, moves.length, schema.neutral);
  return writer.finish();
}

/** Leaves out the moves before `neededTick`, but never the last. */
export function readMoves(bytes: Uint8Array, schema: InputSchema, neededTick = 0): MovesPacket | undefined {
  const reader = new BitReader(bytes);
  const { acks, bundles, firstTick, lags } = readMovesHeader(reader);
  const skip = Math.max(0, Math.min(lags.length - 1, neededTick - firstTick));
  const inputs = readInputs(reader, schema, schema.neutral, lags.length, skip);
  if (!reader.finish() || firstTick + lags.length >= 2 ** 30) return undefined;
  const moves = inputs.map((input, place) => ({ input, lag: Math.max(0, lags[skip + place]!) }));
  return { acks, bundles, firstTick: firstTick + skip, moves };
}

export function readMovesHeader(reader: BitReader): Omit<MovesPacket, 'moves'> & { lags: number[] } {
  const acks = reader.flag()
    ? { newest: reader.bits(SERIAL_BITS), earlier: reader.flag() ? reader.bits(ACK_BITS) | 0 : -1 }
    : undefined;
  const bundles = [0, 1].map(() => (reader.flag() ? reader.golomb(TIME_ORDER) : 0));
  const firstTick = reader.golomb(TIME_ORDER);
  const lags: number[] = [];
  for (let left = reader.bits(COUNT_BITS), lag = 0; left > 0; left--) lags.push((lag += reader.signedGolomb(0)));
  return { acks, bundles, firstTick, lags };
}
