// All that this peer holds. It is read from memory, and every change goes to the disk in the next batch.
import { type Disk, DISK_ID_BYTES } from '../base/disk.js';
import { PlaymeshError } from '../base/errors.js';
import { hashBytes } from '../base/hash.js';
import { SIGNATURE_BYTES } from '../identity/key-formats.js';
import { type Place, placeOfKey } from '../overlay/ring.js';
import type { PlayerId } from '../peer/types.js';
import { ByteReader, ByteWriter } from '../wire/bytes.js';
import { type Codec, decode, hex, list, optional, struct, text, type ValueOf, varint } from '../wire/codec.js';
import { type Register, registerFields } from './durable/protocol.js';
import { keyText, parseEntry, type Signed } from './entry.js';
import type { Reporter } from './reporter.js';

const DISK_FORMAT = 1;
/** The first letter of a name on the disk says what it is. */
const RECORD = 'r';
const RECORD_ENTRY = 'e';
const GROUP_COPY = 'g';
const MEMORY = 'm';

const StoredRecord = struct({ key: keyText, ...registerFields, entry: optional(text(64)) });

/** When this peer was last in the ring, and the disks of those who were round it. */
const Memory = struct({ dateMs: varint(), disks: list(hex(DISK_ID_BYTES), 64) });
export type Memory = ValueOf<typeof Memory>;

/** An overlay copy, with this peer's part in the agreement on it. */
export interface KeyRecord extends Register {
  readonly key: string;
  readonly place: Place;
  readonly entry: Signed | undefined;
}

export class Vault {
  readonly diskId: string;
  memory: Memory | undefined;
  bytes = 0;
  /** Whether the last write failed. Nothing that is held only in memory counts as a copy. */
  isFailing = false;
  readonly #records = new Map<string, KeyRecord>();
  readonly #copies = new Map<string, Signed>();
  readonly #usage = new Map<PlayerId, { bytes: number; count: number }>();
  readonly #disk: Disk;
  readonly #reporter: Pick<Reporter, 'report'>;
  readonly #scratch = new ByteWriter();
  /** The names that the disk has. */
  #stored = new Set<string>();
  #changes = new Map<string, Uint8Array | undefined>();
  #writing = Promise.resolve(true);
  #nextWrite: Promise<boolean> | undefined;

  constructor(disk: Disk, reporter: Pick<Reporter, 'report'>) {
    this.#disk = disk;
    this.diskId = disk.id;
    this.#reporter = reporter;
  }

  get records(): ReadonlyMap<string, KeyRecord> {
    return this.#records;
  }

  get copies(): ReadonlyMap<string, Signed> {
    return this.#copies;
  }

