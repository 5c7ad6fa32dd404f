// A snapshot's rows in code, against one pair of baselines. Clients that have acknowledged the same snapshots need the
// same bits, so each row is coded once, when it is first asked for, and from then on only copied.
import { bitLength, type BitWriter } from '../../wire/bits.js';
import { grown, type History } from './history.js';
import { type BitSink, guess, residualOf, type Tuning, writeResidual } from './residuals.js';

/** Bits are kept in chunks: the bits, then their number, then whether the row ends there. */
const CHUNK_BITS = 24;
const LENGTH_SHIFT = 1;
const BITS_SHIFT = 6;
/** More pairs of baselines than this in one snapshot take turns, and are coded again. */
const MAX_CODERS = 24;

export class RowCoder implements BitSink {
  snapshot = 0;
  newer = 0;
  older = 0;
  tuning: Tuning | undefined;
  readonly #history: History;
  /** Two words for each row: the use of this coder in which it was coded, and where its chunks begin. */
  #index = new Int32Array(0);
  #use = 0;
  #chunks = new Int32Array(256);
  #length = 0;
  #pending = 0;
  #pendingBits = 0;

  constructor(history: History) {
    this.#history = history;
  }

  begin(snapshot: number, newer: number, older: number, tuning: Tuning): this {
    const rows = this.#history.changedAt.length;
    if (this.#index.length < 2 * rows) this.#index = new Int32Array(2 * rows);
    this.#use++;
    this.#length = 0;
    Object.assign(this, { snapshot, newer, older, tuning });
    return this;
  }

  write(writer: BitWriter, id: number): void {
    if (this.#index[2 * id] !== this.#use) this.#code(id);
    const chunks = this.#chunks;
    for (let at = this.#index[2 * id + 1]!; ; at++) {
      const chunk = chunks[at]!;
      writer.bits(chunk >>> BITS_SHIFT, (chunk >>> LENGTH_SHIFT) & 31);
      if (chunk & 1) return;
    }
  }

  /** With the bit that says that its baselines are the last row's, and its distance from that row. */
  writeUsual(writer: BitWriter, id: number, gap: number, gapOrder: number): void {
    const shifted = gap + (1 << gapOrder);
    const length = 2 * bitLength(shifted) - gapOrder - 1;
    if (length < CHUNK_BITS) writer.bits((1 << length) | shifted, length + 1);
    else {
      writer.flag(true);
      writer.golomb(gap, gapOrder);
    }
    this.write(writer, id);
  }

  bits(value: number, count: number): void {
    if (count > CHUNK_BITS) {
      this.bits(value >>> 16, count - 16);
      count = 16;
    }
    if (this.#pendingBits + count > CHUNK_BITS) this.#flush(0);
    this.#pending = (this.#pending << count) | (value & ((1 << count) - 1));
    this.#pendingBits += count;
  }

  #code(id: number): void {
    const { snapshot, newer, older } = this;
    const history = this.#history;
    const { bits } = history.sheet.layout;
    const { slopes, orders } = this.tuning!;
    const words = history.at(snapshot).words;
    const newerWords = history.at(newer).words;
    const olderWords = history.at(older).words;
    const reach = newer === older ? 0 : (snapshot - newer) / (newer - older);
    this.#index[2 * id] = this.#use;
    this.#index[2 * id + 1] = this.#length;
    for (let word = 0, at = id * bits.length; word < bits.length; word++, at++) {
      const size = bits[word]!;
      const guessed = slopes[word] ? guess(newerWords[at]!, olderWords[at]!, reach, size) : newerWords[at]!;
      writeResidual(this, residualOf(words[at]!, guessed, size), orders[word]!, size);
    }
    this.#flush(1);
  }

  #flush(isLast: 0 | 1): void {
    if (this.#length === this.#chunks.length) this.#chunks = grown(this.#chunks, 2 * this.#length);
    this.#chunks[this.#length++] = (this.#pending << BITS_SHIFT) | (this.#pendingBits << LENGTH_SHIFT) | isLast;
    this.#pending = this.#pendingBits = 0;
  }
}

/** What the clients of one sheet share. */
export class Codebook {
  readonly history: History;
  /** By the age of the baselines. Undefined where rows are secret, since a tuning tells a little of those it suits. */
  readonly tunings: Map<number, Learnt> | undefined;
  readonly #coders: RowCoder[] = [];
  #nextReused = 0;

  constructor(history: History, hasSecrets: boolean) {
    this.history = history;
    this.tunings = hasSecrets ? undefined : new Map();
  }

  coderFor(snapshot: number, newer: number, older: number, tuning: Tuning): RowCoder {
    let free: RowCoder | undefined;
    for (const coder of this.#coders) {
      if (coder.snapshot !== snapshot) free ??= coder;
      else if (coder.newer === newer && coder.older === older && coder.tuning === tuning) return coder;
    }
    if (!free && this.#coders.length < MAX_CODERS) this.#coders.push((free = new RowCoder(this.history)));
    return (free ?? this.#coders[this.#nextReused++ % MAX_CODERS]!).begin(snapshot, newer, older, tuning);
  }
}

export interface Learnt {
  tuning: Tuning | undefined;
  /** How often it has been, and when it next is. */
  times: number;
  dueAt: number;
}
