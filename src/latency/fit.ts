// Finds the coordinate that best explains a peer's measurements. It is Vivaldi's springs, all pulling at once, except
// that a spring gives way when it is stretched far: a detour, a wrong location or a liar then moves little.
import { log } from '../game/math/exponential.js';
import {
  AXES,
  bend,
  chordMs,
  type Coordinate,
  LEAST_ERROR_MS,
  MOST_ERROR_MS,
  predictedRttMs,
  REACH_MS,
} from './coordinate.js';

export interface Sample {
  readonly coordinate: Coordinate;
  readonly rttMs: number;
}

const ROUNDS = 8;
/** Routes differ by this share even between ends that are placed well. */
const ROUTE_NOISE = 0.05;
/** However sure another peer claims to be, it cannot outweigh the rest. */
const LEAST_SPREAD_MS = 5;
/** A guess with no measurement behind it counts as this many. */
const GUESS_SAMPLES = 2;

export function residualMs(own: Coordinate, { coordinate, rttMs }: Sample): number {
  return rttMs - predictedRttMs(own, coordinate);
}

/** `home` is where the peer's location says that it is. Of the `starts`, the one that leads to the best fit wins. */
export function fit(
  starts: readonly Coordinate[],
  samples: readonly Sample[],
  home: Coordinate | undefined,
): Coordinate {
  const fits = starts.map((start) => relax(start, samples, home));
  const strains = fits.length > 1 ? fits.map((each) => strainOf(each, samples, home)) : [0];
  const best = fits[strains.indexOf(Math.min(...strains))]!;
  return { ...best, errorMs: errorOf(best, samples, home) };
}

function spreadMs({ coordinate, rttMs }: Sample): number {
  return Math.max(LEAST_SPREAD_MS, coordinate.errorMs) + ROUTE_NOISE * rttMs;
}

/** Least squares, reweighted in each round as for Cauchy's distribution. */
function relax(start: Coordinate, samples: readonly Sample[], home: Coordinate | undefined): Coordinate {
  const own = { ...start, position: [...start.position] };
  const { position } = own;
  for (let round = 0; round < ROUNDS; round++) {
    const pull = Array<number>(AXES).fill(0);
    let lift = 0;
    let stiffness = 0;
    for (const sample of samples) {
      const other = sample.coordinate.position;
      const residual = residualMs(own, sample);
      const weight = weightOf(residual, spreadMs(sample));
      const chord = Math.max(1e-6, chordMs(position, other));
      const slope = 4 * bend(chord) - 3;
      for (let axis = 0; axis < AXES; axis++)
        pull[axis]! += (weight * slope * residual * (position[axis]! - other[axis]!)) / chord;
      lift += weight * residual;
      stiffness += weight * slope;
    }
    if (home) {
      const weight = weightOf(chordMs(position, home.position), home.errorMs);
      for (let axis = 0; axis < AXES; axis++) pull[axis]! += weight * (home.position[axis]! - position[axis]!);
      lift += weight * (home.heightMs - own.heightMs);
      stiffness += weight;
    }
    for (let axis = 0; axis < AXES; axis++)
      position[axis] = clamp(position[axis]! + pull[axis]! / stiffness, -REACH_MS, REACH_MS);
    own.heightMs = clamp(own.heightMs + lift / stiffness / 2, 0, REACH_MS);
  }
  return own;
}

function weightOf(residual: number, spread: number): number {
  return 1 / (spread * spread + residual * residual);
}

/** What `relax` makes smaller. */
function strainOf(own: Coordinate, samples: readonly Sample[], home: Coordinate | undefined): number {
  const strain = (residual: number, spread: number): number => -log(weightOf(residual, spread));
  const fromHome = home ? strain(chordMs(own.position, home.position), home.errorMs) : 0;
  return samples.reduce((sum, sample) => sum + strain(residualMs(own, sample), spreadMs(sample)), fromHome);
}

/** The median misfit. A few measurements can always be fitted, so the error of the first guess fades only slowly. */
function errorOf(own: Coordinate, samples: readonly Sample[], home: Coordinate | undefined): number {
  const misfits = samples.map((sample) => Math.abs(residualMs(own, sample))).sort((a, b) => a - b);
  const guessMs = home?.errorMs ?? MOST_ERROR_MS;
  const errorMs =
    (GUESS_SAMPLES * guessMs + samples.length * misfits[samples.length >> 1]!) / (GUESS_SAMPLES + samples.length);
  return clamp(errorMs, LEAST_ERROR_MS, MOST_ERROR_MS - 1);
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}
