// Who sits where, as it follows from a run of changes.
import { NONE, type Seating } from '../game/runner.js';
import type { SeatChange, Seated } from './protocol.js';

export class Roster {
  /** As of the last changes, with nobody coming or going. */
  seating: Seating = { seats: NONE, away: NONE, joined: NONE, left: NONE };
  readonly #bySeat = new Map<number, Seated>();

  constructor(members: readonly Seated[] = []) {
    for (const member of members) this.#bySeat.set(member.seat, member);
    this.#settle();
  }

  /** In order of seat. */
  get members(): Seated[] {
    return this.seating.seats.map((seat) => this.#bySeat.get(seat)!);
  }

  at(seat: number): Seated | undefined {
    return this.#bySeat.get(seat);
  }

  /** Returns the seating for the tick at which the changes take effect. Those that make no sense are passed over. */
  apply(changes: readonly SeatChange[]): Seating {
    if (changes.length === 0) return this.seating;
    const joined: number[] = [];
    const left: number[] = [];
    for (const change of changes) {
      const { seat } = change;
      const member = this.#bySeat.get(seat);
      if (change.type === 'join') {
        if (member) continue;
        this.#bySeat.set(seat, { seat, peer: change.peer, profile: change.profile, away: false });
        joined.push(seat);
      } else if (change.type !== 'leave') {
        if (member) this.#bySeat.set(seat, { ...member, away: change.type === 'away' });
      } else if (this.#bySeat.delete(seat)) left.push(seat);
    }
    this.#settle();
    return { ...this.seating, joined: joined.sort(ascending), left: left.sort(ascending) };
  }

  #settle(): void {
    const seats = [...this.#bySeat.keys()].sort(ascending);
    this.seating = { seats, away: seats.filter((seat) => this.#bySeat.get(seat)!.away), joined: NONE, left: NONE };
  }
}

const ascending = (a: number, b: number): number => a - b;
