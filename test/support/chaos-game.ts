// The game of the chaos campaign, and the oracle that judges a run of it.
//
// The state is a sum over everything that `step` has seen, and every run of a tick is written in a journal under the
// sum that it gave. So the log that survived can be read backwards from any final state, and run again offline.
import { defineGame, type Game, type StepContext, t, type Values } from 'playmesh';

const input = { who: t.int(0, 63), move: t.int(0, 15) };
const state = { original: t.bool, sum: t.i32, trail: t.plain<number[]>(() => []) };
export type ChaosGame = Game<typeof input, typeof state>;
export type ChaosInput = Values<typeof input>;

export interface Step extends Pick<StepContext, 'tick' | 'seats' | 'away' | 'commands'> {
  readonly before: number;
  readonly inputs: readonly ChaosInput[];
}

/** Each player is numbered from 1, and their input is a function of that number and the tick. */
export function inputOf(who: number, tick: number): ChaosInput {
  return { who, move: Math.imul(Math.floor(tick / (1 + (who % 7))) + who, 0x9e3779b1) >>> 28 };
}

function fold({ before, tick, seats, away, inputs, commands }: Step): number {
  let sum = before;
  const add = (word: number): void => {
    sum = Math.imul(sum ^ word, 0x2c1b3c6d);
    sum ^= sum >>> 15;
  };
  add(tick + 1);
  for (const seat of seats)
    add(((away.includes(seat) ? 32 : 0) + seat) * 1024 + inputs[seat]!.who * 16 + inputs[seat]!.move);
  for (const { seat, data } of commands) add(16 * (data as number) + seat);
  return sum;
}

export class Journal {
  readonly #steps: Map<number, Step>[] = [];

  /** `sums[tick]` is what one peer's latest run of that tick gave. */
  game(sums: number[]): ChaosGame {
    return defineGame({
      name: 'chaos',
      maxPlayers: 16,
      input,
      state,
      setup: (values, { settings }) => (values.original = settings === 'original'),
      step: (values, inputs, { tick, seats, away, commands }) => {
        // The trail repeats the sum in plain state, so a fault in either kind of state shows.
        const before = values.sum === (values.trail[0] ?? 0) ? values.sum : NaN;
        const step = { before, tick, seats, away, inputs, commands };
        sums[tick] = values.sum = fold(step);
        values.trail[0] = values.sum;
        (this.#steps[tick] ??= new Map()).set(values.sum, step);
      },
    });
  }

  /** The log that led to this sum after this tick. Undefined if it does not lead back to the start. */
  logTo(lastTick: number, lastSum: number): Step[] | undefined {
    const log: Step[] = [];
    let sum = lastSum;
    for (let tick = lastTick; tick >= 0; tick--) {
      const step = this.#steps[tick]?.get(sum);
      if (step === undefined) return undefined;
      log.push(step);
      sum = step.before;
    }
    return sum === 0 ? log.reverse() : undefined;
  }
}

/** The sum after each tick, from what the players really pressed. It takes only the seating and commands from `log`. */
export function runOffline(log: readonly Step[]): number[] {
  let before = 0;
  const owners: number[] = [];
  return log.map((step) => {
    const { tick, seats, away } = step;
    const inputs = step.inputs.map(({ who }, seat) => {
      if (!seats.includes(seat)) owners[seat] = 0;
      if (!seats.includes(seat) || away.includes(seat)) return { who: 0, move: 0 };
      // A founder who was never heard has one neutral tick. A seat changes hands only by being free in between.
      return tick === 0 && who === 0 ? { who, move: 0 } : inputOf((owners[seat] ||= who), tick);
    });
    return (before = fold({ ...step, before, inputs }));
  });
}
