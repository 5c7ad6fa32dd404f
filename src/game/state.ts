// A game's state: the object that `step` sees, and saving, restoring and hashing it.
import { PlaymeshError } from '../base/errors.js';
import { hashBytes } from '../base/hash.js';
import { Random, RANDOM_WORDS } from '../base/random.js';
import { ByteReader, ByteWriter, copyOf } from '../wire/bytes.js';
import { FlatMemory, type Image, type Request } from './memory.js';
import { PlainHeap, type PlainSnapshot } from './plain/index.js';
import { cellProperty, type Column } from './scalars.js';
import type { FieldType } from './t.js';
import { FlatTable } from './table.js';
import type { CustomHooks, Fields } from './types.js';

export class Snapshot {
  readonly flat: Image;
  readonly plain: PlainSnapshot | undefined;
  readonly custom: Uint8Array[] = [];

  constructor(flat: Image, plain: PlainSnapshot | undefined) {
    this.flat = flat;
    this.plain = plain;
  }

  /** Roughly what saving it costs. */
  get byteSize(): number {
    let bytes = this.flat.words.byteLength + (this.plain?.byteSize ?? 0);
    for (const { length } of this.custom) bytes += length;
    return bytes;
  }

  hash(seed: number): number {
    let hash = this.flat.hash(seed);
    if (this.plain !== undefined) hash = this.plain.hash(hash);
    for (const bytes of this.custom) hash = hashBytes(hash, bytes);
    return hash;
  }
}

/** The fields that change, or those that are constant, with the flat memory of their scalars and tables. */
export class Section {
  readonly memory: FlatMemory;
  readonly randomWords: Int32Array;
  readonly properties = new Map<string, PropertyDescriptor>();
  /** Where each scalar is kept. */
  readonly cells = new Map<string, Column>();
  readonly plain: { name: string; create: () => unknown }[] = [];
  readonly custom: { name: string; hooks: CustomHooks<unknown> }[] = [];

  constructor(schema: Fields, constant: boolean) {
    const fields = Object.entries(schema as Record<string, FieldType>).filter(
      ([, type]) => !type.constant === !constant,
    );
    const requests = fields.flatMap(([, type]): Request[] => {
      if (type.kind === 'scalar') return [[type.Column, 1]];
      return type.label === 'table' ? FlatTable.requests(type.capacity, type.columns) : [];
    });
    this.memory = new FlatMemory([[Int32Array, RANDOM_WORDS], ...requests]);
    const { allocate } = this.memory;
    this.randomWords = allocate(Int32Array, RANDOM_WORDS);
    for (const [name, type] of fields) {
      let property: PropertyDescriptor = { enumerable: true, writable: true };
      if (type.kind === 'scalar') {
        const cell = allocate(type.Column, 1).fill(type.neutral);
        this.cells.set(name, cell);
        property = cellProperty(type, cell, () => 0);
      } else if (type.label === 'plain') this.plain.push({ name, create: type.create });
      else if (type.label === 'custom') this.custom.push({ name, hooks: type.hooks });
      else property = { enumerable: true, value: new FlatTable(name, type.capacity, type.columns, allocate) };
      this.properties.set(name, property);
    }
  }
}

export class GameState {
  readonly values: Record<string, unknown> = {};
  readonly random: Random;
  readonly schema: Fields;
  readonly heap: PlainHeap;
  isSealed = false;
  readonly #changing: Section;
  readonly #constant: Section;

