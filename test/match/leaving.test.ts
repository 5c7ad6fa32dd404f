// Seats that leave or crash, and how the rest agree on their last tick.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, players, scripted, sit } from '../support/tally.js';

const LINK = { rttMs: 80, jitterMs: 10 };
const DEAD = { rttMs: 80, loss: 1 };
const restless = { options: (seat) => ({ input: scripted(seat, 1), holdSeatMs: 0 }) };

function expectSameLeaves(group, seats) {
  expect(
    group[0]
      .saw('leave')
      .map(({ seat }) => seat)
      .sort(),
  ).toEqual(seats);
  for (const { saw } of group) expect(saw('leave')).toEqual(group[0].saw('leave'));
  expect(disagreement(group, group[0].saw('leave').at(-1).tick + 60)).toBeUndefined();
}

test.each(['match.leave', 'peer.close'])('after %s the others play on with hardly a pause', (how) =>
  simulate({ seed: 1, network: LINK }, async (sim) => {
    const [leaver, ...rest] = await players(sim, 3);
    await sim.sleep(1000);
    await (how === 'match.leave' ? leaver.match.leave() : leaver.peer.close());
    await sim.sleep(2000);
    expectSameLeaves(rest, [0]);
    expect(rest[0].match.stats.stalledTicks).toBeLessThan(5);
    expect(rest[0].match.roster.map(({ seat }) => seat)).toEqual([1, 2]);
    expect(leaver.saw('close')).toHaveLength(1);
  }),
);

test("with the hub gone, a crashed seat's last inputs and commands reach those who missed them", () =>
  simulate({ seed: 2, network: LINK }, async (sim) => {
    const [a, b, c] = await players(sim, 3, restless);
    sim.stopHub();
    await sim.sleep(1000);
    sim.setNetwork((from, to) => (from === 2 && to === 1 ? DEAD : LINK));
    c.match.command('last words', 'adieu');
    await sim.sleep(100);
    sim.crash(c.peer);
    await sim.sleep(500);
    const reached = a.match.confirmedTicks;
    expect(reached).toBeGreaterThan(b.match.confirmedTicks + 2);
    await sim.sleep(3000);
    expectSameLeaves([a, b], [2]);
    expect(a.saw('leave')[0].tick).toBeGreaterThanOrEqual(reached);
    expect(b.runs.commands.flat()).toEqual([{ seat: 2, name: 'last words', data: 'adieu' }]);
  }));

test('the survivors agree when another crashes while they are agreeing', async () => {
  for (let seed = 0; seed < 40; seed++) {
    await simulate({ seed, network: { ...LINK, loss: 0.1 } }, async (sim) => {
      const [a, b, c, d] = await players(sim, 4, restless);
      await sim.sleep(500);
      sim.setNetwork((from, to) => (from === 2 && to !== 0 ? DEAD : { ...LINK, loss: 0.1 }));
      await sim.sleep(100);
      sim.crash(c.peer);
      await sim.sleep(900 + 10 * seed);
      sim.crash(a.peer);
      await sim.sleep(4000);
      expectSameLeaves([b, d], [0, 2]);
    });
  }
});

test('a peer that leaves twice over a dead link can join again', () =>
  simulate({ seed: 3, network: LINK }, async (sim) => {
    const [a, b] = await Promise.all([0, 1].map(async () => sit(await sim.connect())));
    await sim.sleep(500);
    sim.crash(b.peer);
    await Promise.all([a.match.leave(), a.match.leave()]);
    await a.match.leave();
    const next = await Promise.all([sit(a.peer), sit(await sim.connect())]);
    await sim.sleep(1000);
    expect(a.saw('close')).toHaveLength(1);
    expect(disagreement(next, 40)).toBeUndefined();
  }));
