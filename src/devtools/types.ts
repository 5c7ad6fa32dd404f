// The devtools as their users see them.
import type { Fields, Scalars } from '../game/types.js';
import type { Replay } from '../sync/replay/types.js';

export interface DevtoolsOptions {
  /** Whether the panel is unfolded at first. Default false. */
  open?: boolean;
  /** The `KeyboardEvent.code` that folds and unfolds it, or false for none. Default 'Backquote'. */
  key?: string | false;
  /** What to call a player. Default: "Seat 0" and so on. */
  nameOf?: (seat: number) => string;
}

export interface Devtools<I extends Scalars = Scalars, S extends Fields = Fields> {
  /** The replay that the panel is showing, if any. Draw `devtools.replay ?? match` to see it in the game. */
  readonly replay: Replay<I, S> | undefined;
  /** Removes the panel, and the latency and loss that it added. */
  close(): void;
}
