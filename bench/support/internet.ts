// Round trips between hosts all over the world. Without the public data, a generated Internet stands in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { Random } from '../../src/base/random.js';
import type { Location } from '../../src/latency/location.js';
import { Locator } from '../../src/latency/locator.js';

export interface Internet {
  readonly locations: readonly Location[];
  /** By source and destination. NaN where it is not known. */
  readonly rttsMs: readonly (readonly number[])[];
  readonly credit: string;
}

export type Probe = readonly [from: number, to: number, rttMs: number];

export function internetOf(data: string | undefined): Internet {
  if (data === undefined) return generate(new Random().seed(1));
  const read = (file: string): string[][] =>
    Papa.parse<string[]>(readFileSync(join(data, 'latency', file), 'utf8'), { skipEmptyLines: true }).data;
  const locations = read('hosts.csv')
    .slice(1)
    .map((row) => ({ latitude: Number(row[3]), longitude: Number(row[4]) }));
  const rttsMs = read('rtt.csv').map((row) => row.map(parseFloat));
  return {
    locations,
    rttsMs,
    credit: `The round trips between ${locations.length} hosts were measured by WonderNetwork.`,
  };
}

export function kilometres(a: Location, b: Location): number {
  const radians = Math.PI / 180;
  const [from, to, apart] = [a.latitude * radians, b.latitude * radians, (a.longitude - b.longitude) * radians];
  return 6371 * Math.acos(Math.min(1, Math.sin(from) * Math.sin(to) + Math.cos(from) * Math.cos(to) * Math.cos(apart)));
}

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  const keyed = items.map((item) => ({ item, key: random.next() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** In each round, every host probes one other at random. */
export function randomProbes({ rttsMs }: Internet, rounds: number, random: Random): Probe[] {
  const hosts = [...rttsMs.keys()];
  const targets = hosts.map((from) =>
    shuffled(
      hosts.filter((to) => to !== from && rttsMs[from]![to]! > 0),
      random,
    ),
  );
  return Array.from({ length: rounds }, (_, round) =>
    shuffled(hosts, random).flatMap((from): Probe[] => {
      const to = targets[from]![round];
      return to === undefined ? [] : [[from, to, rttsMs[from]![to]!]];
    }),
  ).flat();
}

/** As on a link, both ends learn the round trip and the other's coordinate of that moment, and nothing else. */
export function locatorsAfter(
  probes: readonly Probe[],
  locations: readonly (Location | undefined)[],
  random: Random,
): Locator[] {
  const locators = locations.map((location) => {
    const locator = new Locator(random);
    if (location) locator.startFrom(location);
    return locator;
  });
  for (const [from, to, rttMs] of probes) {
    const [source, target] = [locators[from]!.coordinate, locators[to]!.coordinate];
    locators[from]!.observe(String(to), target, rttMs);
    locators[to]!.observe(String(from), source, rttMs);
  }
  return locators;
}

/** Hosts crowd round a dozen centres. Each has its own access delay, and each pair of centres its own detour. */
function generate(random: Random): Internet {
  const centres = Array.from({ length: 12 }, () => [random.between(-40, 55), random.between(-165, 165)] as const);
  const detours = centres.map(() => centres.map(() => random.between(1.2, 1.8)));
  const hosts = Array.from({ length: 240 }, () => {
    const centre = Math.floor(centres.length * random.next() ** 2);
    const [latitude, longitude] = centres[centre]!;
    const location = { latitude: latitude + random.between(-8, 8), longitude: longitude + random.between(-12, 12) };
    return { centre, location, accessMs: 1 + 20 * random.next() ** 3 };
  });
  const rttsMs = hosts.map((a) =>
    hosts.map((b) => {
      const detour = detours[Math.min(a.centre, b.centre)]![Math.max(a.centre, b.centre)]!;
      return (
        (a.accessMs + b.accessMs + (detour * kilometres(a.location, b.location)) / 100) * random.between(0.97, 1.03)
      );
    }),
  );
  const credit = 'The round trips are generated; pass --data for measured ones.';
  return { locations: hosts.map(({ location }) => location), rttsMs, credit };
}
