// A disk in memory: the simulator's, and the stand-in where a host has no other.
import { type Disk, DISK_ID_BYTES, type DiskChanges, type DiskOutcome } from './disk.js';
import type { Clock, Env } from './env.js';
import { toHex } from './hex.js';

interface Volume {
  readonly name: string;
  readonly contents: Map<string, Uint8Array>;
  isOpen: boolean;
  wasEvicted: boolean;
}

export class MemoryDevice {
  id: string;
  isFull = false;
  readonly volumes: Volume[] = [];

  constructor(id: string) {
    this.id = id;
  }

  /** A write takes `writeMs` on the clock, and so never lands if that clock's machine crashes first. */
  open(name: string, clock: Clock, writeMs = 0): Promise<Disk> {
    const free = this.volumes.find((each) => each.name === name && !each.isOpen);
    const volume = free ?? { name, contents: new Map<string, Uint8Array>(), isOpen: true, wasEvicted: false };
    if (!free) this.volumes.push(volume);
    Object.assign(volume, { isOpen: true, wasEvicted: false });
    return Promise.resolve({
      id: this.id,
      read: () => Promise.resolve(new Map(volume.contents)),
      write: (changes) => new Promise((resolve) => clock.after(writeMs, () => resolve(this.#write(volume, changes)))),
      close: () => Promise.resolve(void Object.assign(volume, { isOpen: false })),
    });
  }

  /** Whoever had volumes open has crashed. */
  release(): void {
    for (const volume of this.volumes) volume.isOpen = false;
  }

  evict(): void {
    for (const volume of this.volumes) {
      volume.contents.clear();
      volume.wasEvicted = true;
    }
  }

  #write(volume: Volume, changes: DiskChanges): DiskOutcome {
    if (volume.wasEvicted) {
      volume.wasEvicted = false;
      return 'evicted';
    }
    if (this.isFull) return 'full';
    for (const [name, value] of changes) {
      if (value) volume.contents.set(name, value);
      else volume.contents.delete(name);
    }
    return 'written';
  }
}

/** Disks that last as long as the peer does. */
export function memoryDisks(host: Clock & Pick<Env, 'randomBytes'>): (name: string) => Promise<Disk> {
  let device: MemoryDevice | undefined;
  return (name) => (device ??= new MemoryDevice(toHex(host.randomBytes(DISK_ID_BYTES)))).open(name, host);
}
