// Guessing an input that has not arrived. Each field of each remote seat has a predictor of its own.

/** A boolean field is seen as 0 and 1. A guess may be any number; it is made valid like any input. */
export interface Predictor {
  /** Called with the field's value at each tick, in order, as it becomes known. */
  observe(value: number): void;
  /** The value `ticksAhead` ticks after the last one observed; 1 is the next. */
  predict(ticksAhead: number): number;
}

export type CreatePredictor = () => Predictor;
