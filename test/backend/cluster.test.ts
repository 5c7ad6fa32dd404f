// Several hubs on one PostgreSQL and one Redis.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { findMatch } from 'playmesh/matchmaking';
import { hostRoom, joinRoom } from 'playmesh/room';
import { duel } from '../support/duel.js';
import { rawClient, temporaryFolder, testPeer, until } from '../support/loopback.js';
import { startBalancer, startRedis } from '../support/servers.js';
import { describeWith, guestAt, openHub, playDuel, refused, usePostgres } from './support.js';

const input = () => ({});

describeWith(['initdb', 'redis-server'], 'a cluster', () => {
  const database = usePostgres();
  let redis;
  beforeAll(async () => void (redis = await startRedis()));
  afterAll(() => redis?.stop());

  /** They start at the same moment, on an empty database. */
  async function openHubs(length, options = {}) {
    const shared = { databaseUrl: await database(), redisUrl: redis.url, log: 'silent', ...options };
    return Promise.all(Array.from({ length }, () => openHub(shared)));
  }

  async function expectRelay([from, to]) {
    const [name, heard] = [`relay ${Math.random()}`, []];
    to.channel(name).on('message', ({ data }) => heard.push(...data));
    await from.channel(name).send(to.id, Uint8Array.of(7));
    await until(() => expect(heard).toEqual([7]));
    expect(from.links()).toMatchObject([{ path: 'hub-relay' }]);
  }

  test('two clients that create the same code at once on different hubs share one match', async () => {
    const labs = await openHubs(3);
    const peers = await Promise.all(labs.slice(1).map(({ url }) => testPeer(url)));
    for (const code of ['A', 'B', 'C']) {
      const matches = await Promise.all(peers.map((peer) => joinMatch(peer, duel, { code, input })));
      expect(matches.map(({ seat }) => seat).sort()).toEqual([0, 1]);
      expect(matches[0].roster).toEqual(matches[1].roster);
    }
    await hostRoom(peers[0], duel, { code: 'ROOM' });
    const room = await joinRoom(peers[1], duel, { code: 'ROOM', input });
    expect(room.seat).toBe(0);
    await room.leave();
    expect(labs.filter(({ backend }) => backend.core.isLeading)).toHaveLength(1);
  });

  test('peers on different hubs relay, queue, rank, hear of each other and of a ban', async () => {
    const [one, two] = await openHubs(2);
    await expectRelay(await Promise.all([one, two].map(({ url }) => testPeer(url, { relayOnly: true }))));
    const [ada, bob] = [await one.member('Ada'), await two.member('Bob')];
    await ada.friends.request({ account: bob.id });
    await bob.friends.accept({ account: ada.id });
    expect((await ada.friends.list()).friends).toMatchObject([{ online: true }]);
    const [{ code }] = await Promise.all(
      [ada, bob].map(({ peer }) => findMatch(peer, { name: 'q', players: 2, runsOn: 'hub', ladder: 'duel' })),
    );
    expect(await playDuel([ada, bob], ada, { code })).toMatchObject({ state: 'agreed' });

    const dataDir = temporaryFolder();
    const other = await one.guest({ dataDir });
    await Promise.all([one.admin.ban({ account: bob.id }), two.admin.ban({ account: other.id })]);
    await until(() => expect([bob.errors, other.errors]).toEqual([['revoked'], ['revoked']]));
    await until(() => expect(ada.saw('presence').at(-1)).toMatchObject({ online: false }));
    await refused(connect(two.url, { dataDir }), 'revoked');
    await one.admin.unban({ account: other.id });
    await until(() => testPeer(two.url, { dataDir }));
  });

  test('a peer has one socket in the whole cluster, and a key that one hub rotates counts on all', async () => {
    const [one, two] = await openHubs(2);
    const [first, second, third] = [await rawClient(one.hub), await rawClient(two.hub), await rawClient(two.hub)];
    const certificate = await first.hello();
    expect((await second.hello(certificate, { incarnation: 2 })).id).toBe(certificate.id);
    expect(await first.next('dismissed')).toMatchObject({ reason: 'replaced' });
    second.send({ type: 'relay', peer: 'ab'.repeat(16), envelope: Uint8Array.of(1) });
    await second.next('unknownPeer');
    await one.hub.rotateKey({ leaked: true });
    const { hubKey } = (await second.next('renewal')).certificate;
    expect([hubKey === certificate.hubKey, (await third.hello()).hubKey]).toEqual([false, hubKey]);
  });

  test('whoever waits under a code or in a lobby is still there after the leader has gone, and after Redis has', async () => {
    const labs = await openHubs(3);
    const balancer = await startBalancer(labs.map(({ url }) => url));
    onTestFinished(() => balancer.close());
    const [ada, bob] = [await guestAt(balancer.url), await guestAt(balancer.url)];
    const { id: lobby } = await ada.lobbies.create({ game: 'duel', name: 'x' });
    const leader = async () => (
      await until(() => expect(labs.some(({ backend }) => backend.core.isLeading)).toBe(true)),
      labs.find(({ backend }) => backend.core.isLeading)
    );
    const faults = [
      async () => labs.splice(labs.indexOf(await leader()), 1)[0].hub.close(),
      () => redis.restart(() => until(async () => expect((await fetch(`${labs[0].url}/readyz`)).status).toBe(503))),
    ];
    for (const [round, fault] of faults.entries()) {
      let isWaiting = false;
      const waiting = joinMatch(ada.peer, duel, { code: `${round}`, input, onWaiting: () => (isWaiting = true) });
      await until(() => expect(isWaiting).toBe(true));
      await fault();
      const matches = await Promise.all([waiting, joinMatch(bob.peer, duel, { code: `${round}`, input })]);
      expect(matches.map(({ seat }) => seat).sort()).toEqual([0, 1]);
      await expectRelay(await Promise.all(labs.map(({ url }) => testPeer(url, { relayOnly: true }))));
    }
    await until(() => bob.lobbies.join({ lobby }));
    await until(async () =>
      expect((await bob.lobbies.say({ text: 'hello' })) && ada.saw('chat').length).toBeGreaterThan(0),
    );
  });
});
