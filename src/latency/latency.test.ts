import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Random } from '../base/random.js';
import { decode, encode } from '../wire/codec.js';
import { Coordinate, NOWHERE, predictedRttMs, REACH_MS } from './coordinate.js';
import { coordinateAt } from './location.js';
import { Locator } from './locator.js';

const BERLIN = { latitude: 52.5, longitude: 13.4 };
const SYDNEY = { latitude: -33.9, longitude: 151.2 };
const random = new Random().seed(1);
const places = Array.from({ length: 60 }, () => ({
  latitude: random.between(-40, 60),
  longitude: random.between(-180, 180),
}));

/** Independent of the coordinates' own geometry: the great circle, at 1.5 ms for 100 km, and two access links. */
function trueRttMs(a, b, accessMs = 4) {
  const [from, to, apart] = [a.latitude, b.latitude, a.longitude - b.longitude].map(
    (degrees) => (degrees * Math.PI) / 180,
  );
  return (
    4 + accessMs + 95.6 * Math.acos(Math.sin(from) * Math.sin(to) + Math.cos(from) * Math.cos(to) * Math.cos(apart))
  );
}

function berliner(believed, accessMs = 4) {
  const locator = new Locator(new Random().seed(2));
  if (believed) locator.startFrom(believed);
  places
    .slice(0, 20)
    .forEach((place, peer) => locator.observe(`${peer}`, coordinateAt(place), trueRttMs(BERLIN, place, accessMs)));
  return locator;
}

function worstErrorMs(locator, accessMs = 4) {
  const errorOf = (place) =>
    Math.abs(locator.estimate('new', coordinateAt(place)).rttMs - trueRttMs(BERLIN, place, accessMs));
  return Math.max(...places.slice(20).map(errorOf));
}

test.each([
  ['the right location', BERLIN],
  ['no location', undefined],
  ['a location on the other side of the world', SYDNEY],
])('measurements place a peer that starts from %s', (_, believed) => {
  expect(worstErrorMs(berliner(believed))).toBeLessThan(25);
});

test('a slow access link becomes height', () => {
  const locator = berliner(BERLIN, 60);
  expect(locator.coordinate.heightMs).toBeGreaterThan(35);
  expect(worstErrorMs(locator, 60)).toBeLessThan(25);
});

test('a measured pair is remembered, and the error falls with measurements', () => {
  const locator = berliner(undefined);
  locator.observe('detour', coordinateAt(BERLIN), 300);
  expect(locator.estimate('detour', coordinateAt(BERLIN)).rttMs).toBe(300);
  expect(locator.coordinate.errorMs).toBeLessThan(NOWHERE.errorMs / 4);
});

test('absurd coordinates drag nobody, however sure they claim to be', () => {
  const locator = berliner(BERLIN);
  const before = locator.coordinate;
  for (let lie = 0; lie < 200; lie++) {
    const position = before.position.map(() => random.between(-REACH_MS, REACH_MS));
    locator.observe(`liar ${lie % 6}`, { position, heightMs: lie % 2 ? 0 : REACH_MS, errorMs: 0 }, lie % 3 ? 1 : 900);
  }
  expect(worstErrorMs(locator)).toBeLessThan(25);
});

test('whatever decodes as a coordinate is finite, and survives the wire', () => {
  const steps = fc.array(fc.nat(20_000), { minLength: 7, maxLength: 7 });
  const bytes = steps.map((all) =>
    Uint8Array.from([
      5,
      ...all.flatMap((step, index) => (index < 6 ? [(step & 127) | 128, 1 + (step >> 8)] : [step & 127])),
    ]),
  );
  let decoded = 0;
  fc.assert(
    fc.property(fc.oneof(bytes, fc.uint8Array()), (data) => {
      const coordinate = decode(Coordinate, data);
      if (!coordinate) return;
      decoded++;
      expect(predictedRttMs(coordinate, NOWHERE)).toBeLessThan(5 * REACH_MS);
      expect(decode(Coordinate, encode(Coordinate, coordinate))).toEqual(coordinate);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(decoded).toBeGreaterThan(50);
});
