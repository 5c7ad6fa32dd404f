// What one client knows of one sheet: which rows it sees, and the last two snapshots in which it acknowledged each.
// The values themselves are not kept here, since the history has them.
import { lowestBit } from '../../game/table.js';
import { bitLength, type BitWriter } from '../../wire/bits.js';
import { type Bitset, bitsetFor, remove } from './bitset.js';
import { END, FRESH, GAP_ORDER_BITS, GONE, MAX_BASELINE_AGE, REBASED } from './format.js';
import { grown, type History } from './history.js';
import {
  guess,
  maxRowBytes,
  residualOf,
  Tuner,
  type Tuning,
  usualTuning,
  writeResidual,
  writeTuning,
} from './residuals.js';

// The words that are kept for each row. The two baselines are 0 until the row has been acknowledged.
const NEWER = 0;
const OLDER = 1;
/** When it came into view, or left. Acks of earlier packets are about something else. */
const SINCE = 2;
const SENT = 3;
const GENERATION = 4;
const STRIDE = 5;

const TUNE_EVERY_SNAPSHOTS = 64;
const FIRST_TUNINGS = 3;
const TUNING_ROWS = 128;
/** For fewer rows, sending the tuning costs more than it saves. */
const LEAST_ROWS_TO_TUNE = 4;

export class SheetView {
  readonly history: History;
  /** The rows to send, in ascending order: the id of one that is in view, and ~id of one that has left. */
  due = new Int32Array(0);
  dueCount = 0;
  /** What a row has lately cost. */
  rowBytes: number;
  /** Whether the client has acknowledged all that it should know. */
  isSettled = false;
  /** Whether it has acknowledged each row that it was first shown. */
  isIntroduced = false;
  #firstSnapshot = 0;
  readonly #inView: Bitset;
  readonly #leaving: Bitset;
  readonly #usual: Tuning;
  #rows = new Int32Array(0);
  #settledAt = 0;
  #tuning: Tuning | undefined;
  #tunings = 0;
  #tuneAt = 0;

  constructor(history: History) {
    const { capacity, layout } = history.sheet;
    this.history = history;
    this.#inView = bitsetFor(capacity);
    this.#leaving = bitsetFor(capacity);
    this.#usual = usualTuning(layout);
    this.rowBytes = layout.bits.reduce((sum, bits) => sum + bits, 16) / 8;
  }

