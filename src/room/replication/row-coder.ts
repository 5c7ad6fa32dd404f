// A snapshot's rows in code, against one pair of baselines. Clients that have acknowledged the same snapshots need the
// same bits, so each row is coded once, when it is first asked for, and from then on only copied.
import { bitLength, type BitWriter } from '../../wire/bits.js';
import { grown, type History } from './history.js';
import { type BitSink, golombBitsOf, guess, residualOf, type Tuning, writeResidual } from './residuals.js';

/** A row of up to this many bits is kept in one word. A longer one is rare or wide, and is kept as a list of pieces. */
const SHORT_BITS = 32;
const LONG = 63;
const LENGTH_BITS = 6;
/** What the writer takes in one go. */
const PIECE_BITS = 24;
/** More pairs of baselines than this in one snapshot take turns, and are coded again. */
const MAX_CODERS = 24;

export class RowCoder implements BitSink {
  snapshot = 0;
  newer = 0;
  older = 0;
  tuning: Tuning | undefined;
  readonly #history: History;
  readonly #sizes: Int32Array;
  /** Two words for each row: this coder's use and the row's length; and its bits, or where its pieces begin. */
  #index = new Int32Array(0);
  #use = 0;
  /** Each is its bits and then their number. A row's end with a 0. */
  #pieces = new Int32Array(256);
  #length = 0;
  #words: Int32Array = this.#index;
  #newerWords: Int32Array = this.#index;
  #olderWords: Int32Array = this.#index;
  #reach = 0;

  constructor(history: History) {
    this.#history = history;
    this.#sizes = Int32Array.from(history.sheet.layout.bits);
  }

  begin(snapshot: number, newer: number, older: number, tuning: Tuning): this {
    const history = this.#history;
    const rows = history.changedAt.length;
    if (this.#index.length < 2 * rows) this.#index = new Int32Array(2 * rows);
    if (++this.#use === 1 << PIECE_BITS) [this.#use, this.#index] = [1, this.#index.fill(0)];
    this.#length = 0;
    this.#words = history.at(snapshot).words;
    this.#newerWords = history.at(newer).words;
    this.#olderWords = history.at(older).words;
    this.#reach = newer === older ? 0 : (snapshot - newer) / (newer - older);
    this.snapshot = snapshot;
    this.newer = newer;
    this.older = older;
    this.tuning = tuning;
    return this;
  }

  /** After a `head` of at most 16 bits. A short row takes the same two steps whatever its length, which spares a branch. */
  write(writer: BitWriter, id: number, head = 0, headBits = 0): void {
    const index = this.#index;
    if (index[2 * id]! >>> LENGTH_BITS !== this.#use) this.#code(id);
    const length = index[2 * id]! & LONG;
    const bits = index[2 * id + 1]!;
    if (length === LONG) return this.#writeLong(writer, bits, head, headBits);
    const lowBits = (3 * length) >> 2;
    const highBits = length - lowBits;
    writer.pair((head << highBits) | (bits >>> lowBits), headBits + highBits, bits & ((1 << lowBits) - 1), lowBits);
  }

  /** With the bit that says that its baselines are the last row's, and its distance from that row. */
  writeUsual(writer: BitWriter, id: number, gap: number, gapOrder: number): void {
    const shifted = gap + (1 << gapOrder);
    const length = 2 * bitLength(shifted) - gapOrder - 1;
    const isShort = length < 16;
    if (!isShort) {
      writer.flag(true);
      writer.golomb(gap, gapOrder);
    }
    this.write(writer, id, isShort ? (1 << length) | shifted : 0, isShort ? length + 1 : 0);
  }

  bits(value: number, count: number): void {
    if (count > PIECE_BITS) {
      this.bits(value >>> 16, count - 16);
      count = 16;
    }
    if (this.#length + 2 > this.#pieces.length) this.#pieces = grown(this.#pieces, 2 * this.#pieces.length);
    this.#pieces[this.#length++] = ((value & ((1 << count) - 1)) << LENGTH_BITS) | count;
  }

  #writeLong(writer: BitWriter, from: number, head: number, headBits: number): void {
    writer.bits(head, headBits);
    for (let at = from, piece; (piece = this.#pieces[at]!) !== 0; at++)
      writer.bits(piece >>> LENGTH_BITS, piece & LONG);
  }

  #code(id: number): void {
    const sizes = this.#sizes;
    const { slopes, orders } = this.tuning!;
    const words = this.#words;
    const newerWords = this.#newerWords;
    const olderWords = this.#olderWords;
    const reach = this.#reach;
    const from = this.#length;
    let bits = 0;
    let length = 0;
    for (let word = 0, at = id * sizes.length; word < sizes.length; word++, at++) {
      const size = sizes[word]!;
      const order = orders[word]!;
      const held = newerWords[at]!;
      const guessed = slopes[word] ? guess(held, olderWords[at]!, reach, size) : held;
      const residual = residualOf(words[at]!, guessed, size);
      const count = golombBitsOf(residual, order);
      if (length + count <= SHORT_BITS) {
        bits = (bits << count) | (residual + (1 << order));
        length += count;
      } else {
        if (length > 0) this.bits(bits, length);
        writeResidual(this, residual, order, size);
        bits = length = 0;
      }
    }
    if (this.#length > from) {
      if (length > 0) this.bits(bits, length);
      this.#pieces[this.#length++] = 0;
      bits = from;
      length = LONG;
    }
    this.#index[2 * id] = (this.#use << LENGTH_BITS) | length;
    this.#index[2 * id + 1] = bits;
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
