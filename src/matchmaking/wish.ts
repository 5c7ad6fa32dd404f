// Checks what a caller asks of a search, and turns it into the fixed part of a ticket.
import { checkOption } from '../base/check.js';
import { PlaymeshError, show } from '../base/errors.js';
import { isHex } from '../base/hex.js';
import { checkLocation } from '../latency/location.js';
import { KEY_BYTES, PEER_ID_BYTES, type PeerId } from '../wire/certificate.js';
import { MAX_CODE_LENGTH } from '../wire/hub-protocol.js';
import {
  fitsOneMatch,
  lengthOf,
  MAX_ATTRIBUTES,
  MAX_ATTRIBUTES_LENGTH,
  MAX_AVOIDED,
  MAX_PLAYERS,
  MAX_RATING,
  MAX_VALUES,
  MAX_WORD_LENGTH,
  type Rules,
} from './protocol.js';
import type { Wish } from './search.js';
import type { FindMatchOptions, FindPlayersOptions, SearchOptions } from './types.js';

const SHARED = ['rating', 'attributes', 'traits', 'avoid', 'location', 'serves', 'onProgress', 'signal'];

export function wishToPlay(self: PeerId, rules: Rules, options: FindMatchOptions): Wish {
  checkOption.object('The options of findMatch', options, [...SHARED, 'party', 'confirm']);
  if (options.confirm !== undefined) checkOption.callback('confirm', options.confirm);
  const given = listOf('party', options.party ?? [], 'peer ids', Infinity, (id) => isHex(id, PEER_ID_BYTES));
  const party = [...new Set([self, ...given])].sort();
  const teamSize = rules.players / rules.teams;
  if (party.length > teamSize) {
    const what = `A party of ${party.length} does not fit a team of ${teamSize} in ${show(rules.name)}.`;
    throw new PlaymeshError('party-too-large', `${what} Split it, or use a queue with larger teams.`);
  }
  return { ...sharedWish(options), party: party.length > 1 ? party : [], opening: undefined };
}

export function wishForPlayers(rules: Rules, options: FindPlayersOptions): Wish {
  checkOption.object('The options of findPlayers', options, [...SHARED, 'code', 'vacancies']);
  checkOption.that(rules.backfill, "For findPlayers, the queue's backfill", 'true', rules.backfill);
  checkOption.text('code', options.code, MAX_CODE_LENGTH);
  const vacancies = [options.vacancies].flat();
  for (const count of vacancies) checkOption.integer('A number of vacancies', count, 0, Number.MAX_SAFE_INTEGER);
  const expected = `${rules.teams === 1 ? 'a number' : `${rules.teams} numbers, one for each team,`} from 1 to ${MAX_PLAYERS} in all`;
  checkOption.that(
    vacancies.length === rules.teams && fitsOneMatch(vacancies),
    'vacancies',
    expected,
    options.vacancies,
  );
  return { ...sharedWish(options), party: [], opening: { code: options.code, vacancies } };
}

function sharedWish(options: SearchOptions): Omit<Wish, 'party' | 'opening'> {
  const { rating = 0, location, serves = true, onProgress, signal } = options;
  checkOption.number('rating', rating, -MAX_RATING, MAX_RATING);
  checkOption.oneOf('serves', serves, [true, false]);
  checkOption.signal('signal', signal);
  if (location !== undefined) checkLocation(location);
  if (onProgress !== undefined) checkOption.callback('onProgress', onProgress);
  const isId = (id: unknown): boolean => isHex(id, PEER_ID_BYTES) || isHex(id, KEY_BYTES);
  const avoid = listOf('avoid', options.avoid ?? [], `up to ${MAX_AVOIDED} ids of players or peers`, MAX_AVOIDED, isId);
  const attributes = entriesOf('attributes', options.attributes).map(([name, given]) => {
    const values = [given].flat();
    checkOption.integer(`The number of values of attributes.${name}`, values.length, 1, MAX_VALUES);
    for (const value of values) checkOption.text(`attributes.${name}`, value, MAX_WORD_LENGTH);
    return { name, values };
  });
  checkOption.integer('The number of characters in attributes', lengthOf(attributes), 0, MAX_ATTRIBUTES_LENGTH);
  const traits = entriesOf('traits', options.traits);
  for (const [name, value] of traits)
    checkOption.that(Number.isFinite(value), `traits.${name}`, 'a finite number', value);
  return { rating, avoid, attributes, traits: Object.fromEntries(traits) };
}

function listOf(
  name: string,
  given: readonly string[],
  items: string,
  maxLength: number,
  isValid: (item: unknown) => boolean,
): string[] {
  const list: unknown = given;
  checkOption.that(
    Array.isArray(list) && list.length <= maxLength && list.every(isValid),
    name,
    `an array of ${items}`,
    given,
  );
  return [...given];
}

function entriesOf<Value>(name: string, record: Readonly<Record<string, Value>> = {}): [string, Value][] {
  checkOption.object(name, record);
  const entries = Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
  checkOption.integer(`The number of ${name}`, entries.length, 0, MAX_ATTRIBUTES);
  for (const [key] of entries) checkOption.text(`A name in ${name}`, key, MAX_WORD_LENGTH);
  return entries;
}
