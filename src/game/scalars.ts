// Scalar types: where each is stored, and how any value at all becomes a valid one.
import type { Scalar } from './types.js';

export type Column =
  Uint8Array | Uint16Array | Uint32Array | Int8Array | Int16Array | Int32Array | Float32Array | Float64Array;

export interface ColumnType<C extends Column = Column> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): C;
}

/** A *code* is the form in which a value is compared and sent: a whole number from 0, or a float itself. */
export interface ScalarType<Value = unknown, C extends Column = Column> extends Scalar<Value, C> {
  /** As a game writes it, such as `int(0,9)`. Games with different labels cannot play together. */
  readonly label: string;
  readonly Column: ColumnType<C>;
  /** The value in range nearest 0. */
  readonly neutral: number;
  readonly bits: number;
  /** Undefined for floats. */
  readonly maxCode: number | undefined;
  /** Takes any number but NaN. */
  toCode(value: number): number;
  fromCode(code: number): number;
}

const TURN = 2 * Math.PI;

function clamp(value: number, min: number, max: number): number {
  // Adding zero turns -0 into 0.
  return Math.min(max, Math.max(min, value)) + 0;
}

export function integer<C extends Column>(
  label: string,
  Column: ColumnType<C>,
  min: number,
  max: number,
): ScalarType<number, C> {
  return {
    kind: 'scalar',
    label,
    Column,
    neutral: clamp(0, min, max),
    bits: 32 - Math.clz32(max - min),
    maxCode: max - min,
    toCode: (value) => clamp(Math.round(value), min, max) - min,
    fromCode: (code) => code + min,
  };
}

export const BOOL = integer<Uint8Array>('bool', Uint8Array, 0, 1) as ScalarType as ScalarType<boolean, Uint8Array>;

export function float<C extends Column>(Column: ColumnType<C>, largest: number): ScalarType<number, C> {
  const bits = 8 * Column.BYTES_PER_ELEMENT;
  const round = bits === 32 ? Math.fround : Number;
  return {
    kind: 'scalar',
    label: `f${bits}`,
    Column,
    neutral: 0,
    bits,
    maxCode: undefined,
    toCode: (value) => clamp(round(value), -largest, largest),
    fromCode: (code) => code,
  };
}

/** Each side of the neutral value has even steps of its own, so that it and both ends are exact. */
export function real(min: number, max: number, bits: number): ScalarType<number, Float64Array> {
  const neutral = clamp(0, min, max);
  // A symmetric range gives up one code, so that left and right on a stick round alike.
  const maxCode = 2 ** bits - (min === -max ? 2 : 1);
  const evenCode = Math.round(((neutral - min) / (max - min)) * maxCode);
  const neutralCode = min < 0 && max > 0 ? clamp(evenCode, 1, maxCode - 1) : evenCode;
  const codesBelow = neutralCode / (neutral - min);
  const codesAbove = max > neutral ? (maxCode - neutralCode) / (max - neutral) : 0;
  const rescale = (x: number, from0: number, from1: number, to0: number, to1: number): number =>
    x === from1 ? to1 : to0 + ((x - from0) / (from1 - from0)) * (to1 - to0);
  return {
    kind: 'scalar',
    label: `real(${min},${max},${bits})`,
    Column: Float64Array,
    neutral,
    bits,
    maxCode,
    toCode(value) {
      const inRange = clamp(value, min, max);
      return inRange < neutral
        ? neutralCode - Math.floor((neutral - inRange) * codesBelow + 0.5)
        : neutralCode + Math.floor((inRange - neutral) * codesAbove + 0.5);
    },
    fromCode: (code) =>
      code < neutralCode
        ? rescale(code, neutralCode, 0, neutral, min)
        : rescale(code, neutralCode, maxCode, neutral, max),
  };
}

/** Comes back in (-π, π], like `atan2`. */
export function angle(bits: number): ScalarType<number, Float64Array> {
  const steps = 2 ** bits;
  return {
    kind: 'scalar',
    label: `angle(${bits})`,
    Column: Float64Array,
    neutral: 0,
    bits,
    maxCode: steps - 1,
    toCode: (value) => (Math.floor((value / TURN) * steps + 0.5) & (steps - 1)) >>> 0,
    fromCode: (code) => ((code > steps / 2 ? code - steps : code) / steps) * TURN,
  };
}

/** A property that reads and writes `column[indexOf(owner)]` as a game sees it: booleans as booleans. */
export function cellProperty(type: ScalarType, column: Column, indexOf: (owner: never) => number): PropertyDescriptor {
  if (type.label === BOOL.label) {
    return {
      enumerable: true,
      get(this: never) {
        return column[indexOf(this)] !== 0;
      },
      set(this: never, value: unknown) {
        column[indexOf(this)] = value ? 1 : 0;
      },
    };
  }
  return {
    enumerable: true,
    get(this: never) {
      return column[indexOf(this)];
    },
    set(this: never, value: number) {
      column[indexOf(this)] = value;
    },
  };
}
