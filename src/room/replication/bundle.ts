// A state's plain and custom values as one string of bytes. There are two bundles: one of those that are constant, and
// one of those that change. Plain values are written together, so that references between them survive.
import type { GameState } from '../../game/state.js';
import type { FieldType } from '../../game/t.js';
import type { Fields } from '../../game/types.js';
import { ByteReader, ByteWriter, copyOf } from '../../wire/bytes.js';
import { decodeValue, encodeValue } from '../../wire/value.js';

type ValueType = Exclude<Extract<FieldType, { kind: 'holder' }>, { label: 'table' }>;

export const NO_BYTES = new Uint8Array();

export class Bundle {
  readonly constant: boolean;
  readonly fields: readonly string[];
  readonly #types: readonly ValueType[];

  constructor(schema: Fields, constant: boolean) {
    const entries = Object.entries(schema as Record<string, FieldType>).filter(
      ([, type]) => type.kind === 'holder' && type.label !== 'table' && !type.constant === !constant,
    );
    this.constant = constant;
    this.fields = entries.map(([field]) => field);
    this.#types = entries.map(([, type]) => type as ValueType);
  }

  /** `shown` says of each field whether it goes in. */
  pack({ values }: GameState, shown: readonly boolean[]): Uint8Array {
    const writer = new ByteWriter();
    const plain: unknown[] = [];
    this.#types.forEach((type, place) => {
      writer.u8(shown[place] ? 1 : 0);
      const value = values[this.fields[place]!];
      if (!shown[place]) return;
      if (type.label === 'plain') plain.push(value);
      else writer.bytes(type.hooks.save(value));
    });
    writer.raw(encodeValue(plain, 'state'));
    return writer.view();
  }

  /** Plain values are shared. Custom ones are loaded anew, since each state disposes of its own. */
  copy(from: GameState, to: GameState): void {
    this.#types.forEach((type, place) => {
      const field = this.fields[place]!;
      const [value, replaced] = [from.values[field], to.values[field]];
      to.values[field] = type.label === 'plain' ? value : type.hooks.load(copyOf(type.hooks.save(value)));
      if (type.label === 'custom' && replaced !== to.values[field]) type.hooks.dispose?.(replaced);
    });
  }

  /** A hidden field reads as it does before `setup`. Returns false, having changed nothing, for malformed bytes. */
  unpack(bytes: Uint8Array, { values }: GameState): boolean {
    const reader = new ByteReader(bytes);
    const saved = this.#types.map((type) => {
      if (reader.varint(1) === 0) return undefined;
      return type.label === 'plain' ? NO_BYTES : reader.bytes();
    });
    const plain = decodeValue(reader.raw(reader.remaining))?.value;
    if (reader.failed || !Array.isArray(plain)) return false;
    let nextPlain = 0;
    this.#types.forEach((type, place) => {
      const field = this.fields[place]!;
      const [replaced, own] = [values[field], saved[place]];
      if (type.label === 'plain') values[field] = own ? plain[nextPlain++] : type.create();
      else {
        values[field] = own ? type.hooks.load(copyOf(own)) : type.hooks.create();
        if (replaced !== values[field]) type.hooks.dispose?.(replaced);
      }
    });
    return true;
  }
}

/** The constant bundle, and then the changing one. */
export function bundlesOf(schema: Fields): Bundle[] {
  return [new Bundle(schema, true), new Bundle(schema, false)];
}
