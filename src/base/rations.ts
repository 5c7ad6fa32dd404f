// A rate limit for each of many askers, in bounded memory.
import { TokenBucket } from './token-bucket.js';

export class Rations {
  readonly #perSecond: number;
  readonly #burst: number;
  readonly #maxAskers: number;
  readonly #buckets = new Map<string, TokenBucket>();

  /** Beyond `maxAskers`, whoever has asked least recently is forgotten, and so starts with a full ration. */
  constructor(perSecond: number, burst: number, maxAskers: number) {
    this.#perSecond = perSecond;
    this.#burst = burst;
    this.#maxAskers = maxAskers;
  }

  take(asker: string, nowMs: number): boolean {
    const bucket = this.#buckets.get(asker) ?? new TokenBucket(this.#perSecond, this.#burst);
    this.#buckets.delete(asker);
    this.#buckets.set(asker, bucket);
    if (this.#buckets.size > this.#maxAskers) this.#buckets.delete(this.#buckets.keys().next().value!);
    return bucket.take(1, nowMs);
  }
}
