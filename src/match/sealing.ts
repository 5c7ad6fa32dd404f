// Commit and reveal, for lockstep: an input is shown only once every other player is bound to theirs for that tick.
import { equalBytes } from '@noble/ciphers/utils.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { Queue } from '../base/queue.js';
import { LOG_REACH_TICKS, MAX_LAG_TICKS } from '../sync/limits.js';
import { absorbTail, Tail, tailOf } from '../sync/tail.js';
import { copyOf } from '../wire/bytes.js';
import { decode, encode } from '../wire/codec.js';
import type { Message } from '../wire/hub-protocol.js';
import type { Notice } from './notices.js';
import type { Opponent } from './opponent.js';
import type { Table } from './table.js';

/** Inputs are few enough to try them all, so the salt is what hides them. */
const SALT_BYTES = 16;
/** Finding two inputs with one digest of this length, while a tick waits, is out of reach. */
const DIGEST_BYTES = 16;

type Reveal = Message<Notice, 'reveal'>;

interface Progress {
  /** This peer has sent its own for the ticks below these. */
  committed: number;
  revealed: number;
  /** The opponent is bound for the ticks below this. */
  bound: number;
  readonly digests: Queue<Uint8Array>;
}

/** The tail names its stint and tick, so a commitment cannot be copied and passed off as one's own. */
function digestOf({ salt, tail }: Reveal): Uint8Array {
  return sha256.create().update(salt).update(tail).digest().slice(0, DIGEST_BYTES);
}

export class Sealing {
  readonly #table: Table;
  readonly #arrived: (from: Opponent, toTick: number) => void;
  readonly #sealed = new Map<number, { reveal: Reveal; digest: Uint8Array }>();
  readonly #progress = new WeakMap<Opponent, Progress>();
  #sealedTicks: number;

  constructor(table: Table, arrived: (from: Opponent, toTick: number) => void) {
    this.#arrived = arrived;
    this.#table = table;
    this.#sealedTicks = table.own.startTick;
  }

  /** Commits to the inputs that have been read, and reveals those that it may. */
  send(): void {
    const { own, present, venue } = this.#table;
    for (; this.#sealedTicks < own.complete; this.#sealedTicks++) {
      const tail = encode(Tail, tailOf(venue.stage.log, own, this.#sealedTicks, this.#sealedTicks + 1));
      const reveal: Reveal = {
        type: 'reveal',
        tick: this.#sealedTicks,
        salt: venue.peer.env.randomBytes(SALT_BYTES),
        tail,
      };
      this.#sealed.set(this.#sealedTicks, { reveal, digest: digestOf(reveal) });
      this.#sealed.delete(this.#sealedTicks - 2 * MAX_LAG_TICKS);
    }
    const safeTicks = Math.min(this.#sealedTicks, ...present.map((opponent) => this.#of(opponent).bound));
    for (const opponent of present) {
      const progress = this.#of(opponent);
      for (; progress.committed < this.#sealedTicks; progress.committed++) {
        opponent.urge({
          type: 'commit',
          tick: progress.committed,
          digest: this.#sealed.get(progress.committed)!.digest,
        });
      }
      while (progress.revealed < safeTicks) opponent.urge(this.#sealed.get(progress.revealed++)!.reveal);
    }
  }

  /** These two ignore what is out of turn, which comes again in turn. They return false for what breaks the rules. */
  committed(from: Opponent, { tick, digest }: Message<Notice, 'commit'>): boolean {
    const progress = this.#of(from);
    if (tick !== progress.bound) return true;
    if (progress.digests.length > LOG_REACH_TICKS) return false;
    this.#arrived(from, tick + 1);
    progress.bound++;
    progress.digests.push(copyOf(digest));
    this.send();
    return true;
  }

  revealed(from: Opponent, reveal: Reveal): boolean {
    const { log, timeline } = this.#table.venue.stage;
    const { digests, bound } = this.#of(from);
    const tick = bound - digests.length;
    if (reveal.tick !== tick || digests.length === 0) return true;
    const tail = decode(Tail, reveal.tail);
    if (!equalBytes(digests.shift()!, digestOf(reveal))) return false;
    const isThatTick = tail?.stint === from.stint.id && tail.from === tick && tail.count === 1;
    return isThatTick && absorbTail(log, from.stint, tail, timeline.confirmedTicks);
  }

  #of(opponent: Opponent): Progress {
    const { own } = this.#table;
    const first = Math.max(own.startTick, opponent.stint.knownFrom);
    const bound = Math.max(opponent.stint.startTick, own.knownFrom);
    const progress = this.#progress.get(opponent) ?? { committed: first, revealed: first, bound, digests: new Queue() };
    this.#progress.set(opponent, progress);
    return progress;
  }
}
