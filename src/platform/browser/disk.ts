// Disks in IndexedDB. A volume names the tab that has it, and every write checks that name in its own transaction.
import { type DBSchema, type IDBPDatabase, openDB } from 'idb';
import { type Disk, DISK_ID_BYTES, type DiskChanges, type DiskOutcome, newerDiskError } from '../../base/disk.js';
import type { Cancel, Env } from '../../base/env.js';
import { wrapThrown } from '../../base/errors.js';
import { isHex, toHex } from '../../base/hex.js';
import { memoryDisks } from '../../base/memory-disk.js';
import { announce, isPresent } from './presence.js';

const DATABASE = 'playmesh';
const FORMAT = 1;
const TOKEN_BYTES = 16;
/** Some browsers never answer a request to open. */
const OPEN_PATIENCE_MS = 10_000;

interface Volume {
  readonly name: string;
  /** The token of the tab that took it last. */
  readonly holder: string;
}

interface Schema extends DBSchema {
  device: { key: 'id'; value: string };
  volumes: { key: number; value: Volume };
  /** By volume and name. */
  values: { key: [number, string]; value: Uint8Array };
}

type Database = IDBPDatabase<Schema>;

/** In memory, if IndexedDB is missing or forbidden. */
export async function openBrowserDisk(env: Env, name: string): Promise<Disk> {
  // Stores of one name at two hubs are two stores.
  const disk = new BrowserDisk(env, { name: `${env.hubAddress} ${name}`, holder: toHex(env.randomBytes(TOKEN_BYTES)) });
  try {
    await disk.open();
    return disk;
  } catch (cause) {
    void disk.close();
    if ((cause as Error | null)?.name === 'VersionError') throw newerDiskError("This browser's database");
    env.log(
      wrapThrown('no-disk', "IndexedDB cannot be used, so the store's copies last only as long as this page", cause),
    );
    return memoryDisks(env)(name);
  }
}

class BrowserDisk implements Disk {
  id: string;
  readonly #env: Env;
  readonly #claim: Volume;
  #database: Promise<Database> | undefined;
  #number: number | undefined;
  #contents = new Map<string, Uint8Array>();
  #withdraw: Cancel | undefined;

  constructor(env: Env, claim: Volume) {
    this.id = toHex(env.randomBytes(DISK_ID_BYTES));
    this.#env = env;
    this.#claim = claim;
  }

  async open(): Promise<void> {
    const database = await this.#connect();
    this.#withdraw = await announce(this.#claim.holder);
    const { store } = database.transaction('volumes');
    const [numbers, volumes] = await Promise.all([store.getAllKeys(), store.getAll()]);
    const candidates = numbers
      .map((number, index) => ({ number, ...volumes[index]! }))
      .filter(({ name }) => name === this.#claim.name);
    const areTaken = await Promise.all(candidates.map(({ holder }) => isPresent(holder)));
    // Over quota even a claim fails. The first write then tries again, and says so.
    await this.#take(candidates.filter((_, index) => !areTaken[index])).catch(() => undefined);
    if (this.#number === undefined) return;
    const range = IDBKeyRange.bound([this.#number], [this.#number + 1]);
    const values = database.transaction('values').store;
    const [keys, contents] = await Promise.all([values.getAllKeys(range), values.getAll(range)]);
    this.#contents = new Map(keys.map(([, name], index) => [name, bytesOf(contents[index])]));
  }

  read(): Promise<Map<string, Uint8Array>> {
    const contents = this.#contents;
    this.#contents = new Map();
    return Promise.resolve(contents);
  }

  async write(changes: DiskChanges): Promise<DiskOutcome> {
    try {
      if (this.#number === undefined) await this.#take([]);
      if (await this.#writeIfHeld(this.#number!, changes)) return 'written';
      // The browser has wiped the database, or another tab took this one for dead.
      await this.#take([]);
      return 'evicted';
    } catch {
      return 'full';
    }
  }

  async close(): Promise<void> {
    this.#withdraw?.();
    (await this.#database?.catch(() => undefined))?.close();
  }

  /** Takes the first of them that no other tab has taken meanwhile, or else a new volume. */
  async #take(abandoned: readonly (Volume & { number: number })[]): Promise<void> {
    const transaction = (await this.#connect()).transaction(['device', 'volumes'], 'readwrite');
    const [device, volumes] = [transaction.objectStore('device'), transaction.objectStore('volumes')];
    const take = async (): Promise<number> => {
      const id = await device.get('id');
      if (isHex(id, DISK_ID_BYTES)) this.id = id;
      else await device.put(this.id, 'id');
      for (const { number, holder } of abandoned) {
        if ((await volumes.get(number))?.holder === holder) return volumes.put(this.#claim, number);
      }
      return volumes.add(this.#claim);
    };
    [this.#number] = await Promise.all([take(), transaction.done]);
  }

  async #writeIfHeld(number: number, changes: DiskChanges): Promise<boolean> {
    const transaction = (await this.#connect()).transaction(['volumes', 'values'], 'readwrite', {
      durability: 'strict',
    });
    const values = transaction.objectStore('values');
    const write = async (): Promise<boolean> => {
      if ((await transaction.objectStore('volumes').get(number))?.holder !== this.#claim.holder) return false;
      await Promise.all(
        [...changes].map(([name, value]) =>
          value ? values.put(value, [number, name]) : values.delete([number, name]),
        ),
      );
      return true;
    };
    return (await Promise.all([write(), transaction.done]))[0];
  }

  /** Again, whenever the last connection has been lost. */
  #connect(): Promise<Database> {
    const forget = (): void => (this.#database = undefined);
    return (this.#database ??= new Promise<Database>((resolve, reject) => {
      const opening = openDB<Schema>(DATABASE, FORMAT, {
        upgrade(database) {
          database.createObjectStore('device');
          database.createObjectStore('volumes', { autoIncrement: true });
          database.createObjectStore('values');
        },
        // Another tab wants to delete the database, or is of a newer release.
        blocking: (_from, _to, { target }) => ((target as IDBDatabase).close(), forget()),
        terminated: forget,
      });
      const cancel = this.#env.after(OPEN_PATIENCE_MS, () => reject(new Error('it does not answer')));
      void opening.then(resolve, reject).finally(cancel);
    }).catch((error: unknown) => {
      forget();
      throw error;
    }));
  }
}

/** Any script of the site may have put anything there. */
function bytesOf(value: unknown): Uint8Array {
  return value instanceof Uint8Array ? value : new Uint8Array();
}
