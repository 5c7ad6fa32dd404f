// A world that is partitioned among servers.
import { describe, expect, test } from 'vitest';
import { defineGame, t } from 'playmesh';
import { joinRoom } from 'playmesh/room';
import { hostRegion } from 'playmesh/server';
import { testHub, testPeer, until } from '../support/loopback.js';
import { range, record } from '../support/messages.js';
import { Census, hostWorld, lostMotes, moteWorld, QUARTERS, SIDE, WORLD } from '../support/regions.js';
import { playmesh } from './support.js';
import { inRoomSim } from '../support/rooms.js';

const LOSSY = { rttMs: 40, jitterMs: 10, loss: 0.05, duplicate: 0.02 };

async function walker(peer, options = {}, count = 20) {
  const controls = { dx: 0 };
  const room = await joinRoom(peer, moteWorld(undefined, count), {
    code: WORLD.code,
    input: () => controls,
    ...options,
  });
  return { peer, room, controls, errors: record(room, 'error'), hosts: record(room, 'host') };
}

test.each([
  ['under loss', () => undefined],
  [
    'when links are lost with parcels on their way',
    async (sim, peers) => {
      sim.partition([peers[1]]);
      await sim.sleep(20_000);
      sim.heal();
      await sim.sleep(20_000);
    },
  ],
])('rows are handed over exactly once %s', (_, disturb) =>
  inRoomSim({ network: LOSSY }, async (sim) => {
    const census = new Census();
    const { peers } = await hostWorld(sim, moteWorld(census, 60));
    await sim.sleep(10_000);
    await disturb(sim, peers);
    expect([await lostMotes(sim, census), census.faults, census.alive.size]).toEqual([0, 0, 60]);
    expect([census.crossings > 500, census.nextTag > 130]).toEqual([true, true]);
  }),
);

test('a player sees rows across a border, as far as the margin', () =>
  inRoomSim({ network: { rttMs: 20 } }, async (sim) => {
    const still = (game) => ({
      ...game,
      step: (state, ...rest) => (state.motes.vx.fill(0), state.motes.vy.fill(0), game.step(state, ...rest)),
    });
    const census = Object.assign(new Census(), { isBreeding: false });
    const { rooms } = await hostWorld(sim, still(moteWorld(census)));
    const { room } = await walker(await sim.connect(), { predict: false }, 200);
    await sim.sleep(3000);
    const tagsOf = ({ motes }, counts = (id) => id >= 0) => [...motes.ids()].filter(counts).map((id) => motes.tag[id]);
    const isNear = ({ motes }, id) => Math.max(motes.x[id], motes.y[id]) < SIDE / 2 + 60;
    const near = new Set(rooms.flatMap(({ state }) => tagsOf(state, (id) => isNear(state, id))));
    expect(new Set(tagsOf(room.state))).toEqual(near);
    expect(near.size).toBeGreaterThan(70);
  }));

test('a player crosses with their seat, their other rows and their commands, and comes back after a reload', () =>
  inRoomSim({ network: LOSSY }, async (sim) => {
    const { peers, rooms } = await hostWorld(sim, moteWorld(new Census(), 20));
    const [a, watcher] = [await walker(await sim.connect()), await walker(await sim.connect())];
    const { seat } = a.room;
    await sim.sleep(2000);
    a.hosts.length = 0;
    for (const count of range(200)) {
      a.controls.dx = Math.floor(count / 40) % 2 === 0 ? 1 : -1;
      a.room.command('earn');
      await sim.sleep(100);
    }
    await sim.sleep(1500);
    expect(a.hosts.map(({ peer }) => peer)).toEqual([1, 0, 1, 0, 1].map((region) => peers[region].id));
    expect([a.errors, a.room.seat, a.room.state.purses.coins[seat]]).toEqual([[], seat, 200]);
    expect(rooms.map(({ roster }) => roster.map((member) => member.seat))).toEqual([
      [watcher.room.seat],
      [seat],
      [],
      [],
    ]);

    const again = await walker(await sim.connect({ as: a.peer }));
    expect([again.room.seat, again.room.state.purses.coins[seat]]).toEqual([seat, 200]);
    await again.room.leave();
    await sim.sleep(1000);
    const others = [];
    for (let count = 0; count < 7; count++) others.push(await walker(await sim.connect()));
    expect(new Set([watcher, ...others].map(({ room }) => room.seat)).size).toBe(8);
  }));

