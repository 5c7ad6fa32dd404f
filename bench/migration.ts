// How a room comes through its host's crash, and whether regions keep every row once.
import { defineGame, t } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { type Sim, simulate } from 'playmesh/sim';
import { Census, hostWorld, lostMotes, moteWorld } from '../test/support/regions.js';
import { quantile } from './support/measure.js';
import type { Report, Setting } from './support/report.js';

const SEEDS = 200;
const NETWORK = { rttMs: 100, jitterMs: 10, loss: 0.01 };
const CROSSINGS = 10_000;
const TICK_MS = 1000 / 60;
const GIVE_UP_MS = 10_000;

const game = defineGame({
  name: 'relay race',
  maxPlayers: 6,
  input: { isAfterCrash: t.bool },
  state: { clock: t.u32, runners: t.table(6, { x: t.real(0, 10_000, 16) }), resumed: t.table(6, { is: t.bool }) },
  // Nobody predicts `resumed`, so it shows on a screen only once a host has played the input and told of it.
  owner: (_, field, id) => (field === 'runners' ? id : -1),
  step(state, inputs, { joined, seats, random }) {
    state.clock++;
    for (const seat of joined) for (const table of [state.runners, state.resumed]) table.spawn(seat);
    for (const seat of seats) {
      state.runners.x[seat]! += random();
      if (inputs[seat]!.isAfterCrash) state.resumed.is[seat] = 1;
    }
  },
});

async function crash(sim: Sim, seed: number): Promise<{ resumeMs: number; undoneMs: number }> {
  const server = await sim.connect();
  let isAfterCrash = false;
  const input = (): { isAfterCrash: boolean } => ({ isAfterCrash });
  const host = await hostRoom(server, game, { code: 'RACE', ...(seed % 2 === 0 && { input }) });
  const peers = await Promise.all(Array.from({ length: 2 + (seed % 4) }, () => sim.connect()));
  const rooms = await Promise.all(
    peers.map((peer, place) => joinRoom(peer, game, { code: 'RACE', input, predict: place !== 1 })),
  );
  let resumedAtTick = Infinity;
  for (const room of rooms) room.on('host', ({ tick }) => (resumedAtTick = Math.min(resumedAtTick, tick)));
  await sim.sleep(2000 + ((seed * 379) % 6000));
  sim.crash(server);
  isAfterCrash = true;
  const crashedAtMs = sim.nowMs;
  while (!rooms.every(({ state, seat }) => state.resumed.is[seat]) && sim.nowMs - crashedAtMs < GIVE_UP_MS)
    await sim.sleep(5);
  if (new Set(rooms.map((room) => room.host)).size > 1) throw new Error(`Seed ${seed} ended with two hosts.`);
  return { resumeMs: sim.nowMs - crashedAtMs, undoneMs: Math.abs(host.ticks - resumedAtTick) * TICK_MS };
}

async function cross(sim: Sim): Promise<{ census: Census; lost: number }> {
  const census = new Census();
  await hostWorld(sim, moteWorld(census));
  while (census.crossings < CROSSINGS && sim.nowMs < 600_000) await sim.sleep(1000);
  return { census, lost: await lostMotes(sim, census) };
}

export async function migration({ seeds = SEEDS, progress }: Setting): Promise<Report> {
  const crashes = [];
  for (let seed = 1; seed <= seeds; seed++) {
    progress('crashes', seed, seeds);
    crashes.push(await simulate({ seed, network: NETWORK }, (sim) => crash(sim, seed)));
  }
  const [resumesMs, undoneMs] = [crashes.map((each) => each.resumeMs), crashes.map((each) => each.undoneMs)];
  const { census, lost } = await simulate({ seed: 1, network: { ...NETWORK, loss: 0.05, duplicate: 0.01 } }, cross);
  return {
    figures: [
      { name: 'play resumes: median', value: quantile(resumesMs, 0.5), unit: 'ms' },
      { name: 'play resumes: longest', value: quantile(resumesMs, 1), unit: 'ms', atMost: 2000 },
      { name: 'undone: most', value: quantile(undoneMs, 1), unit: 'ms', atMost: 250 },
      { name: 'regions: crossings', value: census.crossings, unit: 'rows', atLeast: CROSSINGS },
      { name: 'regions: steps computed twice', value: census.faults, unit: 'steps', atMost: 0 },
      { name: 'regions: lost', value: lost, unit: 'rows', atMost: 0 },
    ],
    notes: [
      `${seeds} seeds with 2 to 5 clients, at 100 ms with 10 ms of jitter and 1% loss, and as far from the hub.`,
      "Play has resumed when every client's screen shows that a new host has played its input.",
      'Four regions at 5% loss. Each step of each row is checked against its last, wherever that was computed.',
    ],
  };
}
