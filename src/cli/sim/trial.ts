// One seeded trial of a user's game: a match of random inputs on a bad network, with one fault in the middle.
import { Random } from '../../base/random.js';
import { InputSchema } from '../../game/input.js';
import type { Fields, Game, Scalars } from '../../game/types.js';
import { tickRateOf } from '../../game/define.js';
import { joinMatch } from '../../match/join.js';
import type { Match, Sync } from '../../match/types.js';
import type { Peer } from '../../peer/types.js';
import { randomPlayers } from '../../sim/determinism-script.js';
import { simulate } from '../../sim/simulate.js';
import type { LinkConditions, Sim } from '../../sim/types.js';
import { drawCommand, type SampleCommand } from './sample-commands.js';

const FAULTS = ['none', 'outage', 'freeze', 'reload', 'blocked path', 'new address'] as const;
const FAULT_MS = 3000;
const LOOK_EVERY_MS = 100;
/** After the time that was asked for, in which a match that has got over its fault must be moving. */
const LAST_LOOK_MS = 10_000;

export interface Plan {
  readonly players: number;
  readonly seconds: number;
  readonly sync: Sync;
  readonly settings: unknown;
  readonly commands: readonly SampleCommand[];
  /** Round trips between sites, from which each trial draws its players'. */
  readonly latencies: readonly (readonly number[])[] | undefined;
}

export interface Trial {
  readonly seed: number;
  /** Between the two who are farthest apart. */
  readonly rttMs: number;
  readonly loss: number;
  readonly fault: (typeof FAULTS)[number];
  readonly failure: string | null;
  /** These are of the time before the fault, and means over the players. 1 is full speed. */
  readonly speed: number;
  readonly rollbacksPerSecond: number;
  readonly recomputedPerTick: number;
  readonly uploadBytesPerSecond: number;
  /** By the real clock. */
  readonly stepMs: number;
}

type Figures = Pick<Trial, 'speed' | 'rollbacksPerSecond' | 'recomputedPerTick' | 'uploadBytesPerSecond'>;

interface Seat {
  peer: Peer;
  match: Match<Scalars, Fields>;
}

export async function runTrial(game: Game, plan: Plan, seed: number): Promise<Trial> {
  const random = new Random().seed(seed, 2);
  const { rttMs, loss, network } = drawNetwork(plan, random);
  const fault = plan.players > 1 ? FAULTS[seed % FAULTS.length]! : 'none';
  const inputOf = randomPlayers(new InputSchema(game.input), random);
  const cost = { steps: 0, ms: 0 };
  const timed: Game = {
    ...game,
    step(...args) {
      const startMs = performance.now();
      game.step(...args);
      cost.ms += performance.now() - startMs;
      cost.steps++;
    },
  };
  let figures: Figures = { speed: 0, rollbacksPerSecond: 0, recomputedPerTick: 0, uploadBytesPerSecond: 0 };
  const failures: string[] = [];

  await simulate({ seed, network }, async (sim) => {
    let isOver = false as boolean;
    const { sync, settings, players: minPlayers } = plan;
    const sit = async (peer: Peer, seat: number): Promise<Seat> => {
      peer.on('error', ({ message }) => failures.push(message));
      const match = await joinMatch(peer, timed, {
        code: 'TRIAL',
        sync,
        settings,
        minPlayers,
        input: (tick) => inputOf(tick, seat) as object,
      });
      match.on('desync', ({ tick, paths }) =>
        failures.push(
          `The players' states differ at tick ${tick}, in ${paths.join(', ') || 'no field that could be named'}.`,
        ),
      );
      match.on('error', ({ code, message }) => code === 'match-over' || failures.push(message));
      match.on('end', () => (isOver = true));
      return { peer, match };
    };
    const peers = await Promise.all(Array.from({ length: minPlayers }, () => sim.connect()));
    const seats = await Promise.all(peers.map(sit));
    const play = async (ms: number): Promise<void> => {
      for (const endMs = sim.nowMs + ms; sim.nowMs < endMs && !isOver && failures.length === 0;) {
        for (const { match } of seats) {
          const command = drawCommand(plan.commands, LOOK_EVERY_MS, random);
          if (command) match.command(command.name, command.data);
        }
        await sim.sleep(LOOK_EVERY_MS);
      }
    };
    const measure = meter(sim, seats, tickRateOf(game));
    await play(plan.seconds * 500);
    figures = measure();
    if (isOver || failures.length > 0) return;
    const victim = random.below(seats.length);
    await inflict(sim, fault, seats[victim]!.peer, seats.at(victim - 1)!.peer, play);
    if (fault === 'reload') {
      const again = await sit(await sim.connect({ as: seats[victim]!.peer }), victim).catch((error: unknown) =>
        isOver ? undefined : Promise.reject(error as Error),
      );
      if (again) seats[victim] = again;
    }
    await play(plan.seconds * 500);
    const ticks = seats.map(({ match }) => match.confirmedTicks);
    const isStuck = (): boolean => !isOver && seats.some(({ match }, seat) => match.confirmedTicks === ticks[seat]);
    for (const endMs = sim.nowMs + LAST_LOOK_MS; isStuck() && sim.nowMs < endMs;) await sim.sleep(LOOK_EVERY_MS);
    if (isStuck()) failures.push(`The match stood still for ${LAST_LOOK_MS / 1000} s, at tick ${Math.min(...ticks)}.`);
  }).catch((error: unknown) => failures.push(error instanceof Error ? error.message : String(error)));
  return {
    seed,
    rttMs,
    loss,
    fault,
    failure: failures[0] ?? null,
    ...figures,
    stepMs: cost.ms / Math.max(1, cost.steps),
  };
}

