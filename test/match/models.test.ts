// Lockstep and buckets, and the choices that rollback offers.
import { learnHabits } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { expect, test, vi } from 'vitest';
import { Opponent } from '../../src/match/opponent.js';
import { disagreement, players, scripted, sit } from '../support/tally.js';

const MODELS = [
  { sync: 'rollback' },
  { sync: 'lockstep' },
  { sync: 'bucket' },
  { sync: 'lockstep', commitReveal: true },
];
const run = (network, scenario) => simulate({ seed: 1, network }, scenario);

test.each(MODELS)('the same game runs under %o, with commands, on a lossy network', (rules) =>
  run({ rttMs: 100, jitterMs: 10, loss: 0.03 }, async (sim) => {
    const group = await players(sim, 3, { options: () => rules });
    await sim.sleep(1000);
    group[1].match.command('hello', 1);
    await sim.sleep(7000);
    expect(disagreement(group, 400)).toBeUndefined();
    for (const { match, runs, confirmed } of group) {
      expect(confirmed[300].slice(0, 3)).toEqual([0, 1, 2].map((seat) => scripted(seat)(300)));
      expect(runs.commands.flat()).toEqual([{ seat: 1, name: 'hello', data: 1 }]);
      expect(runs.steps === match.ticks).toBe(rules.sync !== 'rollback');
    }
  }),
);

test.each(['rollback', 'lockstep', 'bucket'])('sixteen players agree under %s', (sync) =>
  run({ rttMs: 60, jitterMs: 5 }, async (sim) => {
    const group = await players(sim, 16, { options: () => ({ sync }) });
    await sim.sleep(1500);
    expect(disagreement(group, 70)).toBeUndefined();
  }),
);

test('lockstep needs a one-way trip and not a round trip', () =>
  run({ rttMs: 100 }, async (sim) => {
    const group = await players(sim, 2, { options: () => ({ sync: 'lockstep', inputDelay: 4 }) });
    await sim.sleep(1000);
    const before = group.map(({ match }) => match.stats.stalledTicks);
    await sim.sleep(10_000);
    expect(group.map(({ match }) => match.stats.stalledTicks)).toEqual(before);
    expect(disagreement(group, 640)).toBeUndefined();
  }));

test('with commitReveal, nobody can read an input before being bound to their own for that tick', () =>
  run({ rttMs: 60 }, async (sim) => {
    for (const commitReveal of [false, true]) {
      // The second player would look ahead by reading its inputs as late as it can.
      let newestRead = -1;
      const lazy = { inputDelay: 0, input: (tick) => ({ move: (newestRead = tick) % 100 }) };
      const rules = { code: String(commitReveal), sync: 'lockstep', commitReveal };
      const [, spy] = await players(sim, 2, {
        options: (seat) => ({ ...rules, ...(seat === 1 ? lazy : { inputDelay: 10 }) }),
      });
      let foresight = -Infinity;
      for (let look = 0; look < 200; look++) {
        await sim.sleep(10);
        foresight = Math.max(foresight, spy.match.stage.log.stints[0].received - 1 - newestRead);
      }
      expect(foresight > 0).toBe(!commitReveal);
      expect(spy.match.ticks).toBeGreaterThan(20);
      await spy.match.leave();
    }
  }));

test('a player who reveals something other than was committed is dropped', () =>
  run({ rttMs: 60 }, async (sim) => {
    const [a, b, cheat] = await players(sim, 3, { options: () => ({ sync: 'lockstep', commitReveal: true }) });
    const { urge } = Opponent.prototype;
    const spy = vi.spyOn(Opponent.prototype, 'urge').mockImplementation(function (notice) {
      const isCheat =
        cheat.peer.connections.all().includes(this.connection) && notice.type === 'reveal' && notice.tick === 60;
      urge.call(this, isCheat ? { ...notice, salt: new Uint8Array(16) } : notice);
    });
    await sim.sleep(4000);
    spy.mockRestore();
    expect(a.saw('away')[0]).toEqual({ seat: 2, tick: 60 });
    expect(disagreement([a, b], 150)).toBeUndefined();
  }));

