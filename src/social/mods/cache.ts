// The chunks and manifests that this device has. They outlast the peer where it has a disk.
import type { Disk } from '../../base/disk.js';
import { fromHex, toHex } from '../../base/hex.js';
import { hashOf, type Manifest, readManifest } from './manifest.js';

/** Beyond it, the mods that were used longest ago are forgotten. */
const MAX_CACHED_BYTES = 512 * 1024 * 1024;
/** The hashes of the manifests, the latest first. All else is stored under its own hash. */
const RECENT = 'recent-1';
const MAX_RECENT = 256;

export class ModCache {
  readonly #disk: Disk;
  readonly #contents: Map<string, Uint8Array>;
  /** What came from the disk is checked on first use. */
  readonly #unchecked: Set<string>;
  #unwritten = new Map<string, Uint8Array | undefined>();
  #writing: Promise<void> | undefined;

  constructor(disk: Disk, contents: Map<string, Uint8Array>) {
    this.#disk = disk;
    this.#contents = contents;
    this.#unchecked = new Set(contents.keys());
  }

  get(hash: string): Uint8Array | undefined {
    const bytes = this.#contents.get(hash);
    if (!bytes || !this.#unchecked.delete(hash) || hashOf(bytes) === hash) return bytes;
    this.put(hash, undefined);
    return undefined;
  }

  put(name: string, bytes: Uint8Array | undefined): void {
    if (bytes) this.#contents.set(name, bytes);
    else this.#contents.delete(name);
    this.#unchecked.delete(name);
    this.#unwritten.set(name, bytes);
    this.#writing ??= this.#write();
  }

  /** Marks a mod as the latest to be used, and makes room for it without touching those `inUse`. */
  admit(manifest: Manifest, inUse: Iterable<string>): void {
    if (!this.get(manifest.id)) this.put(manifest.id, manifest.signed);
    const earlier = toHex(this.#contents.get(RECENT) ?? new Uint8Array()).match(/.{64}/g) ?? [];
    const pinned = new Set([manifest.id, ...inUse]);
    const kept = new Set([RECENT]);
    const recent: string[] = [];
    let keptBytes = 0;
    for (const id of new Set([...pinned, ...earlier])) {
      const signed = this.get(id);
      const chunks = signed ? readManifest(signed).chunks.filter(({ hash }) => !kept.has(hash)) : [];
      for (const { bytes } of chunks) keptBytes += bytes;
      if (!pinned.has(id) && (keptBytes > MAX_CACHED_BYTES || recent.length >= MAX_RECENT)) break;
      for (const hash of [id, ...chunks.map((chunk) => chunk.hash)]) kept.add(hash);
      recent.push(id);
    }
    for (const name of [...this.#contents.keys()]) if (!kept.has(name)) this.put(name, undefined);
    this.put(RECENT, fromHex(recent.join('')));
  }

  async close(): Promise<void> {
    await this.#writing;
    await this.#disk.close();
  }

  /** A write that fails costs only a download the next time. */
  async #write(): Promise<void> {
    await Promise.resolve();
    while (this.#unwritten.size > 0) {
      const changes = this.#unwritten;
      this.#unwritten = new Map();
      await this.#disk.write(changes);
    }
    this.#writing = undefined;
  }
}
