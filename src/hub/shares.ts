// What all the sessions of one address, or of one player, have in common: their number and a relay budget.
import { TokenBucket } from '../base/token-bucket.js';

export interface Share {
  readonly name: string;
  sessions: number;
  /** Made on first use, since most peers never need the relay. */
  relayed: TokenBucket | undefined;
}

export class Shares {
  readonly #maxSessions: number;
  readonly #relayBytesPerSecond: number;
  readonly #byName = new Map<string, Share>();

  constructor(maxSessions: number, relayBytesPerSecond: number) {
    this.#maxSessions = maxSessions;
    this.#relayBytesPerSecond = relayBytesPerSecond;
  }

  /** Undefined if it has all the sessions that it may have. */
  enter(name: string): Share | undefined {
    const share = this.#byName.get(name) ?? { name, sessions: 0, relayed: undefined };
    if (share.sessions >= this.#maxSessions) return undefined;
    share.sessions++;
    this.#byName.set(name, share);
    return share;
  }

  leave(share: Share | undefined): void {
    if (share && --share.sessions === 0) this.#byName.delete(share.name);
  }

  mayRelay(share: Share | undefined, bytes: number, nowMs: number): boolean {
    if (!share) return true;
    share.relayed ??= new TokenBucket(this.#relayBytesPerSecond, this.#relayBytesPerSecond);
    return share.relayed.take(bytes, nowMs);
  }
}