test('buckets follow the slowest round trip, change for all at one tick, and save packets', () =>
  run({ rttMs: 20 }, async (sim) => {
    const delays = [[], [], []];
    const group = await players(sim, 3, { options: () => ({ sync: 'bucket' }), peer: () => ({ relayBudget: 0 }) });
    group.forEach(({ match }, seat) =>
      match.on('confirmed', ({ tick }) => (delays[seat][tick] = match.stage.log.bucketsAt(tick).ticks)),
    );
    await sim.sleep(3000);
    const short = group[0].match.stats.inputDelay;
    // The designated peer is not on the slow link, and must hear of it.
    sim.setNetwork((from, to) => ({ rttMs: from + to === 3 ? 200 : 20 }));
    await sim.sleep(12_000);
    const [ticks, { packetsSent }] = [group[0].match.ticks, sim.traffic(group[0].peer)];
    await sim.sleep(5000);
    expect(short).toBeLessThanOrEqual(4);
    expect(group.map(({ match }) => match.stats.inputDelay)).toEqual([14, 14, 14]);
    expect(delays[1].slice(0, 900)).toEqual(delays[0].slice(0, 900));
    expect(delays[2].slice(0, 900)).toEqual(delays[0].slice(0, 900));
    expect(group[0].match.ticks - ticks).toBeGreaterThan(295);
    expect(sim.traffic(group[0].peer).packetsSent - packetsSent).toBeLessThan(300);
    expect(disagreement(group)).toBeUndefined();
  }));

test('a player can draw their own inputs and commands before they are played', () =>
  run({ rttMs: 150 }, async (sim) => {
    const [{ match, runs }] = await players(sim, 2, { options: () => ({ sync: 'bucket' }) });
    await sim.sleep(1000);
    match.command('march', { to: 3 });
    while (runs.commands.flat().length === 0) {
      expect(match.pending.commands).toEqual([{ seat: 0, name: 'march', data: { to: 3 } }]);
      expect(match.pending.inputs.slice(0, 8)).toEqual(
        [0, 1, 2, 3, 4, 5, 6, 7].map((ahead) => scripted(0)(match.ticks + ahead)),
      );
      await sim.sleep(5);
    }
    expect(match.pending.commands).toEqual([]);
  }));

test.each([3, 40])('a prediction window of %i ticks is used and not exceeded', (predictionWindow) =>
  run({ rttMs: 40 }, async (sim) => {
    const [{ match }] = await players(sim, 2, { options: () => ({ predictionWindow }) });
    await sim.sleep(500);
    sim.setNetwork({ rttMs: 40, loss: 1 });
    await sim.sleep(850);
    expect(match.stats.predictedTicks).toBe(predictionWindow);
  }),
);

test('predictors are chosen by field, and a right guess saves the rollback', () =>
  run({ rttMs: 120 }, async (sim) => {
    const counting = () => {
      let last = 0;
      return { observe: (value) => (last = value), predict: (ahead) => (last + ahead) % 100 };
    };
    const input = (tick) => ({ move: tick % 100 });
    const predict = [undefined, { move: counting }, learnHabits];
    const group = await players(sim, 3, { options: (seat) => ({ input, inputDelay: 0, predict: predict[seat] }) });
    await sim.sleep(5000);
    expect(group[0].match.stats.rollbacks).toBeGreaterThan(250);
    expect(group[1].match.stats.rollbacks).toBeLessThan(5);
    expect(disagreement(group, 280)).toBeUndefined();
  }));

test.each(MODELS)('a peer with two local players takes two seats under %o', (rules) =>
  run({ rttMs: 60, loss: 0.02 }, async (sim) => {
    const couch = sit(await sim.connect(), { ...rules, minPlayers: 3, input: [scripted(0), scripted(1)] });
    const group = await Promise.all([couch, sit(await sim.connect(), { input: scripted(2) })]);
    group[0].match.command('second', 0, { seat: 1 });
    await sim.sleep(2000);
    expect(group.map(({ match }) => match.seats)).toEqual([[0, 1], [2]]);
    expect(group[1].confirmed[80].slice(0, 3)).toEqual([0, 1, 2].map((seat) => scripted(seat)(80)));
    expect(group[1].runs.commands.flat()).toMatchObject([{ seat: 1 }]);
    expect(() => group[0].match.command('theirs', 0, { seat: 2 })).toThrow(/seat must be 0 or 1/);
    await group[0].match.leave();
    await sim.sleep(1000);
    expect(group[1].saw('leave').map(({ seat }) => seat)).toEqual([0, 1]);
    expect(disagreement(group)).toBeUndefined();
  }),
);
