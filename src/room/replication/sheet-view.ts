// What one client knows of one sheet, and so which of its rows are due, and how each is written.
import { lowestBit } from '../../game/table.js';
import { bitLength, type BitWriter } from '../../wire/bits.js';
import { Baselines } from './baselines.js';
import { add, type Bitset, bitsetFor, forEach, has, remove, sizeOf } from './bitset.js';
import { END, FRESH, GAP_ORDER_BITS, GONE, MAX_BASELINE_AGE, REBASED } from './format.js';
import { grown, type History } from './history.js';
import { LOG_STRIDE, type PacketLog } from './packet-log.js';
import { guess, maxRowBytes, residualOf, Tuner, type Tuning, writeResidual, writeTuning } from './residuals.js';
import type { Codebook, Learnt, RowCoder } from './row-coder.js';

const TUNE_EVERY_SNAPSHOTS = 64;
const FIRST_TUNINGS = 3;
const TUNING_ROWS = 128;
/** For fewer rows, sending the tuning costs more than it saves. */
const LEAST_ROWS_TO_TUNE = 4;

export class SheetView {
  readonly history: History;
  /** The rows to send, whether they are in view or have left it. */
  readonly due: Bitset;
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
  /** Rows that the client knows to be at rest. What it has of them is as good as acknowledged at `#updatedAt`. */
  readonly #resting: Bitset;
  /** The places of the words that have a row in view or leaving. In a large world these are few. */
  readonly #words: Int32Array;
  readonly #baselines: Baselines;
  readonly #codebook: Codebook;
  readonly #ownTuning: Learnt = { tuning: undefined, times: 0, dueAt: 0 };
  /** For each row, the snapshots that it has been passed over in since it was last chosen. */
  waits = new Int32Array(0);
  #updatedAt = 0;
  #isPartial = false;

  constructor(codebook: Codebook) {
    const { history } = codebook;
    const { capacity, layout } = history.sheet;
    this.history = history;
    this.due = bitsetFor(capacity);
    this.#inView = bitsetFor(capacity);
    this.#leaving = bitsetFor(capacity);
    this.#resting = bitsetFor(capacity);
    this.#words = new Int32Array(this.due.length);
    this.#baselines = new Baselines(capacity);
    this.#codebook = codebook;
    this.rowBytes = layout.bits.reduce((sum, bits) => sum + bits, 16) / 8;
  }

  /** For a sheet that this client never gets. */
  skip(): void {
    this.isSettled = this.isIntroduced = true;
  }

