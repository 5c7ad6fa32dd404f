// A rate limit for each of many askers, in bounded memory.
import { Recent } from './recent.js';
import { TokenBucket } from './token-bucket.js';

export class Rations {
  readonly #perSecond: number;
  readonly #burst: number;
  readonly #buckets: Recent<string, TokenBucket>;

  /** Beyond `maxAskers`, whoever has asked least recently is forgotten, and so starts with a full ration. */
  constructor(perSecond: number, burst: number, maxAskers: number) {
    this.#perSecond = perSecond;
    this.#burst = burst;
    this.#buckets = new Recent(maxAskers);
  }

  take(asker: string, nowMs: number): boolean {
    const bucket = this.#buckets.get(asker) ?? new TokenBucket(this.#perSecond, this.#burst);
    this.#buckets.set(asker, bucket);
    return bucket.take(1, nowMs);
  }
}
