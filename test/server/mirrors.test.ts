// Mirrors in the simulator: one world on several servers.
import { expect, test } from 'vitest';
import { joinRoom } from 'playmesh/room';
import { serveRooms } from 'playmesh/server';
import { herdGame } from '../support/herd.js';
import { record } from '../support/messages.js';
import { inRoomSim, joinYard, yard } from '../support/rooms.js';
import { codeOf, enter, memoryStore, simServer } from './support.js';

const game = yard({ tickRate: 30 });
const MIRRORED = { game, serverKey: 'key', mirrors: 3 };
/** The first four peers are servers, and near each other. */
const network = (from, to) =>
  from < 4 && to < 4 ? { rttMs: 20, jitterMs: 1 } : { rttMs: 60, jitterMs: 5, loss: 0.01 };

async function mirrored(sim, playerCount, options = {}) {
  const servers = [];
  while (servers.length < 4) servers.push(await simServer(sim, { ...MIRRORED, ...options }));
  const players = [];
  while (players.length < playerCount) {
    players.push(await enter(sim, { game: options.game ?? game }));
    await sim.sleep(players.length === 1 ? 2000 : 0);
  }
  const serverOf = ({ room }) => servers.find(({ peer }) => peer.id === room.host);
  return { servers, players, serverOf };
}

const hostsOf = (players) => new Set(players.map(({ room }) => room.host));
const faultsOf = (servers, players) => [
  ...servers.flatMap(({ errors }) => errors),
  ...players.flatMap(({ saw }) => saw('error')),
];

/** Everyone walks and gives commands, and then all must see the same, with each command played once. */
async function expectOneWorld(sim, players, round) {
  const before = players.map(({ room }) => room.state.players.steps[room.seat]);
  for (const { controls, room } of players) {
    controls.dx = 1;
    room.command(round, room.seat);
  }
  await sim.sleep(1000);
  for (const { controls } of players) controls.dx = 0;
  await sim.sleep(1000);
  const [{ state }] = players.map(({ room }) => room);
  players.forEach(({ room }, place) => {
    expect(room.state.log).toEqual(state.log);
    expect([...room.state.players.steps]).toEqual([...state.players.steps]);
    expect(state.players.steps[room.seat] - before[place]).toBeGreaterThan(20);
    expect(state.log.filter(([seat, name]) => name === round && seat === room.seat)).toHaveLength(1);
  });
}

test('players are spread over the mirrors, see each other, and predict without corrections', () =>
  inRoomSim({ network }, async (sim) => {
    const { servers, players } = await mirrored(sim, 6, { settings: { sparks: 1e6 } });
    expect([hostsOf(players).size, servers.filter(({ opened }) => opened.length > 0).length]).toEqual([3, 3]);
    await sim.sleep(2000);
    const corrections = () => players.map(({ room }) => room.stats.corrections);
    const [before, shouts] = [corrections(), record(players[1].room, 'effectConfirmed')];
    players[0].room.command('whisper', { to: players[1].room.seat, text: 'psst' });
    await expectOneWorld(sim, players, 'hello');
    expect(corrections()).toEqual(before);
    expect(shouts.map(({ data }) => data)).toEqual(['psst']);
    expect(faultsOf(servers, players)).toEqual([]);
    for (const late of [0, 1]) await players[late].room.leave();
    await sim.sleep(500);
    await Promise.all([enter(sim, { game }), enter(sim, { game })]);
    expect(await codeOf(enter(sim, { game }))).toBe('room-full');
  }));

test.each([1, 2])('the clients of each mirror that dies get their seats back at another (seed %i)', (seed) =>
  inRoomSim({ seed, network }, async (sim) => {
    const { servers, players, serverOf } = await mirrored(sim, 5);
    const seats = players.map(({ room }) => room.seat);
    for (const round of ['first', 'second']) {
      const victim = serverOf(players[seed - 1]);
      for (const { room } of players) room.command('meanwhile', round);
      await sim.sleep(40 * seed);
      sim.crash(victim.peer);
      await sim.sleep(5000);
      expect(hostsOf(players)).not.toContain(victim.peer.id);
      await expectOneWorld(sim, players, round);
      expect(players[0].room.state.log.filter(([, , data]) => data === round)).toHaveLength(5);
    }
    expect(players.map(({ room }) => room.seat)).toEqual(seats);
    expect(players.flatMap(({ saw }) => saw('leave'))).toEqual([]);
    expect(faultsOf(servers, players)).toEqual([]);
  }),
);

test('a reload keeps its seat, a newcomer has a drained mirror replaced, and the end reaches everyone', () =>
  inRoomSim({ network }, async (sim) => {
    const { servers, players, serverOf } = await mirrored(sim, 3);
    const { seat } = players[1].room;
    const drained = serverOf(players[1]);
    await drained.server.drain(0);
    players[1] = await joinYard(await sim.connect({ as: players[1].peer }), { game });
    expect(players[1].room.seat).toBe(seat);
    players.push(await enter(sim, { game }));
    await sim.sleep(3000);
    expect(servers.filter(({ server }) => server.rooms.length > 0)).toHaveLength(3);
    await expectOneWorld(sim, players, 'hello');
    players[0].room.command('end', 'won');
    await sim.sleep(5000);
    for (const { saw } of players) expect(saw('end')).toMatchObject([{ result: 'won' }]);
    expect(servers.flatMap(({ closed }) => closed.map(({ reason }) => reason)).sort()).toEqual([
      'ended',
      'ended',
      'ended',
      'stopped',
    ]);
    expect(faultsOf(servers, players)).toEqual([]);
    expect((await enter(sim, { game })).room.state.log).toEqual([]);
  }));

