// playmesh/store
export { openStore } from './store.js';
export type { Change, Entry, GroupInfo, PutOptions, Store, StoreEvents, StoreOptions } from './types.js';