test("a game's own partition can split rows evenly, and have every step see them all", () =>
  inRoomSim({ network: { rttMs: 20 } }, async (sim) => {
    const [game, seen] = [moteWorld(Object.assign(new Census(), { isBreeding: false }), 90), new Map()];
    const step = (state, ...rest) => (seen.set(state, state.motes.count), game.step(state, ...rest));
    const partition = {
      tables: ['motes'],
      regionOf: (state, field, id) => id % 3,
      visibleIn: () => true,
      stepsGhosts: true,
    };
    const { rooms } = await hostWorld(sim, { ...game, step }, partition, 3);
    await sim.sleep(5000);
    expect([...seen.values()]).toEqual([90, 90, 90]);
    // Ages would run ahead if a ghost kept what a step did to it.
    for (const { state } of rooms) expect(Math.max(...state.motes.age)).toBeCloseTo(100, -0.9);
  }));

test('only so many rows wait at a full table, and the loss of the rest is reported', () =>
  inRoomSim({ network: { rttMs: 20 } }, async (sim) => {
    let phase = 'idle';
    let drained = 0;
    const game = defineGame({
      name: 'spring',
      tickRate: 20,
      maxPlayers: 1,
      input: {},
      state: { drops: t.table(400, { x: t.u8 }) },
      step({ drops }) {
        for (const id of range(400)) {
          if (phase === 'fill' && !drops.has(id)) drops.spawn(id);
          if (phase === 'drain' && drops.has(id)) drained += (drops.despawn(id), 1);
        }
      },
    });
    const { peers } = await hostWorld(sim, game as never, { tables: ['drops'], regionOf: () => 1 }, 2);
    const errors = record(peers[1], 'error');
    for (phase of ['fill', 'idle', 'drain']) await sim.sleep(2000);
    expect(drained).toBe(400 + 4096);
    expect(errors).toMatchObject([{ code: 'backlog-full' }]);
  }));

describe('a server is refused', () => {
  const host = (peer, changes, game = moteWorld()) =>
    hostRegion(peer, game, {
      ...WORLD,
      region: 0,
      regions: 2,
      partition: { tables: ['motes'], regionOf: () => 0 },
      ...changes,
    });

  test('with another key, another build, a region that is taken, or after a restart', () =>
    inRoomSim({}, async (sim) => {
      const first = await sim.connect();
      const errors = record(first, 'error');
      const opened = host(first, {});
      const stopped = new AbortController();
      const stranger = host(await sim.connect(), { region: 1, serverKey: 'a guess', signal: stopped.signal });
      await sim.sleep(3000);
      stopped.abort();
      await expect(stranger).rejects.toMatchObject({ code: 'aborted' });
      expect(errors).toMatchObject([{ code: 'wrong-server-key' }]);
      await expect(host(await sim.connect(), {})).rejects.toMatchObject({ code: 'code-taken' });
      await expect(host(await sim.connect(), { region: 1, regions: 3 })).rejects.toMatchObject({
        code: 'game-differs',
      });
      const [, second] = await Promise.all([opened, host(await sim.connect(), { region: 1 })]);
      await second.leave();
      await expect(host(await sim.connect(), { region: 1 })).rejects.toMatchObject({ code: 'region-restarted' });
    }));

  test('for wrong options, and for a partition that names no region', () =>
    inRoomSim({}, async (sim) => {
      const peer = await sim.connect();
      const mistakes = [
        { region: 2 },
        { serverKey: '' },
        { partition: { ...QUARTERS, tables: ['nothing'] } },
        { regions: 1, partition: QUARTERS },
      ];
      for (const changes of mistakes) await expect(host(peer, changes)).rejects.toMatchObject({ code: 'bad-option' });
    }));
});

test('regions run as separate processes, and a player walks from one to another', async () => {
  const { url } = await testHub({ serverKey: WORLD.serverKey });
  const shared = ['--regions', '2', '--code', WORLD.code, '--hub', url, '--server-key', WORLD.serverKey];
  const servers = ['0', '1'].map((region) => playmesh('serve', 'test/server/motes.ts', '--region', region, ...shared));
  await Promise.all(servers.map(({ says }) => says(/Serving region/)));
  const options = { ...WORLD, code: 'OTHER', serverKey: 'a guess', region: 0, regions: 1, partition: QUARTERS };
  await expect(hostRegion(await testPeer(url), moteWorld(), options)).rejects.toThrow(/server key/);
  const controls = { dx: 0 };
  const room = await joinRoom(await testPeer(url), moteWorld(undefined, 30), {
    code: WORLD.code,
    input: () => controls,
  });
  const hosts = new Set();
  for (const [dx, x] of [
    [-1, 0],
    [1, SIDE],
  ]) {
    controls.dx = dx;
    await until(() => expect(room.state.walkers.x[room.seat]).toBe(x));
    await until(() => expect([...room.state.motes.ids()].length).toBe(30));
    room.command('earn');
    await until(() => expect(room.state.purses.coins[room.seat]).toBe(hosts.size + 1));
    hosts.add(room.host);
  }
  expect(hosts.size).toBe(2);
  servers[0].child.kill('SIGTERM');
  expect(await servers[0].exited).toBe(0);
});
