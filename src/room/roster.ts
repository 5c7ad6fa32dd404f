// Who sits where, as it follows from a run of changes.
import { NONE, type Seating } from '../game/runner.js';
import type { SeatChange, Seated } from './protocol.js';

export class Roster {
  readonly #bySeat = new Map<number, Seated>();
  /** Both are worked out when asked for, since a stall has hundreds of seats go away one by one. */
  #seats: readonly number[] | undefined;
  #seating: Seating | undefined;

  constructor(members: readonly Seated[] = []) {
    for (const member of members) this.#bySeat.set(member.seat, member);
  }

  /** As of the last changes, with nobody coming or going. */
  get seating(): Seating {
    const seats = (this.#seats ??= [...this.#bySeat.keys()].sort(ascending));
    return (this.#seating ??= { seats, away: seats.filter((seat) => this.at(seat)!.away), joined: NONE, left: NONE });
  }

  /** In order of seat. */
  get members(): Seated[] {
    return this.seating.seats.map((seat) => this.#bySeat.get(seat)!);
  }

  at(seat: number): Seated | undefined {
    return this.#bySeat.get(seat);
  }

  /** Returns the seating for the tick at which the changes take effect. */
  apply(changes: readonly SeatChange[]): Seating {
    if (changes.length === 0) return this.seating;
    const made = changes.filter((change) => this.change(change));
    const seatsOf = (kind: SeatChange['type']): number[] =>
      made.flatMap(({ type, seat }) => (type === kind ? seat : [])).sort(ascending);
    return { ...this.seating, joined: seatsOf('join'), left: seatsOf('leave') };
  }

  /** One that makes no sense is passed over, and gives false. */
  change(change: SeatChange): boolean {
    const { type, seat } = change;
    const member = this.#bySeat.get(seat);
    if ((type === 'join') === (member !== undefined)) return false;
    if (type === 'join') this.#bySeat.set(seat, { seat, peer: change.peer, profile: change.profile, away: false });
    else if (type === 'leave') this.#bySeat.delete(seat);
    else this.#bySeat.set(seat, { ...member!, away: type === 'away' });
    if (type === 'join' || type === 'leave') this.#seats = undefined;
    this.#seating = undefined;
    return true;
  }
}

const ascending = (a: number, b: number): number => a - b;
