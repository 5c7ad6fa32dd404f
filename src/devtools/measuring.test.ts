// What the panel measures, in the simulator, against sizes and events that the scenario knows by itself.
import fc from 'fast-check';
import { defineGame, t } from 'playmesh';
import { openDevtools } from 'playmesh/devtools';
import { joinMatch, localMatch, watchMatch as spectate } from 'playmesh/match';
import { playReplay } from 'playmesh/replay';
import { hostRoom, joinRoom } from 'playmesh/room';
import { simulate } from 'playmesh/sim';
import { defineWorld, joinWorld } from 'playmesh/world';
import { expect, test } from 'vitest';
import { watchMatch } from './subjects/match.js';
import { watchRoom } from './subjects/room.js';
import { watchWorld } from './subjects/world.js';
import { Meter, UNREAD } from './traffic/meter.js';
import { Tally } from './traffic/tally.js';

const nameOf = (seat) => `P${seat}`;
const run = (scenario) => simulate({ seed: 1, network: { rttMs: 120 } }, scenario);
const totals = (tally) => Object.fromEntries(tally.read(0).map(({ name, totalBytes }) => [name, totalBytes]));
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

const game = defineGame({
  name: 'scales',
  maxPlayers: 3,
  input: { aim: t.f32, stick: t.int(-100, 100), jump: t.bool },
  state: { sum: t.f64, dots: t.table(400, { noise: t.f64, still: t.u8 }), players: t.table(3, { x: t.f64 }) },
  setup({ dots }) {
    for (let id = 0; id < 400; id++) dots.spawn();
  },
  step(state, inputs, { joined, seats, commands, random }) {
    for (const seat of joined) state.players.spawn(seat);
    for (const seat of seats) state.sum += inputs[seat].stick + (inputs[seat].jump ? 1 : 0);
    for (const { name, data } of commands) if (name === 'shove') state.players.x[data] += 50;
    for (const id of state.dots.ids()) state.dots.noise[id] = random();
  },
});

async function duel(sim, input, options = {}) {
  const peers = await Promise.all([sim.connect(), sim.connect()]);
  const rules = { code: 'A', peers: peers.map(({ id }) => id), inputDelay: 0, ...options };
  return Promise.all(peers.map((peer, seat) => joinMatch(peer, game, { ...rules, input: seat ? input : () => ({}) })));
}

test("a match's bytes add up by channel and by field, for players and a spectator", () =>
  run(async (sim) => {
    const matches = await duel(sim, (tick) => ({ aim: tick, stick: (tick * 37) % 100 }));
    const spectator = await spectate(await sim.connect(), game, { code: 'A' });
    await sim.sleep(1000);
    const [a, b, watching] = [...matches, spectator].map((match) => watchMatch(match, nameOf));
    const [meter, , feed] = [a, b, watching].map((subject) => new Meter(subject.peer, subject));
    const [ticksBefore, chat] = [spectator.ticks, a.peer.channel('chat')];
    chat.on('message', () => undefined);
    await b.peer.channel('chat').send(a.peer.id, new Uint8Array(777));
    matches[1].command('say', new Uint8Array(5000));
    await sim.sleep(2000);

    const [channels, fields, fed] = [meter.channels, meter.fields, feed.fields].map(totals);
    expect(channels['channel chat']).toBe(777);
    expect(sum(Object.values(fields))).toBeCloseTo(channels.inputs + channels.notice + (channels.door ?? 0));
    expect(fields).not.toHaveProperty([UNREAD]);
    // A spectator is sent each tick once, and a float that always changes takes four bytes and at most a bit.
    expect(fed['input.aim'] / (spectator.ticks - ticksBefore)).toBeCloseTo(4.1, 0);
    expect(fed['command say']).toBeGreaterThan(5000);
    expect(fed['command say']).toBeLessThan(5020);
    expect(fields['input.aim']).toBeGreaterThan(3 * fields['input.stick']);
    expect(fields['input.stick']).toBeGreaterThan(10 * fields['input.jump']);
  }));

test('a rollback is put down to its seat, field and tick', () =>
  run(async (sim) => {
    const [match] = await duel(sim, (tick) => ({ jump: tick >= 100 }));
    const { chronicle } = watchMatch(match, nameOf);
    await sim.sleep(3000);
    const { rollbackDepth } = match.stats;
    expect(chronicle.events[0]).toEqual({ tick: 100, text: `Rollback of ${rollbackDepth} ticks · P1: jump was true` });
    expect(chronicle.columns.map(({ undone }) => undone).filter(Boolean)).toEqual([rollbackDepth]);
    expect(chronicle.columns.at(-1)).toMatchObject({ tick: match.ticks - 1, predicted: match.stats.predictedTicks });
  }));

