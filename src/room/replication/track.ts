// What a client has been told of one row, from its coming into view to its leaving.
import { KEPT_SNAPSHOTS } from './format.js';

export class Track {
  readonly generation: number;
  /** The snapshot from which the row is gone. */
  goneAt = Infinity;
  /** The row that had this id before, for as long as the picture, which lags, still shows it. */
  earlier: Track | undefined;
  /** Samples are numbered from 0, and the last `KEPT_SNAPSHOTS` are kept. */
  count = 0;
  readonly words: Int32Array;
  readonly #snapshots = new Int32Array(KEPT_SNAPSHOTS);
  readonly #width: number;

  constructor(generation: number, width: number) {
    this.generation = generation;
    this.#width = width;
    this.words = new Int32Array(KEPT_SNAPSHOTS * width);
  }

  get oldest(): number {
    return Math.max(0, this.count - KEPT_SNAPSHOTS);
  }

  get newestSnapshot(): number {
    return this.count > 0 ? this.snapshotOf(this.count - 1) : 0;
  }

  snapshotOf(sample: number): number {
    return this.#snapshots[sample % KEPT_SNAPSHOTS]!;
  }

  /** Where a sample's words begin. */
  offsetOf(sample: number): number {
    return (sample % KEPT_SNAPSHOTS) * this.#width;
  }

  /** The last sample that is not after `snapshot`; -1 if none is kept. */
  sampleAt(snapshot: number): number {
    for (let sample = this.count - 1; sample >= this.oldest; sample--) {
      if (this.snapshotOf(sample) <= snapshot) return sample;
    }
    return -1;
  }

  /** Returns where the new sample's words go. */
  append(snapshot: number): number {
    this.#snapshots[this.count % KEPT_SNAPSHOTS] = snapshot;
    return this.offsetOf(this.count++);
  }

  /** The row turns out to have been at rest until `snapshot`. */
  restUntil(snapshot: number): void {
    const last = this.offsetOf(this.count - 1);
    if (snapshot > this.newestSnapshot) this.words.copyWithin(this.append(snapshot), last, last + this.#width);
  }
}
