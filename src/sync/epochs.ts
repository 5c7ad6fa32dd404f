// Who has which seat at a tick. It follows from the stints alone, and an epoch lasts until it changes.
import { NONE, type Seating } from '../game/runner.js';
import type { Stint } from './stint.js';

export interface Seats extends Seating {
  /** By seat: the stint that has it, or for which it is held. */
  readonly holders: readonly (Stint | undefined)[];
  /** Equal whenever `step` would see the same. */
  readonly key: string;
}

interface Epoch {
  readonly from: number;
  readonly to: number;
  /** For the epoch's first tick, and for the rest. */
  readonly first: Seats;
  readonly later: Seats;
}

const MAX_CACHED = 8;

export class Epochs {
  readonly #stints: () => readonly Stint[];
  readonly #holdTicks: number;
  #cached: Epoch[] = [];

  /** `stints` gives them in order of admission. */
  constructor(stints: () => readonly Stint[], holdTicks: number) {
    this.#stints = stints;
    this.#holdTicks = holdTicks;
  }

  /** Must be called when a stint is added or ends. */
  invalidate(): void {
    this.#cached = [];
  }

  at(tick: number): Seats {
    for (const { from, to, first, later } of this.#cached)
      if (tick >= from && tick < to) return tick === from ? first : later;
    const borders = this.#stints().flatMap((stint) => [
      stint.knownFrom,
      stint.startTick,
      stint.endTick,
      this.#heldUntil(stint),
    ]);
    const from = Math.max(-1, ...borders.filter((border) => border <= tick));
    const to = Math.min(Infinity, ...borders.filter((border) => border > tick));
    const holders = this.#holdersAt(from);
    const epoch = {
      from,
      to,
      first: seatsOf(from, holders, this.#holdersAt(from - 1)),
      later: seatsOf(from, holders, holders),
    };
    this.#cached = [epoch, ...this.#cached.slice(0, MAX_CACHED)];
    return tick === from ? epoch.first : epoch.later;
  }

  #heldUntil({ endTick, leaves }: Stint): number {
    return leaves ? endTick : endTick + this.#holdTicks;
  }

  #holdersAt(tick: number): (Stint | undefined)[] {
    const holders: (Stint | undefined)[] = [];
    for (const stint of this.#stints()) {
      // A stint that ends before its first tick changes nothing.
      const hasBegun = tick >= stint.startTick && stint.endTick > stint.startTick;
      const isAwaited = stint.resumes && tick >= stint.knownFrom && tick < stint.startTick;
      if (!hasBegun && !isAwaited) continue;
      for (const seat of stint.seats) holders[seat] = tick < this.#heldUntil(stint) ? stint : undefined;
    }
    return holders;
  }
}

function seatsOf(tick: number, holders: Seats['holders'], before: Seats['holders']): Seats {
  const where = (among: Seats['holders'], holds: (stint: Stint, seat: number) => boolean): readonly number[] => {
    const seats = among.flatMap((stint, seat) => (stint && holds(stint, seat) ? [seat] : []));
    return seats.length > 0 ? Object.freeze(seats) : NONE;
  };
  const seating = {
    seats: where(holders, () => true),
    away: where(holders, (stint) => !stint.covers(tick)),
    joined: where(holders, (_, seat) => before[seat] === undefined),
    left: where(before, (_, seat) => holders[seat] === undefined),
  };
  return { ...seating, holders, key: Object.values(seating).join(';') };
}
