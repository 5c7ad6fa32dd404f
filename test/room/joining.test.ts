// Coming to a room and going from it, and what a room does about clients and games that misbehave.
import { afterEach, describe, expect, test, vi } from 'vitest';
import { defineGame, t } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { Random } from '../../src/base/random.js';
import { Guest } from '../../src/room/host/guest.js';
import { writeMoves } from '../../src/room/moves.js';
import { visitLane } from '../../src/room/protocol.js';
import { BitWriter } from '../../src/wire/bits.js';
import { herdGame } from '../support/herd.js';
import { range, record } from '../support/messages.js';
import { CODE, hostYard, inRoomSim, joinYard, rowsOf, yard } from '../support/rooms.js';

const seatsOf = (events) => events.map(({ seat }) => seat);

test('a joiner has its seat, its row and the roster when the promise resolves', () =>
  inRoomSim({}, async (sim) => {
    const peers = [await sim.connect(), await sim.connect()];
    const [client, host] = await Promise.all([
      joinYard(peers[1], { profile: 'Bo' }).then(
        (joined) => (expect(joined.room.state.players.has(1)).toBe(true), joined),
      ),
      hostYard(peers[0], { plays: true, profile: 'Al' }),
    ]);
    const roster = peers.map(({ id }, seat) => ({ seat, peer: id, profile: ['Al', 'Bo'][seat] }));
    expect([client.room.seat, client.room.host, client.room.roster]).toEqual([1, peers[0].id, roster]);
    await client.room.leave();
    await sim.sleep(300);
    expect([seatsOf(host.saw('join')), seatsOf(host.saw('leave')), client.saw('close').length]).toEqual([
      [0, 1],
      [1],
      1,
    ]);
  }));

describe('a clear error comes for', () => {
  const failsWith = (promise, code, text = '') =>
    expect(promise).rejects.toMatchObject({ code, message: expect.stringContaining(text) });

  test('a wrong code, a full room, a code in use, another build and joining twice', () =>
    inRoomSim({}, async (sim) => {
      const game = yard({ maxPlayers: 1 });
      const [first, second] = [await sim.connect(), await sim.connect()];
      await failsWith(joinYard(first), 'room-not-found', CODE);
      await hostYard(await sim.connect(), { game });
      await failsWith(hostYard(first), 'code-taken');
      await failsWith(joinYard(first, { game: yard({ maxPlayers: 1, version: 2 }) }), 'game-differs', 'version');
      const { room } = await joinYard(first, { game });
      await failsWith(joinYard(first, { game }), 'already-joined');
      await failsWith(joinYard(second, { game }), 'room-full');
      await room.leave();
      expect((await joinYard(second, { game })).room.seat).toBe(0);
    }));

  test('a host that is silent, a hub that is gone, and a signal', () =>
    inRoomSim({}, async (sim) => {
      const [host, peer] = [await hostYard(await sim.connect()), await sim.connect()];
      await failsWith(joinYard(peer, { signal: AbortSignal.abort() }), 'aborted');
      sim.crash(host.peer);
      await failsWith(joinYard(peer), 'room-unreachable');
      await (await hostYard(peer)).room.leave();
      sim.stopHub();
      await failsWith(joinYard(peer), 'hub-unreachable');
      await failsWith(hostYard(peer), 'hub-unreachable');
    }));

  test('wrong options and a wrong interest', () =>
    inRoomSim({}, async (sim) => {
      const peer = await sim.connect();
      for (const options of [{ code: '' }, { sendRate: 0 }, { input: 1 }, { rate: 20 }, { maxRewindMs: 1e6 }]) {
        await failsWith(hostRoom(peer, yard(), { code: CODE, ...options }), 'bad-option');
      }
      await failsWith(joinRoom(peer, yard(), { code: CODE }), 'bad-option', 'input');
      const interest = { tables: ['players'], senses: {} };
      await failsWith(hostRoom(peer, yard({ interest }), { code: CODE }), 'bad-schema', 'x and y');
      await failsWith(hostRoom(peer, yard({ step: () => t.oops() }), { code: CODE }), 'step-threw');
      const { room } = await hostYard(peer);
      expect(() => room.command('x')).toThrow(/no seat/);
    }));
});