  /** For a snapshot in which neither the rows nor the view have changed. Returns false if there is work to do. */
  rest(snapshot: number): boolean {
    if (!this.isSettled || this.history.anyChangedAt > this.#updatedAt) return false;
    this.#updatedAt = snapshot;
    this.dueCount = 0;
    return true;
  }

  /** Works out what is due. With `near`, other rows wait for a later snapshot unless they are new. */
  update(snapshot: number, view: Bitset, near: Bitset | undefined): void {
    const { changedAt, justChanged } = this.history;
    this.#reserve(changedAt.length);
    const due = this.due.fill(0);
    const wordCount = this.#listWords(view);
    const isNext = this.#updatedAt === snapshot - 1;
    let count = 0;
    let unsettled = 0;
    for (let place = 0; place < wordCount; place++) {
      const word = this.#words[place]!;
      const seen = view[word]!;
      const seenBefore = this.#inView[word]!;
      const leaving = (this.#leaving[word]! | seenBefore) & ~seen;
      const resting = (this.#resting[word]! &= seen);
      // Most rows were moving and still are, which needs no look at each.
      const moving = isNext ? seen & seenBefore & justChanged[word]! & ~resting & this.#baselines.steady[word]! : 0;
      const wanted = near ? near[word]! : -1;
      let dueBits = leaving | (moving & wanted);
      for (let bits = (seen & ~moving) | (seenBefore & leaving); bits !== 0; bits &= bits - 1) {
        const bit = bits & -bits;
        const id = 32 * word + lowestBit(bit);
        if (this.#isDue(id, snapshot, (seen & seenBefore & bit) !== 0, (wanted & bit) !== 0)) dueBits |= bit;
      }
      count += sizeOf((due[word] = dueBits));
      this.#inView[word] = seen;
      this.#leaving[word] = leaving;
      unsettled |= (seen & ~this.#resting[word]!) | leaving;
    }
    this.dueCount = count;
    this.isSettled = unsettled === 0;
    this.#updatedAt = snapshot;
    this.#isPartial = near !== undefined;
    this.#firstSnapshot ||= snapshot;
    this.isIntroduced ||= this.#knowsFirstRows();
  }

  /** Writes due rows, and takes them off `due`, until the packet is as good as full. */
  write(writer: BitWriter, snapshot: number, packetBytes: number, log: PacketLog): void {
    const { due, dueCount, history } = this;
    const baselines = this.#baselines;
    const learnt = dueCount >= LEAST_ROWS_TO_TUNE ? this.#tuningAt(snapshot) : undefined;
    if (writer.flag(learnt !== undefined)) writeTuning(writer, learnt!);
    const gapOrder = this.#writeGapOrder(writer);
    const fullBytes = Math.max(packetBytes >> 1, packetBytes - maxRowBytes(history.sheet.layout) - 16);
    const startBytes = writer.length;
    let coder: RowCoder | undefined;
    let nextId = 0;
    let count = 0;
    for (let place = 0; count < dueCount && (count === 0 || writer.length < fullBytes); place++) {
      const word = this.#words[place]!;
      const all = due[word]!;
      if (all === 0) continue;
      const steady = baselines.steady[word]!;
      let left = all;
      do {
        const bit = left & -left;
        const id = 32 * word + lowestBit(bit);
        if (steady & bit && coder?.newer === baselines.newer && coder.older === baselines.older) {
          coder.writeUsual(writer, id, id - nextId, gapOrder);
        } else
          coder = this.#writeRow(writer, snapshot, id, id - nextId, gapOrder, coder, learnt ?? history.usualTuning);
        nextId = id + 1;
        count++;
        left ^= bit;
      } while (left !== 0 && writer.length < fullBytes);
      due[word] = left;
      // A snapshot of near rows alone is never a baseline, so that near and far rows keep the same ones.
      if (!this.#isPartial) log.add(word, all ^ left, (all ^ left) & this.#leaving[word]!);
    }
    writer.bits(END, 3);
    this.dueCount -= count;
    this.rowBytes += ((writer.length - startBytes) / count - this.rowBytes) / 2;
  }

  /** The client has the packet of `snapshot` that held these rows of a log. */
  acknowledge(snapshot: number, log: Int32Array, from: number, to: number): void {
    const baselines = this.#baselines;
    for (let at = from; at < to; at += LOG_STRIDE) {
      const word = log[at]!;
      for (let gone = log[at + 2]!; gone !== 0; gone &= gone - 1) {
        const id = 32 * word + lowestBit(gone);
        if (snapshot >= baselines.sinceOf(id)) remove(this.#leaving, id);
      }
    }
    if (to > from) baselines.commit(snapshot, log, from, to);
  }

  /** With no branch, since a processor cannot guess which words are empty. */
  #listWords(view: Bitset): number {
    const words = this.#words;
    const inView = this.#inView;
    const leaving = this.#leaving;
    let count = 0;
    for (let word = 0; word < view.length; word++) {
      words[count] = word;
      count += Number((view[word]! | inView[word]! | leaving[word]!) !== 0);
    }
    return count;
  }

  #isDue(id: number, snapshot: number, staysInView: boolean, isWanted: boolean): boolean {
    const { changedAt, bornAt } = this.history;
    const baselines = this.#baselines;
    const wasResting = has(this.#resting, id);
    remove(this.#resting, id);
    if (!staysInView || bornAt[id]! > this.#updatedAt) {
      baselines.reset(id, snapshot);
      return true;
    }
    // If both of its baselines are equal to what it is now, the client knows that it has stopped.
    if (changedAt[id]! <= (wasResting ? this.#updatedAt : baselines.olderOf(id))) {
      add(this.#resting, id);
      return false;
    }
    if (wasResting) baselines.set(id, this.#updatedAt, this.#updatedAt);
    return isWanted || baselines.newerOf(id) === 0;
  }

  /** Returns the coder for the baselines that the next row is taken to have. */
  #writeRow(
    writer: BitWriter,
    snapshot: number,
    id: number,
    gap: number,
    gapOrder: number,
    last: RowCoder | undefined,
    tuning: Tuning,
  ): RowCoder | undefined {
    const oldest = Math.max(1, snapshot - MAX_BASELINE_AGE);
    const newer = this.#baselines.newerOf(id);
    const older = this.#baselines.olderOf(id) < oldest ? newer : this.#baselines.olderOf(id);
    const kind = has(this.#leaving, id) ? GONE : newer < oldest ? FRESH : REBASED;
    if (kind === REBASED && last?.newer === newer && last.older === older) {
      last.writeUsual(writer, id, gap, gapOrder);
      return last;
    }
    writer.bits(kind, 3);
    writer.golomb(gap, gapOrder);
    if (kind === FRESH) this.#writeInFull(writer, snapshot, id);
    if (kind !== REBASED) return last;
    const coder = this.#codebook.coderFor(snapshot, newer, older, tuning);
    writer.golomb(snapshot - newer - 1, 1);
    writer.golomb(newer - older, 1);
    coder.write(writer, id);
    return coder;
  }

  #knowsFirstRows(): boolean {
    const baselines = this.#baselines;
    let knows = true;
    forEach(this.#inView, (id) => (knows &&= baselines.newerOf(id) > 0 || baselines.sinceOf(id) > this.#firstSnapshot));
    return knows;
  }

  #writeInFull(writer: BitWriter, snapshot: number, id: number): void {
    const { words, generations } = this.history.at(snapshot);
    const { bits } = this.history.sheet.layout;
    writeResidual(writer, generations[id]! | 0, 0, 32);
    for (let word = 0; word < bits.length; word++) writer.bits(words[id * bits.length + word]!, bits[word]!);
  }

  /** Learnt often at first, and then now and again. */
  #tuningAt(snapshot: number): Tuning | undefined {
    const { tunings } = this.#codebook;
    const age = Math.min(MAX_BASELINE_AGE, snapshot - this.#baselines.newer);
    if (tunings && !tunings.has(age)) tunings.set(age, { tuning: undefined, times: 0, dueAt: 0 });
    const learnt = tunings?.get(age) ?? this.#ownTuning;
    const tuning = snapshot >= learnt.dueAt ? this.#tune(snapshot) : undefined;
    if (tuning === undefined) return learnt.tuning;
    learnt.dueAt = snapshot + (++learnt.times <= FIRST_TUNINGS ? 1 << learnt.times : TUNE_EVERY_SNAPSHOTS);
    return (learnt.tuning = tuning);
  }

  #writeGapOrder(writer: BitWriter): number {
    if (this.history.sheet.capacity === 1) return 0;
    let [first, last] = [0, this.due.length - 1];
    while (this.due[first] === 0) first++;
    while (this.due[last] === 0) last--;
    const meanGap = (32 * (last - first) + bitLength(this.due[last]!)) / this.dueCount - 1;
    const order = Math.min((1 << GAP_ORDER_BITS) - 1, Math.max(0, bitLength(meanGap) - 1));
    writer.bits(order, GAP_ORDER_BITS);
    return order;
  }

  #tune(snapshot: number): Tuning | undefined {
    const { history, due, dueCount } = this;
    const { layout } = history.sheet;
    const { words } = history.at(snapshot);
    const tuner = new Tuner(layout);
    let place = 0;
    forEach(due, (id) => {
      const [newer, older] = [this.#baselines.newerOf(id), this.#baselines.olderOf(id)];
      if (place++ % Math.ceil(dueCount / TUNING_ROWS) > 0 || older === 0 || snapshot - older > MAX_BASELINE_AGE) return;
      const reach = newer === older ? 0 : (snapshot - newer) / (newer - older);
      const [newerWords, olderWords] = [history.at(newer).words, history.at(older).words];
      layout.bits.forEach((bits, word) => {
        const at = id * layout.width + word;
        const sloped = guess(newerWords[at]!, olderWords[at]!, reach, bits);
        tuner.add(word, residualOf(words[at]!, newerWords[at]!, bits), residualOf(words[at]!, sloped, bits));
      });
      tuner.rows++;
    });
    return tuner.rows < LEAST_ROWS_TO_TUNE ? undefined : tuner.best();
  }

  #reserve(rowCount: number): void {
    if (rowCount <= this.waits.length) return;
    this.waits = grown(this.waits, rowCount);
    this.#baselines.reserve(rowCount);
  }
}
