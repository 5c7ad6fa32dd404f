// Plays a recorded trace to predictors, one for each field, and counts what their guesses would cost a match.
import type { CreatePredictor, Predictor } from '../../src/sync/predictor.js';

/** The values of an input's fields, tick by tick. */
export type Trace = readonly (readonly number[])[];

export interface Cost {
  /** The ticks that were guessed, and those at which any field of the guess was wrong. */
  guesses: number;
  wrong: number;
  rollbacks: number;
  recomputedTicks: number;
}

export const repeatLast: CreatePredictor = () => {
  let last = 0;
  return { observe: (value) => void (last = value), predict: () => last };
};

/** Inputs arrive `lateTicks` late, so the newest tick is always guessed that far ahead. Each trace starts afresh. */
export function costOf(traces: readonly Trace[], create: CreatePredictor, lateTicks: number): Cost {
  const cost: Cost = { guesses: 0, wrong: 0, rollbacks: 0, recomputedTicks: 0 };
  for (const trace of traces) {
    const predictors = (trace[0] ?? []).map(create);
    /** The guess that each tick was last computed with. */
    const used: number[][] = [];
    for (let arrived = 0; arrived + lateTicks < trace.length; arrived++) {
      const input = trace[arrived]!;
      predictors.forEach((predictor, field) => predictor.observe(input[field]!));
      if (used[arrived] !== undefined && !same(used[arrived]!, input)) {
        // The tick that arrived is computed again, and so are those after it, under new guesses.
        cost.rollbacks++;
        cost.recomputedTicks += lateTicks;
        for (let ahead = 1; ahead < lateTicks; ahead++) used[arrived + ahead] = guess(predictors, ahead);
      }
      const newest = (used[arrived + lateTicks] = guess(predictors, lateTicks));
      cost.guesses++;
      if (!same(newest, trace[arrived + lateTicks]!)) cost.wrong++;
    }
  }
  return cost;
}

function guess(predictors: readonly Predictor[], ticksAhead: number): number[] {
  return predictors.map((predictor) => predictor.predict(ticksAhead));
}

function same(a: readonly number[], b: readonly number[]): boolean {
  return a.every((value, field) => value === b[field]);
}
