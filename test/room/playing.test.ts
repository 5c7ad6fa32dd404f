// Play in a room: replication, prediction, commands, effects and the end.
import { describe, expect, test, vi } from 'vitest';
import { defineGame, t } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { platformer } from '../../examples/platformer/game.js';
import { testHub, testPeer, until } from '../support/loopback.js';
import { range, record } from '../support/messages.js';
import { hostYard, inRoomSim, joinYard, rowsOf, yard } from '../support/rooms.js';

const game = yard();
const ROUGH = { rttMs: 120, jitterMs: 30, loss: 0.1, duplicate: 0.03 };

test.each(range(2))('rows come, go and reuse ids while clients join under loss, and all end equal (seed %i)', (seed) =>
  inRoomSim({ seed, network: ROUGH, hubNetwork: { rttMs: 40 } }, async (sim) => {
    const host = await hostYard(await sim.connect(), {
      settings: { sparks: 900 },
      bytesPerSecond: seed % 2 ? 3000 : 100_000,
    });
    const clients = [];
    for (const number of range(4)) {
      clients.push(await joinYard(await sim.connect(), { predict: number % 2 === 0 }));
      clients[number].controls.dx = 1;
      clients[number].room.command('hello', number);
      await sim.sleep(1500);
    }
    for (const { controls } of clients) controls.dx = 0;
    await sim.sleep(13_000);
    const truth = host.room.state;
    expect(Math.max(...[...truth.sparks.ids()].map((id) => truth.sparks.generation(id)))).toBeGreaterThan(5);
    for (const { room, peer, saw } of clients) {
      for (const field of ['sparks', 'players'])
        expect(rowsOf(game, room.state, field)).toEqual(rowsOf(game, truth, field));
      expect([room.state.log, room.state.level, room.roster]).toEqual([truth.log, truth.level, host.room.roster]);
      expect([room.state.sparks.count, saw('error'), peer.dropped.malformed]).toEqual([truth.sparks.count, [], 0]);
    }
    expect(truth.log).toHaveLength(4);
  }),
);

test('rows and values that do not change cost nothing', () =>
  inRoomSim({}, async (sim) => {
    const bytesFor = async (count) => {
      const still = defineGame({
        name: 'still',
        maxPlayers: 2,
        input: {},
        state: { rocks: t.table(5000, { x: t.f64 }), notes: t.plain(() => range(count)) },
        setup: ({ rocks }, { random }) => range(count).forEach(() => (rocks.x[rocks.spawn()] = random())),
        step() {},
      });
      const peer = await sim.connect();
      await hostRoom(peer, still, { code: `${count}` });
      const room = await joinRoom(await sim.connect(), still, { code: `${count}`, input: () => ({}), predict: false });
      expect([room.state.rocks.count, room.state.notes.length]).toEqual([count, count]);
      await sim.sleep(3000);
      const { bytesSent } = sim.traffic(peer);
      await sim.sleep(5000);
      return sim.traffic(peer).bytesSent - bytesSent;
    };
    expect((await bytesFor(5000)) / (await bytesFor(1))).toBeCloseTo(1, 1);
  }));

test('a large plain value goes by its difference', () =>
  inRoomSim({}, async (sim) => {
    const host = await hostYard(await sim.connect());
    host.room.state.log.push(...range(20_000).map((number) => `line ${number}`));
    const { room } = await joinYard(await sim.connect(), { predict: false });
    await sim.sleep(2000);
    const { bytesSent } = sim.traffic(host.peer);
    for (const number of range(20)) {
      host.room.state.log.splice(900 * number, number % 2, number);
      await sim.sleep(100);
    }
    await sim.sleep(500);
    expect(room.state.log).toEqual(host.room.state.log);
    expect(sim.traffic(host.peer).bytesSent - bytesSent).toBeLessThan(5000);
  }));

