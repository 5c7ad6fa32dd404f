// A keeper's data folder: opening its one volume, and copying entries out of it and into it.
import { existsSync } from 'node:fs';
import type { Disk } from '../base/disk.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { placeOfKey } from '../overlay/ring.js';
import { readDatabase } from '../platform/node/database.js';
import { openVolume, volumeFileOf } from '../platform/node/disk.js';
import type { Signed } from '../store/entry.js';
import { Vault } from '../store/vault.js';
import { report } from './console.js';

/** The earliest epoch, with no holders, so that whatever council the key has among the players is heard first. */
const IMPORTED = { epoch: 1, holders: [], promised: 0, ballot: 0, step: 0, next: undefined, isCommitted: true };

/** Never a second volume: a keeper on an empty one would tell players that their objects are gone. */
export function openKeeperDisk(dataDir: string, store: string): Disk {
  const disk = openVolume(dataDir, volumeFileOf(dataDir, store, 1), report);
  if (disk) return disk;
  throw new PlaymeshError('bad-data-folder', `Another process keeps ${show(store)} in ${dataDir}. Stop it first.`);
}

/** In the order of their keys, deletes included. The keeper may be running. */
export async function entriesIn(dataDir: string, store: string): Promise<Signed[]> {
  const file = volumeFileOf(dataDir, store, 1);
  if (!existsSync(file)) {
    throw new PlaymeshError('bad-data-folder', `${dataDir} holds no store ${show(store)}. Check both names.`);
  }
  let contents;
  try {
    contents = readDatabase(file);
  } catch (cause) {
    throw cause instanceof PlaymeshError ? cause : wrapThrown('bad-data-folder', `${file} cannot be read`, cause);
  }
  const snapshot: Disk = {
    id: '',
    read: () => Promise.resolve(contents),
    write: () => Promise.resolve('full'),
    close: () => Promise.resolve(),
  };
  const vault = new Vault(snapshot, { report });
  await vault.load();
  const keys = new Set([...vault.records.keys(), ...vault.copies.keys()]);
  return [...keys].sort().map((key) => vault.records.get(key)?.entry ?? vault.copies.get(key)!);
}

/** All in one write. A key keeps its owner, and never goes back to an older version. Resolves to how many were taken. */
export async function addEntries(dataDir: string, store: string, entries: readonly Signed[]): Promise<number> {
  const disk = openKeeperDisk(dataDir, store);
  try {
    const vault = new Vault(disk, { report });
    await vault.load();
    const news = entries.filter((entry) => {
      const held = vault.records.get(entry.key)?.entry;
      return !held || (held.owner === entry.owner && held.version < entry.version);
    });
    for (const entry of news)
      vault.setRecord(entry.key, { ...IMPORTED, key: entry.key, place: placeOfKey(entry.key), entry });
    if (await vault.saved()) return news.length;
    throw new PlaymeshError('disk-full', `Nothing was imported, since ${dataDir} cannot be written to.`);
  } finally {
    await disk.close();
  }
}
