// When two hosts of one room meet, which of them keeps it; and what a room says of its host and its standby.
import { describe, expect, test } from 'vitest';
import { range, record } from '../support/messages.js';
import { hostYard, inRoomSim, joinYard } from '../support/rooms.js';

async function gather(sim, clientCount, options = {}) {
  const host = await hostYard(await sim.connect(), options);
  const clients = [];
  while (clients.length < clientCount) clients.push(await joinYard(await sim.connect()));
  await sim.sleep(3000);
  const standby = clients.find(({ peer }) => peer.id === host.room.standby);
  return { host, standby, others: clients.filter((each) => each !== standby) };
}

async function cutOff(sim, { peer }, ms) {
  sim.partition([peer]);
  await sim.sleep(ms);
  sim.heal();
}

describe('a standby that was cut off', () => {
  test.each([
    [1100, false, true],
    [3000, true, true],
    [20_000, false, true],
    [3000, false, false],
  ])('for %i ms yields, though it was the only client (the host plays: %s; hub: %s)', (ms, plays, hasHub) =>
    inRoomSim({}, async (sim) => {
      const { host, standby } = await gather(sim, 1, { plays });
      if (!hasHub) sim.stopHub();
      standby.room.command('alone');
      await cutOff(sim, standby, ms);
      await sim.sleep(ms + 6000);
      expect([host.saw('host'), standby.room.host]).toEqual([[], host.peer.id]);
      expect(host.room.state.log).toEqual([[standby.room.seat, 'alone', undefined]]);
    }),
  );

  test('does not get the room from a host that stalls just as it comes back', () =>
    inRoomSim({}, async (sim) => {
      const { host, standby, others } = await gather(sim, 1);
      others.push(await joinYard(await sim.connect(), { standby: false }));
      await cutOff(sim, standby, 5000);
      sim.suspend(host.peer, 800);
      await sim.sleep(8000);
      expect([host.saw('host'), others[0].saw('host'), standby.room.host]).toEqual([[], [], host.peer.id]);
    }));

  test('does not get it for being the first back at a hub that has restarted', () =>
    inRoomSim({}, async (sim) => {
      const { host, standby, others } = await gather(sim, 2);
      sim.stopHub();
      await cutOff(sim, standby, 3000);
      sim.partition([host.peer, others[0].peer]);
      sim.startHub();
      await sim.sleep(12_000);
      expect(standby.room.role.listing.isGranted).toBe(true);
      sim.heal();
      await sim.sleep(30_000);
      expect([host.saw('host'), others[0].saw('host'), standby.room.host]).toEqual([[], [], host.peer.id]);
    }));

  test('for longer than its seat is held is told so, and does not play on alone', () =>
    inRoomSim({}, async (sim) => {
      const { standby } = await gather(sim, 2, { holdSeatMs: 2000 });
      await cutOff(sim, standby, 5000);
      await sim.sleep(8000);
      expect(standby.saw('error')).toMatchObject([{ code: 'seat-lost' }]);
    }));
});

test.each(range(2))('a host that was itself cut off for long yields to its only client (case %i)', (kind) =>
  inRoomSim({}, async (sim) => {
    const { host, standby } = await gather(sim, 1, { plays: true });
    await (kind ? cutOff(sim, host, 10_000) : (sim.suspend(host.peer, 10_000), sim.sleep(10_000)));
    await sim.sleep(15_000);
    expect([host.room.host, standby.saw('host').length]).toEqual([standby.peer.id, 1]);
  }),
);

test('a room says when a standby is ready, and when its host is silent', () =>
  inRoomSim({}, async (sim) => {
    const host = await hostYard(await sim.connect(), { plays: true });
    expect([host.room.roster, host.room.standby]).toMatchObject([[{ seat: 0, peer: host.peer.id }], undefined]);
    const thin = await joinYard(await sim.connect(), { predict: false });
    const [named, told] = [host, thin].map(({ room }) => record(room, 'standby'));
    const silences = record(thin.room, 'silence');
    const { peer } = await joinYard(await sim.connect());
    await sim.sleep(2000);
    expect([named, told, silences]).toEqual([[{ peer: peer.id }], [{ peer: peer.id }], []]);
    sim.partition([thin.peer]);
    await sim.sleep(1200);
    expect([thin.room.hostSilent, host.room.hostSilent]).toEqual([true, false]);
    sim.heal();
    await sim.sleep(3000);
    sim.crash(host.peer);
    await sim.sleep(3000);
    expect(silences.map(({ silent }) => silent)).toEqual([true, false, true, false]);
    expect([thin.room.host, thin.room.standby]).toEqual([peer.id, undefined]);
  }));
