// Events. They arise while the timeline is being recomputed, and wait here until the state is whole again.
import { Listeners } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import type { Outcome } from '../game/runner.js';
import type { Scalars } from '../game/types.js';
import { decodeValue } from '../wire/value.js';
import { Effects } from './effects.js';
import type { Seats } from './epochs.js';
import type { TickRecord, TimelineObserver } from './timeline.js';
import type { LogEvents, Member } from './types.js';

type Events = LogEvents<Scalars>;
type TickEvent = Exclude<keyof Events, 'error' | 'close'>;

export function rosterOf({ holders }: Pick<Seats, 'holders'>): Member[] {
  return holders.flatMap((stint, seat) =>
    stint ? [{ seat, peer: stint.peer, profile: decodeValue(stint.profile)?.value }] : [],
  );
}

export class Announcer implements TimelineObserver {
  readonly listeners: Listeners<Events>;
  readonly effects = new Effects((name, effect) => this.raise(name, effect));
  /** What happened before a newcomer was in play is no news to it. */
  silentBefore = 0;
  // These three follow the events, so that a listener sees them as of its own tick.
  roster: readonly Member[] = [];
  confirmedTicks = 0;
  confirmedHash = 0;
  readonly #report: (error: PlaymeshError) => void;
  readonly #waiting = new Queue<() => void>();
  #seats: Pick<Seats, 'holders' | 'away'> = { holders: [], away: [] };
  #flushing = false;

  constructor(report: (error: PlaymeshError) => void) {
    this.#report = report;
    this.listeners = new Listeners(report);
  }

  raise<Name extends TickEvent>(name: Name, event: Events[Name]): void {
    if (event.tick >= this.silentBefore) this.#waiting.push(() => this.listeners.emit(name, event));
  }

  computed(tick: number, { effects }: Outcome): void {
    if (tick >= this.silentBefore) this.effects.computed(tick, effects);
  }

  confirmed(tick: number, { seats, inputs, outcome }: Readonly<TickRecord>, hash: number): void {
    this.#reach(tick, tick + 1, hash);
    if (seats !== this.#seats) this.#reseat(seats, tick);
    this.effects.confirmed(tick);
    this.raise('confirmed', { tick, inputs: inputs.map((input) => input.values) });
    if (outcome.end === undefined) return;
    this.effects.abandon();
    this.raise('end', { tick, result: outcome.end.result });
  }

  /** The timeline has jumped to `ticks`. Seats that differ there are announced as if they had just changed. */
  jumped(ticks: number, hash: number, seats: Seats, isNews: boolean): void {
    const { silentBefore } = this;
    this.effects.abandon();
    this.silentBefore = isNews ? 0 : Infinity;
    this.#reach(ticks, ticks, hash);
    this.raise('resync', { tick: ticks });
    // Before the first tick nobody is seated, which is no reason to say that everyone has left.
    if (ticks > 0 || !isNews) this.#reseat(seats, ticks);
    if (!isNews) this.silentBefore = silentBefore;
  }

  /** Raises the last events. */
  close(error: PlaymeshError | undefined): void {
    this.effects.abandon();
    this.#waiting.push(() => {
      if (error && this.listeners.has('error')) this.listeners.emit('error', error);
      else if (error) this.#report(error);
      this.listeners.emit('close', undefined);
    });
  }

  flush(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) next();
    this.#flushing = false;
  }

  #inTurn(tick: number, change: () => void): void {
    if (tick < this.silentBefore) change();
    else this.#waiting.push(change);
  }

  #reach(tick: number, confirmedTicks: number, hash: number): void {
    this.#inTurn(tick, () => {
      this.confirmedTicks = confirmedTicks;
      this.confirmedHash = hash;
    });
  }

  #reseat(seats: Seats, tick: number): void {
    const before = this.#seats;
    this.#seats = seats;
    const places = Array.from({ length: Math.max(before.holders.length, seats.holders.length) }, (_, seat) => seat);
    const changed = places.filter((seat) => before.holders[seat]?.peer !== seats.holders[seat]?.peer);
    if (changed.length > 0) this.#inTurn(tick, () => (this.roster = rosterOf(seats)));
    for (const seat of changed) if (before.holders[seat]) this.raise('leave', { seat, tick });
    for (const seat of changed) if (seats.holders[seat]) this.raise('join', { seat, tick });
    for (const seat of seats.seats) {
      const wasAway = before.away.includes(seat) && !changed.includes(seat);
      if (wasAway !== seats.away.includes(seat)) this.raise(wasAway ? 'back' : 'away', { seat, tick });
    }
  }
}
