// playmesh/store
import type { Peer } from '../peer/types.js';
import { openBrowserDisk } from '../platform/browser/disk.js';
import { PITHOS } from '../store/placement.js';
import { openWith } from '../store/store.js';
import type { Store, StoreOptions } from '../store/types.js';

export type { Change, Entry, GroupInfo, PutOptions, Store, StoreEvents, StoreOptions } from '../store/types.js';

/** Resolves once this peer has its place in the overlay and in a group. */
export function openStore(peer: Peer, options: StoreOptions): Promise<Store> {
  return openWith(PITHOS, peer, options, openBrowserDisk);
}