  /** Whatever is damaged is dropped, and repair then fetches it like any missing copy. */
  async load(): Promise<void> {
    const contents = await this.#disk.read();
    this.#stored = new Set(contents.keys());
    const entryAt = (name: string): Signed | undefined => {
      const entry = parseEntry(contents.get(name) ?? new Uint8Array());
      return entry && name.slice(1) === nameOf(entry) ? entry : undefined;
    };
    for (const [name, bytes] of contents) {
      if (name === MEMORY && bytes[0]! > DISK_FORMAT && isIntact(bytes)) {
        throw new PlaymeshError(
          'newer-format',
          'A newer release of playmesh has written this store. Use that release.',
        );
      }
      const copy = name.startsWith(GROUP_COPY) ? entryAt(name) : undefined;
      const stored = name.startsWith(RECORD) ? unpack(StoredRecord, bytes) : undefined;
      const entry = stored?.entry === undefined ? undefined : entryAt(RECORD_ENTRY + stored.entry);
      if (copy) this.setCopy(copy.key, copy);
      if (stored && entry) this.setRecord(stored.key, { ...stored, entry, place: placeOfKey(stored.key) });
    }
    this.memory = unpack(Memory, contents.get(MEMORY) ?? new Uint8Array());
    const junk = [...contents.keys()].filter((name) => name !== MEMORY && !this.#changes.get(name));
    this.#changes = new Map(junk.map((name) => [name, undefined]));
  }

  /** What a player has written, of the overlay copies here. */
  usageOf(player: PlayerId): { bytes: number; count: number } {
    return this.#usage.get(player) ?? { bytes: 0, count: 0 };
  }

  setRecord(key: string, record: KeyRecord | undefined): void {
    const before = this.#records.get(key)?.entry;
    const after = record?.entry;
    if (record) this.#records.set(key, record);
    else this.#records.delete(key);
    if (before !== after) {
      this.#replace(RECORD_ENTRY, before, after);
      if (before) this.#charge(before, -1);
      if (after) this.#charge(after, 1);
    }
    // As JSON, since not every disk can store a lone surrogate in a name.
    const stored = record && this.#pack(StoredRecord, { ...record, entry: after && nameOf(after) });
    this.#changes.set(RECORD + JSON.stringify(key), stored);
  }

  setCopy(key: string, entry: Signed | undefined): void {
    this.#replace(GROUP_COPY, this.#copies.get(key), entry);
    if (entry) this.#copies.set(key, entry);
    else this.#copies.delete(key);
  }

  remember(memory: Memory): void {
    this.memory = memory;
    this.#changes.set(MEMORY, this.#pack(Memory, memory));
  }

  /** Resolves to whether all changes so far are on the disk. */
  saved(): Promise<boolean> {
    if (this.#changes.size === 0 && !this.isFailing) return this.#writing;
    return (this.#nextWrite ??= this.#writing.then(() => {
      this.#nextWrite = undefined;
      return (this.#writing = this.#write());
    }));
  }

  async close(): Promise<void> {
    await this.saved();
    await this.#disk.close();
  }

  async #write(): Promise<boolean> {
    const changes = this.#changes;
    this.#changes = new Map();
    const outcome = await this.#disk.write(changes);
    if (outcome === 'evicted') {
      this.#reporter.report(
        new PlaymeshError('disk-evicted', "The store's disk was wiped, and is being written again."),
      );
      this.#stored.clear();
      this.#changeAll();
    } else if (outcome === 'full') {
      const advice = 'Its copies do not count until it works again. Free some space, or lower capacity.';
      if (!this.isFailing) this.#reporter.report(new PlaymeshError('disk-full', `The store's disk is full. ${advice}`));
      this.#changes = new Map([...changes, ...this.#changes]);
      // Each version has its own name, so deletions of what was never written would pile up.
      for (const [name, bytes] of this.#changes) if (!bytes && !this.#stored.has(name)) this.#changes.delete(name);
    } else {
      for (const [name, bytes] of changes) this.#stored[bytes ? 'add' : 'delete'](name);
    }
    this.isFailing = outcome === 'full';
    return outcome === 'written';
  }

  #changeAll(): void {
    for (const [key, record] of this.#records) {
      this.setRecord(key, record);
      if (record.entry) this.#changes.set(RECORD_ENTRY + nameOf(record.entry), record.entry.bytes);
    }
    for (const entry of this.#copies.values()) this.#changes.set(GROUP_COPY + nameOf(entry), entry.bytes);
    if (this.memory) this.remember(this.memory);
  }

  #replace(letter: string, before: Signed | undefined, after: Signed | undefined): void {
    if (before) this.#changes.set(letter + nameOf(before), undefined);
    if (after) this.#changes.set(letter + nameOf(after), after.bytes);
    this.bytes += (after?.bytes.length ?? 0) - (before?.bytes.length ?? 0);
  }

  #charge({ writer, bytes }: Signed, sign: number): void {
    const usage = this.usageOf(writer);
    if (usage.count + sign === 0) this.#usage.delete(writer);
    else this.#usage.set(writer, { bytes: usage.bytes + sign * bytes.length, count: usage.count + sign });
  }

  #pack<Value>(codec: Codec<Value>, value: NoInfer<Value>): Uint8Array {
    const writer = this.#scratch;
    writer.length = 0;
    writer.u8(DISK_FORMAT);
    codec.write(writer, value);
    writer.u32(hashBytes(0, writer.view()));
    return writer.copy();
  }
}

/** The id vouches for the body, and the rest of the name for the signature. */
function nameOf({ id, bytes }: Signed): string {
  return id + (hashBytes(0, bytes.subarray(-SIGNATURE_BYTES)) >>> 0).toString(36);
}

function isIntact(bytes: Uint8Array): boolean {
  return new ByteReader(bytes.subarray(-4)).u32() === hashBytes(0, bytes.subarray(0, -4)) >>> 0;
}

function unpack<Value>(codec: Codec<Value>, bytes: Uint8Array): Value | undefined {
  return bytes[0] === DISK_FORMAT && isIntact(bytes) ? decode(codec, bytes.subarray(1, -4)) : undefined;
}
