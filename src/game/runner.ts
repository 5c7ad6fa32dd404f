// Calls a game's `setup` and `step` with their context. It knows nothing of networks or rollback.
import { checkOption } from '../base/check.js';
import { wrapThrown } from '../base/errors.js';
import { decodeValue, encodeValue } from '../wire/value.js';
import type { Input } from './input.js';
import { deepFreeze } from './plain/index.js';
import { GameState } from './state.js';
import type { Game, StepContext } from './types.js';

export type Seating = Pick<StepContext, 'seats' | 'away' | 'joined' | 'left'>;

/** `data` stays encoded, so that each run of a tick gets a fresh copy that it may keep or change. */
export interface Command {
  readonly seat: number;
  readonly name: string;
  readonly data: Uint8Array;
}

export interface Emitted {
  readonly name: string;
  readonly data: Uint8Array;
  readonly to: readonly number[] | undefined;
}

/** What a tick did besides changing the state. */
export interface Outcome {
  readonly effects: readonly Emitted[];
  readonly end: { readonly result: unknown } | undefined;
}

export interface Opening {
  readonly seed: number;
  readonly seats: readonly number[];
  /** From `encodeValue`. */
  readonly settings: Uint8Array;
  /** For a state that another peer fills in: `setup` does not run, and constants stay writable. */
  readonly blank?: boolean;
}

export const NONE: readonly never[] = Object.freeze([]);
export const UNEVENTFUL: Outcome = { effects: NONE, end: undefined };

export class Runner {
  readonly state: GameState;
  /** The hash of the constant fields. Every later hash builds on it. */
  readonly baseHash: number;
  seenBy: StepContext['seenBy'] = (_, table) => table;
  readonly #game: Game;
  readonly #context: { -readonly [Key in keyof StepContext]: StepContext[Key] };
  readonly #inputs: Input['values'][] = [];
  readonly #setupOutcome: Outcome;
  #outcome = UNEVENTFUL;

  constructor(game: Game, { seed, seats, settings, blank }: Opening) {
    this.#game = game;
    this.#context = {
      tick: 0,
      seats: [...seats],
      away: [],
      joined: [],
      left: [],
      commands: [],
      settings: decodeValue(settings)?.value,
      predicting: blank === true,
      random: () => this.state.random.next(),
      emit: (name, data, options) => {
        checkOption.text("An effect's name", name, 256);
        const effect = { name, data: encodeValue(data, `the data of "${name}"`), to: options?.to?.slice() };
        this.#outcome = { ...this.#outcome, effects: [...this.#outcome.effects, effect] };
      },
      seenBy: (seat, table) => this.seenBy(seat, table),
      end: (result) => {
        this.#outcome = { ...this.#outcome, end: this.#outcome.end ?? { result } };
      },
    };
    let state: GameState | undefined;
    try {
      this.state = state = new GameState(game.state);
      this.state.random.seed(seed);
      if (!blank) this.#checkReturned(game.setup?.(this.state.values, this.#context));
      this.baseHash = blank ? 0 : this.state.sealConstants();
    } catch (cause) {
      state?.dispose();
      throw wrapThrown('setup-threw', `Setting up "${game.name}" failed`, cause);
    }
    this.#setupOutcome = this.#outcome;
    // `setup` may have moved its copy into the state. A change to this one would not roll back.
    this.#context.settings = decodeValue(settings)?.value;
    deepFreeze(this.#context.settings);
  }

  step(tick: number, seating: Seating, inputs: readonly Input[], commands: readonly Command[]): Outcome {
    const context = this.#context;
    // What the state can keep must be its own, or it would be shared on one peer and not on another.
    const copies = this.state.holdsReferences;
    context.tick = tick;
    context.seats = copies ? [...seating.seats] : seating.seats;
    context.away = copies ? [...seating.away] : seating.away;
    context.joined = copies ? [...seating.joined] : seating.joined;
    context.left = copies ? [...seating.left] : seating.left;
    context.commands = commands.length > 0 || copies ? commands.map(opened) : NONE;
    const values = copies ? [] : this.#inputs;
    for (let seat = 0; seat < inputs.length; seat++) {
      values[seat] = copies ? { ...inputs[seat]!.values } : inputs[seat]!.values;
    }
    this.#outcome = tick === 0 ? this.#setupOutcome : UNEVENTFUL;
    try {
      this.#checkReturned(this.#game.step(this.state.values, values, context));
    } catch (cause) {
      throw wrapThrown('step-threw', `The step of "${this.#game.name}" threw at tick ${tick}`, cause);
    }
    return this.#outcome;
  }

  /** Only these two are mistakes: an arrow function may return anything by accident. */
  #checkReturned(result: unknown): void {
    if (typeof result !== 'object' || result === null || result === this.state.values) return;
    if (result instanceof Promise) throw new Error('It must not be async. Load what it needs before play.');
    const fields = Object.keys(this.#game.state);
    if (fields.length > 0 && fields.every((field) => Object.hasOwn(result, field)))
      throw new Error('It returned a new state. Change the one that it is given instead.');
  }
}

function opened({ seat, name, data }: Command): StepContext['commands'][number] {
  return { seat, name, data: decodeValue(data)?.value };
}
