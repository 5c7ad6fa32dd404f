// Whole matches in the simulator: scoring, rounds, the rematch, leaving, and the bot.
import { defineGame } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { checkDeterminism, type Sim, simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { joinAsBot } from '../shared/bots.js';
import { nextHashes, until } from '../shared/testing.js';
import { createBot } from './bot/bot.js';
import { platformer, type PlatformerMatch } from './game.js';
import { LEVEL_PLANS } from './rules/levels.js';
import { CHASE_TICKS } from './rules/race.js';
import { DECISIVE } from './rules/rounds.js';
import { IDLE, levelOf, Phase } from './rules/schema.js';

const GOOD = { rttMs: 20 };
const POOR = { rttMs: 120, jitterMs: 10, loss: 0.05 };
const LEVELS = LEVEL_PLANS.length;

/** The game with one more command, which puts a jelly where a test needs it. */
const withTeleport = defineGame({
  ...platformer,
  step(state, inputs, context) {
    for (const { seat, name, data } of context.commands) {
      if (name === 'teleport') Object.assign(state.jellies.row(seat), data);
    }
    platformer.step(state, inputs, context);
  },
});

async function seatBot(sim: Sim, bot = createBot()) {
  return joinAsBot(await sim.connect(), platformer, { code: 'TEST' }, bot);
}

/** Seats idle players, and waits for the first race. */
async function seatPlayers(sim: Sim, minPlayers: number, settings?: string) {
  const peers = await Promise.all(Array.from({ length: minPlayers }, () => sim.connect()));
  const join = (peer) =>
    joinMatch(peer, withTeleport, { code: 'TEST', minPlayers, settings, lateJoin: true, input: () => IDLE });
  const matches = (await Promise.all(peers.map(join))).sort((a, b) => a.seat - b.seat);
  await until(sim, () => matches[0].state.phase === Phase.race);
  return matches;
}

async function teleport(sim: Sim, match: PlatformerMatch, point: object) {
  match.command('teleport', { ...point });
  await sim.sleep(300);
}

async function finishInOrder(sim: Sim, matches: PlatformerMatch[]) {
  const { state } = matches[0];
  await until(sim, () => state.phase === Phase.race);
  for (const match of matches) await teleport(sim, match, levelOf(state).goal);
  await until(sim, () => state.phase === Phase.countdown || state.phase === Phase.podium);
}

const scores = ({ state }: PlatformerMatch) => [...state.jellies.ids()].map((seat) => state.jellies.score[seat]);

test('places and gems score, a gem only once, and a straggler is not waited for', () =>
  simulate({ seed: 1, network: GOOD }, async (sim) => {
    const [a, b, c] = await seatPlayers(sim, 3);
    const { gems, goal } = levelOf(a.state);
    await teleport(sim, c, gems[0]);
    await teleport(sim, a, gems[0]);
    await teleport(sim, b, goal);
    await teleport(sim, a, goal);
    expect(scores(c)).toEqual([3, 5, 1]);
    expect(a.state.ticksLeft).toBeLessThan(CHASE_TICKS);
    await until(sim, () => a.state.round === 1, 15_000);
    const { x } = a.state.jellies;
    expect(x[1]).toBeLessThan(x[0]);
    expect(x[0]).toBeLessThan(x[2]);
  }));

test('a jelly that falls in the water comes back at its checkpoint', () =>
  simulate({ seed: 2, network: GOOD }, async (sim) => {
    const [a, b] = await seatPlayers(sim, 2);
    const [checkpoint] = levelOf(a.state).checkpoints;
    const heard: string[] = [];
    b.on('effect', ({ name }) => heard.push(name));
    await teleport(sim, a, checkpoint);
    await teleport(sim, a, { x: 9.5, y: 17 });
    await sim.sleep(1500);
    expect({ ...b.state.jellies.row(0) }).toMatchObject(checkpoint);
    expect(heard.filter((name) => name !== 'go')).toEqual(['checkpoint', 'pop']);
  }));

test('the best score wins, and a rematch needs everyone but not the hub', () =>
  simulate({ seed: 3, network: GOOD }, async (sim) => {
    const [a, b] = await seatPlayers(sim, 2);
    sim.stopHub();
    for (let round = 0; round < LEVELS; round++) await finishInOrder(sim, [b, a]);
    expect([a.state.phase, a.state.winner]).toEqual([Phase.podium, 1]);
    a.command('rematch');
    await sim.sleep(3000);
    expect(b.state.phase).toBe(Phase.podium);
    b.command('rematch');
    await sim.sleep(500);
    expect([a.state.phase, a.state.round, scores(a), a.state.jellies.wins[1]]).toEqual([Phase.countdown, 0, [0, 0], 1]);
  }));

test('a decisive match ends on the podium with its winner, and can still be drawn once it has closed', () =>
  simulate({ seed: 3, network: GOOD }, async (sim) => {
    const [a, b] = await seatPlayers(sim, 2, DECISIVE);
    const heard: unknown[] = [];
    for (const match of [a, b]) match.on('end', ({ result }) => heard.push(result));
    const closed = new Promise((resolve) => a.on('close', resolve));
    for (let round = 0; round < LEVELS; round++) await finishInOrder(sim, [b, a]);
    await Promise.all([closed, sim.sleep(3000)]);
    expect(heard).toEqual([{ winner: 1 }, { winner: 1 }]);
    expect([a.state.phase, a.previous.jellies.has(1), a.alpha >= 0, a.stats.rollbacks >= 0]).toEqual([
      Phase.podium,
      true,
      true,
      true,
    ]);
  }));

test('a tie is broken by another round', () =>
  simulate({ seed: 4, network: GOOD }, async (sim) => {
    const [a, b] = await seatPlayers(sim, 2);
    for (const gem of levelOf(a.state).gems.slice(0, 2)) await teleport(sim, b, gem);
    for (let round = 0; round < LEVELS; round++) await finishInOrder(sim, round % 2 ? [b, a] : [a, b]);
    expect([a.state.phase, a.state.round, scores(a)]).toEqual([Phase.countdown, LEVELS, [21, 21]]);
    await finishInOrder(sim, [b, a]);
    expect([a.state.phase, a.state.winner]).toEqual([Phase.podium, 1]);
  }));

test('when a seat leaves, the rest neither see it nor wait for it', () =>
  simulate({ seed: 5, network: GOOD }, async (sim) => {
    const [a, b, c] = await seatPlayers(sim, 3);
    for (const match of [b, c]) await teleport(sim, match, levelOf(a.state).goal);
    await a.leave();
    await until(sim, () => b.state.phase === Phase.results, 3000);
    expect([...b.state.jellies.ids()]).toEqual([1, 2]);
  }));

test('a race does not wait for a player who is away, whose score is kept', () =>
  simulate({ seed: 8, network: GOOD }, async (sim) => {
    const peers = [await sim.connect(), await sim.connect()];
    const [a, b] = await Promise.all(
      peers.map((peer) => joinMatch(peer, withTeleport, { code: 'TEST', input: () => IDLE })),
    );
    await until(sim, () => a.state.phase === Phase.race);
    await teleport(sim, b, levelOf(a.state).gems[0]);
    sim.crash(peers[1]);
    await until(sim, () => a.state.jellies.row(b.seat).isAway);
    await teleport(sim, a, levelOf(a.state).goal);
    expect([a.state.phase, a.state.jellies.score[b.seat]]).toEqual([Phase.results, 1]);
  }));

test('a latecomer starts at the start of the race in progress', () =>
  simulate({ seed: 9, network: POOR }, async (sim) => {
    const [a, b] = await seatPlayers(sim, 2);
    const late = await joinMatch(await sim.connect(), withTeleport, { code: 'TEST', input: () => IDLE });
    await until(sim, () => a.state.jellies.has(late.seat));
    const { start } = levelOf(a.state);
    expect({ ...a.state.jellies.row(late.seat) }).toMatchObject({ x: start.x + late.seat, y: start.y });
    expect(new Set(await nextHashes(sim, [a, b, late])).size).toBe(1);
  }));

test('the game is deterministic while players come and go', () => {
  expect(checkDeterminism(platformer, { ticks: 2000, comeAndGo: true }).ticks).toBe(2000);
});

/** Plays to the podium, and gives each seat's place in each round. */
async function playOut(sim: Sim, match: PlatformerMatch) {
  const places: number[][] = [];
  while (match.state.phase !== Phase.podium) {
    await until(sim, () => match.state.phase === Phase.results, 70_000);
    await sim.sleep(1000);
    places.push([...match.state.jellies.place]);
    await until(sim, () => match.state.phase !== Phase.results);
  }
  return places;
}

test.each([GOOD, POOR])('the bot finishes every level at $rttMs ms, and agrees to a rematch', (network) =>
  simulate({ seed: 6, network }, async (sim) => {
    const [idler, bot] = await Promise.all([
      joinMatch(await sim.connect(), platformer, { code: 'TEST', input: () => IDLE }),
      seatBot(sim),
    ]);
    const places = await playOut(sim, idler);
    expect(places.map((round) => round[bot.seat])).toEqual(new Array(LEVELS).fill(1));
    idler.command('rematch');
    await until(sim, () => idler.state.phase === Phase.countdown, 3000);
  }),
);

test('a player who does not dawdle beats the bot, and both see the same match', () =>
  simulate({ seed: 7, network: POOR }, async (sim) => {
    const matches = await Promise.all([seatBot(sim), seatBot(sim, createBot(0))]);
    const hashes = matches.map((match) => {
      const seen: number[] = [];
      match.on('confirmed', () => seen.push(match.stats.confirmedHash));
      return seen;
    });
    await playOut(sim, matches[0]);
    expect(matches[0].state.winner).toBe(matches[1].seat);
    expect(matches[0].stats.rollbacks).toBeGreaterThan(50);
    const lastTick = Math.min(...hashes.map(({ length }) => length)) - 1;
    expect(hashes[0][lastTick]).toBe(hashes[1][lastTick]);
  }));
