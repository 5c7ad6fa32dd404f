// A server's options: checked, and with their defaults.
import { checkOption } from '../base/check.js';
import type { RoomOptions, SaveStore, ServeOptions } from './types.js';

export const DAY_MS = 86_400_000;
/** With its offer, this is within what the hub lists for one peer. */
const MOST_ROOMS = 1000;
const ROOM_OPTIONS = ['settings', 'sendRate', 'bytesPerSecond', 'maxRewindMs', 'holdSeatMs'];
const OWN_OPTIONS = ['serverKey', 'maxRooms', 'closeEmptyMs', 'saves', 'saveEveryMs', 'maxSaves', 'shards'];

export interface Policy extends Required<Omit<ServeOptions, keyof RoomOptions | 'saves'>> {
  readonly saves: SaveStore | undefined;
  /** Checked by `genesisOf`. */
  readonly room: RoomOptions;
}

export function policyOf(options: ServeOptions): Policy {
  checkOption.object('The options of serveRooms', options, [...OWN_OPTIONS, ...ROOM_OPTIONS]);
  const {
    serverKey = '',
    maxRooms = 100,
    closeEmptyMs = 10_000,
    saves,
    saveEveryMs = 30_000,
    maxSaves = 10_000,
    shards = false,
    ...room
  } = options;
  if (options.serverKey !== undefined) checkOption.text('serverKey', serverKey, 256);
  checkOption.integer('maxRooms', maxRooms, 1, MOST_ROOMS);
  checkOption.integer('closeEmptyMs', closeEmptyMs, 0, DAY_MS);
  checkOption.integer('saveEveryMs', saveEveryMs, 100, DAY_MS);
  checkOption.integer('maxSaves', maxSaves, 1, 1_000_000);
  checkOption.oneOf('shards', shards, [true, false]);
  if (saves !== undefined) {
    const has = (name: string): boolean => typeof Reflect.get(Object(saves) as object, name) === 'function';
    checkOption.that(['names', 'read', 'write', 'remove'].every(has), 'saves', 'what saveFolder() gives', saves);
  }
  return { serverKey, maxRooms, closeEmptyMs, saves, saveEveryMs, maxSaves, shards, room };
}
