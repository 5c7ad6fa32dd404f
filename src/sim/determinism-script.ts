// What a determinism check plays: the seats, inputs and commands of every tick, recorded or made up from a seed.
import { checkOption } from '../base/check.js';
import { Random } from '../base/random.js';
import { type Input, InputSchema } from '../game/input.js';
import { type Command, NONE, type Opening, type Seating } from '../game/runner.js';
import type { ScalarType } from '../game/scalars.js';
import type { Game, Scalars, Values } from '../game/types.js';
import { encodeValue } from '../wire/value.js';

export interface DeterminismOptions<I extends Scalars = Scalars> {
  /** Picks the random inputs, the rollbacks and the game's own random numbers. Default 1. */
  seed?: number;
  /** Default: the length of recorded `inputs`, or 1,000. The check stops sooner if the game ends. */
  ticks?: number;
  /** How many seats are taken. Default: all, up to 16. */
  players?: number;
  settings?: unknown;
  /** By tick and then by seat, like the `inputs` of 'confirmed' events, or from a function. Default: random. */
  inputs?:
    | readonly (readonly (Partial<Values<I>> | undefined)[])[]
    | ((tick: number, seat: number) => Partial<Values<I>> | undefined);
  commands?: readonly { tick: number; seat: number; name: string; data?: unknown }[];
  /** Whether players go away, come back, leave and join at random. Default false. */
  comeAndGo?: boolean;
  /** Calls that never reach the state, such as 'performance.now' in a profiler. */
  allow?: readonly string[];
}

export interface Cue {
  readonly seating: Seating;
  readonly inputs: readonly Input[];
  readonly commands: readonly Command[];
}

const OPTIONS = ['seed', 'ticks', 'players', 'settings', 'inputs', 'commands', 'comeAndGo', 'allow'];
export const DEFAULT_TICKS = 1000;
const DEFAULT_MAX_PLAYERS = 16;
// Over four hours at 60 Hz.
const MAX_TICKS = 1_000_000;
// From a tap to a two-second run, with each doubling as likely as the next.
const HOLD_DOUBLINGS = 8;
const TICKS_PER_ROSTER_CHANGE = 60;

export class Script {
  readonly opening: Opening;
  readonly cues: Cue[] = [];
  readonly #schema: InputSchema;
  readonly #random: Random;

