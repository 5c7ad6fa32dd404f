// A room that outlives its host.
import { describe, expect, test, vi } from 'vitest';
import { testHub, testPeer, until } from '../support/loopback.js';
import { range } from '../support/messages.js';
import { hostYard, inRoomSim, joinYard, rowsOf, yard } from '../support/rooms.js';

const game = yard();
const hostsOf = (group) => new Set(group.map(({ room }) => room.host));
const namesIn = ({ room }) => room.state.log.map(([, name]) => name);

async function gather(sim, count, { host: hostOptions = {}, client = () => ({}), peer = () => ({}) } = {}) {
  const host = await hostYard(await sim.connect(), { plays: true, settings: { sparks: 600 }, ...hostOptions });
  const clients = [];
  for (const number of range(count)) clients.push(await joinYard(await sim.connect(peer(number)), client(number)));
  await sim.sleep(3000);
  return { host, clients };
}

/** Lets the sparks come to rest, and checks that all have one host, its state, and working inputs. */
async function expectOneRoom(sim, group) {
  await sim.sleep(12_000);
  expect(hostsOf(group).size).toBe(1);
  const { room } = group.find(({ peer }) => peer.id === group[0].room.host);
  const seated = group.filter((each) => each.room.seat >= 0);
  const steps = seated.map((each) => room.state.players.steps[each.room.seat]);
  for (const dx of [1, 0]) {
    for (const { controls } of group) controls.dx = dx;
    await sim.sleep(1000);
  }
  seated.forEach((each, place) => expect(room.state.players.steps[each.room.seat] - steps[place]).toBeGreaterThan(50));
  for (const each of group) {
    expect([each.saw('error'), each.room.roster, each.room.state.log]).toEqual([[], room.roster, room.state.log]);
    for (const field of ['sparks', 'players'])
      expect(rowsOf(game, each.room.state, field)).toEqual(rowsOf(game, room.state, field));
  }
}

describe('when the host', () => {
  test.each(range(2))('crashes, the standby goes on, and each command is played once (seed %i)', (seed) =>
    inRoomSim({ seed, network: { rttMs: 100, jitterMs: 10, loss: 0.03 } }, async (sim) => {
      const { host, clients } = await gather(sim, 3, { client: (number) => ({ predict: number !== 1 }) });
      const { state } = clients[0].room;
      for (const number of range(100)) {
        if (number === 40 + seed) sim.crash(host.peer);
        for (const { room } of clients) room.command(`${room.seat} ${number}`);
        await sim.sleep(40);
      }
      await expectOneRoom(sim, clients);
      expect([clients[0].room.state, clients[0].room.host === clients[1].peer.id]).toEqual([state, false]);
      for (const { room, saw } of clients) {
        expect(namesIn(clients[0]).filter((name) => name.startsWith(room.seat))).toEqual(
          range(100).map((number) => `${room.seat} ${number}`),
        );
        expect([saw('host').length, saw('away').map(({ seat }) => seat)]).toEqual([1, [0]]);
      }
    }),
  );

  test('crashes with the hub down, and then the next does too, play goes on', () =>
    inRoomSim({}, async (sim) => {
      const { host, clients } = await gather(sim, 4);
      sim.stopHub();
      sim.crash(host.peer);
      await sim.sleep(6000);
      const second = clients.find(({ peer }) => peer.id === clients[0].room.host);
      sim.crash(second.peer);
      await expectOneRoom(
        sim,
        clients.filter((each) => each !== second),
      );
    }));

  test('leaves, nothing is undone, its seat is free, and newcomers find the new host', () =>
    inRoomSim({}, async (sim) => {
      const { host, clients } = await gather(sim, 2);
      await host.peer.close();
      await sim.sleep(500);
      expect(clients.map(({ saw }) => saw('leave'))).toMatchObject([[{ seat: 0 }], [{ seat: 0 }]]);
      expect(Math.min(...clients.map(({ saw }) => saw('host')[0].tick))).toBe(host.room.ticks);
      await expectOneRoom(sim, [...clients, await joinYard(await sim.connect())]);
    }));

  test('reloads, it has its seat again as a client', () =>
    inRoomSim({}, async (sim) => {
      const { host, clients } = await gather(sim, 2);
      const peer = await sim.connect({ as: host.peer });
      await expect(hostYard(peer)).rejects.toMatchObject({ code: 'code-taken' });
      const again = await joinYard(peer);
      expect(again.room.seat).toBe(0);
      await expectOneRoom(sim, [again, ...clients]);
    }));

  const cutOff =
    (ms) =>
    async (sim, { peer }) => {
      sim.partition([peer]);
      await sim.sleep(ms);
      sim.heal();
    };
  test.each([
    ['is frozen briefly', (sim, { peer }) => sim.suspend(peer, 1800), true],
    ['is frozen for long', (sim, { peer }) => (sim.suspend(peer, 30_000), sim.sleep(30_000)), true],
    ['is cut off', cutOff(6000), true],
    ['is cut off, and does not play', cutOff(6000), false],
    ['is cut off with the hub down', (sim, host) => (sim.stopHub(), cutOff(6000)(sim, host)), true],
  ])('%s, it has lost, and comes back as a client', (_, disturb, plays) =>
    inRoomSim({}, async (sim) => {
      const { host, clients } = await gather(sim, 3, { host: { plays } });
      const { state } = host.room;
      await disturb(sim, host);
      if (plays) host.room.command('from the old host');
      await expectOneRoom(sim, [host, ...clients]);
      expect([host.room.host === host.peer.id, host.room.state === state, host.saw('host').length]).toEqual([
        false,
        true,
        1,
      ]);
      expect(namesIn(host)).toEqual(plays ? ['from the old host'] : []);
    }),
  );
});

