// What a match, a local match and a replay show of their stage.
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import type { Fields, Scalars, Values } from '../game/types.js';
import type { Stage } from './stage.js';
import type { LogEvents, Member } from './types.js';

export abstract class StagedPlay {
  readonly stage: Stage;
  protected closed = false;
  #computing = false;

  constructor(stage: Stage) {
    this.stage = stage;
  }

  get roster(): readonly Member[] {
    return this.stage.announcer.roster;
  }

  get state(): Values<Fields> {
    return this.stage.state;
  }

  get previous(): Values<Fields> {
    return this.closed ? this.state : this.stage.previous;
  }

  get ticks(): number {
    return this.stage.timeline.ticks;
  }

  get confirmedTicks(): number {
    return this.stage.announcer.confirmedTicks;
  }

  on<Name extends keyof LogEvents<Scalars>>(
    name: Name,
    listener: (event: LogEvents<Scalars>[Name]) => void,
  ): () => void {
    return this.stage.announcer.listeners.on(name, listener);
  }

  /** Whether nothing is left to do after an end. */
  protected get isFinished(): boolean {
    return true;
  }

  /** Runs work that calls the game. Whatever it throws stops this play and no other, and so does a confirmed end. */
  protected compute(work: () => void): void {
    this.#computing = true;
    try {
      work();
      if (this.stage.timeline.ended && this.isFinished) this.close(undefined);
    } catch (error) {
      this.fail(error);
    }
    this.#computing = false;
  }

  /** A game's own functions may leave while the state is half computed; the listeners then hear of it afterwards. */
  protected announce(): void {
    if (!this.#computing) this.stage.announcer.flush();
  }

  protected fail(error: unknown): void {
    this.close(error instanceof PlaymeshError ? error : wrapThrown('internal', 'A bug in playmesh', error));
  }

  protected close(error: PlaymeshError | undefined): void {
    if (this.closed) return;
    this.closed = true;
    this.stop(error);
    this.stage.announcer.close(error);
  }

  /** Called once, to let go of timers and links. */
  protected abstract stop(error: PlaymeshError | undefined): void;
}
