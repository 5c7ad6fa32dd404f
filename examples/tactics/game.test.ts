// Battles in the simulator: orders, hostile commands, pending orders, latecomers, the bot and the rematch.
import { joinMatch } from 'playmesh/match';
import { checkDeterminism, type Sim, simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { nextHashes, until } from '../shared/testing.js';
import { Commander } from './commander.js';
import { siege } from './game.js';
import { FIRST_ARMY } from './rules/battle.js';
import { HOMES, SITES } from './rules/map.js';
import { postings, readOrder } from './rules/orders.js';
import { potsHeldBy } from './rules/pots.js';
import { Phase } from './rules/schema.js';

const POOR = { rttMs: 120, jitterMs: 10, loss: 0.05 };
const NEIGHBOUR = 11;

const HOSTILE = [
  undefined,
  null,
  'all',
  { to: 1 },
  { from: 10, to: 1 },
  { from: { length: 1, 0: 10 }, to: 1 },
  { from: [10], to: -1 },
  { from: [10], to: SITES.length },
  { from: [10], to: 1.5 },
  { from: [10], to: NaN },
  { from: [10], to: '1' },
  { from: [10, '__proto__'], to: 1 },
  { from: new Array(1000).fill(10), to: 1 },
];

async function join(sim: Sim, autopilot = false) {
  const input = () => ({ autopilot });
  return joinMatch(await sim.connect(), siege, { code: 'TEST', sync: 'bucket', lateJoin: true, input });
}

async function seatTwo(sim: Sim) {
  return (await Promise.all([join(sim), join(sim)])).sort((a, b) => a.seat - b.seat);
}

test('only a well-formed order is read', () => {
  expect(readOrder({ name: 'send', data: { from: [10], to: 1, seat: 1 } })).toEqual({ from: [10], to: 1 });
  expect(readOrder({ name: 'other', data: { from: [10], to: 1 } })).toBeUndefined();
  expect(HOSTILE.filter((data) => readOrder({ name: 'send', data }))).toEqual([]);
});

test("hostile commands change nothing, and nobody can order another's jellies", () =>
  simulate({ seed: 1, network: POOR }, async (sim) => {
    const [a, b] = await seatTwo(sim);
    for (const data of HOSTILE) a.command('send', data);
    a.command('send', { from: [HOMES[1]], to: 1, seat: 1 });
    a.command('rematch');
    await until(sim, () => b.state.phase === Phase.battle && a.pending.commands.length === 0);
    for (const seat of [0, 1]) expect(postings(b.state, seat)[HOMES[seat]]).toBe(b.state.players.army[seat]);
    expect(new Set(await nextHashes(sim, [a, b])).size).toBe(1);
  }));

test('an order shows at once, never flickers while its bucket is awaited, and takes the pot', () =>
  simulate({ seed: 2, network: POOR }, async (sim) => {
    const [a, b] = await seatTwo(sim);
    await until(sim, () => a.state.phase === Phase.battle);
    const commander = new Commander(a);
    commander.pick(HOMES[0]);
    commander.pick(NEIGHBOUR);
    expect(postings(a.state, 0)[NEIGHBOUR]).toBe(0);
    for (let ms = 0; ms < 600; ms += 5) {
      expect(commander.postings[NEIGHBOUR]).toBeGreaterThanOrEqual(FIRST_ARMY);
      await sim.sleep(5);
    }
    expect(commander.pendingOrders).toEqual([]);
    await until(sim, () => b.state.pots.owner[NEIGHBOUR] === 0, 5000);
  }));

test("a latecomer gets an army, and a leaver's goes with them", () =>
  simulate({ seed: 3, network: POOR }, async (sim) => {
    const [a, b] = await seatTwo(sim);
    await until(sim, () => a.state.phase === Phase.battle);
    const late = await join(sim);
    await until(sim, () => a.state.players.army[late.seat] >= FIRST_ARMY);
    expect(new Set(await nextHashes(sim, [a, b, late])).size).toBe(1);
    await b.leave();
    await until(sim, () => !a.state.players.has(1));
    expect([potsHeldBy(a.state, 1), postings(a.state, 1)[HOMES[1]], a.state.phase]).toEqual([0, 0, Phase.battle]);
  }));

test('the bot beats an idle player with hundreds of units, and agrees to a rematch', () =>
  simulate({ seed: 4, network: POOR }, async (sim) => {
    const [idler, bot] = await Promise.all([join(sim), join(sim, true)]);
    const { state } = idler;
    await until(sim, () => state.units.count > 300, 60_000);
    await until(sim, () => state.phase === Phase.over, 200_000);
    expect([state.winner, state.players.wins[bot.seat]]).toEqual([bot.seat, 1]);
    expect(idler.stats.rollbacks).toBe(0);
    idler.command('rematch');
    await until(sim, () => state.phase === Phase.countdown, 3000);
    expect([state.units.count, potsHeldBy(state, bot.seat)]).toEqual([2 * FIRST_ARMY, 1]);
  }));

test('the game is deterministic while players come and go', () => {
  const commands = HOMES.map((home, seat) => ({ tick: 5, seat, name: 'send', data: { from: [home], to: 7 } }));
  expect(checkDeterminism(siege, { ticks: 900, commands, comeAndGo: true }).ticks).toBe(900);
});
