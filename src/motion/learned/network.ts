// A small recurrent network. It reads its states in order, and a hidden layer turns what it remembers into outputs.
//
// A network that is given one state is an ordinary feed-forward one. Over three, gates would have nothing to do.
import { bounded } from '../terms.js';

/** For each output, a weight for each input and then a bias. */
export type Layer = Float64Array;

export interface Shape {
  readonly steps: number;
  /** In one step. */
  readonly features: number;
  readonly outputs: number;
}

export interface Network {
  /** A feature is read as `(value - center) * gain`. */
  readonly centers: Float64Array;
  readonly gains: Float64Array;
  /** From a step's features and the memory of the step before, to the next memory. */
  readonly recurrent: Layer;
  readonly hidden: Layer;
  readonly output: Layer;
}

export const UNITS = 32;
// In standard deviations. Training has said nothing about what lies further out.
const MAX_FEATURE = 6;

/** How many numbers each part of a network holds. */
export function sizesOf({ steps, features, outputs }: Shape): Record<keyof Network, number> {
  return {
    centers: steps * features,
    gains: steps * features,
    recurrent: (features + UNITS + 1) * UNITS,
    hidden: (UNITS + 1) * UNITS,
    output: (UNITS + 1) * outputs,
  };
}

/** One run through a network. It keeps what each layer saw, which training needs. */
export class Pass {
  /** For each step, the memory before it and then its features. */
  readonly steps: Float64Array[];
  readonly memory = new Float64Array(UNITS);
  readonly hidden = new Float64Array(UNITS);
  readonly outputs: Float64Array;

  constructor({ steps, features, outputs }: Shape) {
    this.steps = Array.from({ length: steps }, () => new Float64Array(UNITS + features));
    this.outputs = new Float64Array(outputs);
  }

  /** `features` are those of each step in turn. The result is overwritten by the next run. */
  run({ centers, gains, recurrent, hidden, output }: Network, features: readonly number[]): Float64Array {
    let next = 0;
    this.memory.fill(0);
    for (const seen of this.steps) {
      seen.set(this.memory);
      for (let index = UNITS; index < seen.length; index++, next++) {
        seen[index] = bounded((features[next]! - centers[next]!) * gains[next]!, MAX_FEATURE);
      }
      squash(apply(recurrent, seen, this.memory));
    }
    squash(apply(hidden, this.memory, this.hidden));
    return apply(output, this.hidden, this.outputs);
  }
}

/** Four outputs at a time, which every layer has a multiple of: a single sum would keep waiting for itself. */
function apply(layer: Layer, inputs: Float64Array, outputs: Float64Array): Float64Array {
  const count = inputs.length;
  const width = count + 1;
  for (let row = 0; row < outputs.length; row += 4) {
    let at = row * width;
    let a = layer[at + count]!;
    let b = layer[at + count + width]!;
    let c = layer[at + count + 2 * width]!;
    let d = layer[at + count + 3 * width]!;
    for (let column = 0; column < count; column++, at++) {
      const input = inputs[column]!;
      a += layer[at]! * input;
      b += layer[at + width]! * input;
      c += layer[at + 2 * width]! * input;
      d += layer[at + 3 * width]! * input;
    }
    outputs[row] = a;
    outputs[row + 1] = b;
    outputs[row + 2] = c;
    outputs[row + 3] = d;
  }
  return outputs;
}

/** Shaped like tanh, but every engine computes it alike, so a sender knows exactly what its receivers predict. */
function squash(values: Float64Array): void {
  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    values[index] = value / Math.sqrt(1 + value * value);
  }
}

/** The derivative of `squash`, given its result. */
export function slopeAt(squashed: number): number {
  const rest = 1 - squashed * squashed;
  return rest * Math.sqrt(rest);
}
