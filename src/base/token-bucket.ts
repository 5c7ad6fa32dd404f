// A rate limit that allows bursts.

export class TokenBucket {
  readonly #perMs: number;
  readonly #burst: number;
  #tokens: number;
  #filledAtMs = -Infinity;

  constructor(perSecond: number, burst: number) {
    this.#perMs = perSecond / 1000;
    this.#burst = burst;
    this.#tokens = burst;
  }

  holds(amount: number, nowMs: number): boolean {
    if (this.#tokens < this.#burst) {
      this.#tokens = Math.min(this.#burst, this.#tokens + (nowMs - this.#filledAtMs) * this.#perMs);
    }
    this.#filledAtMs = nowMs;
    return amount <= this.#tokens;
  }

  /** Takes all of `amount` or nothing. */
  take(amount: number, nowMs: number): boolean {
    if (!this.holds(amount, nowMs)) return false;
    this.#tokens -= amount;
    return true;
  }
}
