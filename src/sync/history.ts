// The confirmed past of a timeline: a hash for each tick, the latest states, and a few older ones to recompute from.
import { Queue } from '../base/queue.js';
import type { Snapshot } from '../game/state.js';
import { LOG_TICKS } from './limits.js';

/** Longer than it takes to hear of a desync, so that the state of the first differing tick is still at hand. */
const RECENT_TICKS = 96;
/** More would push each save out of the processor's cache. A larger state is recomputed when an old one is needed. */
const MAX_RECENT_BYTES = 2 * 1024 * 1024;
const ANCHOR_EVERY_TICKS = 128;
const ANCHORS = 3;

/** The state after `ticks` ticks. Its hash covers that state, every earlier one, and all their inputs. */
export interface Moment {
  readonly ticks: number;
  readonly snapshot: Snapshot;
  readonly hash: number;
}

export class History {
  /** The confirmed ticks. */
  ticks = 0;
  /** Hashes from before this belong to another timeline. */
  firstTicks = 0;
  /** Whether drawing needs the state before the newest. */
  keepsPrevious = false;
  readonly #recycle: (snapshot: Snapshot) => void;
  readonly #hashes = new Uint32Array(LOG_TICKS);
  #recent = new Queue<Snapshot>();
  #anchors: Moment[] = [];

  constructor(first: Moment, recycle: (snapshot: Snapshot) => void) {
    this.#recycle = recycle;
    this.restartAt(first);
  }

  get newest(): Moment {
    return { ticks: this.ticks, snapshot: this.stateAt(this.ticks)!, hash: this.hashAt(this.ticks)! };
  }

  /** The latest anchor that is not after `ticks`, or else the oldest. */
  anchorBefore(ticks: number): Moment {
    return this.#anchors.findLast((anchor) => anchor.ticks <= ticks) ?? this.#anchors[0]!;
  }

  hashAt(ticks: number): number | undefined {
    const isKept = ticks >= this.firstTicks && ticks <= this.ticks && ticks > this.ticks - LOG_TICKS;
    return isKept ? this.#hashes[ticks % LOG_TICKS] : undefined;
  }

  stateAt(ticks: number): Snapshot | undefined {
    const index = this.#recent.length - 1 - (this.ticks - ticks);
    return index < 0 ? undefined : this.#recent.at(index);
  }

  /** Takes the snapshot over. */
  add(snapshot: Snapshot, hash: number): void {
    this.#hashes[++this.ticks % LOG_TICKS] = hash;
    this.#recent.push(snapshot);
    if (this.ticks % ANCHOR_EVERY_TICKS === 0) {
      this.#anchors.push({ ticks: this.ticks, snapshot, hash: hash >>> 0 });
      if (this.#anchors.length > ANCHORS) this.#recycle(this.#anchors.shift()!.snapshot);
    }
    const kept = snapshot.byteSize * RECENT_TICKS <= MAX_RECENT_BYTES ? RECENT_TICKS : this.keepsPrevious ? 2 : 1;
    while (this.#recent.length > kept) {
      const oldest = this.#recent.shift()!;
      if (!this.#anchors.some((anchor) => anchor.snapshot === oldest)) this.#recycle(oldest);
    }
  }

  /** Goes back to one of its own anchors, or over to another peer's moment. */
  restartAt(moment: Moment): void {
    const place = this.#anchors.indexOf(moment);
    if (place < 0) this.firstTicks = moment.ticks;
    this.#anchors = [...this.#anchors.slice(0, Math.max(0, place)), moment];
    this.ticks = moment.ticks;
    this.#hashes[moment.ticks % LOG_TICKS] = moment.hash;
    this.#recent = new Queue();
    this.#recent.push(moment.snapshot);
  }
}
