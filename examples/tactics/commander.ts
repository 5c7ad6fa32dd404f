// What the player has selected, and the orders that come of it. It knows pots, but neither pointers nor keys.
import type { Point } from 'playmesh';
import type { SiegeMatch } from './game.js';
import { type Order, postings, readOrder } from './rules/orders.js';

export class Commander {
  readonly selected = new Set<number>();
  /** Where the pointer is while it could give an order, and the pot under it. */
  aim: { readonly point: Point; readonly pot: number | undefined } | undefined;
  readonly #match: SiegeMatch;

  constructor(match: SiegeMatch) {
    this.#match = match;
  }

  /** Given but not yet played. A bucket holds an order back for some ticks, and the player should not feel that. */
  get pendingOrders(): Order[] {
    return this.#match.pending.commands.flatMap((command) => readOrder(command) ?? []);
  }

  /** The player's jellies at each pot, as they will be once the pending orders are played. */
  get postings(): number[] {
    return postings(this.#match.state, this.#match.seat, this.pendingOrders);
  }

  /** Does nothing for a pot where the player has nobody. */
  select(pot: number): void {
    if (this.postings[pot]! > 0) this.selected.add(pot);
  }

  selectAll(): void {
    for (const pot of this.#match.state.pots.ids()) this.select(pot);
  }

  /** A tap or a key: the first picks a pot, and the second says where to. */
  pick(pot: number): void {
    if (this.selected.size === 0) this.select(pot);
    else this.sendTo(pot);
  }

  sendTo(to: number): void {
    const from = [...this.selected].filter((pot) => pot !== to);
    this.selected.clear();
    if (from.length > 0) this.#match.command('send', { from, to } satisfies Order);
  }
}
