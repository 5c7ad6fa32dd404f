// The estimate of a link's round trip, smoothed as in RFC 6298.

/** Assumed until there is a sample. */
const UNKNOWN_TIMEOUT_MS = 500;

export class RoundTrip {
  samples = 0;
  meanMs = 0;
  deviationMs = 0;
  minMs = 0;
  /** The mean step from one sample to the next, as in RFC 3550. */
  jitterMs = 0;
  #lastMs = 0;

  add(sampleMs: number): void {
    this.samples++;
    this.minMs = this.samples === 1 ? sampleMs : Math.min(this.minMs, sampleMs);
    const stepMs = this.samples === 1 ? 0 : Math.abs(sampleMs - this.#lastMs);
    this.jitterMs += (stepMs - this.jitterMs) / Math.min(Math.max(1, this.samples - 1), 16);
    this.#lastMs = sampleMs;
    const errorMs = sampleMs - this.meanMs;
    // A plain average at first, so that one odd first sample does not linger.
    this.meanMs += errorMs / Math.min(this.samples, 8);
    this.deviationMs =
      this.samples === 1 ? sampleMs / 4 : this.deviationMs + (Math.abs(errorMs) - this.deviationMs) / 4;
  }

  /** Lets the next sample replace the estimate, which stands until then. */
  restart(): void {
    this.samples = 0;
  }

  /** An answer that has taken longer is probably not coming. */
  get timeoutMs(): number {
    return this.meanMs === 0 && this.samples === 0
      ? UNKNOWN_TIMEOUT_MS
      : this.meanMs + Math.max(10, 4 * this.deviationMs);
  }
}