test.each([1500, 6000, 25_000])('a standby that is itself cut off for %i ms takes nobody with it', (ms) =>
  inRoomSim({}, async (sim) => {
    const { host, clients } = await gather(sim, 3);
    const standby = clients.find(({ peer }) => peer.id === clients[0].room.standby);
    sim.partition([standby.peer]);
    standby.room.command('alone');
    await sim.sleep(ms);
    sim.heal();
    await sim.sleep(ms > 15_000 ? 15_000 : 0);
    await expectOneRoom(sim, [host, ...clients]);
    expect([host.saw('host'), namesIn(host)]).toEqual([[], ['alone']]);
  }),
);

describe('the standby is', () => {
  async function heirAmong(sim, options) {
    const { clients } = await gather(sim, 4, options);
    await sim.sleep(15_000);
    return clients.findIndex(({ peer }) => peer.id === clients[0].room.standby);
  }

  test('the client that is nearest to the others, and not the one nearest to the host', () => {
    const network = (from, to) => ({ rttMs: from * to === 0 ? 20 * (from + to) : from === 3 || to === 3 ? 60 : 110 });
    return inRoomSim({ network }, async (sim) => expect(await heirAmong(sim)).toBe(2));
  });

  test('the one with the best uplink, where distances are equal', () =>
    inRoomSim({}, async (sim) => {
      const peer = (number) => ({ uploadBytesPerSecond: number === 2 ? 2_000_000 : 60_000 });
      expect(await heirAmong(sim, { peer })).toBe(2);
    }));

  test('never a thin client, nor one that declines', () =>
    inRoomSim({}, async (sim) => {
      const client = (number) => [{ predict: false }, { standby: false }, { predict: false }, {}][number];
      expect(
        await heirAmong(sim, { client, peer: (number) => ({ uploadBytesPerSecond: number === 3 ? 50_000 : 1e7 }) }),
      ).toBe(3);
    }));

  test('nobody in a game with secrets, unless the host asks for one', async () => {
    const secret = { game: yard({ visible: () => true }) };
    const heirWith = (standby) =>
      inRoomSim({}, (sim) => heirAmong(sim, { host: { ...secret, standby }, client: () => secret }));
    expect([await heirWith(undefined), (await heirWith(true)) >= 0]).toEqual([-1, true]);
  });
});

describe("with standby: 'verify'", () => {
  /** Shots are judged by what each player saw, so an honest host's state depends on its history too. */
  const shooter = yard({
    step(state, inputs, context) {
      game.step(state, inputs, context);
      for (const seat of context.seats)
        state.players.steps[seat] += Math.round(context.seenBy(seat, state.players).x[0]) & 1;
    },
  });

  async function suspicions(sim, misbehave, options = { game: shooter }) {
    const { host, clients } = await gather(sim, 1, { host: { ...options, standby: 'verify' }, client: () => options });
    const seen = [];
    clients[0].room.on('suspect', (event) => seen.push(event));
    await sim.sleep(2000);
    const { ticks } = host.room;
    misbehave(host.room, host.controls);
    await sim.sleep(8000);
    return seen.map(({ peer, tick }) => [peer === host.peer.id, tick >= ticks && tick < ticks + 70]);
  }

  test('an honest host is never reported', () =>
    inRoomSim({ network: { rttMs: 100, jitterMs: 20, loss: 0.05 } }, async (sim) => {
      expect(await suspicions(sim, (room, controls) => (controls.dx = 1))).toEqual([]);
    }));

  test('a host that changes its state is', () =>
    inRoomSim({}, async (sim) => {
      expect(await suspicions(sim, ({ state }) => (state.players.steps[0] += 5), { game })).toEqual([[true, true]]);
    }));

  test('and so is one that keeps honest books, and shows something else', () =>
    inRoomSim({}, async (sim) => {
      const lie = ({ role }) => {
        const { layout } = role.simulation.histories.find(
          ({ sheet }) => sheet.kind === 'table' && sheet.field === 'players',
        ).sheet;
        const pack = layout.pack.bind(layout);
        vi.spyOn(layout, 'pack').mockImplementation(
          (cells, ids, count, words) => (pack(cells, ids, count, words), (words[0] += role.ticks)),
        );
      };
      expect((await suspicions(sim, lie, { game }))[0]).toEqual([true, true]);
    }));
});

test("a change that the host's own code makes reaches the standby", () =>
  inRoomSim({}, async (sim) => {
    const { host, clients } = await gather(sim, 1);
    host.room.state.log.push([0, 'by hand']);
    await sim.sleep(3000);
    sim.crash(host.peer);
    await expectOneRoom(sim, clients);
    expect(namesIn(clients[0])).toEqual(['by hand']);
  }));

test('a room changes hosts over real sockets', async () => {
  const { url } = await testHub();
  const host = await hostYard(await testPeer(url));
  const clients = [await joinYard(await testPeer(url)), await joinYard(await testPeer(url), { predict: false })];
  await until(() => expect(clients[1].room.standby).toBe(clients[0].peer.id));
  await host.peer.close();
  await until(() => expect([...hostsOf(clients)]).toEqual([clients[0].peer.id]));
  clients[1].room.command('hello');
  await until(() => expect(clients.map(namesIn)).toEqual([['hello'], ['hello']]));
});
