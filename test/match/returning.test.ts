// Held seats, reloads, freezes, splits and late joins.
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { chaos } from '../support/chaos.js';
import { disagreement, players, scripted, sit } from '../support/tally.js';

const LINK = { rttMs: 80, jitterMs: 5 };
const run = (scenario) => simulate({ seed: 1, network: LINK }, scenario);
const strangers = async (sim, count, options = {}) => {
  const joins = [];
  for (let seat = 0; seat < count; seat++)
    joins.push(sit(await sim.connect(), { minPlayers: count, input: scripted(seat), ...options }));
  return Promise.all(joins);
};
const seatsOf = (events) => events.map(({ seat }) => seat);

function expectInputsCount(witness, seat, player = seat) {
  const tick = witness.confirmed.length - 1;
  expect(witness.confirmed[tick][seat]).toEqual(scripted(player)(tick));
}

test('a silent seat is away and neutral, and is freed when its hold ends', () =>
  run(async (sim) => {
    const [a, b, c] = await strangers(sim, 3, { holdSeatMs: 5000 });
    await sim.sleep(1000);
    sim.crash(a.peer);
    await sim.sleep(4000);
    const [{ tick }] = b.saw('away');
    expect([b.saw('leave'), b.match.roster.length, b.confirmed.at(-1)[0]]).toEqual([[], 3, { move: 0, fire: false }]);
    await expect(sit(await sim.connect())).rejects.toMatchObject({ code: 'match-started' });
    await sim.sleep(3000);
    for (const { saw } of [b, c])
      expect([saw('away'), saw('leave')]).toEqual([[{ seat: 0, tick }], [{ seat: 0, tick: tick + 300 }]]);
    await expect(sit(await sim.connect({ as: a.peer }))).rejects.toMatchObject({ code: 'match-started' });
    expect(disagreement([b, c], 400)).toBeUndefined();
  }));

test.each(['rollback', 'lockstep', 'bucket'])(
  'under %s, a page that reloads with no goodbye gets its seat back',
  (sync) =>
    run(async (sim) => {
      const [a, b] = await strangers(sim, 2, { sync });
      await sim.sleep(1000);
      const startMs = sim.nowMs;
      const again = await sit(await sim.connect({ as: a.peer }));
      expect(sim.nowMs - startMs).toBeLessThan(2000);
      expect([again.match.seat, again.match.roster]).toEqual([0, b.match.roster]);
      await sim.sleep(1000);
      expect([b.saw('away'), b.saw('back'), b.saw('leave'), b.saw('join')].map(seatsOf)).toEqual([
        [0],
        [0],
        [],
        [0, 1],
      ]);
      expectInputsCount(b, 0);
      expect(disagreement([b, again])).toBeUndefined();
    }),
);

test('a held seat is refused to anyone else, even with lateJoin, and its owner still gets in', () =>
  run(async (sim) => {
    const two = { maxPlayers: 2 };
    const [a, b] = await Promise.all([0, 1].map(async () => sit(await sim.connect(), { lateJoin: true }, two)));
    sim.crash(a.peer);
    await sim.sleep(3000);
    await expect(sit(await sim.connect(), {}, two)).rejects.toMatchObject({ code: 'match-full' });
    const again = await sit(await sim.connect({ as: a.peer }), {}, two);
    await sim.sleep(500);
    expect(again.match.seat).toBe(a.match.seat);
    expect(disagreement([b, again])).toBeUndefined();
  }));

test('a peer that reloaded since its last match plays the next from the start', () =>
  run(async (sim) => {
    const [a, b] = await strangers(sim, 2);
    await Promise.all([a.match.leave(), b.match.leave()]);
    const waiting = sit(b.peer);
    await sim.sleep(200);
    const group = await Promise.all([waiting, sit(await sim.connect({ as: a.peer }))]);
    await sim.sleep(1000);
    expect(group[0].saw('away')).toEqual([]);
    expect(disagreement(group, 40)).toBeUndefined();
  }));

test('when both players reload at once, they begin a new match', () =>
  run(async (sim) => {
    const old = await strangers(sim, 2);
    await sim.sleep(1000);
    const group = await Promise.all(old.map(async ({ peer }) => sit(await sim.connect({ as: peer }))));
    await sim.sleep(1000);
    expect(disagreement(group, 40)).toBeUndefined();
  }));