  /** For a snapshot in which neither the rows nor the view have changed. Returns false if there is work to do. */
  rest(snapshot: number): boolean {
    if (!this.isSettled || this.history.anyChangedAt > this.#settledAt) return false;
    this.#settledAt = snapshot;
    this.dueCount = 0;
    return true;
  }

  /** Works out what is due. With `near`, other rows wait for a later snapshot unless they are new. */
  update(snapshot: number, view: Bitset, near: Bitset | undefined): void {
    const { changedAt } = this.history;
    const { generations } = this.history.at(snapshot);
    this.#reserve(changedAt.length);
    const { due } = this;
    const rows = this.#rows;
    const settledAt = this.#settledAt;
    let count = 0;
    let isSettled = true;
    let isIntroduced = true;
    this.#firstSnapshot ||= snapshot;
    for (let word = 0; word < view.length; word++) {
      const seen = view[word]!;
      const seenBefore = this.#inView[word]!;
      const leaving = (this.#leaving[word] = (this.#leaving[word]! | seenBefore) & ~seen);
      this.#inView[word] = seen;
      for (let bits = seen | leaving; bits !== 0; bits &= bits - 1) {
        const bit = bits & -bits;
        const id = 32 * word + lowestBit(bit);
        const at = id * STRIDE;
        if (leaving & bit) {
          if (seenBefore & bit) rows[at + SINCE] = snapshot;
          due[count++] = ~id;
        } else if (!(seenBefore & bit) || rows[at + GENERATION] !== (generations[id]! | 0)) {
          rows[at + NEWER] = rows[at + OLDER] = 0;
          rows[at + SINCE] = snapshot;
          rows[at + SENT] = snapshot - 1;
          rows[at + GENERATION] = generations[id]!;
          due[count++] = id;
        } else {
          if (rows[at + OLDER]! < settledAt && rows[at + OLDER]! > 0) rows[at + NEWER] = rows[at + OLDER] = settledAt;
          // Two equal baselines, so the client knows that the row is at rest. What it has is as good as acknowledged
          // now, which keeps the baselines young however long the rest lasts.
          if (changedAt[id]! <= rows[at + OLDER]!) {
            rows[at + NEWER] = rows[at + OLDER] = rows[at + SENT] = snapshot;
            continue;
          }
          if (!near || near[word]! & bit || rows[at + NEWER] === 0) due[count++] = id;
        }
        isSettled = false;
        if (rows[at + NEWER] === 0 && rows[at + SINCE] === this.#firstSnapshot) isIntroduced = false;
      }
    }
    this.dueCount = count;
    this.isSettled = isSettled;
    this.isIntroduced = isIntroduced;
    if (isSettled) this.#settledAt = snapshot;
    if (count >= LEAST_ROWS_TO_TUNE && snapshot >= this.#tuneAt) this.#tune(snapshot);
  }

  /** How many snapshots a due row has waited. */
  waitOf(entry: number, snapshot: number): number {
    return snapshot - this.#rows[(entry < 0 ? ~entry : entry) * STRIDE + SENT]!;
  }

  /** Writes due rows from the one at `from`, until the packet is as good as full. Returns where it stopped. */
  write(writer: BitWriter, snapshot: number, from: number, packetBytes: number): number {
    const { due, dueCount, history } = this;
    const { layout } = history.sheet;
    const { width, bits } = layout;
    const rows = this.#rows;
    const { words, generations } = history.at(snapshot);
    const tuned = dueCount - from >= LEAST_ROWS_TO_TUNE ? this.#tuning : undefined;
    if (writer.flag(tuned !== undefined)) writeTuning(writer, tuned!);
    const { slopes, orders } = tuned ?? this.#usual;
    const gapOrder = this.#writeGapOrder(writer);
    const fullBytes = Math.max(packetBytes / 2, packetBytes - maxRowBytes(layout) - 16);
    const startBytes = writer.length;
    let [newer, older, reach, newerWords, olderWords] = [0, 0, 0, words, words];
    let nextId = 0;
    let place = from;
    for (; place < dueCount && (place === from || writer.length < fullBytes); place++) {
      const id = due[place]! < 0 ? ~due[place]! : due[place]!;
      const at = id * STRIDE;
      const acked = rows[at + NEWER]!;
      const ackedBefore = snapshot - rows[at + OLDER]! > MAX_BASELINE_AGE ? acked : rows[at + OLDER]!;
      const kind = due[place]! < 0 ? GONE : acked === 0 || snapshot - acked > MAX_BASELINE_AGE ? FRESH : REBASED;
      const isUsual = kind === REBASED && acked === newer && ackedBefore === older;
      writer.bits(isUsual ? 1 : kind, isUsual ? 1 : 3);
      writer.golomb(id - nextId, gapOrder);
      nextId = id + 1;
      rows[at + SENT] = snapshot;
      const first = id * width;
      if (kind === FRESH) {
        writeResidual(writer, generations[id]! | 0, 0, 32);
        for (let word = 0; word < width; word++) writer.bits(words[first + word]!, bits[word]!);
      }
      if (kind !== REBASED) continue;
      if (!isUsual) {
        newer = acked;
        older = ackedBefore;
        reach = newer === older ? 0 : (snapshot - newer) / (newer - older);
        newerWords = history.at(newer).words;
        olderWords = history.at(older).words;
        writer.golomb(snapshot - newer - 1, 1);
        writer.golomb(newer - older, 1);
      }
      for (let word = 0; word < width; word++) {
        const size = bits[word]!;
        const held = newerWords[first + word]!;
        const guessed = slopes[word] ? guess(held, olderWords[first + word]!, reach, size) : held;
        writeResidual(writer, residualOf(words[first + word]!, guessed, size), orders[word]!, size);
      }
    }
    writer.bits(END, 3);
    this.rowBytes += ((writer.length - startBytes) / (place - from) - this.rowBytes) / 2;
    return place;
  }

  /** The client has the packet of `snapshot` that held these entries. */
  acknowledge(snapshot: number, entries: Int32Array): void {
    const rows = this.#rows;
    for (let place = 0; place < entries.length; place++) {
      const entry = entries[place]!;
      const at = (entry < 0 ? ~entry : entry) * STRIDE;
      if (snapshot < rows[at + SINCE]!) continue;
      if (entry < 0) {
        remove(this.#leaving, ~entry);
      } else if (snapshot > rows[at + NEWER]!) {
        rows[at + OLDER] = rows[at + NEWER]! || snapshot;
        rows[at + NEWER] = snapshot;
      }
    }
  }

  #writeGapOrder(writer: BitWriter): number {
    if (this.history.sheet.capacity === 1) return 0;
    const last = this.due[this.dueCount - 1]!;
    const meanGap = ((last < 0 ? ~last : last) + 1) / this.dueCount - 1;
    const order = Math.min((1 << GAP_ORDER_BITS) - 1, Math.max(0, bitLength(meanGap) - 1));
    writer.bits(order, GAP_ORDER_BITS);
    return order;
  }

  #tune(snapshot: number): void {
    const { history, due, dueCount } = this;
    const { layout } = history.sheet;
    const { words } = history.at(snapshot);
    const tuner = new Tuner(layout);
    for (let place = 0; place < dueCount; place += Math.ceil(dueCount / TUNING_ROWS)) {
      const id = due[place]!;
      const [newer = 0, older = 0] = id < 0 ? [] : this.#rows.subarray(id * STRIDE);
      if (older === 0 || snapshot - older > MAX_BASELINE_AGE) continue;
      const reach = newer === older ? 0 : (snapshot - newer) / (newer - older);
      const [newerWords, olderWords] = [history.at(newer).words, history.at(older).words];
      layout.bits.forEach((bits, word) => {
        const at = id * layout.width + word;
        const sloped = guess(newerWords[at]!, olderWords[at]!, reach, bits);
        tuner.add(word, residualOf(words[at]!, newerWords[at]!, bits), residualOf(words[at]!, sloped, bits));
      });
      tuner.rows++;
    }
    if (tuner.rows < LEAST_ROWS_TO_TUNE) return;
    this.#tuning = tuner.best();
    this.#tuneAt = snapshot + (++this.#tunings <= FIRST_TUNINGS ? 2 ** this.#tunings : TUNE_EVERY_SNAPSHOTS);
  }

  #reserve(rowCount: number): void {
    if (rowCount <= this.due.length) return;
    this.due = new Int32Array(rowCount);
    this.#rows = grown(this.#rows, rowCount * STRIDE);
  }
}
