// A match as this page takes part in it: which seats the people at this screen play, and what everyone is called.
import type { Fields, Play, Scalars } from 'playmesh';
import type { Devtools } from 'playmesh/devtools';
import type { Match } from 'playmesh/match';
import { FLAVORS } from './flavors.js';
import type { Results } from './hud.js';
import { readName } from './profiles.js';
import type { Players } from './rematch.js';

export class Session<I extends Scalars, S extends Fields> {
  readonly match: Match<I, S>;
  /** Empty for a spectator. A bot's seat is not among them. */
  readonly ownSeats: readonly number[];
  devtools: Devtools<I, S> | undefined;
  readonly #localNames: readonly string[] | undefined;
  /** The roster forgets those who leave, before the page has said so. */
  readonly #lastNames = new Map<number, string>();
  #hasEnded = false;

  /** A match on one device has no profiles, so its names are given, by seat. */
  constructor(match: Match<I, S>, ownSeats = match.seats, localNames?: readonly string[]) {
    this.match = match;
    this.ownSeats = ownSeats;
    this.#localNames = localNames;
    match.on('end', () => (this.#hasEnded = true));
  }

  /** What to draw: the match, unless the devtools are scrubbing through a replay. */
  get shown(): Play<S> {
    return this.devtools?.replay ?? this.match;
  }

  nameOf(seat: number): string {
    const member = this.match.roster.find((each) => each.seat === seat);
    if (member) this.#lastNames.set(seat, readName(member.profile));
    return (this.#localNames?.[seat] ?? this.#lastNames.get(seat)) || FLAVORS[seat]!.name;
  }

  /** With two at the screen, "you" would be unclear. */
  isYou(seat: number): boolean {
    return this.ownSeats.length === 1 && this.ownSeats[0] === seat;
  }

  tagOf(seat: number): string {
    return this.isYou(seat) ? 'You' : this.nameOf(seat);
  }

  /** The button after a game. A spectator gets none, nor does a match that has ended for good. */
  rematch(players: Players, label: string): Results['rematch'] {
    if (this.ownSeats.length === 0 || this.#hasEnded) return undefined;
    return { label, hasAsked: this.ownSeats.every((seat) => players.row(seat).wantsRematch) };
  }
}