describe('a seat', () => {
  test.each([3000, 30_000])('is held for a client that is suspended for %i ms, whose inputs then count again', (ms) =>
    inRoomSim({}, async (sim) => {
      const host = await hostYard(await sim.connect(), { settings: { sparks: 60 * (ms / 1000 + 4) } });
      const client = await joinYard(await sim.connect());
      client.controls.dx = 1;
      await sim.sleep(1000);
      sim.suspend(client.peer, ms);
      await sim.sleep(ms - 100);
      const steps = host.room.state.players.steps[0];
      client.room.command('awake');
      await sim.sleep(5000);
      expect([seatsOf(host.saw('away')), seatsOf(host.saw('back')), client.saw('error')]).toEqual([[0], [0], []]);
      expect(host.room.state.players.steps[0] - steps).toBeGreaterThan(200);
      expect([host.room.state.log, host.saw('host')]).toEqual([[[0, 'awake', undefined]], []]);
      expect(rowsOf(yard(), client.room.state, 'sparks')).toEqual(rowsOf(yard(), host.room.state, 'sparks'));
    }),
  );

  test('is the same after a reload, and commands go on', () =>
    inRoomSim({}, async (sim) => {
      const host = await hostYard(await sim.connect());
      await joinYard(await sim.connect());
      const before = await joinYard(await sim.connect());
      before.room.command('before');
      await sim.sleep(500);
      const after = await joinYard(await sim.connect({ as: before.peer }));
      after.room.command('after');
      await sim.sleep(500);
      expect([after.room.seat, host.saw('leave'), host.room.state.log.map(([, name]) => name)]).toEqual([
        1,
        [],
        ['before', 'after'],
      ]);
    }));

  test('is freed after the hold, and its player is told on coming back', () =>
    inRoomSim({}, async (sim) => {
      const host = await hostYard(await sim.connect(), { holdSeatMs: 3000 });
      const client = await joinYard(await sim.connect(), { predict: false });
      await sim.sleep(4000);
      sim.partition([client.peer]);
      await sim.sleep(5000);
      expect([seatsOf(host.saw('away')), seatsOf(host.saw('leave'))]).toEqual([[0], [0]]);
      sim.heal();
      await sim.sleep(3000);
      expect(client.saw('error')).toMatchObject([{ code: 'seat-lost' }]);
    }));
});

test.each([
  ['leaves', (sim, { room }) => room.leave(), 'room-closed'],
  ['crashes', (sim, { peer }) => sim.crash(peer), 'room-lost'],
])('thin clients are told when their host %s', (_, go, code) =>
  inRoomSim({}, async (sim) => {
    const host = await hostYard(await sim.connect());
    const client = await joinYard(await sim.connect(), { predict: false });
    await go(sim, host);
    await sim.sleep(40_000);
    expect([client.saw('error'), client.saw('close').length]).toMatchObject([[{ code }], 1]);
  }),
);

test('a room outlives a restart of the hub, and can be joined again', () =>
  inRoomSim({}, async (sim) => {
    const host = await hostYard(await sim.connect());
    const client = await joinYard(await sim.connect());
    await sim.sleep(2000);
    sim.stopHub();
    await sim.sleep(3000);
    sim.startHub();
    await sim.sleep(8000);
    await joinYard(await sim.connect());
    expect([host.room.roster.length, host.saw('away'), client.saw('error')]).toEqual([2, [], []]);
  }));

test('a step that throws ends its own room and no other on that peer', () =>
  inRoomSim({}, async (sim) => {
    const server = await sim.connect();
    const [doomed, other] = [await hostYard(server), await hostYard(server, { code: 'OTHER' })];
    const client = await joinYard(await sim.connect(), { predict: false });
    client.room.command('throw');
    await sim.sleep(1000);
    expect([doomed.saw('error'), client.saw('error')]).toMatchObject([
      [{ code: 'step-threw' }],
      [{ code: 'room-closed' }],
    ]);
    await joinYard(client.peer, { code: 'OTHER' });
    expect(other.saw('close')).toEqual([]);
  }));

