// Backpropagation through a network and its steps, and Adam to go down the slope that it finds.
import { type Layer, type Network, type Pass, slopeAt, UNITS } from '../learned/network.js';

export const LAYERS = ['recurrent', 'hidden', 'output'] as const;

/** The derivative of a loss by each weight, summed over a batch. */
export class Gradient {
  readonly recurrent: Layer;
  readonly hidden: Layer;
  readonly output: Layer;
  readonly #network: Network;
  readonly #slopes = new Float64Array(UNITS);
  readonly #below = new Float64Array(UNITS);

  constructor(network: Network) {
    this.#network = network;
    this.recurrent = new Float64Array(network.recurrent.length);
    this.hidden = new Float64Array(network.hidden.length);
    this.output = new Float64Array(network.output.length);
  }

  /** `slopes` are the loss's derivatives by the outputs of `pass`. */
  add(pass: Pass, slopes: Float64Array): void {
    const { recurrent, hidden, output } = this.#network;
    this.#descend(output, this.output, pass.hidden, slopes);
    this.#descend(hidden, this.hidden, pass.memory, this.#slopes);
    for (const step of pass.steps.toReversed()) this.#descend(recurrent, this.recurrent, step, this.#slopes);
  }

  /** Through one layer. Each layer's first `UNITS` inputs are squashed outputs, whose slopes are left in `#slopes`. */
  #descend(weights: Layer, sums: Layer, inputs: Float64Array, slopes: Float64Array): void {
    const below = this.#below.fill(0);
    const count = inputs.length;
    const width = count + 1;
    // Four rows at a time, as on the way up.
    for (let row = 0; row < slopes.length; row += 4) {
      const a = slopes[row]!;
      const b = slopes[row + 1]!;
      const c = slopes[row + 2]!;
      const d = slopes[row + 3]!;
      for (let column = 0, at = row * width; column < width; column++, at++) {
        const input = column < count ? inputs[column]! : 1;
        sums[at]! += a * input;
        sums[at + width]! += b * input;
        sums[at + 2 * width]! += c * input;
        sums[at + 3 * width]! += d * input;
        if (column >= below.length) continue;
        below[column]! +=
          a * weights[at]! + b * weights[at + width]! + c * weights[at + 2 * width]! + d * weights[at + 3 * width]!;
      }
    }
    for (let unit = 0; unit < below.length; unit++) this.#slopes[unit] = below[unit]! * slopeAt(inputs[unit]!);
  }
}

const MEAN_MEMORY = 0.9;
const SQUARE_MEMORY = 0.99;
const WEIGHT_DECAY = 0.02;
const TINY = 1e-8;

/** Kingma and Ba's optimizer, with decoupled weight decay. */
export class Adam {
  readonly #weights: Layer;
  readonly #means: Float64Array;
  readonly #squares: Float64Array;
  /** How much of each average is made of slopes, rather than of the zero that it began with. */
  #meanShare = 0;
  #squareShare = 0;

  constructor(weights: Layer) {
    this.#weights = weights;
    this.#means = new Float64Array(weights.length);
    this.#squares = new Float64Array(weights.length);
  }

  /** Moves the weights, and clears `slopes` for the next batch. */
  step(slopes: Layer, rate: number): void {
    const [weights, means, squares] = [this.#weights, this.#means, this.#squares];
    const meanShare = (this.#meanShare += (1 - MEAN_MEMORY) * (1 - this.#meanShare));
    const squareShare = (this.#squareShare += (1 - SQUARE_MEMORY) * (1 - this.#squareShare));
    for (let index = 0; index < weights.length; index++) {
      const slope = slopes[index]!;
      const mean = (means[index]! += (1 - MEAN_MEMORY) * (slope - means[index]!));
      const square = (squares[index]! += (1 - SQUARE_MEMORY) * (slope * slope - squares[index]!));
      const direction = mean / meanShare / (Math.sqrt(square / squareShare) + TINY);
      weights[index]! -= rate * (direction + WEIGHT_DECAY * weights[index]!);
    }
    slopes.fill(0);
  }
}