  /** Runs the schema's `create` functions, which may throw. */
  constructor(schema: Fields) {
    this.schema = schema;
    this.#changing = new Section(schema, false);
    this.#constant = new Section(schema, true);
    this.random = new Random(this.#changing.randomWords);
    this.heap = new PlainHeap(this.#changing.plain.map(({ name }) => name));
    for (const name of Object.keys(schema)) {
      const constant = this.#constant.properties.get(name);
      const property = constant ? { ...constant, configurable: true } : this.#changing.properties.get(name)!;
      Object.defineProperty(this.values, name, property);
    }
    // A field that the schema lacks would not roll back.
    Object.preventExtensions(this.values);
    for (const { plain, custom } of [this.#constant, this.#changing]) {
      for (const { name, create } of plain) this.values[name] = create();
      for (const { name, hooks } of custom) this.values[name] = hooks.create();
    }
  }

  get randomWords(): Int32Array {
    return this.#changing.randomWords;
  }

  cellOf(scalar: string): Column {
    return this.#changing.cells.get(scalar) ?? this.#constant.cells.get(scalar)!;
  }

  /** Takes over the scalars and tables that change in another state of the same game. */
  copyFlat(other: GameState): void {
    this.#changing.memory.live.words.set(other.#changing.memory.live.words);
  }

  /** Whether the game could keep an object that it is handed. */
  get holdsReferences(): boolean {
    return this.#changing.plain.length + this.#changing.custom.length > 0;
  }

  get needsDisposal(): boolean {
    return [...this.#changing.custom, ...this.#constant.custom].some(({ hooks }) => 'dispose' in hooks);
  }

  /** Locks the constant fields, as far as JavaScript can, and returns their hash. */
  sealConstants(): number {
    const { memory, properties, plain, custom } = this.#constant;
    this.isSealed = true;
    for (const name of properties.keys()) {
      const value = this.values[name];
      const set = (): never => {
        throw new PlaymeshError('constant-changed', `state.${name} is constant; change it only in setup.`);
      };
      Object.defineProperty(this.values, name, { get: () => value, set, configurable: false });
    }
    const names = plain.map(({ name }) => name);
    let hash = memory.live.hash(this.heap.setConstants(names, this.#valuesOf(plain)));
    for (const { name, hooks } of custom) hash = hashBytes(hash, this.#saveCustom(name, hooks));
    return hash;
  }

  createSnapshot(): Snapshot {
    const { memory, plain } = this.#changing;
    return new Snapshot(memory.createImage(), plain.length > 0 ? this.heap.createSnapshot() : undefined);
  }

  save(into: Snapshot): void {
    const { memory, plain, custom } = this.#changing;
    into.flat.words.set(memory.live.words);
    if (into.plain !== undefined) this.heap.save(this.#valuesOf(plain), into.plain);
    for (let index = 0; index < custom.length; index++) {
      into.custom[index] = this.#saveCustom(custom[index]!.name, custom[index]!.hooks);
    }
  }

  restore(from: Snapshot): void {
    const { memory, plain, custom } = this.#changing;
    memory.live.words.set(from.flat.words);
    if (from.plain !== undefined) {
      this.heap.restore(from.plain).forEach((value, index) => (this.values[plain[index]!.name] = value));
    }
    for (let index = 0; index < custom.length; index++) {
      const { name, hooks } = custom[index]!;
      const replaced = this.values[name];
      // A copy, since the loaded value may go on using the bytes as its memory.
      this.values[name] = hooks.load(copyOf(from.custom[index]!));
      if (replaced !== this.values[name]) hooks.dispose?.(replaced);
    }
  }

  /** For another peer, whose constants must be the same. */
  encode({ flat, plain, custom }: Snapshot): Uint8Array {
    const writer = new ByteWriter();
    writer.bytes(new Uint8Array(flat.words.buffer));
    if (plain !== undefined) writer.bytes(this.heap.encode(plain));
    for (const bytes of custom) writer.bytes(bytes);
    return writer.view();
  }

  /** Reads untrusted bytes. What it gives fits the schema, but need not be a state that the game could reach. */
  decode(bytes: Uint8Array): Snapshot | undefined {
    const reader = new ByteReader(bytes);
    const snapshot = this.createSnapshot();
    const flat = reader.bytes();
    if (flat.length !== snapshot.flat.words.byteLength) return undefined;
    new Uint8Array(snapshot.flat.words.buffer).set(flat);
    if (snapshot.plain !== undefined) {
      const roots = this.heap.decode(reader.bytes());
      if (roots === undefined) return undefined;
      this.heap.save(roots, snapshot.plain);
    }
    snapshot.custom.push(...this.#changing.custom.map(() => copyOf(reader.bytes())));
    return reader.finished ? snapshot : undefined;
  }

  dispose(): void {
    for (const { name, hooks } of [...this.#changing.custom, ...this.#constant.custom])
      hooks.dispose?.(this.values[name]);
  }

  #valuesOf(fields: readonly { name: string }[]): unknown[] {
    return fields.map(({ name }) => this.values[name]);
  }

  #saveCustom(name: string, hooks: CustomHooks<unknown>): Uint8Array {
    const bytes: unknown = hooks.save(this.values[name]);
    // A copy, since the hook may reuse its buffer.
    if (bytes instanceof Uint8Array) return copyOf(bytes);
    throw new PlaymeshError('bad-schema', `The save hook of state.${name} must return a Uint8Array.`);
  }
}