describe('a client that cheats', () => {
  async function setUp(sim, options?) {
    const host = await hostYard(await sim.connect(), options);
    const [honest, cheat] = [
      await joinYard(await sim.connect(), options),
      await joinYard(await sim.connect(), options),
    ];
    honest.controls.dx = 1;
    await sim.sleep(1000);
    const { stay } = cheat.room.role;
    const move = vi.spyOn(stay.visit, 'move').mockReturnValue();
    const { inputSchema } = cheat.room;
    const input = inputSchema.sample({ dx: 1 }, 0, inputSchema.neutral);
    const forge = (firstTick, lag = 1) =>
      writeMoves(new BitWriter(), inputSchema, { bundles: [0, 0], firstTick, moves: Array(7).fill({ input, lag }) });
    const laneOf = ({ room }) =>
      cheat.peer.connections.to(host.peer.id).addLane(visitLane('moves', room.role.stay.visit.id), 'unreliable', 0);
    return { host, honest, cheat, move, forge, laneOf };
  }

  test('moves no faster for sending more inputs, and a flood costs the others nothing', () =>
    inRoomSim({}, async (sim) => {
      const { host, honest, cheat, forge, laneOf } = await setUp(sim);
      const [lane, { steps }, ticks] = [laneOf(cheat), host.room.state.players, host.room.ticks];
      const honestSteps = steps[0];
      for (const count of range(1000)) {
        for (const ahead of range(5)) lane.push(forge(host.room.ticks + ahead * (count % 50)));
        await sim.sleep(3);
      }
      expect(steps[1]).toBeGreaterThan(150);
      expect(steps[1]).toBeLessThanOrEqual(host.room.ticks - ticks);
      expect([steps[0] - honestSteps, honest.room.stats.corrections]).toEqual([host.room.ticks - ticks, 0]);
      expect(host.peer.dropped.overLimit).toBeGreaterThan(1000);
    }));

  test("cannot act for another seat, even knowing the name of that seat's lane", () =>
    inRoomSim({}, async (sim) => {
      const { host, honest, forge, laneOf } = await setUp(sim);
      honest.controls.dx = 0;
      await sim.sleep(500);
      const [lane, steps] = [laneOf(honest), host.room.state.players.steps[0]];
      for (let count = 0; count < 60; count++) await sim.sleep(16, lane.push(forge(host.room.ticks + 8)));
      expect([host.room.state.players.steps[0], host.peer.dropped.unexpected > 50]).toEqual([steps, true]);
    }));

  test('cannot rewind beyond the limit', () =>
    inRoomSim({}, async (sim) => {
      let furthest = 0;
      const step = (state, inputs, context) => {
        yard().step(state, inputs, context);
        const { players } = state;
        if (players.has(1)) furthest = Math.max(furthest, players.x[0] - context.seenBy(1, players).x[0]);
      };
      const host = await hostYard(await sim.connect(), { game: yard({ step }), plays: true, maxRewindMs: 300 });
      host.controls.dx = 1;
      const { room } = await joinYard(await sim.connect());
      await sim.sleep(2000);
      furthest = 0;
      vi.spyOn(room.role.stay, 'viewTicks', 'get').mockReturnValue(0);
      await sim.sleep(2000);
      expect(furthest / 1.01).toBeCloseTo(18 + 1, 0);
    }));

  test('is put out for a flood of commands, and its garbage is dropped', () =>
    inRoomSim({}, async (sim) => {
      const { host, honest, cheat, move, laneOf } = await setUp(sim);
      move.mockRestore();
      const [random, lane] = [new Random().seed(1), laneOf(cheat)];
      for (const length of range(200)) await sim.sleep(10, lane.push(random.bytes(length % 30)));
      expect(host.peer.dropped.malformed).toBeGreaterThan(150);
      const errors = record(host.peer, 'error');
      const spam = { type: 'command', tick: 2 ** 29, name: 'spam', data: Uint8Array.of(0) };
      for (const number of range(12_000)) cheat.room.role.stay.visit.order({ ...spam, number });
      await sim.sleep(5000);
      expect([cheat.saw('error'), seatsOf(host.saw('leave')), errors]).toMatchObject([[{ code: 'expelled' }], [1], []]);
      await expect(joinYard(cheat.peer)).rejects.toMatchObject({ code: 'expelled' });
      expect(honest.saw('away')).toEqual([]);
    }));
});

