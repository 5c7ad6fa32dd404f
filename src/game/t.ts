// `t`, the field types that a schema is written with.
import { Checker } from '../base/check.js';
import { angle, BOOL, float, integer, real, type ScalarType } from './scalars.js';
import type { CustomHooks, Field, Holder, Rows, Scalar, Scalars, Table } from './types.js';

export type Columns = Readonly<Record<string, ScalarType>>;
type HolderType = { readonly kind: 'holder' } & (
  | { readonly label: 'table'; readonly capacity: number; readonly columns: Columns }
  | { readonly label: 'plain'; readonly create: () => unknown }
  | { readonly label: 'custom'; readonly hooks: CustomHooks<unknown> }
);
/** What a field is to the engine. Games see only `Scalar` and `Holder`. */
export type FieldType = (ScalarType | HolderType) & { readonly constant?: true };

export const checkSchema = new Checker('bad-schema');

const MAX_ROWS = 1 << 24;
const I32_MIN = -0x8000_0000;
const I32_MAX = 0x7fff_ffff;
const F32_MAX = 3.4028234663852886e38;
const TABLE_MEMBERS = ['count', 'spawn', 'despawn', 'has', 'row', 'generation', 'ids', '__proto__', 'constructor'];

export function checkField(name: string, field: unknown): asserts field is FieldType {
  const isField = typeof (field as FieldType | undefined)?.label === 'string';
  checkSchema.that(isField, name, 'a type from `t`, such as t.f64 or t.plain(() => [])', field);
}

export function checkScalar(name: string, field: unknown): asserts field is ScalarType {
  const { kind, label, constant } = (field ?? {}) as Partial<FieldType>;
  const isScalar = kind === 'scalar' && label !== undefined && constant === undefined;
  checkSchema.that(isScalar, name, 'a scalar type, such as t.bool, t.f64 or t.int(0, 9)', field);
}

export interface Types {
  readonly bool: Scalar<boolean, Uint8Array>;
  readonly u8: Scalar<number, Uint8Array>;
  readonly u16: Scalar<number, Uint16Array>;
  readonly u32: Scalar<number, Uint32Array>;
  readonly i8: Scalar<number, Int8Array>;
  readonly i16: Scalar<number, Int16Array>;
  readonly i32: Scalar<number, Int32Array>;
  readonly f32: Scalar<number, Float32Array>;
  readonly f64: Scalar<number, Float64Array>;
  /** A whole number from min to max inclusive, sent in the fewest bits. */
  int(min: number, max: number): Scalar<number, Int32Array>;
  /** A real number that is rounded to `bits` bits when sent as an input or replicated. */
  real(min: number, max: number, bits: number): Scalar<number, Float64Array>;
  /** Like `real`, in radians, wrapping and interpolating the short way round. */
  angle(bits: number): Scalar<number, Float64Array>;
  /** Up to `capacity` rows of scalars. The fast path, and the one that a room predicts and interpolates. */
  table<F extends Scalars>(capacity: number, columns: F & { [K in keyof F & keyof Rows<F>]: never }): Holder<Table<F>>;
  /** Ordinary objects, arrays, strings, Maps, Sets and typed arrays: the easy path. */
  plain<Value>(create: () => Value): Holder<Value>;
  /** State that another library owns, such as a physics world. */
  custom<Value>(hooks: CustomHooks<Value>): Holder<Value>;
  /** A field that only `setup` may change, such as a level. It is hashed once and never saved. */
  constant<F extends Field>(field: F): F;
}

const holder = (type: HolderType): Holder<never> => type;

/** The types of a game's input and state, and of a world's avatar. */
export const t: Types = {
  bool: BOOL,
  u8: integer('u8', Uint8Array, 0, 0xff),
  u16: integer('u16', Uint16Array, 0, 0xffff),
  u32: integer('u32', Uint32Array, 0, 0xffff_ffff),
  i8: integer('i8', Int8Array, -0x80, 0x7f),
  i16: integer('i16', Int16Array, -0x8000, 0x7fff),
  i32: integer('i32', Int32Array, I32_MIN, I32_MAX),
  f32: float(Float32Array, F32_MAX),
  f64: float(Float64Array, Number.MAX_VALUE),

  int(min, max) {
    checkSchema.integer('The min of t.int', min, I32_MIN, I32_MAX);
    checkSchema.integer('The max of t.int', max, min, I32_MAX);
    return integer(`int(${min},${max})`, Int32Array, min, max);
  },

  real(min, max, bits) {
    checkSchema.that(Number.isFinite(min), 'The min of t.real', 'a finite number', min);
    checkSchema.that(
      Number.isFinite(max) && max > min && max - min < Infinity,
      'The max of t.real',
      `above ${min}`,
      max,
    );
    // A range around zero needs codes for its two ends and for zero.
    checkSchema.integer('The bits of t.real', bits, min < 0 && max > 0 ? 2 : 1, 32);
    return real(min, max, bits);
  },

  angle(bits) {
    checkSchema.integer('The bits of t.angle', bits, 1, 32);
    return angle(bits);
  },

  table(capacity, columns) {
    checkSchema.integer('The capacity of t.table', capacity, 1, MAX_ROWS);
    checkSchema.object('The columns of t.table', columns);
    for (const [name, column] of Object.entries(columns)) {
      checkSchema.that(!TABLE_MEMBERS.includes(name), "A column's name", `none of ${TABLE_MEMBERS.join(', ')}`, name);
      checkScalar(`The column "${name}"`, column);
    }
    return holder({ kind: 'holder', label: 'table', capacity, columns: { ...columns } as unknown as Columns });
  },

  plain(create) {
    checkSchema.that(typeof create === 'function', 'The argument of t.plain', 'a function, such as () => []', create);
    return holder({ kind: 'holder', label: 'plain', create });
  },

  custom(hooks) {
    checkSchema.object('The argument of t.custom', hooks);
    const given = hooks as unknown as Record<string, unknown>;
    for (const hook of ['create', 'save', 'load']) checkSchema.callback(`The ${hook} of t.custom`, given[hook]);
    if (given.dispose !== undefined) checkSchema.callback('The dispose of t.custom', given.dispose);
    return holder({ kind: 'holder', label: 'custom', hooks });
  },

  constant(field) {
    checkField('The argument of t.constant', field);
    return { ...field, constant: true };
  },
};
