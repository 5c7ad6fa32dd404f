// The guess for an input that has not come: by default, that the last one goes on.
import { wrapThrown } from '../base/errors.js';
import type { Input, InputSchema } from '../game/input.js';
import { LOG_REACH_TICKS } from './limits.js';
import type { CreatePredictor, Predictor } from './predictor.js';
import type { SeatLog } from './seat-log.js';

/** The log is known for the ticks below `knownTicks`. */
export type Guess = (log: SeatLog, knownTicks: number, tick: number) => Input;

export const repeatLast: Guess = (log, knownTicks) => log.at(knownTicks - 1);

/** `creators` has one for each input field that is not simply repeated. */
export function guessWith(schema: InputSchema, creators: readonly (CreatePredictor | undefined)[]): Guess {
  const learners = new WeakMap<SeatLog, { predictors: (Predictor | undefined)[]; observedTicks: number }>();
  return (log, knownTicks, tick) => {
    const last = log.at(knownTicks - 1);
    try {
      const learner = learners.get(log) ?? {
        predictors: creators.map((create) => create?.()),
        observedTicks: knownTicks - 1,
      };
      learners.set(log, learner);
      const { predictors } = learner;
      for (let seen = Math.max(learner.observedTicks, knownTicks - LOG_REACH_TICKS); seen < knownTicks; seen++) {
        predictors.forEach((predictor, field) => predictor?.observe(Number(log.at(seen).values[schema.names[field]!])));
      }
      learner.observedTicks = knownTicks;
      const guess = { ...last.values };
      predictors.forEach((predictor, field) => {
        if (predictor) guess[schema.names[field]!] = predictor.predict(tick - knownTicks + 1);
      });
      return schema.sample(guess, last.commandCount, last);
    } catch (cause) {
      throw wrapThrown('predictor-threw', `A predictor threw for tick ${tick}`, cause);
    }
  };
}