test.each([
  [2, 10_000],
  [4, 10_000],
  [2, 40_000],
])('of %i players, the creator freezes for %i ms: the others play on, and it catches up', (count, ms) =>
  run(async (sim) => {
    const [frozen, ...rest] = await players(sim, count);
    await sim.sleep(1000);
    sim.suspend(frozen.peer, ms);
    frozen.match.command('meanwhile');
    await sim.sleep(ms + 5000);
    expect([frozen.saw('resync').length, rest[0].saw('resync').length]).toEqual([1, 0]);
    expect(frozen.confirmed.findIndex(Boolean)).toBe(frozen.saw('resync')[0].tick);
    expect(rest[0].runs.commands.flat()).toMatchObject([{ name: 'meanwhile' }]);
    expectInputsCount(rest[0], 0);
    expect(disagreement([frozen, ...rest], ((ms + 4000) * 60) / 1000)).toBeUndefined();
  }),
);

test('a peer that was frozen for longer than the hold is told that its seat is lost', () =>
  run(async (sim) => {
    const [frozen, other] = await players(sim, 2, { options: () => ({ holdSeatMs: 2000 }) });
    sim.suspend(frozen.peer, 20_000);
    await sim.sleep(25_000);
    expect(frozen.saw('error')).toMatchObject([{ code: 'seat-lost' }]);
    expect(disagreement([other], 1100)).toBeUndefined();
  }));

test.each([
  ['the larger side', [0, 1], [2, 3, 4]],
  ["on a tie, the lowest seat's side", [1, 2], [0, 3]],
])('after a split, %s keeps its timeline and the commands of both are played once', (_, lesser, greater) =>
  run(async (sim) => {
    const group = await players(sim, lesser.length + greater.length);
    await sim.sleep(1000);
    sim.partition(lesser.map((seat) => group[seat].peer));
    await sim.sleep(3000);
    const before = group.map(({ match }) => match.confirmedTicks);
    for (const { match } of group) match.command('apart');
    await sim.sleep(1000);
    group.forEach(({ match }, seat) => expect(match.confirmedTicks - before[seat]).toBeGreaterThan(50));
    sim.heal();
    await sim.sleep(5000);
    expect(group.map(({ saw }) => saw('resync').length)).toEqual(group.map((_, seat) => Number(lesser.includes(seat))));
    const witness = group[greater[0]];
    expect(seatsOf(witness.runs.commands.flat()).sort()).toEqual(group.map((_, seat) => seat));
    group.forEach((_, seat) => expectInputsCount(witness, seat));
    expect(disagreement(group, 450)).toBeUndefined();
  }),
);

test('large commands that were issued on the losing side of a split are all played', () =>
  run(async (sim) => {
    const [a, b] = await players(sim, 2);
    sim.partition([b.peer]);
    for (const number of [1, 2, 3]) b.match.command('large', [number, 'x'.repeat(600_000)]);
    await sim.sleep(4000);
    sim.heal();
    await sim.sleep(6000);
    expect(a.runs.commands.flat().map(({ data }) => data[0])).toEqual([1, 2, 3]);
  }));

test('when packets go one way only, the match goes on by the relay, or without it apart and then together', () =>
  run(async (sim) => {
    const group = await players(sim, 2);
    const oneWay = (from) => (from === 1 ? { ...LINK, loss: 1 } : LINK);
    sim.setNetwork(oneWay);
    await sim.sleep(4000);
    expect(group.map(({ peer }) => peer.links()[0].path)).toEqual(['hub-relay', 'hub-relay']);
    expect(group[0].saw('away')).toEqual([]);
    sim.stopHub();
    await sim.sleep(3000);
    expect(group.map(({ saw }) => seatsOf(saw('away')))).toEqual([[1], [0]]);
    sim.setNetwork(LINK);
    await sim.sleep(3000);
    expectInputsCount(group[0], 1);
    expect(disagreement(group, 450)).toBeUndefined();
  }));

test('newcomers take free seats without pausing play, and the match outlives all its founders', () =>
  run(async (sim) => {
    const [a, b] = await strangers(sim, 2, { lateJoin: true });
    await sim.sleep(1000);
    const [c, d] = await Promise.all(
      [2, 3].map(async (who) => sit(await sim.connect(), { input: scripted(who), profile: who })),
    );
    await sim.sleep(1000);
    expect(a.match.stats.stalledTicks).toBeLessThan(5);
    expect(a.match.roster).toEqual(d.match.roster);
    expect(c.saw('join')).toContainEqual(a.saw('join').find(({ seat }) => seat === c.match.seat));
    expectInputsCount(a, c.match.seat, 2);
    expect(disagreement([a, b, c, d])).toBeUndefined();
    await Promise.all([a.match.leave(), b.match.leave()]);
    await sim.sleep(500);
    const e = await sit(await sim.connect());
    await sim.sleep(1000);
    const tick = e.confirmed.length - 10;
    expect([e.match.seat, e.runs.sums[tick]]).toEqual([0, c.runs.sums[tick]]);
  }));

