// Shards in the simulator: independent rooms under one code.
import { expect, test } from 'vitest';
import { inRoomSim, joinYard, yard } from '../support/rooms.js';
import { codeOf, enter, memoryStore, simServer } from './support.js';

const game = yard({ maxPlayers: 2, tickRate: 10 });
const times = (length, make) => Promise.all(Array.from({ length }, make));
const shards = (sim, count) => times(count, () => simServer(sim, { game, shards: true }));

test('a shard is opened only when the others are full, has a world of its own, and a freed seat is used again', () =>
  inRoomSim({}, async (sim) => {
    const servers = await shards(sim, 3);
    const [players, counts] = [[], []];
    while (players.length < 4) {
      players.push(await enter(sim, { game }));
      counts.push(servers.flatMap(({ opened }) => opened).length);
    }
    expect(counts).toEqual([1, 1, 2, 2]);
    players[0].room.command('note');
    await sim.sleep(1000);
    expect(players.map(({ room }) => room.state.log.length)).toEqual([1, 1, 0, 0]);
    await players[0].room.leave();
    await sim.sleep(500);
    expect((await enter(sim, { game })).room.host).toBe(players[1].room.host);
  }));

test.each([1, 2, 3])('a crowd that comes at once fills every seat, and the rest are told (seed %i)', (seed) =>
  inRoomSim({ seed, network: { rttMs: 80, jitterMs: 20, loss: 0.02 } }, async (sim) => {
    await shards(sim, 4);
    const outcomes = await times(10, () => codeOf(enter(sim, { game })));
    expect(outcomes.sort()).toEqual([...Array(8).fill('no error'), 'room-full', 'room-full']);
  }),
);

test('a reload returns to its own shard, among more than the hub names at once, and opens no other', () =>
  inRoomSim({}, async (sim) => {
    const solo = yard({ maxPlayers: 1, tickRate: 10 });
    const servers = await times(19, () => simServer(sim, { game: solo, shards: true }));
    const players = [];
    while (players.length < 18) players.push(await enter(sim, { game: solo }));
    const { peer, room } = players.at(-1);
    expect((await joinYard(await sim.connect({ as: peer }), { game: solo })).room.host).toBe(room.host);
    expect(servers.flatMap(({ opened }) => opened)).toHaveLength(18);
  }));

test('the players of a shard that restarts wait for it, though another has room', () =>
  inRoomSim({}, async (sim) => {
    const options = { game, shards: true, saves: memoryStore() };
    const first = await simServer(sim, options);
    const players = [await enter(sim, { game }), await enter(sim, { game })];
    await shards(sim, 1);
    await enter(sim, { game });
    await first.server.drain(0);
    await first.peer.close();
    await sim.sleep(20_000);
    const { peer } = await simServer(sim, options);
    await sim.sleep(5000);
    expect(players.map(({ room, saw }) => [room.host, room.seat, saw('error')])).toEqual(
      [0, 1].map((seat) => [peer.id, seat, []]),
    );
  }));