function drawNetwork(
  { players, latencies }: Plan,
  random: Random,
): { rttMs: number; loss: number; network: (from: number, to: number) => LinkConditions } {
  const loss = [0, 0.01, 0.02, 0.05][random.below(4)]!;
  const sites = drawSites(players, latencies?.length ?? 1, random);
  const evenRttMs = 20 + random.below(231);
  // A peer that reloads has a new number, and is put at some player's site.
  const rttOf = (from: number, to: number): number =>
    latencies?.[sites[from % players]!]?.[sites[to % players]!] ?? evenRttMs;
  const rttMs = Math.max(...sites.flatMap((_, from) => sites.map((_, to) => rttOf(from, to))));
  return { rttMs, loss, network: (from, to) => ({ rttMs: rttOf(from, to), jitterMs: rttOf(from, to) / 10, loss }) };
}

/** Players share a site, and so have no latency between them, only once all are taken. */
function drawSites(players: number, siteCount: number, random: Random): number[] {
  let free: number[] = [];
  return Array.from({ length: players }, () => {
    if (free.length === 0) free = Array.from({ length: siteCount }, (_, site) => site);
    return free.splice(random.below(free.length), 1)[0]!;
  });
}

/** Gives a function that tells how play has gone since. */
function meter(sim: Sim, seats: readonly Seat[], tickRate: number): () => Figures {
  const totals = (): number[] =>
    [
      ({ match }: Seat) => match.ticks,
      ({ match }: Seat) => match.stats.rollbacks,
      ({ match }: Seat) => match.stats.recomputedTicks,
      ({ peer }: Seat) => sim.traffic(peer).bytesSent,
    ].map((read) => seats.reduce((sum, seat) => sum + read(seat), 0) / seats.length);
  const [before, startMs] = [totals(), sim.nowMs];
  return () => {
    const [ticks = 0, rollbacks = 0, recomputed = 0, bytes = 0] = totals().map((total, at) => total - before[at]!);
    const seconds = Math.max(1, sim.nowMs - startMs) / 1000;
    return {
      speed: ticks / seconds / tickRate,
      rollbacksPerSecond: rollbacks / seconds,
      recomputedPerTick: recomputed / Math.max(1, ticks),
      uploadBytesPerSecond: bytes / seconds,
    };
  };
}

async function inflict(
  sim: Sim,
  fault: Trial['fault'],
  victim: Peer,
  other: Peer,
  play: (ms: number) => Promise<void>,
): Promise<void> {
  if (fault === 'freeze') sim.suspend(victim, FAULT_MS);
  else if (fault === 'blocked path') sim.block(victim, other);
  else if (fault === 'new address') sim.changeAddress(victim);
  else if (fault === 'outage') {
    sim.partition([victim]);
    await play(FAULT_MS);
    sim.heal();
  }
}