test('a match that is not recorded replays from when it was first watched, through a late join', () =>
  run(async (sim) => {
    const [match] = await duel(sim, (tick) => ({ stick: tick % 7 }), { peers: undefined, lateJoin: true });
    await sim.sleep(1500);
    const [subject, firstTick, hashes] = [watchMatch(match, nameOf), match.confirmedTicks, []];
    match.on('confirmed', ({ tick }) => (hashes[tick + 1] = match.stats.confirmedHash));
    await joinMatch(await sim.connect(), game, { code: 'A', input: () => ({ jump: true }) });
    await sim.sleep(2500);
    const replay = playReplay(game, await subject.record(), { paused: true, clock: sim });
    expect([replay.firstTick, replay.length]).toEqual([firstTick, match.confirmedTicks]);
    for (const ticks of [replay.length, firstTick + 1]) {
      replay.seek(ticks);
      expect(replay.hash).toBe(hashes[ticks]);
    }
  }));

test("a room's rows weigh the same at both ends, and a correction is noted", () =>
  run(async (sim) => {
    const host = await hostRoom(await sim.connect(), game, { code: 'A', input: () => ({}), standby: false });
    const client = await joinRoom(await sim.connect(), game, { code: 'A', input: (tick) => ({ aim: tick }) });
    await sim.sleep(1000);
    const subjects = [host, client].map((room) => watchRoom(room, nameOf));
    const meters = subjects.map((subject) => new Meter(subject.peer, subject));
    host.command('shove', client.seat);
    await sim.sleep(2000);

    const [sent, received] = meters.map(({ fields }) => totals(fields));
    for (const fields of [sent, received]) {
      expect(fields).not.toHaveProperty([UNREAD]);
      // Forty snapshots of 400 rows. A column at rest costs a bit, and a random double nearly all of its eight bytes.
      expect(fields['dots.still'] / 16_000).toBeCloseTo(1 / 8, 1);
      expect(fields['dots.noise'] / 16_000).toBeCloseTo(7, 0);
      expect(fields['input.aim']).toBeGreaterThan(4 * 120);
    }
    expect(sent['dots.noise'] / received['dots.noise']).toBeCloseTo(1, 1);
    const corrections = subjects[1].chronicle.events.filter(({ text }) => text.startsWith('Corrected'));
    expect(corrections).toHaveLength(1);
  }));

test("a world's bytes are put down to position, avatar and events", () =>
  run(async (sim) => {
    const realm = defineWorld({ name: 'park', width: 100, height: 100, avatar: { hat: t.u16 } });
    const join = async (x) => joinWorld(await sim.connect(), realm, { at: { x, y: 5 }, nimbus: 50 });
    const [mine, other] = [await join(5), await join(9)];
    await sim.sleep(3000);
    const subject = watchWorld(mine);
    const { fields } = new Meter(subject.peer, subject);
    other.move({ x: 9, y: 5 }, { hat: 300 });
    other.send(subject.peer.id, 'wave', new Uint8Array(100));
    await sim.sleep(500);
    expect(totals(fields)).toMatchObject({ 'avatar.hat': 2, 'event wave': expect.closeTo(107, -1) });
    expect(totals(fields).x % 4).toBe(0);
  }));

test('no bytes make a scale throw', () =>
  run(async (sim) => {
    const [match] = await duel(sim, () => ({}));
    const host = await hostRoom(await sim.connect(), game, { code: 'B' });
    const client = await joinRoom(await sim.connect(), game, { code: 'B', input: () => ({}) });
    const scales = [
      ...['inputs', 'notice', 'door'].map((kind) => watchMatch(match, nameOf).scaleFor(`${kind} ${match.venue.id}`)),
      ...['rows', 'moves'].map((kind) => watchRoom(host, nameOf).scaleFor(`${kind} ${client.role.stay.visit.id}`)),
    ];
    const weighsNoMoreThanItIs = (message) =>
      scales.every((scale) => sum((scale(message) ?? []).map(([, bytes]) => bytes)) <= message.length);
    fc.assert(fc.property(fc.uint8Array({ maxLength: 200, size: 'max' }), weighsNoMoreThanItIs), {
      seed: 1,
      numRuns: 500,
    });
  }));

test('a tally gives recent rates, and holds only so many names', () => {
  const tally = new Tally(0);
  tally.add('burst', true, 9000);
  expect(tally.read(1000)).toEqual([{ name: 'burst', sent: 9000, received: 0, totalBytes: 9000 }]);
  tally.add('burst', false, 400);
  expect(tally.read(5000)).toEqual([{ name: 'burst', sent: 0, received: 100, totalBytes: 9400 }]);
  for (let name = 0; name < 1000; name++) tally.add(String(name), false, 1);
  expect(tally.read(6000)).toHaveLength(257);
});

test('a wrong call says what to do', async () => {
  const match = localMatch(game, { input: () => ({}) });
  await match.leave();
  expect(() => openDevtools(Promise.resolve(match))).toThrow(/a promise. Await it first/);
  expect(() => openDevtools(undefined)).toThrow(/a match, a room, a world or a peer/);
  expect(() => openDevtools(match, { keys: 'F2' })).toThrow(/"keys" is unknown/);
  expect(() => openDevtools(match)).toThrow(expect.objectContaining({ code: 'browser-only' }));
});
