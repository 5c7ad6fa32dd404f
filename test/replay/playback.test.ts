// Playing a replay: its events, its pace, and seeking.
import { beforeAll, expect, test } from 'vitest';
import { localMatch } from 'playmesh/match';
import { playReplay, saveReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { scripted, tally } from '../support/tally.js';
import { network, recorded } from './support.js';

const changes = {
  also(state, _, { tick, emit, end }) {
    if (tick % 100 === 0) emit('bell');
    if (tick === 599) end(state.sum);
  },
};
let original;
let bytes;

beforeAll(() =>
  simulate({ seed: 2, network }, async (sim) => {
    const group = await recorded(sim, 3, {}, changes);
    await sim.sleep(5000);
    await group[2].match.leave();
    await sim.sleep(7000);
    original = group[0];
    bytes = await saveReplay(original.match);
  }),
);

function open(options = { paused: true }) {
  const replay = playReplay(tally(changes).game, bytes, options);
  const saw = {};
  for (const name of ['confirmed', 'effect', 'join', 'leave', 'end', 'seek', 'finish', 'error', 'close']) {
    saw[name] = [];
    replay.on(name, (event) => saw[name].push(event));
  }
  return { replay, saw };
}

test('it raises the events of the match, and stays open after the end', async () => {
  const { replay, saw } = open();
  replay.runToEnd();
  for (const name of ['join', 'leave', 'end']) expect(saw[name]).toEqual(original.saw(name));
  expect(saw.confirmed.map(({ inputs }) => inputs)).toEqual(original.confirmed);
  expect(saw.effect.map(({ tick }) => tick)).toEqual([0, 100, 200, 300, 400, 500]);
  expect([saw.finish, saw.close]).toEqual([[{ cutShort: false }], []]);
  expect(() => replay.command('go')).toThrow(/no commands/);
  await replay.leave();
  expect(saw.close).toHaveLength(1);
  expect(() => replay.seek(0)).toThrow(/closed/);
});

test('it keeps to its speed, and pauses', () =>
  simulate({ seed: 1, network }, async (sim) => {
    const { replay, saw } = open({ clock: sim });
    await sim.sleep(1008);
    expect([replay.ticks, replay.previous.sum]).toEqual([61, original.runs.sums[59]]);
    expect(replay.alpha).toBeCloseTo(0.5, 1);
    replay.paused = true;
    await sim.sleep(1000);
    expect(replay.ticks).toBe(61);
    Object.assign(replay, { speed: 4, paused: false });
    await sim.sleep(1002);
    expect(replay.ticks).toBe(61 + 241);
    await sim.sleep(2000);
    replay.seek(590);
    await sim.sleep(1000);
    expect([replay.ticks, saw.finish.length]).toEqual([600, 2]);
    expect(() => (replay.speed = 0)).toThrow(/speed must be/);
  }));

test('seeking either way gives the state and roster of that tick, silently', () => {
  const { replay, saw } = open();
  const leftAt = original.saw('leave')[0].tick;
  for (const ticks of [450, 10, 600, 0, 240, leftAt + 1, leftAt, 599, 121, 120, 119]) {
    replay.seek(ticks);
    expect([replay.ticks, replay.state.sum]).toEqual([ticks, original.runs.sums[ticks - 1] ?? 0]);
    expect(replay.roster).toHaveLength(ticks > leftAt ? 2 : 3);
  }
  expect([saw.confirmed, saw.effect, saw.leave, saw.end, saw.error]).toEqual([[], [], [], [], []]);
  replay.seek(-5);
  replay.runToEnd();
  expect([saw.join, saw.end]).toEqual([original.saw('join'), original.saw('end')]);
  expect(replay.hash).toBe(original.match.stats.confirmedHash);
});

test('a listener may seek or leave', () => {
  const { replay, saw } = open();
  const stop = replay.on('effect', ({ tick }) => tick === 200 && replay.seek(50));
  replay.runToEnd();
  expect([replay.ticks, saw.confirmed.length, saw.seek]).toEqual([50, 201, [{ ticks: 50 }]]);
  stop();
  replay.on('effect', () => replay.leave());
  replay.runToEnd();
  expect([replay.ticks, saw.close.length, saw.error]).toEqual([101, 1, []]);
});

test('a seek in a long replay computes only a few seconds', async () => {
  const { game, runs } = tally({ tickRate: 10, maxPlayers: 1 });
  const long = await simulate({ seed: 1, network }, async (sim) => {
    const match = localMatch(game, { input: scripted(0), record: true, clock: sim });
    await sim.sleep(30 * 60_000);
    return saveReplay(match);
  });
  const sums = [...runs.sums];
  const replay = playReplay(game, long, { paused: true });
  replay.seek(Infinity);
  for (const ticks of [17_999, 39, 9013, 15_001]) {
    const stepsBefore = runs.steps;
    replay.seek(ticks);
    expect(replay.state.sum).toBe(sums[ticks - 1]);
    expect(runs.steps - stepsBefore).toBeLessThan(40);
  }
});

test('a game whose step has changed stops it with an error', () => {
  const replay = playReplay(tally({ also: (state, _, { tick }) => tick === 130 && state.sum++ }).game, bytes);
  const errors = [];
  replay.on('error', (error) => errors.push(error));
  replay.runToEnd();
  expect(errors).toMatchObject([{ code: 'replay-differs', message: expect.stringContaining('tick 239') }]);
});
