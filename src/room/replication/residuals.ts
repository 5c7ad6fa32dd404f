// A word as its difference from a guess. The guess is the value that the client last acknowledged, or the straight line
// through the last two; the difference is in Exp-Golomb code. Which guess and which order suit each word is learnt from
// the rows that are sent.
import { bitLength, type BitReader, type BitWriter } from '../../wire/bits.js';
import type { Layout } from './layout.js';

/** This many zeros are followed by the difference in full, which bounds the cost of a surprise. */
const ESCAPE_ZEROS = 8;
const MAX_ORDER = 16;
const ORDER_BITS = 5;
/** An order that stands for "always in full", which suits the low half of a double. */
const IN_FULL = 31;
/** Longer than any code. */
const NO_CODE = 64;

/** How each word of a sheet is coded. */
export interface Tuning {
  readonly slopes: Uint8Array;
  readonly orders: Uint8Array;
}

export interface BitSink {
  bits(value: number, count: number): void;
}

export function usualTuning({ slopes }: Layout): Tuning {
  return { slopes: Uint8Array.from(slopes, Number), orders: new Uint8Array(slopes.length) };
}

export function writeTuning(writer: BitWriter, { slopes, orders }: Tuning): void {
  for (let word = 0; word < orders.length; word++) {
    writer.bits(slopes[word]!, 1);
    if (writer.flag(orders[word]! > 0)) writer.bits(orders[word]!, ORDER_BITS);
  }
}

export function readTuning(reader: BitReader, { width }: Layout): Tuning {
  const tuning = { slopes: new Uint8Array(width), orders: new Uint8Array(width) };
  for (let word = 0; word < width; word++) {
    tuning.slopes[word] = reader.bits(1);
    const order = reader.flag() ? reader.bits(ORDER_BITS) : 0;
    tuning.orders[word] = order <= MAX_ORDER || order === IN_FULL ? order : reader.fail();
  }
  return tuning;
}

/** `reach` is how far ahead of `newer` to look, in multiples of the time from `older` to `newer`. */
export function guess(newer: number, older: number, reach: number, bits: number): number {
  return (newer + Math.floor(wrap(newer - older, bits) * reach + 0.5)) | 0;
}

/** The difference as a number from 0. It wraps, so an angle goes the short way and every word fits its bits. */
export function residualOf(word: number, guessed: number, bits: number): number {
  const difference = wrap(word - guessed, bits);
  return (difference << 1) ^ (difference >> 31);
}

export function wordOf(residual: number, guessed: number, bits: number): number {
  const word = (guessed + ((residual >>> 1) ^ -(residual & 1))) | 0;
  return bits === 32 ? word : word & ((1 << bits) - 1);
}

/** The length of its Exp-Golomb code, which is `residual + 2^order`; or `NO_CODE` if it is to be written in full. */
export function golombBitsOf(residual: number, order: number): number {
  if (order === IN_FULL || residual >>> order >= (1 << ESCAPE_ZEROS) - 1) return NO_CODE;
  return 2 * bitLength(residual + (1 << order)) - order - 1;
}

export function writeResidual(sink: BitSink, residual: number, order: number, bits: number): void {
  const count = golombBitsOf(residual, order);
  if (count !== NO_CODE) return sink.bits(residual + (1 << order), count);
  if (order !== IN_FULL) sink.bits(0, ESCAPE_ZEROS);
  sink.bits(residual, bits);
}

export function readResidual(reader: BitReader, order: number, bits: number): number {
  for (let zeros = 0; order !== IN_FULL && zeros < ESCAPE_ZEROS; zeros++) {
    if (reader.flag()) return (1 << (zeros + order)) + reader.bits(zeros + order) - (1 << order);
  }
  return reader.bits(bits);
}

/** The most bytes that a row's words can take. */
export function maxRowBytes({ width }: Layout): number {
  return (width * (ESCAPE_ZEROS + 32)) / 8;
}

/** Counts how long the residuals of both guesses are, and finds the cheapest way to have coded them. */
export class Tuner {
  rows = 0;
  readonly #layout: Layout;
  /** By word, guess and length in bits. */
  readonly #counts: Uint16Array;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#counts = new Uint16Array(layout.width * 2 * 33);
  }

  add(word: number, held: number, sloped: number): void {
    this.#counts[2 * word * 33 + bitLength(held)]!++;
    this.#counts[(2 * word + 1) * 33 + bitLength(sloped)]!++;
  }

  best(): Tuning {
    const tuning = usualTuning(this.#layout);
    this.#layout.bits.forEach((bits, word) => {
      let leastBits = this.rows * bits;
      tuning.orders[word] = IN_FULL;
      for (let slope = 0; slope < 2; slope++) {
        for (let order = 0; order <= Math.min(MAX_ORDER, bits); order++) {
          const cost = this.#cost((2 * word + slope) * 33, order, bits);
          if (cost >= leastBits) continue;
          leastBits = cost;
          tuning.slopes[word] = slope;
          tuning.orders[word] = order;
        }
      }
    });
    return tuning;
  }

  #cost(at: number, order: number, bits: number): number {
    let cost = 0;
    for (let length = 0; length <= bits; length++) {
      const excess = Math.max(0, length - order);
      // Adding 2^order carries into one more bit for a share of the values of each length.
      const carries = excess === 0 ? 0 : 2 / (1 << Math.min(excess - 1, ESCAPE_ZEROS));
      const each = excess > ESCAPE_ZEROS ? ESCAPE_ZEROS + bits : order + 1 + 2 * Math.max(0, excess - 1) + carries;
      cost += this.#counts[at + length]! * each;
    }
    return cost;
  }
}

function wrap(difference: number, bits: number): number {
  return (difference << (32 - bits)) >> (32 - bits);
}