  constructor(game: Game, options: DeterminismOptions) {
    checkOption.object('The options of checkDeterminism', options, OPTIONS);
    const { seed = 1, players = Math.min(game.maxPlayers, DEFAULT_MAX_PLAYERS), comeAndGo = false, inputs } = options;
    const { ticks = Array.isArray(inputs) ? inputs.length : DEFAULT_TICKS } = options;
    checkOption.integer('seed', seed, 0, Number.MAX_SAFE_INTEGER);
    checkOption.integer('players', players, 1, game.maxPlayers);
    checkOption.integer(options.ticks === undefined ? 'The length of inputs' : 'ticks', ticks, 1, MAX_TICKS);
    checkOption.oneOf('comeAndGo', comeAndGo, [true, false]);
    checkOption.that(Array.isArray(options.allow ?? []), 'allow', "an array, such as ['Date.now']", options.allow);

    const schema = (this.#schema = new InputSchema(game.input));
    const random = (this.#random = new Random().seed(seed, 1));
    const seats = Object.freeze(Array.from({ length: players }, (_, seat) => seat));
    this.opening = { seed, seats, settings: encodeValue(options.settings, 'settings') };
    const given = inputs === undefined ? randomPlayers(schema, random) : givenInputs(inputs);
    const commands = commandsByTick(options.commands ?? [], players);

    let seating: Seating = { seats, away: NONE, joined: seats, left: NONE };
    let held = Array.from({ length: game.maxPlayers }, () => schema.neutral);
    for (let tick = 0; tick < ticks; tick++) {
      held = held.map((last, seat) =>
        isPlaying(seating, seat) ? schema.sample(given(tick, seat), 0, last) : schema.neutral,
      );
      const issued = commands.get(tick)?.filter(({ seat }) => isPlaying(seating, seat));
      this.cues.push({ seating, inputs: held, commands: issued ?? NONE });
      seating = { ...seating, joined: NONE, left: NONE };
      if (comeAndGo && random.below(TICKS_PER_ROSTER_CHANGE) === 0) seating = changed(seating, players, random);
    }
  }

  /** A tick as a peer might mispredict it: with other inputs, and without its commands. */
  misguess(tick: number): Cue {
    const { seating, inputs } = this.cues[tick]!;
    const schema = this.#schema;
    const guess = (input: Input, seat: number): Input => {
      if (!isPlaying(seating, seat) || this.#random.below(4) === 0) return input;
      return schema.fromCodes(
        schema.types.map((type) => type.toCode(randomValue(type, this.#random))),
        0,
      );
    };
    return { seating, inputs: inputs.map(guess), commands: NONE };
  }
}

type Given = (tick: number, seat: number) => unknown;

function givenInputs(inputs: NonNullable<DeterminismOptions['inputs']>): Given {
  if (typeof inputs === 'function') return inputs;
  checkOption.that(Array.isArray(inputs), 'inputs', 'an array or a function', inputs);
  for (const [tick, row] of inputs.entries()) {
    checkOption.that(Array.isArray(row), `inputs[${tick}]`, 'an array with an input for each seat', row);
  }
  return (tick, seat) => inputs[tick]?.[seat];
}

/** Each field is held for a while, as by a person. Noise at every tick would never walk anywhere or charge a shot. */
export function randomPlayers({ names, types }: InputSchema, random: Random): Given {
  const players: { values: Record<string, number>; until: number[] }[] = [];
  return (tick, seat) => {
    const { values, until } = (players[seat] ??= { values: {}, until: [] });
    types.forEach((type, field) => {
      if (tick < (until[field] ?? 0)) return;
      values[names[field]!] = randomValue(type, random);
      until[field] = tick + 1 + random.below(1 << random.below(HOLD_DOUBLINGS));
    });
    return values;
  };
}

/** Favours rest and the ends of the range, where games branch. A float has no range, so it is mostly a stick's. */
function randomValue(type: ScalarType, random: Random): number {
  const kind = random.below(4);
  if (kind === 0) return type.neutral;
  if (type.maxCode === undefined) return random.between(-1, 1) * (kind === 1 ? 1000 : 1);
  return type.fromCode(kind === 1 ? type.maxCode * random.below(2) : random.below(type.maxCode + 1));
}

function commandsByTick(
  commands: NonNullable<DeterminismOptions['commands']>,
  players: number,
): Map<number, Command[]> {
  checkOption.that(Array.isArray(commands), 'commands', 'an array of { tick, seat, name, data }', commands);
  const byTick = new Map<number, Command[]>();
  for (const [index, command] of commands.entries()) {
    checkOption.object(`commands[${index}]`, command);
    const { tick, seat, name, data } = command;
    checkOption.integer(`commands[${index}].tick`, tick, 0, MAX_TICKS);
    checkOption.integer(`commands[${index}].seat`, seat, 0, players - 1);
    checkOption.text(`commands[${index}].name`, name, 256);
    if (!byTick.has(tick)) byTick.set(tick, []);
    byTick.get(tick)!.push({ seat, name, data: encodeValue(data, `commands[${index}].data`) });
  }
  for (const issued of byTick.values()) issued.sort((a, b) => a.seat - b.seat);
  return byTick;
}

/** One seat moves on: from free to playing, from playing to away or free, from away to playing or free. */
function changed(seating: Seating, players: number, random: Random): Seating {
  const { seats, away } = seating;
  const seat = random.below(players);
  const plus = (list: readonly number[]): number[] => [...list, seat].sort((a, b) => a - b);
  const minus = (list: readonly number[]): number[] => list.filter((other) => other !== seat);
  if (!seats.includes(seat)) return { ...seating, seats: plus(seats), joined: [seat] };
  // Somebody must be there to compute the tick.
  if (!seats.some((other) => other !== seat && isPlaying(seating, other))) return seating;
  if (random.below(2) === 0) return { ...seating, seats: minus(seats), away: minus(away), left: [seat] };
  return { ...seating, away: away.includes(seat) ? minus(away) : plus(away) };
}

function isPlaying({ seats, away }: Seating, seat: number): boolean {
  return seats.includes(seat) && !away.includes(seat);
}
