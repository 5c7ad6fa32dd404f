// Pieces of the log that stand alone, for a peer that missed them or never played: tails and excerpts.
import type { Input } from '../game/input.js';
import type { Command } from '../game/runner.js';
import { BitReader, BitWriter } from '../wire/bits.js';
import { copyOf } from '../wire/bytes.js';
import { bool, bytes, list, struct, text, u32, type ValueOf, varint } from '../wire/codec.js';
import { decodeValue } from '../wire/value.js';
import { ENTRY_NAME } from './entries.js';
import { readInputs, writeInputs } from './input-coding.js';
import {
  COMMAND_BUDGET_BYTES,
  LOG_REACH_TICKS,
  MAX_COMMAND_BYTES,
  MAX_COMMAND_NAME_LENGTH,
  MAX_SEATS,
} from './limits.js';
import { type Log, MAX_STINTS } from './log.js';
import { chargeOf, type SeatLog } from './seat-log.js';
import type { Stint } from './stint.js';

export const commandFields = { name: text(MAX_COMMAND_NAME_LENGTH), data: bytes(MAX_COMMAND_BYTES) };

/** Some ticks of one stint. */
export const Tail = struct({
  stint: u32,
  from: varint(),
  count: varint(LOG_REACH_TICKS),
  /** Whether the stint is known to end where this does. */
  ends: bool,
  seats: list(struct({ inputs: bytes(1 << 20), commands: list(struct(commandFields), 1 << 16) }), MAX_SEATS),
});
export type Tail = ValueOf<typeof Tail>;

/** All stints' tails for some confirmed ticks, and the hash of the state after the last. */
export const Excerpt = struct({ to: varint(), hash: u32, tails: list(Tail, MAX_STINTS) });
export type Excerpt = ValueOf<typeof Excerpt>;

/** As much of the ticks from `from` up to `to` as the stint has complete. */
export function tailOf(log: Log, stint: Stint, wantedFrom: number, wantedTo: number): Tail {
  const from = Math.min(Math.max(wantedFrom, stint.firstTick), stint.complete);
  const to = Math.max(from, Math.min(wantedTo, stint.complete));
  const seats = stint.logs.map((seat) => {
    const writer = new BitWriter();
    writeInputs(writer, log.schema, seat, from, to, log.schema.neutral);
    return { inputs: writer.finish(), commands: seat.commandsIn(from, to) };
  });
  return { stint: stint.id, from, count: to - from, ends: to === stint.endTick, seats };
}

/** In order of admission, so that each tail finds its stint admitted by the ones before it. */
export function tailsOf(log: Log, from: number, to: number): Tail[] {
  const stints = log.stints.filter(({ startTick, endTick }) => endTick >= from && (startTick < to || endTick <= to));
  return stints.map((stint) => tailOf(log, stint, from, to));
}

/** Adds a remote command to a seat. Returns false if it makes no sense or there is no room for it. */
export function acceptCommand(stint: Stint, seat: SeatLog, { name, data }: Omit<Command, 'seat'>): boolean {
  if (stint.commandBytes + chargeOf({ data }) > 3 * COMMAND_BUDGET_BYTES) return false;
  if (name !== ENTRY_NAME && decodeValue(data) === undefined) return false;
  seat.addCommand({ seat: seat.seat, name, data: copyOf(data) });
  return true;
}

/** Adds what is new in an untrusted tail. Returns false if it makes no sense, leaves a gap, or is too far ahead. */
export function absorbTail(log: Log, stint: Stint, { from, count, seats }: Tail, confirmedTicks: number): boolean {
  const to = from + count;
  if (to <= stint.complete) return true;
  const fits = from <= stint.received && to <= Math.min(stint.endTick, confirmedTicks + LOG_REACH_TICKS);
  if (!fits || count === 0 || seats.length !== stint.logs.length) return false;
  const runs: Input[][] = [];
  for (const [place, seat] of stint.logs.entries()) {
    const { inputs, commands } = seats[place]!;
    const reader = new BitReader(inputs);
    const run = readInputs(reader, log.schema, log.schema.neutral, count, 0);
    if (!reader.finish()) return false;
    const firstCommand = run.at(-1)!.commandCount - commands.length;
    const fresh = run.slice(seat.received - from);
    if (firstCommand > seat.commandCount || (fresh[0] ?? seat.last).commandCount < seat.last.commandCount) return false;
    if (!commands.slice(seat.commandCount - firstCommand).every((command) => acceptCommand(stint, seat, command)))
      return false;
    runs.push(fresh);
  }
  stint.logs.forEach((seat, place) => runs[place]!.forEach((input) => seat.append(input)));
  return true;
}

/** For one who follows a log that others keep. Returns false unless the excerpt completes the log to its end. */
export function absorbExcerpt(log: Log, { to, tails }: Pick<Excerpt, 'to' | 'tails'>, confirmedTicks: number): boolean {
  for (const tail of tails) {
    const stint = log.stint(tail.stint);
    if (stint === undefined || !absorbTail(log, stint, tail, confirmedTicks)) return false;
    if (tail.ends && !stint.ended && stint.complete === tail.from + tail.count) log.end(stint);
    log.settle();
  }
  log.settle();
  return log.completeTicks >= to;
}
