// Turns what each run of a tick emits into events that happen once.
import { hashBytes } from '../base/hash.js';
import type { Emitted } from '../game/runner.js';
import { decodeValue } from '../wire/value.js';
import type { Effect, EffectEvents } from './types.js';

interface Announced {
  readonly effect: Effect;
  /** Whether the latest run of its tick emitted it. */
  stands: boolean;
}

export class Effects {
  /** The local seats, for effects that are meant for some players only. */
  seats: readonly number[] = [];
  readonly #raise: (name: keyof EffectEvents, effect: Effect) => void;
  readonly #byTick = new Map<number, Map<string, Announced>>();

  constructor(raise: (name: keyof EffectEvents, effect: Effect) => void) {
    this.#raise = raise;
  }

  computed(tick: number, emitted: readonly Emitted[]): void {
    if (emitted.length === 0 && !this.#byTick.has(tick)) return;
    const announced = this.#byTick.get(tick) ?? new Map<string, Announced>();
    this.#byTick.set(tick, announced);
    for (const entry of announced.values()) entry.stands = false;
    const equals = new Map<string, number>();
    for (const { name, data, to } of emitted) {
      const kind = `${tick}:${name}:${(hashBytes(0, data) >>> 0).toString(36)}`;
      const place = equals.get(kind) ?? 0;
      equals.set(kind, place + 1);
      if (to !== undefined && !to.some((seat) => this.seats.includes(seat))) continue;
      const id = `${kind}:${place}`;
      const known = announced.get(id);
      if (known) known.stands = true;
      else {
        const effect = { id, name, data: decodeValue(data)?.value, tick };
        announced.set(id, { effect, stands: true });
        this.#raise('effect', effect);
      }
    }
  }

  /** An effect is cancelled only now, since another rollback could have brought it back. */
  confirmed(tick: number): void {
    const announced = this.#byTick.get(tick);
    if (announced === undefined) return;
    this.#byTick.delete(tick);
    for (const { effect, stands } of announced.values())
      this.#raise(stands ? 'effectConfirmed' : 'effectCancelled', effect);
  }

  /** The ticks that are not confirmed never will be. */
  abandon(): void {
    for (const tick of [...this.#byTick.keys()]) {
      this.computed(tick, []);
      this.confirmed(tick);
    }
  }
}
