// Who is sent what: secrets, senses, and budgets.
import { describe, expect, test, vi } from 'vitest';
import { defineGame, t } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { toHex } from '../../src/base/hex.js';
import { Random } from '../../src/base/random.js';
import { Outbox } from '../../src/link/outbox.js';
import { range } from '../support/messages.js';
import { inRoomSim, rowsOf } from '../support/rooms.js';

async function open(sim, game, count, options = {}) {
  const host = await hostRoom(await sim.connect(), game, { code: 'I', ...options });
  const rooms = [];
  while (rooms.length < count) rooms.push(await joinRoom(await sim.connect(), game, { code: 'I', input: () => ({}) }));
  return { host, rooms };
}

describe('secrets', () => {
  /** Rows with odd ids, and the fields that begin with "hidden", follow `secret`. */
  const table = (secret, setups = []) =>
    defineGame({
      name: 'table',
      maxPlayers: 2,
      input: {},
      state: {
        cards: t.table(64, { x: t.real(0, 1000, 14), rank: t.u8 }),
        pot: t.u32,
        hiddenSum: t.f64,
        chat: t.plain(() => []),
        hiddenDeck: t.plain(() => []),
        hiddenMap: t.constant(t.table(4, { mine: t.u8 })),
        rules: t.constant(t.plain(() => ({ limit: 0 }))),
      },
      setup(state) {
        setups.push(secret);
        for (const id of range(64)) if (id % 2 === 0 || id < 20 * secret) state.cards.spawn(id);
        state.hiddenMap.mine[state.hiddenMap.spawn()] = secret;
        state.rules.limit = 9;
      },
      step(state, inputs, { tick, random }) {
        for (const id of state.cards.ids()) state.cards.x[id] = id % 2 ? 1000 * random() ** secret : (id * tick) / 70;
        state.pot = tick >> 4;
        state.hiddenSum += secret;
        if (tick % 40 === 0) state.chat.push(`tick ${tick}`);
        if (tick % (3 + secret) === 0) state.hiddenDeck.push(secret);
      },
      visible: (state, seat, field, id) => (field === 'cards' ? id % 2 === 0 : !field.startsWith('hidden')),
    });

  test('two runs that differ only in hidden state send a client the same plaintext', async () => {
    const plaintextOf = (secret) =>
      inRoomSim({ network: { rttMs: 80, jitterMs: 10, loss: 0.03 } }, async (sim) => {
        const sent = [];
        const spies = ['push', 'pushCopy'].map((name) => {
          const original = Outbox.prototype[name];
          return vi.spyOn(Outbox.prototype, name).mockImplementation(function (data) {
            sent.push(`${this.binding.name}: ${toHex(data)}`);
            original.call(this, data);
          });
        });
        await open(sim, table(secret), 1);
        await sim.sleep(6000);
        for (const spy of spies) spy.mockRestore();
        return sent;
      });
    const [one, other] = [await plaintextOf(1), await plaintextOf(3)];
    expect(one.filter((line) => line.startsWith('rows')).length).toBeGreaterThan(100);
    expect(other).toEqual(one);
  });

  test('a client has neither hidden rows and fields nor the generator, and never runs setup', () =>
    inRoomSim({}, async (sim) => {
      const setups = [];
      const { rooms } = await open(sim, table(2, setups), 1);
      await sim.sleep(1000);
      const { state, role } = rooms[0];
      expect([state.cards.count, state.hiddenMap.count, state.rules, setups]).toEqual([32, 0, { limit: 9 }, [2]]);
      expect([state.hiddenSum, state.hiddenDeck, state.chat.length > 0]).toEqual([0, [], true]);
      const { sheets, tracks } = role.stay.replica;
      expect(tracks[sheets.findIndex(({ kind }) => kind === 'random')].size).toBe(0);
    }));

  test('what becomes hidden is taken away, and comes back as it then is', () =>
    inRoomSim({}, async (sim) => {
      let isOpen = true;
      const game = { ...table(1), visible: () => isOpen };
      const { host, rooms } = await open(sim, game, 1);
      const shown = async () => (
        await sim.sleep(600),
        [rooms[0].state.cards.count, rooms[0].state.hiddenDeck.length > 0]
      );
      expect(await shown()).toEqual([host.state.cards.count, true]);
      isOpen = false;
      expect(await shown()).toEqual([0, false]);
      isOpen = true;
      expect(await shown()).toEqual([host.state.cards.count, true]);
    }));
});

