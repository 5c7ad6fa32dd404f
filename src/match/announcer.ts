// A match's events. They arise while the timeline is being recomputed, and wait here until the state is whole again.
import { Listeners } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import type { Outcome } from '../game/runner.js';
import type { Scalars } from '../game/types.js';
import { Effects } from '../sync/effects.js';
import type { TickRecord } from '../sync/timeline.js';
import type { Member } from '../sync/types.js';
import type { MatchEvents } from './types.js';

type Events = MatchEvents<Scalars>;

export class Announcer {
  readonly listeners: Listeners<Events>;
  // These three follow the events, so that a listener sees them as of its own tick.
  roster: readonly Member[];
  confirmedTicks = 0;
  confirmedHash = 0;
  readonly #report: (error: PlaymeshError) => void;
  readonly #effects: Effects;
  readonly #waiting = new Queue<() => void>();
  #flushing = false;

  constructor(seat: number, roster: readonly Member[], report: (error: PlaymeshError) => void) {
    this.roster = roster;
    this.#report = report;
    this.listeners = new Listeners(report);
    this.#effects = new Effects(seat, (name, effect) => this.raise(name, effect));
  }

  raise<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    this.#waiting.push(() => this.listeners.emit(name, event));
  }

  computed(tick: number, { effects }: Outcome): void {
    this.#effects.computed(tick, effects);
  }

  confirmed(tick: number, { seating, inputs, outcome }: Readonly<TickRecord>, hash: number): void {
    const values = inputs.map((input) => input.values);
    this.#waiting.push(() => {
      this.confirmedTicks = tick + 1;
      this.confirmedHash = hash >>> 0;
      if (seating.left.length > 0) this.roster = this.roster.filter(({ seat }) => !seating.left.includes(seat));
    });
    for (const seat of seating.left) this.raise('leave', { seat, tick });
    for (const seat of seating.joined) this.raise('join', { seat, tick });
    this.#effects.confirmed(tick);
    this.raise('confirmed', { tick, inputs: values });
    if (outcome.end === undefined) return;
    this.#effects.abandon();
    this.raise('end', { tick, result: outcome.end.result });
  }

  /** Raises the last events. */
  close(error: PlaymeshError | undefined): void {
    this.#effects.abandon();
    if (error && this.listeners.has('error')) this.raise('error', error);
    else if (error) this.#waiting.push(() => this.#report(error));
    this.raise('close', undefined);
  }

  flush(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) next();
    this.#flushing = false;
  }
}
