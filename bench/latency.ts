// How well round trips are predicted between hosts that have never probed each other.
import { Random } from '../src/base/random.js';
import { type Internet, internetOf, kilometres, locatorsAfter, type Probe, randomProbes } from './support/internet.js';
import { mean, quantile, sum } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

type Predict = (from: number, to: number) => number;
type Method = (internet: Internet, probes: readonly Probe[], random: Random) => Predict;

/** `wrongShare` of the hosts believe that they are where some other host is. Undefined gives none a location. */
const engine =
  (wrongShare: number | undefined): Method =>
  ({ locations }, probes, random) => {
    const believed = locations.map((location) => {
      if (wrongShare === undefined) return undefined;
      return random.next() < wrongShare ? locations[random.below(locations.length)] : location;
    });
    const locators = locatorsAfter(probes, believed, random);
    return (from, to) => locators[from]!.estimate(String(to), locators[to]!.coordinate).rttMs;
  };

/** As in its paper: two axes and a height, both constants at 0.25, and one step by the prober for each probe. */
const vivaldi: Method = ({ locations }, probes, random) => {
  const nodes = locations.map(() => ({ x: random.next(), y: random.next(), height: random.next(), error: 1 }));
  const predict: Predict = (from, to) => {
    const [a, b] = [nodes[from]!, nodes[to]!];
    return Math.hypot(a.x - b.x, a.y - b.y) + a.height + b.height;
  };
  for (const [from, to, rttMs] of probes) {
    const [a, b, predictedMs] = [nodes[from]!, nodes[to]!, predict(from, to)];
    const step = (0.25 * a.error) / (a.error + b.error);
    const push = (step * (rttMs - predictedMs)) / predictedMs;
    a.error += step * (Math.abs(rttMs - predictedMs) / rttMs - a.error);
    a.x += push * (a.x - b.x);
    a.y += push * (a.y - b.y);
    a.height = Math.max(0.1, a.height + push * (a.height + b.height));
  }
  return predict;
};

/** The straight line through all the probes. */
const distance: Method = ({ locations }, probes) => {
  const between: Predict = (from, to) => kilometres(locations[from]!, locations[to]!);
  const lengths = probes.map(([from, to]) => between(from, to));
  const [meanLength, meanMs] = [mean(lengths), mean(probes.map(([, , rttMs]) => rttMs))];
  const covariance = sum(probes.map(([, , rttMs], index) => (lengths[index]! - meanLength) * (rttMs - meanMs)));
  const slope = covariance / sum(lengths.map((length) => (length - meanLength) ** 2));
  return (from, to) => meanMs + slope * (between(from, to) - meanLength);
};

const CASES = [
  { name: '16 probes and locations', probes: 16, method: engine(0), targets: [8, 34] },
  { name: '4 probes and locations', probes: 4, method: engine(0) },
  { name: '16 probes, no locations', probes: 16, method: engine(undefined) },
  { name: '16 probes, 10% wrong locations', probes: 16, method: engine(0.1) },
  { name: 'plain Vivaldi, 16 probes', probes: 16, method: vivaldi },
  { name: 'distance alone', probes: 16, method: distance },
];

export function latency({ data, seeds = 20, progress }: Setting): Report {
  const internet = internetOf(data);
  const figures = CASES.flatMap(({ name, probes, method, targets }): Figure[] => {
    const runs = Array.from({ length: seeds }, (_, seed) => {
      progress(name, seed, seeds);
      const errorsMs = errorsOf(internet, probes, method, new Random().seed(seed));
      return [quantile(errorsMs, 0.5), quantile(errorsMs, 0.9)];
    });
    return ['median', '90th percentile'].map((statistic, index) => ({
      name: `${name}: ${statistic}`,
      value: mean(runs.map((run) => run[index]!)),
      unit: 'ms',
      atMost: data === undefined ? undefined : targets?.[index],
    }));
  });
  return { figures, notes: [`Errors, averaged over ${seeds} seeds.`, internet.credit] };
}

function errorsOf(internet: Internet, rounds: number, method: Method, random: Random): number[] {
  const probes = randomProbes(internet, rounds, random);
  const predict = method(internet, probes, random);
  const pair = (a: number, b: number): number => Math.min(a, b) * internet.rttsMs.length + Math.max(a, b);
  const probed = new Set(probes.map(([from, to]) => pair(from, to)));
  return internet.rttsMs.flatMap((row, from) =>
    row.flatMap((rttMs, to) =>
      to !== from && rttMs > 0 && !probed.has(pair(from, to)) ? Math.abs(predict(from, to) - rttMs) : [],
    ),
  );
}
