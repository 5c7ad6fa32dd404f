// Statistics and clocks for benchmarks.

export function quantile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? 0;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/**
 * The median cost of each contestant, in microseconds. A contestant runs once and returns what that cost in
 * milliseconds. They take turns in short rounds, so that a change in the machine's load touches all alike.
 */
export function race<Name extends string>(
  contestants: Record<Name, () => number>,
  rounds = 31,
  roundMs = 25,
): Record<Name, number> {
  const entries = Object.entries<() => number>(contestants).map(([name, run]) => ({
    name,
    run,
    costs: [] as number[],
  }));
  const warmUpRounds = 8;
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const { run, costs } of entries) {
      let totalMs = 0;
      let runs = 0;
      for (const endMs = performance.now() + roundMs; performance.now() < endMs; runs++) totalMs += run();
      if (round >= 0) costs.push((1000 * totalMs) / runs);
    }
  }
  return Object.fromEntries(entries.map(({ name, costs }) => [name, quantile(costs, 0.5)])) as Record<Name, number>;
}

export function timeMs(run: () => unknown): number {
  const startMs = performance.now();
  run();
  return performance.now() - startMs;
}

/** What is still reachable, buffers included. */
export function liveBytes(): number {
  if (globalThis.gc === undefined) throw new Error('Run Node with --expose-gc, as `npm run bench` does.');
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

export function deviationOf(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}
