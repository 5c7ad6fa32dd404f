// `defineGame`, and what tells one game from another.
import { hashText } from '../base/hash.js';
import type { Term } from '../wire/hub-protocol.js';
import { checkField, checkScalar, checkSchema, type FieldType } from './t.js';
import type { Fields, Game, Scalars } from './types.js';

export const MAX_NAME_LENGTH = 64;
const MAX_PLAYERS = 1000;
const MAX_TICK_RATE = 240;
const MAX_INPUT_FIELDS = 64;
/** No others are allowed, since a misspelt `visible` would give every secret away. */
const GAME_KEYS = 'name version tickRate maxPlayers input state setup step visible owner interest importance'.split(
  ' ',
);

/** Checks a game and gives it back, with the types of its state and input inferred. */
export function defineGame<I extends Scalars, S extends Fields>(game: Game<I, S>): Game<I, S> {
  checkSchema.object('A game', game, GAME_KEYS);
  const { name, version, tickRate, maxPlayers, input, state, setup, step } = game as unknown as Record<string, unknown>;
  checkSchema.text("A game's name", name, MAX_NAME_LENGTH);
  if (version !== undefined && typeof version !== 'number') checkSchema.text('version', version, MAX_NAME_LENGTH);
  if (tickRate !== undefined) checkSchema.number('tickRate', tickRate, 1, MAX_TICK_RATE);
  checkSchema.integer('maxPlayers', maxPlayers, 1, MAX_PLAYERS);
  checkSchema.object('input', input);
  checkSchema.integer('The number of input fields', Object.keys(game.input).length, 0, MAX_INPUT_FIELDS);
  for (const [field, type] of Object.entries(game.input)) checkScalar(`input.${field}`, type);
  checkSchema.object('state', state);
  for (const [field, type] of Object.entries(game.state)) checkField(`state.${field}`, type);
  if (setup !== undefined) checkSchema.callback('setup', setup);
  checkSchema.callback('step', step);
  for (const hook of ['visible', 'owner', 'importance'] as const) {
    const given = (game as unknown as Record<string, unknown>)[hook];
    if (given !== undefined) checkSchema.callback(hook, given);
  }
  return game;
}

export function tickRateOf(game: Game): number {
  return game.tickRate ?? 60;
}

/** The parts in which two builds must agree to play together, each under a name fit for a message. */
export function identityOf(game: Game): Record<string, string> {
  const digest = (fields: Fields): string => (hashText(0, describe(fields)) >>> 0).toString(16);
  return {
    name: game.name,
    version: String(game.version ?? ''),
    tickRate: String(tickRateOf(game)),
    maxPlayers: String(game.maxPlayers),
    'input schema': digest(game.input),
    'state schema': digest(game.state),
  };
}

/** The identity in the form that the hub and a room's host compare. */
export function termsOf(game: Game): Term[] {
  return Object.entries(identityOf(game)).map(([name, value]) => ({ name, value, stated: true }));
}

function describe(fields: Fields): string {
  const parts = Object.entries(fields as Record<string, FieldType>).map(([name, type]) => {
    const rows = 'columns' in type ? `(${type.capacity},${describe(type.columns)})` : '';
    return `${name}:${type.constant ? 'constant ' : ''}${type.label}${rows}`;
  });
  return `{${parts.join()}}`;
}
