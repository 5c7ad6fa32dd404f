// How the hubs of a cluster reach each other: topics to publish on, and leases. Redis is one such bus.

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
