// What all the links of one peer share: the budget for what it sends.
import { TokenBucket } from '../base/token-bucket.js';
import { MAX_PACKET_BYTES } from './limits.js';

export class Uplink {
  readonly #budget: TokenBucket;

  /** Infinity for no budget. */
  constructor(bytesPerSecond: number) {
    this.#budget = new TokenBucket(bytesPerSecond, Math.max(2 * MAX_PACKET_BYTES, bytesPerSecond / 50));
  }

  /** For what is sent on behalf of others. False if the budget has no room for it. */
  admits(bytes: number, nowMs: number): boolean {
    return this.#budget.take(bytes, nowMs);
  }
}