describe('a predicting client', () => {
  test('sees its own move on the next tick, exactly, and is never corrected', () =>
    inRoomSim({ network: { rttMs: 200, jitterMs: 20 } }, async (sim) => {
      const host = await hostYard(await sim.connect());
      const { room, controls } = await joinYard(await sim.connect());
      await sim.sleep(2000);
      controls.dx = 1;
      await sim.sleep(35);
      expect([room.state.players.x[0] > 0, host.room.state.players.x[0]]).toEqual([true, 0]);
      await sim.sleep(3000);
      controls.dx = 0;
      await sim.sleep(1000);
      expect([room.state.players.x[0], room.stats.corrections]).toEqual([host.room.state.players.x[0], 0]);
    }));

  test.each([
    ['smooths a small correction', 12, (longest) => expect(longest).toBeLessThan(5)],
    ['shows a teleport at once', 3000, (longest) => expect(longest).toBeGreaterThan(2990)],
  ])('%s', (_, by, check) =>
    inRoomSim({}, async (sim) => {
      const host = await hostYard(await sim.connect(), { plays: true });
      const { room, controls } = await joinYard(await sim.connect());
      controls.dx = 1;
      await sim.sleep(2000);
      host.room.command('shove', { seat: 1, by });
      let longest = 0;
      for (let last = room.state.players.x[1], count = 0; count < 200; count++) {
        await sim.sleep(4);
        longest = Math.max(longest, room.state.players.x[1] - last);
        last = room.state.players.x[1];
      }
      check(longest);
      expect([room.stats.corrections, room.state.players.x[1]]).toEqual([1, room.predicted.players.x[1]]);
    }),
  );

  test('predicts the plain values of a game that has no tables', () =>
    inRoomSim({ network: { rttMs: 200 } }, async (sim) => {
      const counter = defineGame({
        name: 'counter',
        maxPlayers: 2,
        input: { press: t.bool },
        state: { presses: t.plain(() => [0, 0]) },
        step: ({ presses }, inputs) => inputs.forEach(({ press }, seat) => (presses[seat] += press)),
      });
      const host = await hostRoom(await sim.connect(), counter, { code: 'C' });
      let press = false;
      const room = await joinRoom(await sim.connect(), counter, { code: 'C', input: () => ({ press }) });
      press = true;
      await sim.sleep(1000);
      expect(room.state.presses[0] - host.state.presses[0]).toBeGreaterThan(5);
    }));

  test('whose step throws on its part of the state plays on, with one report', () =>
    inRoomSim({}, async (sim) => {
      const host = await hostYard(await sim.connect());
      const peer = await sim.connect();
      const errors = record(peer, 'error');
      const { room, controls } = await joinYard(peer, { game: yard({ step: () => expect.fail('on purpose') }) });
      controls.dx = 1;
      await sim.sleep(2000);
      expect(errors).toMatchObject([{ code: 'step-threw' }]);
      expect(room.state.players.x[0]).toBeCloseTo(host.room.state.players.x[0], -1.5);
    }));
});

describe("another player's row", () => {
  async function watch(sim, network, act) {
    const host = await hostYard(await sim.connect(), { plays: true });
    const step = vi.fn();
    const { room } = await joinYard(await sim.connect(), { predict: false, game: yard({ step }) });
    host.controls.dx = 1;
    sim.setNetwork(network);
    await sim.sleep(4000);
    act?.(host.room);
    const steps = [];
    room.on(
      'change',
      ({ field }) => field === 'players' && steps.push(room.state.players.x[0] - room.previous.players.x[0]),
    );
    void room.previous;
    await sim.sleep(5000);
    expect(step).not.toHaveBeenCalled();
    return { steps: steps.slice(3), lagMs: room.stats.lagMs };
  }

  test('moves evenly through jitter and loss, behind a buffer that suits the network', () =>
    inRoomSim({}, async (sim) => {
      const { steps, lagMs } = await watch(sim, { rttMs: 80, jitterMs: 35, loss: 0.05 });
      expect(steps.length).toBeGreaterThan(280);
      expect(steps.filter((step) => Math.abs(step - 1.01) > 0.7).length).toBeLessThan(6);
      const calm = await inRoomSim({}, (other) => watch(other, { rttMs: 80 }));
      expect(lagMs - calm.lagMs).toBeGreaterThan(40);
    }));

  test('is not interpolated across a teleport', () =>
    inRoomSim({}, async (sim) => {
      const { steps } = await watch(sim, { rttMs: 80 }, (room) => room.command('shove', { seat: 0, by: 60 }));
      expect(steps.filter((step) => step > 2)).toEqual([expect.closeTo(63, -0.8)]);
    }));
});

test('clients and hosts hear of spawns, despawns and changes, which add up to their state', () =>
  inRoomSim({}, async (sim) => {
    const host = await hostYard(await sim.connect(), { settings: { sparks: 300 } });
    await sim.sleep(1000);
    const client = await joinYard(await sim.connect());
    const tallies = [host, client].map(({ room }) => {
      const [live, changes] = [new Set(), new Set()];
      room.on('spawn', ({ field, id }) => field === 'sparks' && live.add(id));
      room.on('despawn', ({ field, id }) => field === 'sparks' && live.delete(id));
      room.on('change', ({ field, columns }) => changes.add([field, ...columns].join()));
      return { room, live, changes };
    });
    await sim.sleep(1000);
    client.room.command('hello');
    await sim.sleep(5000);
    for (const { room, live, changes } of tallies) {
      expect([...live].sort((a, b) => a - b)).toEqual([...room.state.sparks.ids()]);
      expect([...changes]).toEqual(expect.arrayContaining(['clock', 'log', 'sparks,x,y,spin']));
    }
  }));

