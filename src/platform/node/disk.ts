// Disks in a peer's data folder. Each volume is a database, with a lock file beside it.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Disk, DISK_ID_BYTES, type DiskChanges, type DiskOutcome } from '../../base/disk.js';
import type { Cancel, Env } from '../../base/env.js';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import { isHex } from '../../base/hex.js';
import { DataFolder } from './data-folder.js';
import { DatabaseWriter, isDamage, readDatabase, tryLock } from './database.js';

/** A name that some file system would refuse or confuse with another, as by its case, gives way to its hash. */
export function volumeFileOf(dataDir: string, name: string, number: number): string {
  const stem = /^[a-z0-9-]+$/.test(name) ? name : `_${createHash('sha256').update(name, 'utf16le').digest('hex')}`;
  return join(dataDir, 'stores', `${stem}.${number}.db`);
}

/** The first volume of that name that nobody has open. */
export function openFolderDisk(dataDir: string, name: string, log: Env['log']): Disk {
  for (let number = 1; ; number++) {
    const disk = openVolume(dataDir, volumeFileOf(dataDir, name, number), log);
    if (disk) return disk;
  }
}

/** Undefined if someone has it open. */
export function openVolume(dataDir: string, file: string, log: Env['log']): Disk | undefined {
  let unlock;
  try {
    unlock = lock(file);
    return unlock && new FolderDisk(idOf(new DataFolder(dataDir)), file, unlock, log);
  } catch (cause) {
    unlock?.();
    throw cause instanceof PlaymeshError ? cause : wrapThrown('bad-data-folder', `${file} cannot be used`, cause);
  }
}

function lock(file: string): Cancel | undefined {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  return tryLock(`${file}.lock`);
}

function idOf(folder: DataFolder): string {
  const kept = folder.get('disk-id');
  if (isHex(kept, DISK_ID_BYTES)) return kept;
  const id = randomBytes(DISK_ID_BYTES).toString('hex');
  folder.set('disk-id', id);
  return id;
}

class FolderDisk implements Disk {
  readonly id: string;
  readonly #file: string;
  #unlock: Cancel;
  #writer: DatabaseWriter;
  #contents = new Map<string, Uint8Array>();

  constructor(id: string, file: string, unlock: Cancel, log: Env['log']) {
    this.id = id;
    this.#file = file;
    this.#unlock = unlock;
    try {
      if (existsSync(file)) this.#contents = readDatabase(file);
    } catch (cause) {
      if (!isDamage(cause)) throw cause;
      renameSync(file, `${file}.damaged`);
      log(wrapThrown('disk-evicted', `${file} is damaged. It was renamed to .damaged, and begins anew`, cause));
    }
    this.#writer = this.#connect();
  }

  read(): Promise<Map<string, Uint8Array>> {
    const contents = this.#contents;
    this.#contents = new Map();
    return Promise.resolve(contents);
  }

  async write(changes: DiskChanges): Promise<DiskOutcome> {
    // A commit blocks, so the packets that are waiting first get their changes into the next.
    await setImmediate();
    try {
      if (!existsSync(this.#file)) return this.#beginAnew();
      this.#writer.write(changes);
      return 'written';
    } catch {
      return 'full';
    }
  }

  close(): Promise<void> {
    this.#writer.close();
    this.#unlock();
    return Promise.resolve();
  }

  #connect(): DatabaseWriter {
    // The log of a database that is gone must not be played into a new one.
    if (!existsSync(this.#file)) for (const end of ['-wal', '-shm']) rmSync(this.#file + end, { force: true });
    return new DatabaseWriter(this.#file);
  }

  /** The system would let writes to a deleted file succeed. */
  #beginAnew(): DiskOutcome {
    const unlock = lock(this.#file);
    if (unlock) this.#unlock();
    this.#unlock = unlock ?? this.#unlock;
    const old = this.#writer;
    this.#writer = this.#connect();
    old.close();
    return 'evicted';
  }
}
