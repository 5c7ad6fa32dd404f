// The players at the table, as the parts of a match's protocol see them.
import type { Stint } from '../sync/stint.js';
import type { Opponent } from './opponent.js';
import type { Venue } from './venue.js';

export interface Table {
  readonly venue: Venue;
  readonly own: Stint;
  /** The opponents who are not gone. */
  readonly present: readonly Opponent[];
  /** Stops listening to them, and has the others do the same. */
  giveUpOn(opponents: readonly Opponent[]): void;
  /** Likewise, and their peer is not let back in. */
  expel(opponent: Opponent): void;
  /** This peer's log cannot be trusted to be the others'. It gives up its stint and enters anew. */
  startOver(): void;
}
