// One server in the simulator: rooms on demand, their limits and faults, and draining.
import { expect, test } from 'vitest';
import { CODE, hostYard, inRoomSim, joinYard, yard } from '../support/rooms.js';
import { codeOf, enter, memoryStore, simServer } from './support.js';

test('a room is opened once for all who name its code, and closed when it has been empty for a while', () =>
  inRoomSim({}, async (sim) => {
    const { server, opened, closed } = await simServer(sim, { closeEmptyMs: 2000, settings: { sparks: 1e6 } });
    const players = await Promise.all([enter(sim), enter(sim), enter(sim, { code: 'other' })]);
    await sim.sleep(500);
    expect(server.rooms.map(({ code, players }) => `${code} ${players}`).sort()).toEqual([`${CODE} 2`, 'other 1']);
    expect([opened.length, players[0].room.state.sparks.count > 0]).toEqual([2, true]);
    await players[2].room.leave();
    await sim.sleep(1500);
    expect(closed).toEqual([]);
    await sim.sleep(1500);
    expect(closed).toEqual([{ code: 'other', reason: 'empty' }]);
    expect(await codeOf(enter(sim, { code: 'x', game: yard({ name: 'another' }) }))).toBe('room-not-found');
  }));

test('a player who comes just as the room closes gets in, whenever that is', async () => {
  for (let waitMs = 0; waitMs < 700; waitMs += 100) {
    await inRoomSim({}, async (sim) => {
      await simServer(sim, { closeEmptyMs: 300 });
      const [{ room }, next] = [await enter(sim), await sim.connect()];
      await room.leave();
      await sim.sleep(waitMs);
      expect(await codeOf(joinYard(next))).toBe('no error');
    });
  }
});

test('rooms go to the least loaded server, to another when one is at its limit, and are then refused', () =>
  inRoomSim({}, async (sim) => {
    const servers = [await simServer(sim, { maxRooms: 1 }), await simServer(sim, { maxRooms: 3 })];
    const loads = [];
    for (const code of 'abcd') {
      await enter(sim, { code });
      loads.push(servers.map(({ server }) => server.rooms.length).join());
    }
    expect(loads).toEqual(['1,0', '1,1', '1,2', '1,3']);
    expect(await codeOf(enter(sim, { code: 'e' }))).toBe('server-busy');
    expect(await codeOf(enter(sim, { code: 'a' }))).toBe('no error');
  }));

test('one peer cannot have more than a few rooms opened, and those that nobody enters leave nothing', () =>
  inRoomSim({}, async (sim) => {
    const saves = memoryStore();
    const { server, opened } = await simServer(sim, { saves });
    const peer = await sim.connect();
    const game = yard({ version: 2 });
    const codes = await Promise.all(
      Array.from({ length: 30 }, (_, code) => codeOf(joinYard(peer, { game, code: `${code}` }))),
    );
    expect([opened.length, new Set(codes)]).toEqual([10, new Set(['game-differs', 'server-busy'])]);
    await sim.sleep(11_000);
    expect([server.rooms, saves.files.size]).toEqual([[], 0]);
  }));

test('a code that a player hosts is left to that player', () =>
  inRoomSim({}, async (sim) => {
    const { opened } = await simServer(sim);
    const { peer } = await hostYard(await sim.connect());
    expect([(await enter(sim)).room.host, opened]).toEqual([peer.id, []]);
  }));

test('a step that throws ends one room, and a setup that throws refuses one', () =>
  inRoomSim({}, async (sim) => {
    let setupThrows = false;
    const game = yard({ setup: () => setupThrows && null.crash });
    const { errors, closed } = await simServer(sim, { game });
    const [doomed, other] = [await enter(sim, { predict: false }), await enter(sim, { code: 'other' })];
    doomed.room.command('throw');
    other.room.command('note');
    await sim.sleep(1000);
    expect(doomed.saw('error')).toMatchObject([{ code: 'room-closed' }]);
    expect([closed, other.room.state.log.length]).toEqual([[{ code: CODE, reason: 'failed' }], 1]);
    setupThrows = true;
    expect(await codeOf(enter(sim))).toBe('room-closed');
    expect(errors.map(({ code }) => code)).toEqual(['step-threw', 'setup-threw']);
    setupThrows = false;
    expect(await codeOf(enter(sim))).toBe('no error');
  }));

test('draining takes nobody new, lets a reload back in, and closes each room when it empties or at the deadline', () =>
  inRoomSim({}, async (sim) => {
    const { server, closed } = await simServer(sim);
    const [early, first] = [await enter(sim, { code: 'early' }), await enter(sim)];
    await enter(sim);
    const [startMs, drained] = [sim.nowMs, server.drain(20_000)];
    expect(await codeOf(enter(sim))).toBe('room-full');
    expect(await codeOf(enter(sim, { code: 'new' }))).toBe('room-not-found');
    const reloaded = await joinYard(await sim.connect({ as: first.peer }));
    await early.room.leave();
    await sim.sleep(1000);
    expect(closed).toEqual([{ code: 'early', reason: 'stopped' }]);
    expect(await drained).toBe(true);
    expect((sim.nowMs - startMs) / 1000).toBeCloseTo(20, 0);
    expect([reloaded.room.seat, reloaded.saw('error')[0].code]).toEqual([0, 'room-closed']);
  }));

test('a server offers itself again to a hub that has restarted', () =>
  inRoomSim({}, async (sim) => {
    const { opened } = await simServer(sim);
    await enter(sim);
    sim.stopHub();
    await sim.sleep(2000);
    sim.startHub();
    await sim.sleep(10_000);
    expect([(await enter(sim)).room.seat, (await enter(sim, { code: 'new' })).room.seat, opened.length]).toEqual([
      1, 0, 2,
    ]);
  }));

test.each([{ maxRooms: 0 }, { saves: 'folder' }, { sendRate: -1 }, { standby: true }, { shards: 2 }])(
  '%j is refused',
  (options) => inRoomSim({}, async (sim) => expect(await codeOf(simServer(sim, options))).toBe('bad-option')),
);

test('a server takes more clients at once than a peer usually has links or dials for', () =>
  inRoomSim({ network: { rttMs: 40 } }, async (sim) => {
    const game = yard({ tickRate: 2, maxPlayers: 10, state: {}, setup: undefined, step: () => undefined });
    const { peer } = await simServer(sim, { game });
    await Promise.all(
      Array.from({ length: 270 }, (_, place) => enter(sim, { game, code: `${place % 27}`, predict: false })),
    );
    await sim.sleep(1000);
    expect(peer.links().filter(({ path }) => path === 'direct')).toHaveLength(270);
  }));
