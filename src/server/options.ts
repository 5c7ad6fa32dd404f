// A server's options: checked, and with their defaults.
import { checkOption } from '../base/check.js';
import { DAY_MS } from '../base/time.js';
import { MAX_GROUP_SIZE } from '../wire/hub-protocol.js';
import type { RoomOptions, SaveStore, ServeRoomsOptions } from './types.js';

/** With its offer, this is within what the hub lists for one peer. */
const MOST_ROOMS = 1000;
/** Each is a match, and the hub lets a peer into no more. */
const MOST_MIRRORED_ROOMS = 16;
const ROOM_OPTIONS = ['settings', 'sendRate', 'bytesPerSecond', 'maxRewindMs', 'holdSeatMs'];
const OWN_OPTIONS = ['serverKey', 'maxRooms', 'closeEmptyMs', 'saves', 'saveEveryMs', 'maxSaves', 'shards', 'mirrors'];

export interface Policy extends Required<Omit<ServeRoomsOptions, keyof RoomOptions | 'saves'>> {
  readonly saves: SaveStore | undefined;
  /** Checked by `genesisOf`. */
  readonly room: RoomOptions;
}

export function policyOf(options: ServeRoomsOptions): Policy {
  checkOption.object('The options of serveRooms', options, [...OWN_OPTIONS, ...ROOM_OPTIONS]);
  const {
    serverKey = '',
    mirrors = 1,
    maxRooms = mirrors > 1 ? MOST_MIRRORED_ROOMS : 100,
    closeEmptyMs = 10_000,
    saves,
    saveEveryMs = 30_000,
    maxSaves = 10_000,
    shards = false,
    ...room
  } = options;
  if (options.serverKey !== undefined) checkOption.text('serverKey', serverKey, 256);
  checkOption.integer('mirrors', mirrors, 1, MAX_GROUP_SIZE);
  if (mirrors > 1) {
    checkOption.that(
      serverKey !== '',
      'With mirrors, serverKey',
      'the secret by which they know each other',
      undefined,
    );
    checkOption.oneOf('With mirrors, shards', shards, [false]);
    // A mirror without a save could found the room anew, and the others would then overwrite theirs.
    checkOption.that(saves === undefined, 'With mirrors, saves', 'left out', saves);
  }
  checkOption.integer('maxRooms', maxRooms, 1, mirrors > 1 ? MOST_MIRRORED_ROOMS : MOST_ROOMS);
  checkOption.integer('closeEmptyMs', closeEmptyMs, 0, DAY_MS);
  checkOption.integer('saveEveryMs', saveEveryMs, 100, DAY_MS);
  checkOption.integer('maxSaves', maxSaves, 1, 1_000_000);
  checkOption.oneOf('shards', shards, [true, false]);
  if (saves !== undefined) {
    const has = (name: string): boolean => typeof Reflect.get(Object(saves) as object, name) === 'function';
    checkOption.that(['names', 'read', 'write', 'remove'].every(has), 'saves', 'what saveFolder() gives', saves);
  }
  return { serverKey, maxRooms, closeEmptyMs, saves, saveEveryMs, maxSaves, shards, mirrors, room };
}
