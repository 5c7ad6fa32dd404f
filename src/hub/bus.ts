// How the hubs of a cluster reach each other: topics to publish on, and leases. Redis is one such bus.
import type { Clock } from '../base/env.js';

/** No method rejects. While the bus is out of reach, messages are lost and answers are undefined. */
export interface Bus {
  /** Resolves to whether any hub listens. Messages from one hub arrive in order, if at all. */
  publish(topic: string, message: Uint8Array): Promise<boolean | undefined>;
  /** Sets this hub's one listener for a topic, and resolves once that hears. */
  subscribe(topic: string, listener: (message: Uint8Array) => void): Promise<void>;
  unsubscribe(topic: string): void;
  /** For each topic, whether any hub listens. */
  areHeard(topics: readonly string[]): Promise<boolean[] | undefined>;
  /** Takes a lease that is free, or renews the claimant's own; 0 ms gives it up. Resolves to its holder. */
  lease(name: string, claimant: string, ms: number): Promise<string | undefined>;
}

type Listener = (message: Uint8Array) => void;

/** Joins hubs that share a process. A hub that is alone has one to itself. */
export class LocalBuses {
  readonly #clock: Clock;
  readonly #members = new Set<Map<string, Listener>>();
  readonly #leases = new Map<string, { holder: string; untilMs: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  join(): Bus {
    const own = new Map<string, Listener>();
    const listenersOf = (topic: string): Listener[] => [...this.#members].flatMap((each) => each.get(topic) ?? []);
    this.#members.add(own);
    return {
      publish: (topic, message) => {
        this.#clock.soon(() => listenersOf(topic).forEach((listener) => listener(message)));
        return Promise.resolve(listenersOf(topic).length > 0);
      },
      subscribe: (topic, listener) => Promise.resolve(void own.set(topic, listener)),
      unsubscribe: (topic) => void own.delete(topic),
      areHeard: (topics) => Promise.resolve(topics.map((topic) => listenersOf(topic).length > 0)),
      lease: (name, claimant, ms) => Promise.resolve(this.#lease(name, claimant, ms)),
    };
  }

  #lease(name: string, claimant: string, ms: number): string {
    const nowMs = this.#clock.nowMs();
    const held = this.#leases.get(name);
    if (held && held.holder !== claimant && held.untilMs > nowMs) return held.holder;
    this.#leases.set(name, { holder: claimant, untilMs: nowMs + ms });
    return claimant;
  }
}
