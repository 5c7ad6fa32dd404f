// How a row becomes whole numbers. Each column is one 32-bit word, or two for a double, so that predicting and coding
// are exact integer arithmetic whatever the column's type.
import type { Column, ScalarType } from '../../game/scalars.js';

const TURN = 2 * Math.PI;
const doubles = new Float64Array(1);
const floats = new Float32Array(doubles.buffer);
const halves = new Int32Array(doubles.buffer);

export interface ColumnLayout {
  readonly type: ScalarType;
  /** A code is quantized; the others are the column's own bits. */
  readonly form: 'code' | 'integer' | 'float' | 'double';
  /** The place of its first word in a row. */
  readonly offset: number;
  /** Whether values between two of its values mean anything. */
  readonly motion: 'none' | 'straight' | 'round';
}

export class Layout {
  readonly columns: ColumnLayout[] = [];
  /** For each word: how many of its bits are used, and whether it is likely to go on changing as it did. */
  readonly bits: number[] = [];
  readonly slopes: boolean[] = [];

  /** An `exact` layout rounds nothing. */
  constructor(types: readonly ScalarType[], exact: boolean) {
    for (const type of types) {
      const { Column, label, maxCode } = type;
      const isFractional = Column === Float64Array || Column === Float32Array;
      const ownForm = !isFractional ? 'integer' : Column === Float32Array ? 'float' : 'double';
      const form = maxCode === undefined || exact ? ownForm : 'code';
      const motion = !isFractional ? 'none' : label.startsWith('angle') ? 'round' : 'straight';
      this.columns.push({ type, form, offset: this.width, motion });
      if (form === 'double') this.#addWord(32, false);
      this.#addWord(form === 'code' ? Math.max(1, type.bits) : 32, isFractional);
    }
  }

  /** The words of a row. */
  get width(): number {
    return this.bits.length;
  }

  /** Packs the first `count` of `ids`. Row n goes to `words[n * width]` and on. */
  pack(cells: readonly Column[], ids: Int32Array, count: number, words: Int32Array): void {
    const { width } = this;
    this.columns.forEach((column, place) => {
      const isOwnCode = column.form !== 'code' || /^u\d/.test(column.type.label);
      const pack = isOwnCode ? packBits : PACKERS[column.motion];
      pack(column, cells[place]!, ids, count, words, width);
    });
  }

  #addWord(bits: number, slopes: boolean): void {
    this.bits.push(bits);
    this.slopes.push(slopes);
  }
}

type Pack = (
  column: ColumnLayout,
  cells: Column,
  ids: Int32Array,
  count: number,
  words: Int32Array,
  width: number,
) => void;

const packBits: Pack = ({ form, offset }, cells, ids, count, words, width) => {
  for (let place = 0; place < count; place++) {
    const at = ids[place]! * width + offset;
    if (form === 'integer' || form === 'code') words[at] = cells[ids[place]!]!;
    else {
      (form === 'float' ? floats : doubles)[0] = cells[ids[place]!]!;
      words[at] = halves[0]!;
      if (form === 'double') words[at + 1] = halves[1]!;
    }
  }
};

/** The same loop three times, so that each meets one kind of `toCode` and the compiler can inline it. */
const PACKERS: Record<ColumnLayout['motion'], Pack> = {
  none({ type, offset }, cells, ids, count, words, width) {
    for (let place = 0; place < count; place++) words[ids[place]! * width + offset] = type.toCode(cells[ids[place]!]!);
  },
  straight({ type, offset }, cells, ids, count, words, width) {
    for (let place = 0; place < count; place++) words[ids[place]! * width + offset] = type.toCode(cells[ids[place]!]!);
  },
  round({ type, offset }, cells, ids, count, words, width) {
    for (let place = 0; place < count; place++) words[ids[place]! * width + offset] = type.toCode(cells[ids[place]!]!);
  },
};

/** One column of the row whose words begin at `at`. */
export function unpack({ type, form, offset }: ColumnLayout, words: Int32Array, at: number): number {
  const word = words[at + offset]!;
  if (form === 'code') return type.fromCode(Math.min(word >>> 0, type.maxCode!));
  if (form === 'integer') return word;
  halves[0] = word;
  if (form === 'float') return floats[0]!;
  halves[1] = words[at + offset + 1]!;
  return doubles[0]!;
}

/** How far it is from one value to another; for an angle, the short way round. */
export function stepOf({ motion }: ColumnLayout, from: number, to: number): number {
  return motion === 'round' ? to - from - TURN * Math.round((to - from) / TURN) : to - from;
}

/** Brings a value that was interpolated, or extrapolated, back into its column's range. */
export function settle(column: ColumnLayout, value: number): number {
  const { type, form, motion } = column;
  if (form !== 'code') return value;
  if (motion === 'round') return stepOf(column, 0, value);
  return Math.min(type.fromCode(type.maxCode!), Math.max(type.fromCode(0), value));
}
