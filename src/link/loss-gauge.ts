// The second sign of congestion, for a policer or a shallow buffer, which drop without delaying: more loss than the path
// has by nature. Loss is taken to be natural if sending less does not lessen it.

/** Fewer packets say too little. */
const MIN_PACKETS = 32;
/** More than this is never put down to nature. It allows for lost acks on a path that loses 40%. */
const MAX_NATURAL_SHARE = 0.6;
const TOLERATED_SHARE = 0.05;
const TOLERATED_DEVIATIONS = 3;

/** 'excess' asks for a lower rate, and 'mistaken' takes the last such request back. */
export type LossVerdict = 'excess' | 'mistaken' | undefined;

export class LossGauge {
  /** After an 'excess', the part of the rate that the path carried. */
  carriedShare = 1;
  #naturalShare = 0;
  /** The loss that the last verdict called an excess, if it did. */
  #suspectShare: number | undefined;
  #packets = 0;
  #lost = 0;
  #firstSentAtMs = 0;

  /** Takes packets in the order sent, and judges once they span `spanMs`. `isSafe` if the rate is known to be borne. */
  add(lost: boolean, sentAtMs: number, spanMs: number, isSafe: boolean): LossVerdict {
    if (this.#packets++ === 0) this.#firstSentAtMs = sentAtMs;
    if (lost) this.#lost++;
    if (this.#packets < MIN_PACKETS * (1 + 4 * this.#naturalShare) || sentAtMs - this.#firstSentAtMs < spanMs)
      return undefined;
    const verdict = this.#judge(this.#lost / this.#packets, isSafe);
    this.#packets = this.#lost = 0;
    return verdict;
  }

  #judge(share: number, isSafe: boolean): LossVerdict {
    const suspect = this.#suspectShare;
    this.#suspectShare = undefined;
    if (suspect !== undefined && share <= Math.min(MAX_NATURAL_SHARE, this.#mostByChance(suspect))) {
      if (share > (suspect + this.#naturalShare) / 2) {
        this.#naturalShare = Math.min(MAX_NATURAL_SHARE, (share + suspect) / 2);
        return 'mistaken';
      }
    }
    if (share > this.#mostByChance(this.#naturalShare)) {
      this.#suspectShare = share;
      this.carriedShare = (1 - share) / (1 - this.#naturalShare);
      return 'excess';
    }
    // Otherwise a rate that creeps past a policer would pass its loss off as natural.
    if (isSafe || this.#mostByChance(share) < this.#naturalShare) {
      this.#naturalShare += (Math.min(share, MAX_NATURAL_SHARE) - this.#naturalShare) / 4;
    }
    return undefined;
  }

  #mostByChance(share: number): number {
    const deviation = Math.sqrt((Math.max(share, TOLERATED_SHARE) * (1 - share)) / this.#packets);
    return share + TOLERATED_SHARE + TOLERATED_DEVIATIONS * deviation;
  }
}
