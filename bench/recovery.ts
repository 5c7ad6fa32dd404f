// How long a crash pauses the others, and how long a reload takes.
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { type Sim, simulate } from 'playmesh/sim';
import { players } from '../test/support/tally.js';
import { quantile } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const NETWORK = { rttMs: 100, jitterMs: 5 };
const SYNCS = ['rollback', 'lockstep', 'bucket'] as const;
type Sync = (typeof SYNCS)[number];
const WATCH_MS = 5;

/** 200 KB of random doubles, which nothing could compress. */
const heavy = defineGame({
  name: 'heavy',
  maxPlayers: 4,
  input: { press: t.bool },
  state: { noise: t.table(25_000, { value: t.f64 }), presses: t.table(4, { total: t.u32 }) },
  setup({ noise }, { random }) {
    for (let id = 0; id < noise.value.length; id++) noise.value[id] = random();
  },
  step({ presses }, inputs, { seats }) {
    for (const seat of seats) if (inputs[seat]!.press) presses.total[seat]!++;
  },
});

/** The longest time for which a survivor computes no new tick. */
async function pauseMs(sim: Sim, seed: number, sync: Sync): Promise<number> {
  const group = await players(sim, 2 + (seed % 3), { options: () => ({ sync }) });
  await sim.sleep(2000 + 7 * seed);
  sim.crash(group.splice(seed % group.length, 1)[0]!.peer);
  const watched = group.map(({ match }) => ({ match, ticks: match.ticks, movedAtMs: sim.nowMs }));
  let longestMs = 0;
  for (const endMs = sim.nowMs + 5000; sim.nowMs < endMs;) {
    await sim.sleep(WATCH_MS);
    for (const each of watched) {
      longestMs = Math.max(longestMs, sim.nowMs - each.movedAtMs);
      if (each.match.ticks > each.ticks) [each.ticks, each.movedAtMs] = [each.match.ticks, sim.nowMs];
    }
  }
  return longestMs;
}

/** From the reload until the player has its match, and another has confirmed a tick with its new input. */
async function reloadMs(sim: Sim, seed: number, sync: Sync): Promise<number> {
  const peers = await Promise.all(Array.from({ length: 2 + (seed % 3) }, () => sim.connect()));
  const rules = { code: 'RELOAD', sync, minPlayers: peers.length };
  const [first, witness] = await Promise.all(
    peers.map((peer) => joinMatch(peer, heavy, { ...rules, input: () => ({}) })),
  );
  await sim.sleep(2000 + 7 * seed);
  const startMs = sim.nowMs;
  const counts = new Promise<void>((resolve) =>
    witness!.on('confirmed', ({ inputs }) => inputs[first!.seat]!.press && resolve()),
  );
  await joinMatch(await sim.connect({ as: peers[0]! }), heavy, { ...rules, input: () => ({ press: true }) });
  await counts;
  return sim.nowMs - startMs;
}

export async function recovery({ seeds = 30, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  for (const [name, measure, atMost] of [
    ["a crash's pause", pauseMs, 1500],
    ['a reload', reloadMs, 2000],
  ] as const) {
    for (const sync of SYNCS) {
      const times: number[] = [];
      for (let seed = 1; seed <= seeds; seed++) {
        progress(`${name}, ${sync}`, seed - 1, seeds);
        times.push(await simulate({ seed, network: NETWORK, timeLimitMs: 60_000 }, (sim) => measure(sim, seed, sync)));
      }
      figures.push(
        { name: `${name}, ${sync}: median`, value: quantile(times, 0.5), unit: 'ms' },
        { name: `${name}, ${sync}: longest`, value: quantile(times, 1), unit: 'ms', atMost },
      );
    }
  }
  const method = `${seeds} seeds each, 2 to 4 players, at 100 ms with 5 ms of jitter, and as far from the hub. A reload fetches 200 KB.`;
  return { figures, notes: [method] };
}
