// Naming, repairing and reproducing desyncs.
import { defineGame, t } from 'playmesh';
import { joinMatch, reproduceDesync } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PlaymeshError } from '../../src/base/errors.js';
import { Random } from '../../src/base/random.js';
import { GameState } from '../../src/game/state.js';
import { MAX_STATE_BYTES } from '../../src/sync/limits.js';

const run = (scenario) => simulate({ seed: 1, network: { rttMs: 80, jitterMs: 5, loss: 0.01 } }, scenario);

function gameWith(fault, rows = 8) {
  return defineGame({
    name: 'fragile',
    maxPlayers: 4,
    input: { on: t.bool },
    state: { shots: t.table(rows, { x: t.f64 }), world: t.plain(() => ({ units: [{ hp: 5 }, { hp: 5 }] })) },
    step: (state, _inputs, { tick }) => fault?.(state, tick),
  });
}

/** One player for each fault. */
async function play(sim, faults, rows) {
  const peers = await Promise.all(faults.map(() => sim.connect()));
  const options = { code: 'FRAGILE', peers: peers.map(({ id }) => id), input: () => ({}) };
  const matches = await Promise.all(peers.map((peer, seat) => joinMatch(peer, gameWith(faults[seat], rows), options)));
  return matches.map((match) => {
    const player = { match, desyncs: [], hashes: [], upsets: [] };
    match.on('desync', (event) => player.desyncs.push(event));
    match.on('confirmed', ({ tick }) => (player.hashes[tick] = match.stats.confirmedHash));
    for (const name of ['away', 'resync', 'error']) match.on(name, () => player.upsets.push(name));
    return player;
  });
}

function expectRepaired(group, desync, x) {
  for (const { match, desyncs, hashes, upsets } of group) {
    expect([desyncs, upsets, match.state.shots.x[3]]).toEqual([[desync], [], x]);
    expect(hashes[500]).toBe(group[0].hashes.at(500));
  }
}

const drifts = (state, tick) => {
  if (tick !== 200) return;
  state.shots.x[3] = 1;
  state.world.units[1].hp--;
};
const BOTH_PATHS = { tick: 200, paths: ['shots.x[3]', 'world.units[1].hp'] };

test.each([8, 40_000])("every peer names the tick and the paths, and the majority's state wins (%i rows)", (rows) =>
  run(async (sim) => {
    const group = await play(sim, [drifts, undefined, undefined], rows);
    await sim.sleep(10_000);
    expectRepaired(group, BOTH_PATHS, 0);
  }),
);

test("on a tie, the lowest seat's state wins", () =>
  run(async (sim) => {
    const group = await play(sim, [drifts, undefined]);
    await sim.sleep(10_000);
    expectRepaired(group, BOTH_PATHS, 1);
  }));

test.each([8, 40_000])('a passing fault is cured by recomputing, even in the seat that would win (%i rows)', (rows) =>
  run(async (sim) => {
    let struck = false;
    const once = (state, tick) => {
      if (tick === 200 && !struck) state.shots.x[3] = 1;
      struck ||= tick === 200;
    };
    const group = await play(sim, [once, undefined], rows);
    await sim.sleep(10_000);
    expectRepaired(group, { tick: 200, paths: ['shots.x[3]'] }, 0);
  }),
);

test.each([
  ['bytes', () => new Uint8Array(MAX_STATE_BYTES + 1)],
  [
    'objects',
    () => {
      throw new PlaymeshError('too-large', 'The state holds too many objects.');
    },
  ],
])('a desync in a state of too many %s to send is named by its tick, and drops nobody', (_, encode) =>
  run(async (sim) => {
    const group = await play(sim, [drifts, undefined]);
    const spy = vi.spyOn(GameState.prototype, 'encode').mockImplementation(encode);
    onTestFinished(() => spy.mockRestore());
    await sim.sleep(10_000);
    for (const { desyncs, upsets } of group) expect([desyncs[0], upsets]).toEqual([{ tick: 200, paths: [] }, []]);
  }),
);

test('a game that drifts apart all the time plays on, with a bounded number of alarms', () =>
  run(async (sim) => {
    const random = new Random().seed(1);
    const noisy = (state) => (state.shots.x[0] = random.next());
    const group = await play(sim, [noisy, noisy]);
    await sim.sleep(20_000);
    expect(group[1].match.confirmedTicks).toBeGreaterThan(1150);
    expect(group[1].desyncs.length).toBeGreaterThan(2);
    expect(group[1].desyncs.length).toBeLessThan(12);
    expect(group[1].desyncs[0]).toEqual({ tick: 0, paths: ['shots.x[0]'] });
  }));

test('a report reproduces the fault offline, and a damaged one is refused', async () => {
  const file = await run(async (sim) => {
    const [{ match }] = await play(sim, [undefined, drifts]);
    expect(match.desyncReport()).toBeUndefined();
    await sim.sleep(6000);
    return match.desyncReport();
  });
  const { paths } = BOTH_PATHS;
  expect(reproduceDesync(gameWith(drifts), file)).toEqual({
    ...BOTH_PATHS,
    differsFromReporter: paths,
    differsFromOther: [],
  });
  expect(reproduceDesync(gameWith(), file)).toEqual({
    ...BOTH_PATHS,
    differsFromReporter: [],
    differsFromOther: paths,
  });
  expect(() => reproduceDesync(gameWith(undefined, 9), file)).toThrow(/another state schema/);
  expect(() => reproduceDesync(gameWith(), file.with(4, 2))).toThrow(/newer playmesh/);
  for (let length = 0; length < file.length; length += 7) {
    expect(() => reproduceDesync(gameWith(), file.slice(0, length))).toThrow(
      expect.objectContaining({ code: 'bad-file' }),
    );
  }
  for (let at = 0; at < file.length; at++) {
    try {
      reproduceDesync(gameWith(), file.with(at, file[at] ^ 0x55));
    } catch (error) {
      expect(error, `byte ${at}`).toMatchObject({ name: 'PlaymeshError', code: expect.not.stringMatching('internal') });
    }
  }
});
