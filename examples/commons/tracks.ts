// Simulated movement for `playmesh train`, which makes motion.json from it. The README has the command.
import type { Observation } from 'playmesh/motion';
import { Body, INPUTS } from './rules/body.js';
import { noise } from './rules/map.js';
import { placeWithin, Wanderer } from './rules/wanderer.js';

const TRACK_MS = 60_000;
const RANGE = 100;
/** Pages and bots move at different rates, and the model should be at home with each. */
const RATES_HZ = [10, 20, 30, 60, 20];

export const inputs = INPUTS;

export function* tracks(firstSeed = 0, count = 160): Generator<Observation[]> {
  for (let seed = firstSeed; seed < firstSeed + count; seed++) yield trackOf(seed);
}

function trackOf(seed: number): Observation[] {
  let draws = 0;
  const random = (): number => noise(seed, draws++, 0);
  const body = new Body(placeWithin(RANGE, random));
  body.isDriving = random() < 0.5;
  const wanderer = new Wanderer(body, RANGE, random);
  const track: Observation[] = [];
  for (let atMs = 0; atMs < TRACK_MS;) {
    const stepMs = (1000 / RATES_HZ[seed % RATES_HZ.length]!) * (0.9 + 0.2 * random());
    wanderer.advance(stepMs / 1000);
    atMs += stepMs;
    track.push({ atMs, x: body.x, y: body.y, inputs: body.inputs, impact: body.impact });
  }
  return track;
}
