// Checking the options of a match.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import { isHex } from '../base/hex.js';
import type { Game, InputSource, Scalars } from '../game/types.js';
import { MAX_INPUT_DELAY_TICKS, MAX_SEATS, MAX_WINDOW_TICKS } from '../sync/limits.js';
import { MAX_CODE_LENGTH, PEER_ID_BYTES, type PeerId } from '../wire/hub-protocol.js';
import { MAX_HOLD_MS, RULE_NAMES, SYNCS } from './rules.js';
import type { JoinMatchOptions } from './types.js';

const OPTIONS = [
  'code',
  'input',
  'profile',
  'signal',
  ...RULE_NAMES,
  'inputDelay',
  'predictionWindow',
  'predict',
  'onWaiting',
];

export function seatCountOf(game: Game): number {
  return Math.min(game.maxPlayers, MAX_SEATS);
}

export function sourcesOf(game: Game, input: unknown): readonly InputSource<Scalars>[] {
  const sources: unknown[] = Array.isArray(input) ? [...(input as unknown[])] : [input];
  checkOption.that(sources.length > 0, 'input', 'a function, or an array with one for each local player', input);
  for (const source of sources) checkOption.callback('input', source);
  checkSeats(game, sources.length, 'pass fewer input functions');
  return sources as InputSource<Scalars>[];
}

export function checkCode(options: { code: string; signal?: AbortSignal }): void {
  checkOption.text('code', options.code, MAX_CODE_LENGTH);
  checkOption.signal('signal', options.signal);
}

export function checkMatchOptions(self: PeerId, game: Game, options: Omit<JoinMatchOptions<Scalars>, 'input'>): void {
  checkOption.object('The options of joinMatch', options, OPTIONS);
  checkCode(options);
  const given = (name: string, check: (value: unknown) => void): void => {
    const value = (options as Record<string, unknown>)[name];
    if (value !== undefined) check(value);
  };
  given('minPlayers', (value) => checkOption.integer('minPlayers', value, 1, Number.MAX_SAFE_INTEGER));
  checkSeats(game, options.minPlayers ?? 0, 'lower minPlayers');
  given('peers', (value) => checkPeers(self, game, value));
  given('sync', (value) => checkOption.oneOf('sync', value, SYNCS));
  for (const flag of ['lateJoin', 'commitReveal', 'record', 'ranked'])
    given(flag, (value) => checkOption.oneOf(flag, value, [true, false]));
  if (options.commitReveal) checkOption.oneOf('With commitReveal, sync', options.sync, ['lockstep']);
  if (options.ranked) {
    checkOption.oneOf('With ranked, record', options.record ?? true, [true]);
    checkOption.oneOf('With ranked, lateJoin', options.lateJoin ?? false, [false]);
    checkOption.oneOf('With ranked, holdSeatMs', options.holdSeatMs ?? 0, [0]);
  }
  given('holdSeatMs', (value) => checkOption.number('holdSeatMs', value, 0, MAX_HOLD_MS));
  given('inputDelay', (value) => {
    if (value !== 'auto') checkOption.integer("inputDelay, unless it is 'auto',", value, 0, MAX_INPUT_DELAY_TICKS);
  });
  given('predictionWindow', (value) => checkOption.integer('predictionWindow', value, 1, MAX_WINDOW_TICKS));
  given('predict', (value) => {
    if (typeof value === 'function') return;
    checkOption.object('predict', value, Object.keys(game.input));
    for (const [field, create] of Object.entries(value as object)) checkOption.callback(`predict.${field}`, create);
  });
  given('onWaiting', (value) => checkOption.callback('onWaiting', value));
}

function checkPeers(self: PeerId, game: Game, peers: unknown): void {
  const ids: unknown[] = Array.isArray(peers) ? peers : [undefined];
  const areIds = ids.every((id) => isHex(id, PEER_ID_BYTES)) && new Set(ids).size === ids.length;
  checkOption.that(areIds, 'peers', 'an array of different peer ids', peers);
  checkSeats(game, ids.length, 'name fewer peers');
  if (!ids.includes(self)) throw new PlaymeshError('not-invited', "peers must include this peer's own id.");
}

function checkSeats(game: Game, count: number, remedy: string): void {
  if (count <= seatCountOf(game)) return;
  throw new PlaymeshError('too-many-players', `A match of "${game.name}" has ${seatCountOf(game)} seats; ${remedy}.`);
}
