// Where a peer keeps what must outlast it. Each host supplies one.
import { PlaymeshError } from './errors.js';

export const DISK_ID_BYTES = 8;

/** New values by name. Undefined deletes. */
export type DiskChanges = ReadonlyMap<string, Uint8Array | undefined>;

/** After 'full', which stands for any failure, nothing has changed. After 'evicted', all earlier contents are gone too. */
export type DiskOutcome = 'written' | 'full' | 'evicted';

/**
 * One volume of a device. While it is open nobody else gets it, so two tabs never overwrite each other, and afterwards
 * the next to open that name does. No method rejects. Its user checks what it reads, and never changes a value in place.
 */
export interface Disk {
  /** In hex. All volumes of a device share it, since they are lost together. */
  readonly id: string;
  /** What it held when it was opened. Called once. */
  read(): Promise<Map<string, Uint8Array>>;
  /** All or nothing, and safe from a crash once it has resolved. One write is under way at a time. */
  write(changes: DiskChanges): Promise<DiskOutcome>;
  close(): Promise<void>;
}

export function newerDiskError(what: string): PlaymeshError {
  return new PlaymeshError('newer-format', `${what} was written by a newer release of playmesh. Use that release.`);
}
