// The log of a match: every seat's inputs and commands, in epochs. An epoch lasts until the seats change.
import type { Input, InputSchema } from '../game/input.js';
import { type Command, NONE, type Seating } from '../game/runner.js';
import { SeatLog } from './seat-log.js';

/** How far behind its confirmed tick a peer keeps the log, for others that lag. More than a window and a delay. */
export const RETAINED_TICKS = 128;

interface Epoch {
  readonly startTick: number;
  /** For the epoch's first tick, and for the rest. */
  readonly first: Seating;
  readonly later: Seating;
}

export class Log {
  readonly schema: InputSchema;
  /** In order of seat. */
  readonly seats: readonly SeatLog[];
  #epochs: Epoch[];

  constructor(schema: InputSchema, seats: readonly number[]) {
    this.schema = schema;
    this.seats = seats.map((seat) => new SeatLog(seat, schema.neutral));
    this.#epochs = [epoch(0, seats, seats, NONE)];
  }

  /** Everything is known of the ticks below this. */
  get completeTicks(): number {
    let ticks = Infinity;
    for (const { complete, endTick } of this.seats) if (complete < endTick) ticks = Math.min(ticks, complete);
    return ticks;
  }

  of(seat: number): SeatLog | undefined {
    return this.seats.find((log) => log.seat === seat);
  }

  /** The same object for as long as the answer is the same. */
  seatingAt(tick: number): Seating {
    let index = this.#epochs.length - 1;
    while (this.#epochs[index]!.startTick > tick) index--;
    const { startTick, first, later } = this.#epochs[index]!;
    return tick === startTick ? first : later;
  }

  /** Where an input has not come, the guess is that the seat's last one goes on. */
  inputAt(log: SeatLog, tick: number): Input {
    return tick >= log.endTick ? this.schema.neutral : log.at(Math.min(tick, log.complete - 1));
  }

  commandsAt(tick: number): readonly Command[] {
    let commands: readonly Command[] = NONE;
    for (const log of this.seats) {
      const own = tick < log.complete ? log.commandsAt(tick) : NONE;
      if (own.length > 0) commands = [...commands, ...own];
    }
    return commands;
  }

  /** Ends a seat after its last complete tick, which starts an epoch. */
  end(log: SeatLog): void {
    log.dropIncomplete();
    // A seat that was never heard still joins before it leaves.
    if (log.complete === 0) log.append(this.schema.neutral);
    log.endTick = log.complete;
    // Seats can end out of order, so the epochs from this one on are made anew.
    this.#epochs = this.#epochs.filter(({ startTick }) => startTick < log.endTick);
    const starts = new Set(
      this.seats.map(({ endTick }) => endTick).filter((tick) => tick >= log.endTick && tick < Infinity),
    );
    const seatsWhere = (holds: (log: SeatLog) => boolean): number[] => this.seats.filter(holds).map(({ seat }) => seat);
    for (const start of [...starts].sort((a, b) => a - b)) {
      const staying = seatsWhere(({ endTick }) => endTick > start);
      this.#epochs.push(
        epoch(
          start,
          staying,
          NONE,
          seatsWhere(({ endTick }) => endTick === start),
        ),
      );
    }
  }

  /** The first tick of a seat that another peer may still need. */
  retainedFrom(log: SeatLog, confirmedTicks: number): number {
    return Math.max(0, Math.min(confirmedTicks, log.complete) - RETAINED_TICKS);
  }

  forget(confirmedTicks: number): void {
    for (const log of this.seats) log.forgetCommandsBefore(this.retainedFrom(log, confirmedTicks));
  }
}

function epoch(startTick: number, seats: readonly number[], joined: readonly number[], left: readonly number[]): Epoch {
  const later = { seats: Object.freeze([...seats]), away: NONE, joined: NONE, left: NONE };
  return { startTick, first: { ...later, joined: Object.freeze([...joined]), left: Object.freeze([...left]) }, later };
}