describe('a host that cheats', () => {
  afterEach(() => vi.restoreAllMocks());

  test('cannot have a client compute minutes of ticks for each snapshot', () =>
    inRoomSim({}, async (sim) => {
      await hostYard(await sim.connect());
      const { tell } = Guest.prototype;
      vi.spyOn(Guest.prototype, 'tell').mockImplementation(function (message) {
        tell.call(this, message.charter ? { ...message, charter: { ...message.charter, stride: 61 } } : message);
      });
      await expect(joinYard(await sim.connect())).rejects.toMatchObject({ code: 'game-differs' });
    }));

  test('cannot pile up news at a client that it shows nothing', () =>
    inRoomSim({ timeLimitMs: 30_000 }, async (sim) => {
      await hostYard(await sim.connect());
      vi.spyOn(Guest.prototype, 'sendSnapshot').mockImplementation(function () {
        for (const seat of Array(20_000).fill(0)) this.note({ type: 'seat', tick: 0, change: { type: 'back', seat } });
      });
      await expect(joinYard(await sim.connect())).rejects.toMatchObject({ code: 'room-unreachable' });
    }));

  test('cannot pile up changes of seats for a tick that never comes', () =>
    inRoomSim({}, async (sim) => {
      let away;
      const step = (_state, _inputs, context) => void (away = context.away);
      const { room } = await hostYard(await sim.connect(), { plays: true, standby: false });
      await joinYard(await sim.connect(), { game: yard({ step }) });
      const change = { type: 'seat', tick: 2 ** 29, change: { type: 'away', seat: 0 } };
      for (const item of Array(5000).fill(change)) room.role.host.guests[0].note(item);
      await sim.sleep(1000);
      expect(away).toEqual([0]);
    }));
});

test('a client on a slow link gets fewer rows, and stays fresh', () =>
  inRoomSim({}, async (sim) => {
    const game = herdGame();
    const host = await hostYard(await sim.connect({ uploadBytesPerSecond: 25_000 }), { game });
    const { room, saw } = await joinYard(await sim.connect(), { game, predict: false });
    await sim.sleep(15_000);
    const errors = range(1000).map((id) => Math.abs(room.state.herd.x[id] - host.room.state.herd.x[id]));
    expect(host.room.ticks - room.state.clock).toBeLessThan(8);
    expect([saw('away'), room.state.herd.count]).toEqual([[], 1000]);
    expect(Math.max(...errors)).toBeLessThan(150);
  }));

test.each([0, 300, 3000])('a full room that has a standby says so promptly, %i ms after it filled', (ms) =>
  inRoomSim({}, async (sim) => {
    const game = yard({ maxPlayers: 1 });
    await hostYard(await sim.connect(), { game });
    const latecomer = await sim.connect();
    await joinYard(await sim.connect(), { game });
    await sim.sleep(ms);
    const { nowMs } = sim;
    await expect(joinYard(latecomer, { game })).rejects.toMatchObject({ code: 'room-full' });
    expect(sim.nowMs - nowMs).toBeLessThan(2500);
  }),
);

test.each([
  { rttMs: 1200, jitterMs: 60 },
  { rttMs: 700, jitterMs: 60, loss: 0.15 },
])('a client gets in and plays over a dreadful network: %o', (network) =>
  inRoomSim({ seed: 3, network, timeLimitMs: 60_000 }, async (sim) => {
    const host = await hostYard(await sim.connect());
    const { room, controls } = await joinYard(await sim.connect());
    controls.dx = 1;
    await sim.sleep(10_000);
    expect(host.room.state.players.steps[room.seat]).toBeGreaterThan(300);
    expect(room.stats.lagMs).toBeLessThan(network.rttMs + 500);
  }),
);

test('`step` is told when it predicts, and can leave a secret to the host', () =>
  inRoomSim({}, async (sim) => {
    const game = defineGame({
      name: 'deal',
      maxPlayers: 2,
      input: {},
      state: { deck: t.plain(() => []), hand: t.plain(() => []) },
      visible: (state, seat, field) => field !== 'deck',
      setup: ({ deck }) => void deck.push('ace'),
      step({ deck, hand }, inputs, { commands, predicting }) {
        if (commands.length > 0 && !predicting) hand.push(deck.pop());
      },
    });
    await hostYard(await sim.connect(), { game });
    const { room } = await joinYard(await sim.connect(), { game });
    const hands = [];
    room.on('change', () => hands.push([...room.state.hand]));
    await sim.sleep(500);
    room.command('draw');
    await sim.sleep(1000);
    expect(hands).toEqual([['ace']]);
  }));