test('a late joiner gets every kind of state, NaN and -0 included, and raises no alarm', () =>
  run(async (sim) => {
    const game = defineGame({
      name: 'odd numbers',
      maxPlayers: 3,
      input: { on: t.bool },
      state: {
        nan: t.f64,
        rows: t.table(3, { single: t.f32, zero: t.f64 }),
        level: t.constant(t.plain(() => [{ name: 'start' }])),
        world: t.plain(() => ({ seen: new Map(), at: undefined })),
        tape: t.custom({ create: () => [0], save: (tape) => Uint8Array.from(tape), load: (bytes) => [...bytes] }),
      },
      step(state, _inputs, { joined, tick, random }) {
        state.nan = -(state.nan / 0) * Infinity;
        for (const seat of joined)
          Object.assign(state.rows.row(state.rows.spawn(seat)), { single: state.nan, zero: -0 });
        state.world.at ??= state.level[0];
        state.world.seen.set(tick % 5, [
          state.nan,
          1 / state.rows.zero[0],
          random(),
          state.world.at === state.level[0],
        ]);
        state.tape[0] = (state.tape[0] + 1) % 256;
      },
    });
    const join = async () => joinMatch(await sim.connect(), game, { code: 'ODD', lateJoin: true, input: () => ({}) });
    const [first] = await Promise.all([join(), join()]);
    await sim.sleep(1000);
    const hashes = [first, await join()].map((match) => {
      const seen = { desyncs: 0 };
      match.on('confirmed', ({ tick }) => (seen[tick] = match.stats.confirmedHash));
      match.on('desync', () => seen.desyncs++);
      return seen;
    });
    await sim.sleep(3000);
    expect([hashes[0][250], hashes[0].desyncs]).toEqual([hashes[1][250], 0]);
    expect([hashes[0][250], first.state.nan, first.state.world.seen.get(0)[1]]).toEqual([
      expect.any(Number),
      NaN,
      -Infinity,
    ]);
  }));

test('a player who reloads while the only other is frozen waits, and is then taken back', () =>
  run(async (sim) => {
    const [a, b] = await strangers(sim, 2);
    await sim.sleep(1000);
    sim.suspend(b.peer, 6000);
    const again = await sit(await sim.connect({ as: a.peer }));
    await sim.sleep(500);
    expect([again.match.seat, b.saw('back').length]).toEqual([0, 1]);
    expect(disagreement([b, again])).toBeUndefined();
  }));

test('a reloaded player finds its match again after the hub has restarted', () =>
  run(async (sim) => {
    const [a, b] = await strangers(sim, 2);
    sim.stopHub();
    await sim.sleep(1000);
    sim.startHub();
    await sim.sleep(4000);
    const again = await sit(await sim.connect({ as: a.peer }));
    await sim.sleep(500);
    expect(again.match.seat).toBe(0);
    expect(disagreement([b, again], 300)).toBeUndefined();
  }));

test.each([
  ['steps too slowly', (sim, player) => player.match.on('confirmed', () => sim.suspend(player.peer, 400))],
  ['has a slow clock', () => undefined],
])('everyone is told of a player who %s, and then plays on at full speed', (how, hinder) =>
  run(async (sim) => {
    const group = await players(sim, 3, {
      peer: (seat) => (seat === 1 && how.includes('clock') ? { clockDrift: -0.3 } : {}),
    });
    const [a, slow, c] = group;
    hinder(sim, slow);
    await sim.sleep(25_000);
    for (const { saw } of group) expect(seatsOf(saw('slow'))).toEqual([1]);
    expect(slow.saw('error')).toMatchObject([{ code: 'too-slow' }]);
    const before = a.match.ticks;
    await sim.sleep(1000);
    expect(a.match.ticks - before).toBeGreaterThanOrEqual(59);
    expect(disagreement([a, c])).toBeUndefined();
  }),
);

test.each([1, 3, 4, 884])('the chaos of seed %i ends with everyone equal to an offline run', async (seed) => {
  expect((await chaos(seed)).failure).toBeUndefined();
});
