// Messages that are declared once. The type, the encoder and the bounds-checked decoder all follow.
import { fromHex, toHex } from '../base/hex.js';
import { SHORT_LIVED } from '../base/slab.js';
import { ByteReader, ByteWriter, copyOf } from './bytes.js';

export interface Codec<Value> {
  write(writer: ByteWriter, value: Value): void;
  read(reader: ByteReader): Value;
}

export type ValueOf<C> = C extends Codec<infer Value> ? Value : never;
type Shape = Record<string, Codec<unknown>>;
type Struct<S extends Shape> = { [Key in keyof S]: ValueOf<S[Key]> };
type Union<Cases extends Record<string, Shape>> = {
  [Type in keyof Cases]: { type: Type } & Struct<Cases[Type]>;
}[keyof Cases];

/** A buffer costs more than most messages take to write, so writers are used again, unless they have grown large. */
const SPARE_WRITERS: ByteWriter[] = [];
const SPARE_WRITER_BYTES = 4096;

function written<Value>(codec: Codec<Value>, value: Value, keep: (bytes: Uint8Array) => Uint8Array): Uint8Array {
  const writer = SPARE_WRITERS.pop() ?? new ByteWriter(SPARE_WRITER_BYTES);
  writer.length = 0;
  codec.write(writer, value);
  if (writer.length > SPARE_WRITER_BYTES) return writer.view();
  SPARE_WRITERS.push(writer);
  return keep(writer.view());
}

export function encode<Value>(codec: Codec<Value>, value: NoInfer<Value>): Uint8Array {
  return written(codec, value, copyOf);
}

/** Quicker, for a result that is soon dropped. */
export function encodeBriefly<Value>(codec: Codec<Value>, value: NoInfer<Value>): Uint8Array {
  return written(codec, value, (bytes) => SHORT_LIVED.copyOf(bytes));
}

/** Undefined unless `bytes` is exactly one well-formed value. Byte fields of the result are views of `bytes`. */
export function decode<Value>(codec: Codec<Value>, bytes: Uint8Array): Value | undefined {
  const reader = new ByteReader(bytes);
  const value = codec.read(reader);
  return reader.finished ? value : undefined;
}

export const bool: Codec<boolean> = {
  write: (writer, value) => writer.u8(value ? 1 : 0),
  read: (reader) => reader.varint(1) === 1,
};

export const u16: Codec<number> = {
  write: (writer, value) => writer.u16(value),
  read: (reader) => reader.u16(),
};

export const u32: Codec<number> = {
  write: (writer, value) => writer.u32(value),
  read: (reader) => reader.u32(),
};

/** A finite number. */
export const f64: Codec<number> = {
  write: (writer, value) => writer.f64(value),
  read(reader) {
    const value = reader.f64();
    return Number.isFinite(value) ? value : reader.fail();
  },
};

/** A finite number, rounded to 32 bits. */
export const f32: Codec<number> = {
  write: (writer, value) => writer.f32(value),
  read(reader) {
    const value = reader.f32();
    return Number.isFinite(value) ? value : reader.fail();
  },
};

/** Reading fails for a value that is not valid. */
export function where<Value>(codec: Codec<Value>, isValid: (value: Value) => boolean): Codec<Value> {
  return {
    write: (writer, value) => codec.write(writer, value),
    read(reader) {
      const value = codec.read(reader);
      if (!isValid(value)) reader.fail();
      return value;
    },
  };
}

export function varint(max?: number): Codec<number> {
  return { write: (writer, value) => writer.varint(value), read: (reader) => reader.varint(max) };
}

export function text(maxLength: number): Codec<string> {
  return { write: (writer, value) => writer.text(value), read: (reader) => reader.text(maxLength) };
}

export function bytes(maxLength: number): Codec<Uint8Array> {
  return { write: (writer, value) => writer.bytes(value), read: (reader) => reader.bytes(maxLength) };
}

export function hex(byteLength: number): Codec<string> {
  return { write: (writer, value) => writer.raw(fromHex(value)), read: (reader) => toHex(reader.raw(byteLength)) };
}

export function oneOf<const Value>(...values: Value[]): Codec<Value> {
  return {
    write: (writer, value) => writer.varint(values.indexOf(value)),
    read: (reader) => values[reader.varint(values.length - 1)]!,
  };
}

export function optional<Value>(codec: Codec<Value>): Codec<Value | undefined> {
  return {
    write(writer, value) {
      bool.write(writer, value !== undefined);
      if (value !== undefined) codec.write(writer, value);
    },
    read: (reader) => (bool.read(reader) ? codec.read(reader) : undefined),
  };
}

export function list<Item>(item: Codec<Item>, maxLength: number): Codec<readonly Item[]> {
  return {
    write(writer, items) {
      writer.varint(items.length);
      for (const each of items) item.write(writer, each);
    },
    read(reader) {
      const items: Item[] = [];
      for (let left = reader.count(maxLength); left > 0; left--) items.push(item.read(reader));
      return items;
    },
  };
}

/** The fields, in the order declared. */
export function struct<S extends Shape>(shape: S): Codec<Struct<S>> {
  const [keys, codecs] = [Object.keys(shape), Object.values(shape)];
  return {
    write(writer, value) {
      for (let field = 0; field < keys.length; field++) codecs[field]!.write(writer, value[keys[field]!]);
    },
    read(reader) {
      const value: Record<string, unknown> = {};
      for (let field = 0; field < keys.length; field++) value[keys[field]!] = codecs[field]!.read(reader);
      return value as Struct<S>;
    },
  };
}

/** One of several messages, told apart by `type`. Its place in the declaration goes on the wire, so only append. */
export function union<Cases extends Record<string, Shape>>(cases: Cases): Codec<Union<Cases>> {
  const tag = oneOf<keyof Cases>(...Object.keys(cases));
  const bodies = new Map<keyof Cases, Codec<object>>(
    Object.entries(cases).map(([type, shape]) => [type, struct(shape)]),
  );
  return {
    write(writer, value) {
      tag.write(writer, value.type);
      bodies.get(value.type)!.write(writer, value);
    },
    read(reader) {
      const type = tag.read(reader);
      const value = bodies.get(type)!.read(reader) as Record<string, unknown>;
      value.type = type;
      return value as Union<Cases>;
    },
  };
}