test('a newcomer who gives up before the mirrors have agreed on its seat leaves that seat free', () =>
  inRoomSim({ network: (from, to) => ({ rttMs: from < 4 && to < 4 ? 300 : 20 }) }, async (sim) => {
    const { players } = await mirrored(sim, 1);
    await sim.sleep(5000);
    const [peer, patience] = [await sim.connect(), new AbortController()];
    const refusal = codeOf(joinYard(peer, { game, signal: patience.signal }));
    await sim.sleep(200);
    patience.abort();
    await refusal;
    await sim.sleep(3000);
    expect(['join', 'leave'].map((name) => players[0].saw(name).filter(({ seat }) => seat > 0).length)).toEqual([1, 1]);
    while (players.length < game.maxPlayers) players.push(await enter(sim, { game }));
    expect(new Set(players.map(({ room }) => room.seat)).size).toBe(game.maxPlayers);
  }));

test('a mirror that was cut off with its client takes over the world of the rest', () =>
  inRoomSim({ network }, async (sim) => {
    const { servers, players, serverOf } = await mirrored(sim, 3);
    sim.partition([serverOf(players[0]).peer, players[0].peer]);
    await sim.sleep(2000);
    for (const { room } of players) room.command('apart');
    await sim.sleep(3000);
    sim.heal();
    await sim.sleep(8000);
    await expectOneWorld(sim, players, 'together');
    expect(players[0].room.state.log.filter(([, name]) => name === 'apart')).toHaveLength(3);
    expect(servers.filter(({ server }) => server.rooms.length > 0)).toHaveLength(3);
    expect(faultsOf(servers, players)).toEqual([]);
  }));

test('a mirror whose state differs says so and is repaired, and a step that throws ends the room on all', () =>
  inRoomSim({ network }, async (sim) => {
    let glitch = 0;
    const step = (state, ...rest) => (game.step(state, ...rest), (state.clock += glitch), (glitch = 0));
    const servers = [await simServer(sim, MIRRORED), await simServer(sim, { ...MIRRORED, game: { ...game, step } })];
    for (let spare = 0; spare < 2; spare++) await sim.connect();
    const players = [await enter(sim, { game, predict: false })];
    await sim.sleep(2000);
    players.push(await enter(sim, { game }));
    glitch = 1000;
    await sim.sleep(12_000);
    expect(faultsOf(servers, players).map(({ code }) => code)).toEqual(['not-deterministic']);
    await expectOneWorld(sim, players, 'hello');
    expect(Math.abs(players[0].room.state.clock - players[1].room.state.clock)).toBeLessThan(10);
    players[0].room.command('throw');
    await sim.sleep(2000);
    for (const { errors } of servers) expect(errors.at(-1).code).toBe('step-threw');
  }));

test('a client whose commands would hold up the mirrors is put out, and the rest play on', () =>
  inRoomSim({ network }, async (sim) => {
    const { servers, players } = await mirrored(sim, 3);
    players[0].room.command('huge', new Uint8Array(400_000));
    await sim.sleep(3000);
    expect(faultsOf(servers, players).map(({ code }) => code)).toEqual(['expelled']);
    await expectOneWorld(sim, players.slice(1), 'hello');
  }));

test('shots at what is drawn hit on every mirror, also on one that came late', () =>
  inRoomSim({ network }, async (sim) => {
    // The herd keeps its speeds beside its state, so here the state alone moves it.
    const base = herdGame({ count: 20 });
    const step = (state, inputs, context) => {
      base.step(state, inputs, context);
      for (const id of state.herd.ids()) state.herd.x[id] += 6;
    };
    const setup = ({ herd }) => Array.from({ length: 20 }, () => herd.spawn());
    const herd = { ...base, setup, step };
    const peers = await Promise.all([0, 1, 2, 3].map(() => sim.connect()));
    const errors = peers.map((peer) => record(peer, 'error'));
    const hunters = [];
    // The second newcomer has the second mirror opened, and one of the next goes there.
    for (const peer of peers) {
      if (hunters.length < 2) await serveRooms(peer, herd, { serverKey: 'key', mirrors: 2 });
      const place = hunters.length;
      const input = (tick) => {
        const [drawn, target] = [hunters[place]?.state.herd, tick % 20];
        return drawn ? { fire: true, target, aimX: drawn.x[target], aimY: drawn.y[target] } : {};
      };
      hunters.push(await joinRoom(await sim.connect(), herd, { code: 'HUNT', input }));
      await sim.sleep(3000);
    }
    expect(new Set(hunters.map(({ host }) => host)).size).toBe(2);
    const tally = () =>
      hunters.map(({ seat }) => ['shots', 'hits'].map((name) => hunters[0].state.walkers[name][seat]));
    const before = tally();
    await sim.sleep(8000);
    tally().forEach(([shots, hits], place) => {
      expect(shots - before[place][0]).toBeGreaterThan(150);
      expect((hits - before[place][1]) / (shots - before[place][0])).toBeGreaterThan(0.97);
    });
    expect(errors.flat()).toEqual([]);
  }));

test('mirrors need a key, and go with neither saves nor shards', () =>
  inRoomSim({}, async (sim) => {
    for (const change of [{ serverKey: undefined }, { saves: memoryStore() }, { shards: true }, { maxRooms: 17 }]) {
      expect(await codeOf(simServer(sim, { ...MIRRORED, ...change }))).toBe('bad-option');
    }
  }));
