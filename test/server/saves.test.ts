// Saving and restoring rooms.
import { readdirSync, readFileSync } from 'node:fs';
import { sha256 } from '@noble/hashes/sha2.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineGame, t } from 'playmesh';
import { saveFolder } from 'playmesh/server';
import { readSave, restore, saveNameOf } from '../../src/server/save-format.js';
import { temporaryFolder } from '../support/loopback.js';
import { CODE, inRoomSim, yard } from '../support/rooms.js';
import { codeOf, enter, memoryStore, simServer } from './support.js';

const NAME = saveNameOf(CODE);
const notes = ({ room }) => room.state.log.map(([, , data]) => data);

/** It must stay as it was when version-1.room was saved. */
const keep = defineGame({
  name: 'keep',
  maxPlayers: 2,
  input: { dx: t.int(-1, 1) },
  state: {
    players: t.table(2, { x: t.f64 }),
    log: t.plain(() => []),
    level: t.constant(t.plain(() => [])),
  },
  setup: ({ level }, { random, settings }) => level.push(random(), settings),
  step({ players, log }, inputs, { seats, joined, commands, random }) {
    for (const seat of joined) players.spawn(seat);
    for (const seat of seats) players.x[seat] += inputs[seat].dx;
    for (const { data } of commands) log.push(data ?? random());
  },
});
const fixture = () => new Uint8Array(readFileSync(new URL('version-1.room', import.meta.url)));
const FRESH = { seats: [], charter: { stride: 3, maxRewindMs: 0 } };

async function savedYard(sim) {
  const saves = memoryStore();
  const { server } = await simServer(sim, { saves });
  await (await enter(sim)).room.leave();
  await sim.sleep(300);
  await server.drain(0);
  return saves;
}

test('a client cannot spoil the save with the number of a command', () =>
  inRoomSim({}, async (sim) => {
    const saves = memoryStore();
    const { server } = await simServer(sim, { saves });
    const { room } = await enter(sim);
    room.command('note', 'kept');
    await sim.sleep(300);
    const number = Number.MAX_SAFE_INTEGER;
    room.role.stay.visit.order({ type: 'command', tick: 0, number, name: 'last', data: Uint8Array.of(0) });
    await sim.sleep(300);
    await server.drain(0);
    const { state } = restore(readSave(saves.files.get(NAME), CODE, yard()), yard(), FRESH);
    expect(state.values.log).toEqual([[0, 'note', 'kept']]);
  }));

test('a room that closed empty opens again as it was, until its game ends', () =>
  inRoomSim({}, async (sim) => {
    const saves = memoryStore();
    const { opened, closed } = await simServer(sim, { saves, closeEmptyMs: 0 });
    const first = await enter(sim);
    first.room.command('note', 'kept');
    await first.room.leave();
    await sim.sleep(1000);
    const second = await enter(sim);
    expect([notes(second), second.room.state.level]).toEqual([['kept'], first.room.state.level]);
    await sim.sleep(2000);
    second.room.command('end');
    await sim.sleep(2000);
    expect([second.saw('end').length, saves.files.size]).toEqual([1, 0]);
    expect(notes(await enter(sim))).toEqual([]);
    expect([opened.map(({ restored }) => restored), closed.map(({ reason }) => reason)]).toEqual([
      [false, true, false],
      ['empty', 'ended'],
    ]);
  }));

test.each(['crashes', 'drains', 'is replaced'])('the clients of a server that %s come back to their seats', (how) =>
  inRoomSim({}, async (sim) => {
    const options = { game: yard({ tickRate: 10 }), saves: memoryStore() };
    const first = await simServer(sim, options);
    const players = [await enter(sim, { game: options.game }), await enter(sim, { game: options.game })];
    await sim.sleep(2000);
    // After the last save that a crash leaves, so the client must give it again.
    players[1].room.command('note', 'before');
    await sim.sleep(1000);
    let second = how === 'is replaced' && (await simServer(sim, options));
    if (how === 'crashes') sim.crash(first.peer);
    else await first.peer.close();
    players[1].room.command('note', 'meanwhile');
    await sim.sleep(second ? 0 : 40_000);
    second ||= await simServer(sim, options);
    await sim.sleep(4000);
    for (const [seat, player] of players.entries()) {
      expect([player.room.host, player.room.seat, player.saw('error')]).toEqual([second.peer.id, seat, []]);
      expect(notes(player)).toEqual(['before', 'meanwhile']);
    }
  }),
);

test('a restored room holds its seats for the hold, and a client waits no longer than that', () =>
  inRoomSim({}, async (sim) => {
    const game = yard({ maxPlayers: 1, tickRate: 10 });
    const options = { game, saves: memoryStore(), holdSeatMs: 20_000 };
    const { peer } = await simServer(sim, options);
    const { saw } = await enter(sim, { game });
    await peer.close();
    await sim.sleep(35_000);
    expect(saw('error')).toMatchObject([{ code: 'room-lost' }]);
    await simServer(sim, options);
    expect(await codeOf(enter(sim, { game }))).toBe('room-full');
    await sim.sleep(24_000);
    expect(await codeOf(enter(sim, { game }))).toBe('no error');
  }));

