// What a game hands to the page code that all examples share.
import type { Effect, Fields, Game, InputSource, Peer, Scalars, Values } from 'playmesh';
import type { MatchOptions } from 'playmesh/match';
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
  /** Starts whatever goes with an online match. `signal` fires when the page has left that match. */
  readonly whileOnline?: (peer: Peer, session: Session<I, S>, signal: AbortSignal) => void;
}
