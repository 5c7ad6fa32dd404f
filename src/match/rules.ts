// From a caller's options to what the hub is asked, and from its refusals to errors that say what to do.
import { checkOption } from '../base/check.js';
import { PlaymeshError, show } from '../base/errors.js';
import { hashBytes } from '../base/hash.js';
import { isHex } from '../base/hex.js';
import { identityOf } from '../game/define.js';
import type { Game, Scalars } from '../game/types.js';
import {
  MAX_CODE_LENGTH,
  MAX_GROUP_SIZE,
  MAX_PROFILE_BYTES,
  MAX_SETTINGS_BYTES,
  type Message,
  PEER_ID_BYTES,
  type PeerId,
  type Refusal,
  type Term,
  type ToHub,
} from '../wire/hub-protocol.js';
import { encodeValue } from '../wire/value.js';
import { MAX_INPUT_DELAY_TICKS } from './limits.js';
import type { MatchOptions } from './types.js';

export type Application = Omit<Message<ToHub, 'join'>, 'type' | 'request'>;

const OPTIONS = [
  'code',
  'input',
  'profile',
  'signal',
  'minPlayers',
  'peers',
  'settings',
  'sync',
  'inputDelay',
  'onWaiting',
];
/** The rules that a message can quote. The others are compared by their digests. */
const READABLE_TERMS = ['name', 'version', 'tickRate', 'maxPlayers', 'minPlayers', 'sync'];

export function applicationOf(self: PeerId, game: Game, options: MatchOptions<Scalars>): Application {
  checkOptions(self, game, options);
  const { code, peers, settings, sync = 'rollback' } = options;
  const capacity = Math.min(game.maxPlayers, peers?.length ?? MAX_GROUP_SIZE);
  const { minPlayers = peers?.length ?? Math.min(2, capacity) } = options;
  if (minPlayers > capacity) {
    throw new PlaymeshError(
      'too-many-players',
      `This match of "${game.name}" has ${capacity} seats; lower minPlayers.`,
    );
  }
  const rules = {
    minPlayers: String(minPlayers),
    sync,
    peers: digest(peers, 'peers'),
    settings: digest(settings, 'settings'),
  };
  const terms = [
    ...Object.entries(identityOf(game)).map(([name, value]) => ({ name, value, stated: true })),
    ...Object.entries(rules).map(([name, value]) => ({
      name,
      value,
      stated: options[name as keyof typeof rules] !== undefined,
    })),
  ];
  return {
    code,
    terms,
    startsAt: minPlayers,
    capacity,
    invited: peers ?? [],
    settings: encodeWithin(settings, 'settings', MAX_SETTINGS_BYTES),
    profile: encodeWithin(options.profile, 'profile', MAX_PROFILE_BYTES),
  };
}

export function errorOf(
  reason: Exclude<Refusal, 'silent'>,
  theirs: Term | undefined,
  game: Game,
  { code, terms }: Application,
): PlaymeshError {
  const match = `The match with the code ${show(code)}`;
  switch (reason) {
    case 'full':
      return new PlaymeshError('match-full', `${match} is full. Use another code, or wait until it ends.`);
    case 'started':
      return new PlaymeshError(
        'match-started',
        `${match} has already started. Use another code, or wait until it ends.`,
      );
    case 'uninvited':
      return new PlaymeshError('not-invited', `${match} is for other peers. Use another code, or have this one added.`);
    case 'duplicate':
      return new PlaymeshError('already-joined', `${match} already has this peer. Leave it first, or connect another.`);
    case 'busy':
      return new PlaymeshError(
        'hub-busy',
        `${match} has too many joining at once, or this peer is in too many. Try later.`,
      );
    case 'differs': {
      const { name = 'rules', value = '' } = theirs ?? {};
      const own = terms.find((term) => term.name === name)?.value;
      const how = READABLE_TERMS.includes(name) ? `${name} ${show(value)}, not ${show(own)}` : `different ${name}`;
      if (name === 'name')
        return new PlaymeshError('game-differs', `${match} is another game, with ${how}. Use another code.`);
      if (name in identityOf(game)) {
        return new PlaymeshError('game-differs', `${match} runs a build with ${how}. All players need the same build.`);
      }
      return new PlaymeshError('rules-differ', `${match} has ${how}. Pass the same, or leave it out to accept theirs.`);
    }
  }
}

function checkOptions(self: PeerId, game: Game, options: MatchOptions<Scalars>): void {
  checkOption.object('The options of joinMatch', options, OPTIONS);
  const { code, input, signal, minPlayers, peers, sync, inputDelay, onWaiting } = options as unknown as Record<
    string,
    unknown
  >;
  checkOption.text('code', code, MAX_CODE_LENGTH);
  checkOption.callback('input', input);
  checkOption.signal('signal', signal);
  if (minPlayers !== undefined) checkOption.integer('minPlayers', minPlayers, 1, Number.MAX_SAFE_INTEGER);
  if (sync !== undefined) checkOption.oneOf('sync', sync, ['rollback']);
  if (inputDelay !== undefined && inputDelay !== 'auto') {
    checkOption.integer("inputDelay, unless it is 'auto',", inputDelay, 0, MAX_INPUT_DELAY_TICKS);
  }
  if (onWaiting !== undefined) checkOption.callback('onWaiting', onWaiting);
  if (peers === undefined) return;
  const areIds =
    Array.isArray(peers) && peers.every((id) => isHex(id, PEER_ID_BYTES)) && new Set(peers).size === peers.length;
  checkOption.that(areIds, 'peers', 'an array of different peer ids', peers);
  const seats = Math.min(game.maxPlayers, MAX_GROUP_SIZE);
  if (options.peers!.length > seats) {
    throw new PlaymeshError(
      'too-many-players',
      `A match of "${game.name}" has at most ${seats} seats; name fewer peers.`,
    );
  }
  if (!options.peers!.includes(self)) throw new PlaymeshError('not-invited', "peers must include this peer's own id.");
}

function digest(value: unknown, name: string): string {
  return hashBytes(0, encodeValue(value, name, { sortKeys: true })).toString(36);
}

function encodeWithin(value: unknown, name: string, maxBytes: number): Uint8Array {
  const bytes = encodeValue(value, name);
  if (bytes.length <= maxBytes) return bytes;
  throw new PlaymeshError('too-large', `${name} may take ${maxBytes} bytes, and takes ${bytes.length}. Pass less.`);
}