const field = (changes) =>
  defineGame({
    name: 'field',
    maxPlayers: 3,
    input: {},
    state: { ships: t.table(400, { x: t.f32, y: t.f32, cloak: t.u8, radar: t.u16 }) },
    step() {},
    owner: (state, table, id) => (id < 3 ? id : -1),
    ...changes,
  });

test('a seat senses a row just when some sense has it within both nimbus and aura', () =>
  inRoomSim({}, async (sim) => {
    const senses = {
      sight: { nimbus: 150, aura: ({ ships }, table, id) => [Infinity, 60, 0][ships.cloak[id]] },
      radar: { nimbus: ({ ships }, seat) => ships.radar[seat], aura: 350, shape: 'square' },
    };
    const game = field({ interest: { tables: ['ships'], senses } });
    const { host, rooms } = await open(sim, game, 3);
    const { ships } = host.state;
    const random = new Random().seed(1);
    for (let round = 0; round < 5; round++) {
      for (const id of range(400)) {
        if (!ships.has(id)) ships.spawn(id);
        const row = { x: random.between(-500, 500), y: random.between(0, 800), cloak: random.below(3) };
        Object.assign(ships.row(id), row, { radar: [0, 200, 500][id] ?? 0 });
      }
      await sim.sleep(1000);
      rooms.forEach((room, seat) => {
        const isSensed = (id) => {
          const [dx, dy] = [Math.abs(ships.x[id] - ships.x[seat]), Math.abs(ships.y[id] - ships.y[seat])];
          const isSeen = Math.hypot(dx, dy) <= [150, 60, -1][ships.cloak[id]];
          return id === seat || isSeen || (seat > 0 && Math.max(dx, dy) <= Math.min(350, ships.radar[seat]));
        };
        expect(rowsOf(game, room.state, 'ships')).toEqual(rowsOf(game, host.state, 'ships', isSensed));
      });
    }
  }));

describe('how often a row is sent', () => {
  const drifting = (changes) =>
    field({
      setup: ({ ships }) => range(400).forEach((id) => (ships.x[ships.spawn()] = id)),
      step: ({ ships }, inputs, { random }) => range(400).forEach((id) => (ships.y[id] = random())),
      ...changes,
    });

  async function sendsOf(sim, game, options?) {
    const { rooms } = await open(sim, game, 1, options);
    const { sheets, tracks } = rooms[0].role.stay.replica;
    const ships = tracks[sheets.findIndex(({ kind }) => kind === 'table')];
    await sim.sleep(4000);
    const before = new Map([...ships].map(([id, { count }]) => [id, count]));
    const { bytesReceived } = sim.traffic(rooms[0].peer);
    await sim.sleep(10_000);
    const bytes = sim.traffic(rooms[0].peer).bytesReceived - bytesReceived;
    return { sends: (id) => ships.get(id).count - before.get(id), bytesPerSecond: bytes / 10 };
  }

  test('is halved beyond half of the nimbus', () =>
    inRoomSim({}, async (sim) => {
      const { sends } = await sendsOf(
        sim,
        drifting({ interest: { tables: ['ships'], senses: { sight: { nimbus: 300 } } } }),
      );
      // A snapshot may arrive just either side of an end of the ten seconds.
      expect(Math.abs(sends(140) - 200)).toBeLessThanOrEqual(1);
      expect(Math.abs(sends(160) - 100)).toBeLessThanOrEqual(1);
    }));

  test('follows its importance under a budget, and none starves', () =>
    inRoomSim({}, async (sim) => {
      const importance = (state, seat, table, id) => (id < 20 ? 8 : id < 390 ? 1 : 0);
      const { sends, bytesPerSecond } = await sendsOf(sim, drifting({ importance }), { bytesPerSecond: 10_000 });
      expect(bytesPerSecond / 10_000).toBeCloseTo(1, 0.4);
      expect(sends(10) / sends(100)).toBeGreaterThan(3);
      expect(Math.min(...range(399).map((id) => sends(id + 1)))).toBeGreaterThan(0);
    }));
});