test('a room is saved at intervals, and not after a step that threw', () =>
  inRoomSim({}, async (sim) => {
    const saves = memoryStore();
    await simServer(sim, { saves, saveEveryMs: 3000 });
    const { room } = await enter(sim, { predict: false });
    await sim.sleep(2000);
    room.command('note', 'saved');
    await sim.sleep(3500);
    room.command('throw', 'half done');
    await sim.sleep(1000);
    expect(notes(await enter(sim))).toEqual(['saved']);
  }));

const flipped = (at) => (bytes) => bytes.map((byte, place) => (place === at ? byte ^ 2 : byte));
test.each([
  ['cut short', (bytes) => bytes.slice(0, -1), {}, /is damaged/],
  ['empty', () => new Uint8Array(), {}, /is no saved room/],
  ['changed in one bit', flipped(200), {}, /is damaged/],
  ['of a newer format', flipped(4), {}, /version 3 of the format/],
  ['of another version of the game', (bytes) => bytes, { version: 2 }, /another version/],
  ['of another setup', (bytes) => bytes, { setup: () => undefined }, /has constants/],
])('a save that is %s is reported once and left as it is', (_, spoil, changes, complaint) =>
  inRoomSim({}, async (sim) => {
    const saves = await savedYard(sim);
    const bytes = spoil(saves.files.get(NAME));
    saves.files.set(NAME, bytes);
    const game = yard(changes);
    const { errors, server } = await simServer(sim, { game, saves });
    const other = await simServer(sim, { game });
    for (let tries = 0; tries < 2; tries++) expect(await codeOf(enter(sim, { game }))).toBe('bad-save');
    await server.drain(0);
    expect(errors).toMatchObject([{ code: 'bad-save', message: expect.stringMatching(complaint) }]);
    expect([saves.files.get(NAME) === bytes, other.opened]).toEqual([true, []]);
  }),
);

test('a store that fails is reported, the room plays on, and draining says so', () =>
  inRoomSim({}, async (sim) => {
    const fail = () => Promise.reject(new Error('The disk is full.'));
    const read = (name) => (name === NAME ? Promise.resolve() : fail());
    const { server, errors } = await simServer(sim, { saves: { ...memoryStore(), write: fail, read } });
    const { saw } = await enter(sim);
    await sim.sleep(2000);
    expect(await codeOf(enter(sim, { code: 'unreadable' }))).toBe('bad-save');
    expect([errors.map(({ code }) => code), saw('error')]).toEqual([['save-failed', 'bad-save'], []]);
    expect(await server.drain(0)).toBe(false);
  }));

test('at the limit of saves, new codes are refused and no save makes way', () =>
  inRoomSim({}, async (sim) => {
    const saves = await savedYard(sim);
    await simServer(sim, { saves, maxSaves: 2 });
    const outcomes = [];
    for (const code of ['second', 'third', CODE]) outcomes.push(await codeOf(enter(sim, { code })));
    expect(outcomes).toEqual(['no error', 'server-busy', 'no error']);
  }));

test('any code has a file of its own inside the folder', async () => {
  const folder = temporaryFolder();
  const store = saveFolder(folder);
  const codes = ['a', 'A', '..', '../../x', 'CON', 'a\0b', 'a/b', 'a_b', '\u{1f600}'.repeat(64), 'é', 'e\u0301'];
  for (const [place, code] of codes.entries()) await store.write(saveNameOf(code), Uint8Array.of(place));
  expect(new Set(readdirSync(folder).map((name) => /^\w+-\w{32}\.room$/.exec(name)[0].toLowerCase())).size).toBe(
    codes.length,
  );
  expect([...(await store.read(saveNameOf('..')))]).toEqual([2]);
  await store.remove(saveNameOf('..'));
  expect([await store.read(saveNameOf('..')), (await store.names()).length]).toEqual([undefined, codes.length - 1]);
});

test('a save in version 1 of the format is found and read', () => {
  expect(saveNameOf('Keep #1')).toBe('Keep__1-d831ff19e36fc558c1ac9969e5888912.room');
  const simulation = restore(readSave(fixture(), 'Keep #1', keep), keep, FRESH);
  const { players, log, level } = simulation.state.values;
  expect([players.x[0], log, level[1]]).toEqual([56, [{ text: 'hello' }], { map: 'dunes' }]);
  expect([simulation.roster.members.length, simulation.commandsPlayed[0]]).toEqual([1, 1]);
});

test('a save that is wrong behind a right digest is read or refused, and nothing else', () => {
  const original = fixture().slice(0, -32);
  const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.property(edits, (changes) => {
    const body = original.slice();
    for (const [place, byte] of changes) body[place] = byte;
    try {
      restore(readSave(Uint8Array.of(...body, ...sha256(body)), 'Keep #1', keep), keep, FRESH);
    } catch (error) {
      expect(error.code).toBe('bad-save');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
