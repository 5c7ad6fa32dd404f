// A page that opens disks, and stores on them.
import { connect } from '../../src/entry/browser.js';
import { openStore } from '../../src/entry/store.js';
import { openBrowserDisk } from '../../src/platform/browser/disk.js';
import { browserEnv } from '../../src/platform/browser/env.js';

export const errors = [];
export let disk, peer, store;

const env = { ...browserEnv('ws://hub/playmesh'), log: ({ code }) => errors.push(code) };
const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => bytes && new TextDecoder().decode(bytes);

/** Gives the disk's id and its contents, or the code of the error. */
export async function open() {
  try {
    disk = await openBrowserDisk(env, 'world');
  } catch ({ code }) {
    return code;
  }
  return [disk.id, Object.fromEntries([...(await disk.read())].map(([name, value]) => [name, decode(value)]))];
}

export const write = (changes) =>
  disk.write(new Map(Object.entries(changes).map(([name, text]) => [name, text ? encode(text) : undefined])));

export async function writeUntilRefused() {
  for (;;) {
    const outcome = await write({ chest: 'lead' });
    if (outcome !== 'written') return outcome;
  }
}

export async function enter() {
  peer = await connect();
  store = await openStore(peer, { name: 'world' });
  store.on('error', ({ code }) => errors.push(code));
}

export const put = (key, text) => store.put(key, encode(text)).then(() => undefined);
export const get = async (key, read) => decode((await store.get(key, { read }))?.value);

/** Does something to the database behind the disks' back. */
export function meddle(version, change) {
  return new Promise((resolve) => {
    const request = indexedDB.open('playmesh', version);
    request.onupgradeneeded = () => change(request.result, request.transaction);
    request.onsuccess = () => resolve(request.result.close());
  });
}

/** What a disk of version 1 holds. */
export function version1(database) {
  database.createObjectStore('device').put('0123456789abcdef', 'id');
  database
    .createObjectStore('volumes', { autoIncrement: true })
    .put({ name: 'ws://hub/playmesh world', holder: '00' }, 1);
  const values = database.createObjectStore('values');
  values.put(encode('gold'), [1, 'chest']);
  values.put({ not: 'bytes' }, [1, 'damaged']);
}
