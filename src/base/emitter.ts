// Typed events whose listeners cannot disturb the code that emits them.
import { checkOption } from './check.js';
import { type PlaymeshError, wrapThrown } from './errors.js';

export interface Emitter<Events> {
  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void;
}

interface Subscription {
  listener: ((event: never) => void) | undefined;
}

export class Listeners<Events> implements Emitter<Events> {
  // Lists are replaced and never changed, so a listener may add and remove listeners.
  readonly #byName = new Map<keyof Events, readonly Subscription[]>();
  readonly #report: (error: PlaymeshError, name: keyof Events) => void;

  /** `report` hears of listeners that threw. */
  constructor(report: (error: PlaymeshError, name: keyof Events) => void) {
    this.#report = report;
  }

  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void {
    checkOption.callback('A listener', listener);
    const subscription: Subscription = { listener };
    this.#byName.set(name, [...(this.#byName.get(name) ?? []), subscription]);
    return () => {
      subscription.listener = undefined;
      const others = this.#byName.get(name)?.filter((other) => other !== subscription) ?? [];
      if (others.length > 0) this.#byName.set(name, others);
      else this.#byName.delete(name);
    };
  }

  has(name: keyof Events): boolean {
    return this.#byName.has(name);
  }

  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    const subscriptions = this.#byName.get(name);
    if (subscriptions === undefined) return;
    for (const { listener } of subscriptions) {
      try {
        listener?.(event as never);
      } catch (cause) {
        this.#report(wrapThrown('listener-threw', `A listener for '${String(name)}' threw`, cause), name);
      }
    }
  }
}
