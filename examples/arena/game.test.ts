// The garden in the simulator: what a client is told and what not, shots under lag, and the bots.
import { hostRoom, joinRoom } from 'playmesh/room';
import { checkDeterminism, type Sim, simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { until } from '../shared/testing.js';
import { arena } from './game.js';
import { GADGETS } from './rules/fighters.js';
import { FULL_HEALTH, ROUND_TICKS } from './rules/schema.js';

const code = 'ZAP';
const LAGGY = { rttMs: 150, jitterMs: 10 };
/** The lawn is open between the first two, and a hedge stands between the first and the third. */
const [HERE, IN_THE_OPEN, BEHIND_A_HEDGE] = [
  { x: 9, y: 12 },
  { x: 15, y: 12 },
  { x: 4, y: 12 },
];
/** With room to run either way in full view of the garden's middle. */
const ON_THE_LANE = { x: 16, y: 5.5 };

const inSim = (scenario: (sim: Sim) => Promise<void>) => simulate({ seed: 1, network: LAGGY }, scenario);

async function join(sim: Sim) {
  const player = { input: () => ({}), heard: [] };
  const room = await joinRoom(await sim.connect(), arena, { code, input: (tick) => player.input(tick) });
  room.on('effectConfirmed', ({ name }) => player.heard.push(name));
  return Object.assign(player, { room, sees: (other) => room.state.fighters.has(other.room.seat) });
}

/** Two players and no bots. The host's state is the truth, so a test can put them anywhere. */
async function duel(sim: Sim, otherPlace) {
  const host = await hostRoom(await sim.connect(), arena, { code, settings: { bots: false } });
  const [viewer, other] = [await join(sim), await join(sim)];
  const truthOf = ({ room }) => host.state.fighters.row(room.seat);
  Object.assign(truthOf(viewer), HERE);
  Object.assign(truthOf(other), otherPlace);
  await sim.sleep(2500);
  return { host, viewer, other, truthOf };
}

test('the game is deterministic, with its bots and with players who come and go', () => {
  checkDeterminism(arena, { players: 2, ticks: 600, comeAndGo: true });
});

test('a player behind a hedge is neither sent nor heard, until the sensor finds them', () =>
  inSim(async (sim) => {
    const { viewer, other } = await duel(sim, BEHIND_A_HEDGE);
    other.input = () => ({ fire: true, sensor: true });
    await sim.sleep(1000);
    expect(other.heard).toContain('shot');
    expect([viewer.sees(other), viewer.heard]).toEqual([false, []]);
    expect(viewer.room.predicted.fighters.count).toBe(1);
    expect([viewer.room.state.scores.count, viewer.room.state.secrets.count]).toEqual([2, 0]);

    viewer.input = () => ({ sensor: true });
    await sim.sleep(1000);
    expect(viewer.room.state.fighters.x[other.room.seat]).toBeCloseTo(BEHIND_A_HEDGE.x, 1);
    expect(viewer.heard).toContain('shot');
    await until(sim, () => !viewer.sees(other), (1000 * GADGETS.sensor.lastsTicks) / 60);
  }));

test('a cloak hides a player in the open from sight, but not from the sensor', () =>
  inSim(async (sim) => {
    const { viewer, other } = await duel(sim, IN_THE_OPEN);
    expect(viewer.sees(other)).toBe(true);
    other.input = () => ({ cloak: true });
    await sim.sleep(700);
    expect([viewer.sees(other), other.sees(viewer), other.sees(other)]).toEqual([false, true, true]);
    viewer.input = () => ({ sensor: true });
    await sim.sleep(700);
    expect(viewer.sees(other)).toBe(true);
    expect(viewer.room.state.fighters.cloakTicks[other.room.seat]).toBeGreaterThan(0);
  }));

test.each([
  ['where it is drawn hit', 'viewer', 1, 1],
  ['where only the host has it mostly miss', 'host', 0, 0.5],
])('at 150 ms, shots at a running jelly %s', (_, whose, least, most) =>
  inSim(async (sim) => {
    const { host, viewer, other, truthOf } = await duel(sim, ON_THE_LANE);
    const { fighters } = whose === 'host' ? host.state : viewer.room.state;
    other.input = (tick) => ({ moveX: tick % 80 < 40 ? 1 : -1 });
    Object.assign(truthOf(viewer), { x: 16, y: 13 });
    truthOf(other).health = 200;
    await sim.sleep(1000);
    viewer.input = () => {
      const [own, target] = [fighters.row(viewer.room.seat), fighters.row(other.room.seat)];
      return { fire: fighters.has(other.room.seat), aim: Math.atan2(target.y - own.y, target.x - own.x) };
    };
    const takenBack = [];
    viewer.room.on('effectCancelled', (effect) => takenBack.push(effect));
    await sim.sleep(15_000);
    expect(takenBack).toEqual([]);
    const count = (name) => viewer.heard.filter((each) => each === name).length;
    expect(count('shot')).toBeGreaterThan(30);
    expect(count('hit') / count('shot')).toBeGreaterThanOrEqual(least);
    expect(count('hit') / count('shot')).toBeLessThanOrEqual(most);
  }),
);

test('every bot scores in a round, and the next round starts afresh', () =>
  inSim(async (sim) => {
    const { state } = await hostRoom(await sim.connect(), arena, { code });
    await until(sim, () => state.isBreak, (1100 * ROUND_TICKS) / 60);
    expect(Math.min(...state.scores.zaps)).toBeGreaterThan(0);
    await until(sim, () => !state.isBreak);
    expect([...state.scores.zaps]).toEqual([0, 0, 0, 0, 0, 0]);
    expect([...state.fighters.health]).toEqual(Array(6).fill(FULL_HEALTH));
  }));
