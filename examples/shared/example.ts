// What a game hands to the page code that all examples share.
import type { Effect, Fields, Game, InputSource, Peer, Scalars, Values } from 'playmesh';
import type { Match, MatchOptions } from 'playmesh/match';
import type { HudView } from './hud.js';
import type { Branding } from './screens.js';
import type { Session } from './session.js';
import type { Sound } from './sound.js';

export interface BotView<State> {
  readonly state: State;
  readonly seat: number;
  readonly ticks: number;
}

export type BotInput<I extends Scalars, S extends Fields> = (
  view: BotView<Values<S>>,
  tick: number,
) => Partial<Values<I>>;

/** Shows one match. */
export interface Presenter {
  draw(elapsedSeconds: number): void;
  describe(): HudView;
  showEffect(effect: Effect, sound: Sound): void;
  close?(): void;
}

export interface Presentation<I extends Scalars, S extends Fields> {
  readonly present: (session: Session<I, S>) => Presenter;
  /** The picture behind the menu. */
  readonly drawIdle: (nowSeconds: number, elapsedSeconds: number) => void;
}

/** What the page lends to a game's own screens for accounts, lobbies and the like. */
export interface ClubHost<I extends Scalars, S extends Fields> {
  readonly peer: Peer;
  readonly input: InputSource<I>;
  /** Fills the card. */
  show(...children: Node[]): void;
  /** Shows a match until the player leaves it or `until` resolves, which by default is when it closes. */
  play(match: Match<I, S>, until?: Promise<unknown>): Promise<void>;
}

export interface Example<I extends Scalars, S extends Fields> extends Presentation<I, S> {
  readonly game: Game<I, S>;
  readonly sync: NonNullable<MatchOptions<I>['sync']>;
  readonly branding: Branding;
  readonly input: InputSource<I>;
  /** For a game that two can play on one keyboard. */
  readonly couchInputs?: () => InputSource<I>[];
  readonly createBot: () => BotInput<I, S>;
  /** For a game with a queue. `show` puts the search's state on the screen. */
  readonly quickMatch?: (
    peer: Peer,
    show: (state: string) => void,
    signal: AbortSignal,
  ) => Promise<{ code: string; minPlayers: number }>;
  /** For a game with a club, which the menu links to as `?club`. */
  readonly openClub?: (host: ClubHost<I, S>) => Promise<void>;
  /** Starts whatever goes with an online match. `signal` fires when the page has left that match. */
  readonly whileOnline?: (peer: Peer, session: Session<I, S>, signal: AbortSignal) => void;
}