test('commands reach step once and in order under loss, large ones too', () =>
  inRoomSim({ network: ROUGH }, async (sim) => {
    const host = await hostYard(await sim.connect());
    const { room } = await joinYard(await sim.connect());
    for (const number of range(200)) {
      room.command('count', number === 50 ? 'x'.repeat(100_000) : number);
      await sim.sleep(10);
    }
    await sim.sleep(15_000);
    expect(host.room.state.log.map(([, , data]) => (data.length ? 50 : data))).toEqual(range(200));
  }));

test('an effect comes once: early for whoever caused it, and only to those it is for', () =>
  inRoomSim({}, async (sim) => {
    const host = await hostYard(await sim.connect(), { plays: true });
    const [a, b] = [await joinYard(await sim.connect()), await joinYard(await sim.connect(), { predict: false })];
    await sim.sleep(1000);
    const logs = [host, a, b].map(({ room }) => {
      const log = [];
      for (const kind of ['effect', 'effectConfirmed', 'effectCancelled'])
        room.on(kind, ({ name }) => log.push(`${kind} ${name}`));
      return log;
    });
    a.controls.shout = true;
    while (logs[1].length === 0) await sim.sleep(1);
    a.controls.shout = false;
    expect(logs).toEqual([[], ['effect shout'], []]);
    await sim.sleep(1000);
    a.room.command('whisper', { to: 2, text: 'psst' });
    await sim.sleep(1000);
    const shout = ['effect shout', 'effectConfirmed shout'];
    expect(logs).toEqual([shout, shout, [...shout, 'effect whisper', 'effectConfirmed whisper']]);
  }));

test('an effect that was predicted and did not happen is cancelled', () =>
  inRoomSim({}, async (sim) => {
    await hostYard(await sim.connect());
    const step = (state, inputs, { tick, emit }) => tick === 200 && emit('phantom');
    const { room } = await joinYard(await sim.connect(), { game: yard({ step }) });
    const seen = ['effect', 'effectConfirmed', 'effectCancelled'].map((name) => record(room, name));
    await sim.sleep(5000);
    expect(seen.map(({ length }) => length)).toEqual([1, 0, 1]);
  }));

test('at the end everyone has the last state and the result, and the code is free', () =>
  inRoomSim({ network: ROUGH }, async (sim) => {
    const host = await hostYard(await sim.connect(), { settings: { sparks: Infinity } });
    const clients = [await joinYard(await sim.connect()), await joinYard(await sim.connect(), { predict: false })];
    clients[0].controls.dx = 1;
    await sim.sleep(1000);
    clients[1].room.command('end', 'draw');
    await sim.sleep(5000);
    for (const { room, saw } of [host, ...clients]) {
      expect([saw('end'), saw('close').length, saw('error')]).toEqual([
        [{ tick: host.room.ticks - 1, result: 'draw' }],
        1,
        [],
      ]);
      expect([room.state.clock, rowsOf(game, room.state, 'sparks')]).toEqual([
        host.room.ticks,
        rowsOf(game, host.room.state, 'sparks'),
      ]);
    }
    await hostYard(clients[0].peer);
  }));

test('the platformer runs in a room as it is', () =>
  inRoomSim({}, async (sim) => {
    const host = await hostRoom(await sim.connect(), platformer, { code: 'P', input: () => ({}) });
    const peer = await sim.connect();
    const errors = record(peer, 'error');
    const room = await joinRoom(peer, platformer, {
      code: 'P',
      input: (tick) => ({ move: 1, jump: tick % 50 < 20 }),
    });
    const xs = new Set();
    for (let count = 0; count < 200; count++) {
      await sim.sleep(100);
      xs.add(host.state.jellies.x[1]);
    }
    expect([xs.size > 30, errors]).toEqual([true, []]);
    expect(Math.abs(room.state.jellies.x[1] - host.state.jellies.x[1])).toBeLessThan(60);
  }));

test('a room runs over real sockets', async () => {
  const { url } = await testHub();
  const host = await hostYard(await testPeer(url), { plays: true, settings: { sparks: 30 } });
  const client = await joinYard(await testPeer(url));
  client.controls.dx = host.controls.dx = 1;
  client.room.command('hello');
  await until(() => expect(Math.min(host.room.state.players.x[1], client.room.state.players.x[0])).toBeGreaterThan(20));
  await until(() => expect(client.room.state.log).toEqual([[1, 'hello', undefined]]));
  await until(() => expect(rowsOf(game, client.room.state, 'sparks')).toEqual(rowsOf(game, host.room.state, 'sparks')));
});
