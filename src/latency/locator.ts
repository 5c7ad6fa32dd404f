// What one peer knows of round trips: its own coordinate, and the pairs that it has measured. It touches no network.
import type { Env } from '../base/env.js';
import { type Random, randomOf } from '../base/random.js';
import { Recent } from '../base/recent.js';
import type { PeerId } from '../wire/certificate.js';
import {
  chordMs,
  type Coordinate,
  type Estimate,
  isKnown,
  LEAST_ERROR_MS,
  NOWHERE,
  predictedRttMs,
  predictionErrorMs,
} from './coordinate.js';
import { fit, residualMs, type Sample } from './fit.js';
import { coordinateAt, type Location } from './location.js';

/** One for each peer, so that nobody gains weight by being measured often. */
const MAX_SAMPLES = 64;
/** Peers this near to each other are mostly reached by the same cables. */
const VICINITY_MS = 20;
/** The coordinates' own word counts as this much of a measurement in the very same place. */
const COORDINATE_WEIGHT = 0.25;

const locators = new WeakMap<Env, Locator>();

/** All features of a peer share one, so that each gains by the others' links. */
export function locatorOf(env: Env): Locator {
  const locator = locators.get(env) ?? new Locator(randomOf(env));
  locators.set(env, locator);
  return locator;
}

export class Locator {
  coordinate = NOWHERE;
  readonly #random: Random;
  /** Oldest first. */
  readonly #samples = new Recent<PeerId, Sample>(MAX_SAMPLES);
  #home: Coordinate | undefined;

  constructor(random: Random) {
    this.#random = random;
  }

  /** Only a hint: measurements that contradict it win. */
  startFrom(location: Location): void {
    const home = (this.#home = coordinateAt(location));
    this.coordinate = this.#samples.size === 0 ? home : fit([home, this.coordinate], [...this.#samples.values()], home);
  }

  observe(peer: PeerId, coordinate: Coordinate, rttMs: number): void {
    this.remember(peer, coordinate, rttMs);
    this.refit();
  }

  /** For many measurements at once, with one `refit` after them. */
  remember(peer: PeerId, coordinate: Coordinate, rttMs: number): void {
    this.#samples.set(peer, { coordinate, rttMs });
  }

  refit(): void {
    const samples = [...this.#samples.values()];
    const nearest = samples.reduce((best, sample) => (sample.rttMs < best.rttMs ? sample : best));
    // Springs alone would not carry a peer across the globe, so it also tries a fresh start beside its nearest.
    const starts = isKnown(this.coordinate) ? [this.#nudged(this.coordinate, 1)] : [];
    starts.push(this.#nudged({ ...nearest.coordinate, heightMs: nearest.rttMs / 4 }, nearest.rttMs / 4));
    this.coordinate = fit(starts, samples, this.#home);
  }

  /** As last measured. */
  sampleOf(peer: PeerId): Sample | undefined {
    return this.#samples.get(peer);
  }

  /** Where the coordinates were wrong about the peers in the other's vicinity, they are taken to be wrong about it too. */
  estimate(peer: PeerId, other: Coordinate): Estimate {
    const remembered = this.#samples.get(peer);
    if (remembered) return { rttMs: remembered.rttMs, errorMs: LEAST_ERROR_MS };
    const errorMs = predictionErrorMs(this.coordinate, other);
    let correctionMs = 0;
    let weights = COORDINATE_WEIGHT;
    for (const sample of this.#samples.values()) {
      const apart = chordMs(sample.coordinate.position, other.position) / VICINITY_MS;
      const residual = residualMs(this.coordinate, sample);
      const weight = 1 / (1 + apart * apart) ** 2 / (1 + (residual / (4 * errorMs)) ** 2);
      correctionMs += weight * residual;
      weights += weight;
    }
    return { rttMs: Math.max(0, predictedRttMs(this.coordinate, other) + correctionMs / weights), errorMs };
  }

  /** Peers in one place, or in one plane, could never push each other out of it. */
  #nudged(coordinate: Coordinate, byMs: number): Coordinate {
    return { ...coordinate, position: coordinate.position.map((ms) => ms + this.#random.between(-byMs, byMs)) };
  }
}
