// Disks in IndexedDB. A volume names the tab that has it, and every write checks that name in its own transaction.
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, type StoreNames } from 'idb';
import { type Disk, DISK_ID_BYTES, type DiskChanges, type DiskOutcome, newerDiskError } from '../../base/disk.js';
import type { Cancel, Env } from '../../base/env.js';
import { wrapThrown } from '../../base/errors.js';
import { isHex, toHex } from '../../base/hex.js';
import { memoryDisks } from '../../base/memory-disk.js';
import { sleep } from '../../base/sleep.js';
import { announce, isPresent } from './presence.js';

const DATABASE = 'playmesh';
const FORMAT = 1;
const TOKEN_BYTES = 16;
/** Some browsers never answer a request to open. */
const OPEN_PATIENCE_MS = 10_000;
/** A wipe breaks off the write in flight, and any connection made while it lasts. Only a later one shows what it was. */
const RETRY_PAUSES_MS = [20, 100, 500];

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
type Transaction<Mode extends IDBTransactionMode> = IDBPTransaction<Schema, StoreNames<Schema>[], Mode>;

/** In memory, if IndexedDB is missing or forbidden. */
export async function openBrowserDisk(env: Env, name: string): Promise<Disk> {
  // Stores of one name at two hubs are two stores.
  const disk = new BrowserDisk(env, { name: `${env.hubAddress} ${name}`, holder: toHex(env.randomBytes(TOKEN_BYTES)) });
  try {
    await disk.open();
    return disk;
  } catch (cause) {
    void disk.close();
    if (nameOf(cause) === 'VersionError') throw newerDiskError("This browser's database");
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
  #isClosed = false;

  constructor(env: Env, claim: Volume) {
    this.id = toHex(env.randomBytes(DISK_ID_BYTES));
    this.#env = env;
    this.#claim = claim;
  }

  async open(): Promise<void> {
    await this.#connect();
    this.#withdraw = await announce(this.#claim.holder);
    const [numbers, volumes] = await this.#transact(['volumes'], 'readonly', (transaction) => {
      const store = transaction.objectStore('volumes');
      return Promise.all([store.getAllKeys(), store.getAll()]);
    });
    const candidates = numbers
      .map((number, index) => ({ number, ...volumes[index]! }))
      .filter(({ name }) => name === this.#claim.name);
    const areTaken = await Promise.all(candidates.map(({ holder }) => isPresent(holder)));
    // Over quota even a claim fails. The first write then tries again, and says so.
    await this.#take(candidates.filter((_, index) => !areTaken[index])).catch(() => undefined);
    if (this.#number === undefined) return;
    const range = IDBKeyRange.bound([this.#number], [this.#number + 1]);
    const [keys, contents] = await this.#transact(['values'], 'readonly', (transaction) => {
      const values = transaction.objectStore('values');
      return Promise.all([values.getAllKeys(range), values.getAll(range)]);
    });
    this.#contents = new Map(keys.map(([, name], index) => [name, bytesOf(contents[index])]));
  }

  read(): Promise<Map<string, Uint8Array>> {
    const contents = this.#contents;
    this.#contents = new Map();
    return Promise.resolve(contents);
  }

  async write(changes: DiskChanges): Promise<DiskOutcome> {
    for (let attempt = 0; !this.#isClosed; attempt++) {
      try {
        return await this.#writeOrReplace(changes);
      } catch (cause) {
        await this.#disconnect();
        const pauseMs = RETRY_PAUSES_MS[attempt];
        if (pauseMs === undefined || nameOf(cause) === 'QuotaExceededError') break;
        await sleep(this.#env, pauseMs);
      }
    }
    return 'full';
  }

  close(): Promise<void> {
    this.#isClosed = true;
    this.#withdraw?.();
    return this.#disconnect();
  }

  async #writeOrReplace(changes: DiskChanges): Promise<DiskOutcome> {
    if (this.#number === undefined) await this.#take([]);
    if (await this.#writeIfHeld(this.#number!, changes)) return 'written';
    // The browser has wiped the database, or another tab took this one for dead.
    await this.#take([]);
    return 'evicted';
  }

  /** Takes the first of them that no other tab has taken meanwhile, or else a new volume. */
  async #take(abandoned: readonly (Volume & { number: number })[]): Promise<void> {
    this.#number = await this.#transact(['device', 'volumes'], 'readwrite', async (transaction) => {
      const [device, volumes] = [transaction.objectStore('device'), transaction.objectStore('volumes')];
      const id = await device.get('id');
      if (isHex(id, DISK_ID_BYTES)) this.id = id;
      else await device.put(this.id, 'id');
      for (const { number, holder } of abandoned) {
        if ((await volumes.get(number))?.holder === holder) return volumes.put(this.#claim, number);
      }
      return volumes.add(this.#claim);
    });
  }

  #writeIfHeld(number: number, changes: DiskChanges): Promise<boolean> {
    return this.#transact(['volumes', 'values'], 'readwrite', async (transaction) => {
      if ((await transaction.objectStore('volumes').get(number))?.holder !== this.#claim.holder) return false;
      const values = transaction.objectStore('values');
      await Promise.all(
        [...changes].map(async ([name, value]) =>
          value ? values.put(value, [number, name]) : values.delete([number, name]),
        ),
      );
      return true;
    });
  }

  /** Resolves once the work is on the medium. */
  async #transact<Mode extends IDBTransactionMode, Result>(
    stores: StoreNames<Schema>[],
    mode: Mode,
    work: (transaction: Transaction<Mode>) => Promise<Result>,
  ): Promise<Result> {
    const transaction = (await this.#connect()).transaction(stores, mode, { durability: 'strict' });
    return (await Promise.all([work(transaction), transaction.done]))[0];
  }

  /** Again, whenever the last connection has been given up. */
  #connect(): Promise<Database> {
    return (this.#database ??= new Promise<Database>((resolve, reject) => {
      const opening = openDB<Schema>(DATABASE, FORMAT, {
        upgrade(database, _from, _to, { done }) {
          // If this is broken off, the request to open fails too.
          done.catch(() => undefined);
          database.createObjectStore('device');
          database.createObjectStore('volumes', { autoIncrement: true });
          database.createObjectStore('values');
        },
        // Another tab wants to delete the database, or is of a newer release.
        blocking: (_from, _to, { target }) => (target as IDBDatabase).close(),
      });
      const cancel = this.#env.after(OPEN_PATIENCE_MS, () => reject(new Error('it does not answer')));
      void opening.then(resolve, reject).finally(cancel);
    }));
  }

  async #disconnect(): Promise<void> {
    const database = this.#database;
    this.#database = undefined;
    (await database?.catch(() => undefined))?.close();
  }
}

function nameOf(thrown: unknown): string | undefined {
  return (thrown as Error | null)?.name;
}

/** Any script of the site may have put anything there. */
function bytesOf(value: unknown): Uint8Array {
  return value instanceof Uint8Array ? value : new Uint8Array();
}
