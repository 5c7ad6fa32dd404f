// The hub's directory of rooms and servers, message by message.
import { expect, test } from 'vitest';
import { simulate } from 'playmesh/sim';
import { FromHub, ToHub } from '../../src/wire/hub-protocol.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const [ROOM, OTHER_ROOM] = ['11', '22'].map((byte) => byte.repeat(8));
const SERVE = { type: 'serve', request: 1, game: 'g', load: 0, copies: 1, key: '' };
const SEEK = { type: 'seek', request: 2, code: 'A', game: 'g', full: [] };
const LIST = { type: 'list', request: 3, code: 'A', room: ROOM, sharedKey: '', rank: 1 };

/** Gives the scenario three peers that speak to the hub with nothing behind them. */
const withPeers = (scenario) =>
  simulate({ seed: 1, network: { rttMs: 20 } }, async (sim) => {
    const raw = async () => {
      const peer = await sim.connect();
      const messages = [];
      peer.hub.watch({ message: (message) => messages.push(message) });
      const send = (message) => (peer.hub.send(message), sim.sleep(50));
      return { peer, id: peer.id, send, got: (type) => messages.filter((each) => each.type === type) };
    };
    await scenario(await raw(), await raw(), await raw(), sim);
  });

test('a seeker goes on to the next server when the one that was asked goes', () =>
  withPeers(async (first, second, seeker) => {
    await first.send(SERVE);
    await second.send({ ...SERVE, load: 5 });
    await seeker.send(SEEK);
    await seeker.send({ ...SEEK, request: 9 });
    expect([first.got('open').length, second.got('open').length]).toEqual([1, 0]);
    await first.send({ type: 'unlist', request: 1, lingers: false });
    await second.send(LIST);
    expect(second.got('open')).toMatchObject([{ request: 1, code: 'A' }]);
    expect(seeker.got('found').map(({ hosts }) => hosts)).toEqual([[second.id], [second.id]]);
  }));

test('only a server that was asked can decline, and one that is silent counts as busy', () =>
  withPeers(async (asked, other, seeker, sim) => {
    await asked.send(SERVE);
    await other.send({ ...SERVE, game: 'another' });
    await seeker.send(SEEK);
    for (const each of [other, seeker]) await each.send({ type: 'decline', request: 1, code: 'A', excuse: 'bad-save' });
    await sim.sleep(7000);
    expect(seeker.got('found')).toEqual([]);
    await sim.sleep(1000);
    expect(seeker.got('found')).toMatchObject([{ hosts: [], excuse: 'busy' }]);
    expect(sim.hub.stats.codes).toBe(0);
  }));

test('shared listings go by rank, but for the earlier host, the full ones and the room that is wanted', () =>
  withPeers(async (low, high, seeker) => {
    await low.send(LIST);
    await high.send({ ...LIST, room: OTHER_ROOM, rank: 2 });
    for (const wish of [{}, { earlier: low.id }, { full: [high.id] }, { room: ROOM }])
      await seeker.send({ ...SEEK, ...wish });
    const [usual, turned] = [
      [high.id, low.id],
      [low.id, high.id],
    ];
    expect(seeker.got('found').map(({ hosts }) => hosts)).toEqual([usual, turned, turned, [low.id]]);
    await seeker.send({ ...LIST, room: '33'.repeat(8), sharedKey: undefined });
    expect(seeker.got('listed')).toMatchObject([{ granted: false }]);
  }));

test('only those who give the same key share a code', () =>
  withPeers(async (first, stranger, seeker) => {
    await first.send({ ...LIST, sharedKey: 'k' });
    await stranger.send({ ...LIST, rank: 9 });
    await seeker.send(SEEK);
    expect([stranger.got('listed'), seeker.got('found')]).toMatchObject([
      [{ granted: false }],
      [{ hosts: [first.id] }],
    ]);
  }));

test('a late claim on a listing that is gone leaves alone what its holder has listed since', () =>
  withPeers(async (holder, first, second, sim) => {
    const { hub } = holder.peer;
    const send = hub.send.bind(hub);
    hub.send = (message) => message.type !== 'pong' && send(message);
    const own = { ...LIST, sharedKey: undefined };
    await holder.send(own);
    for (const claimant of [first, second]) {
      await claimant.send({ ...own, room: OTHER_ROOM });
      await sim.sleep(1000);
    }
    await holder.send({ ...own, code: 'B' });
    await sim.sleep(2000);
    expect(holder.got('listed').map(({ granted }) => granted)).toEqual([true, false, true]);
    await Promise.all([holder, first, second].map(({ peer }) => peer.close()));
    await sim.sleep(1000);
    expect(sim.hub.stats.codes).toBe(0);
  }));

test('a server is not put out for the updates that its players cause, as another peer would be', () =>
  withPeers(async (server, host, _, sim) => {
    await server.send(SERVE);
    const outages = [];
    for (const { peer } of [server, host]) {
      peer.hub.watch({ offline: () => outages.push(peer.id) });
      for (let rank = 0; rank < 1000; rank++) peer.hub.send({ ...LIST, rank });
    }
    await sim.sleep(1000);
    expect(outages).toEqual([host.id]);
  }));

const peer = '33'.repeat(16);
testVectors('directory', {
  list: vectorOf(ToHub, { ...LIST, heir: peer }),
  serve: vectorOf(ToHub, { ...SERVE, key: 'k' }),
  unlist: vectorOf(ToHub, { type: 'unlist', request: 3, lingers: true }),
  seek: vectorOf(ToHub, SEEK),
  'seek-again': vectorOf(ToHub, { ...SEEK, room: ROOM, earlier: peer, full: [peer] }),
  decline: vectorOf(ToHub, { type: 'decline', request: 1, code: 'A', excuse: 'bad-save' }),
  listed: vectorOf(FromHub, { type: 'listed', request: 3, granted: true }),
  found: vectorOf(FromHub, { type: 'found', request: 2, hosts: [peer] }),
  'found-none': vectorOf(FromHub, { type: 'found', request: 2, hosts: [], excuse: 'busy' }),
  open: vectorOf(FromHub, { type: 'open', request: 1, code: 'A', room: ROOM }),
});
