// Rapier under rollback: restoring a world, freeing it, and whole matches in the simulator.
import type { World } from '@dimforge/rapier2d-deterministic-compat';
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { checkDeterminism, type Sim, simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { joinAsBot } from '../shared/bots.js';
import { nextHashes, until } from '../shared/testing.js';
import { createBot } from './bot.js';
import { football } from './game.js';
import { BALL, CRATE_SIZE, FLOOR_Y, KICK_OFF, WIDTH } from './rules/arena.js';
import { GOALS_TO_WIN } from './rules/referee.js';
import { IDLE, Phase } from './rules/schema.js';
import { bodiesOf, worldHooks } from './rules/world.js';

const POOR = { rttMs: 120, jitterMs: 10, loss: 0.05 };
const RULES = { code: 'TEST', lateJoin: true };

const seatBot = async (sim: Sim, game = football) => joinAsBot(await sim.connect(), game, RULES, createBot());
const poses = (world: World) => bodiesOf(world).map((body) => ({ ...body.translation(), angle: body.rotation() }));

function run(world: World, ticks: number) {
  for (let tick = 0; tick < ticks; tick++) world.step();
}

function countTouching(world: World, id: number) {
  const collider = bodiesOf(world)[id].collider(0);
  let touching = 0;
  world.contactPairsWith(collider, (other) => (touching += Number(collider.contactCollider(other, 0.01) !== null)));
  return touching;
}

test('a toppling stack restored in mid-contact equals the uninterrupted run 300 ticks later', () => {
  const top = KICK_OFF.length - 1;
  const original = worldHooks.create();
  run(original, 30);
  const ball = bodiesOf(original)[BALL];
  ball.setTranslation({ x: KICK_OFF[top].x - 1.3, y: FLOOR_Y - 2 * CRATE_SIZE }, true);
  ball.setLinvel({ x: 6, y: 0 }, true);
  run(original, 8);
  expect(Math.abs(bodiesOf(original)[top].angvel())).toBeGreaterThan(0.1);
  expect(countTouching(original, top)).toBeGreaterThan(0);

  const restored = worldHooks.load(worldHooks.save(original));
  for (const world of [original, restored]) run(world, 300);
  expect(poses(original)[top].y).toBeGreaterThan(KICK_OFF[top].y + CRATE_SIZE / 2);
  expect(poses(restored)).toEqual(poses(original));
  // Peers compare the bytes, so equal poses would not be enough.
  expect(Buffer.compare(worldHooks.save(restored), worldHooks.save(original))).toBe(0);
  for (const world of [original, restored]) worldHooks.dispose(world);
});

test('bytes that are no world are refused', () => {
  expect(() => worldHooks.load(new Uint8Array(40).fill(7))).toThrow(/no snapshot/);
});

test('the game is deterministic while players come and go', () => {
  expect(checkDeterminism(football, { ticks: 600, comeAndGo: true }).ticks).toBe(600);
});

test('under latency and loss, with a latecomer, nobody desyncs and every world is freed once', async () => {
  const live = new Set<World>();
  let [made, mostLive, freedTwice] = [0, 0, 0];
  const track = (world: World) => {
    made++;
    mostLive = Math.max(mostLive, live.add(world).size);
    return world;
  };
  const world = t.custom({
    create: () => track(worldHooks.create()),
    save: worldHooks.save,
    load: (bytes) => track(worldHooks.load(bytes)),
    dispose(world) {
      if (live.delete(world)) worldHooks.dispose(world);
      else freedTwice++;
    },
  });
  const counted = defineGame({ ...football, state: { ...football.state, world } });

  await simulate({ seed: 1, network: POOR }, async (sim) => {
    const desyncs: unknown[] = [];
    const seat = async () => {
      const match = await seatBot(sim, counted);
      match.on('desync', (desync) => desyncs.push(desync));
      // As drawing does, which keeps a second world.
      match.on('confirmed', ({ tick }) => void (tick % 20 === 0 && match.previous));
      return match;
    };
    const matches = await Promise.all([seat(), seat()]);
    await until(sim, () => matches[0].state.bodies.y[BALL + 6] > KICK_OFF[BALL + 6].y + 0.3);
    matches.push(await seat());
    await sim.sleep(15_000);
    expect(new Set(await nextHashes(sim, matches)).size).toBe(1);
    expect(desyncs).toEqual([]);
    for (const match of matches) expect(match.stats.rollbacks).toBeGreaterThan(30);
    await Promise.all(matches.map((match) => match.leave()));
  });
  expect(made).toBeGreaterThan(200);
  expect(mostLive).toBeLessThan(12);
  expect([live.size, freedTwice]).toEqual([0, 0]);
});

test('the bot beats an idle player, each goal is heard once, and both can ask for a rematch', () =>
  simulate({ seed: 2, network: { rttMs: 60 } }, async (sim) => {
    const peer = await sim.connect();
    const [idler, bot] = await Promise.all([joinMatch(peer, football, { ...RULES, input: () => IDLE }), seatBot(sim)]);
    const { state } = idler;
    let goalsHeard = 0;
    idler.on('effect', ({ name }) => (goalsHeard += Number(name === 'goal')));
    idler.on('effectCancelled', ({ name }) => (goalsHeard -= Number(name === 'goal')));
    await until(sim, () => state.phase === Phase.over, 200_000);
    expect([state.teams.goals[bot.seat], state.teams.wins[bot.seat]]).toEqual([GOALS_TO_WIN, 1]);
    expect(goalsHeard).toBe(GOALS_TO_WIN + state.teams.goals[idler.seat]);

    idler.command('rematch');
    await until(sim, () => state.phase === Phase.countdown, 5000);
    await sim.sleep(500);
    expect([...state.teams.goals]).toEqual([0, 0]);
    expect(state.bodies.x[BALL]).toBeCloseTo(WIDTH / 2, 1);
  }));
