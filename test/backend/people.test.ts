// Accounts, product keys, friends, clans, lobbies and bans.
import { expect, test } from 'vitest';
import { connect } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { hostRoom, joinRoom } from 'playmesh/room';
import { duel } from '../support/duel.js';
import { temporaryFolder, until } from '../support/loopback.js';
import { onBothDatabases, refused } from './support.js';

const password = 'correct horse';
const input = () => ({});
const namesOf = (people) => people.map(({ name }) => name);

onBothDatabases((open) => {
  test('a guest signs up and keeps its progress, on a second device too, until that is revoked', async () => {
    const { guest } = await open({ rewards: { signUp: { coins: 5 } } });
    const [first, second] = [await guest(), await guest()];
    await first.accounts.saveProgress({ data: { level: 3, note: "\0'; drop table" } });
    await second.accounts.saveProgress({ data: 'own' });
    expect(await first.accounts.signUp({ name: 'Ada', password })).toMatchObject({ id: first.id, guest: false });
    await refused(second.accounts.signIn({ name: 'ada', password: 'wrong' }), 'wrong-password');
    expect(await second.accounts.signIn({ name: 'ADA', password, device: 'phone' })).toMatchObject({
      id: first.id,
      name: 'Ada',
    });
    expect(await second.accounts.progress()).toEqual({ data: { level: 3, note: "\0'; drop table" }, version: 1 });
    expect((await second.wallet.get()).balances).toEqual({ coins: 5 });
    await second.accounts.saveProgress({ data: 4, version: 1 });
    await refused(first.accounts.saveProgress({ data: 5, version: 1 }), 'conflict');

    expect(await first.accounts.devices()).toMatchObject([{ current: true }, { label: 'phone', current: false }]);
    await first.accounts.revokeDevice({ player: second.peer.player });
    expect(await second.accounts.me()).toMatchObject({ id: second.id, guest: true });
    expect((await second.accounts.progress()).data).toBe('own');
    expect(await first.accounts.signOut()).toMatchObject({ guest: true });
    expect((await first.accounts.progress()).version).toBe(0);
  });

  test('a device is rewarded for one sign-up, and a sign-in beyond the limit signs the oldest device out', async () => {
    const { guest, backend } = await open({ rewards: { signUp: { coins: 5 } } });
    const ada = await guest();
    await ada.accounts.signUp({ name: 'Ada', password });
    await ada.accounts.signOut();
    await ada.accounts.signUp({ name: 'Ada again', password });
    expect((await ada.wallet.get()).balances).toEqual({ coins: 0 });

    const lost = Array.from({ length: 32 }, (_, sinceMs) => ({
      player: String(sinceMs).padStart(64, '0'),
      account: ada.id,
      guest: ada.id,
      label: '',
      sinceMs,
    }));
    await backend.transact(({ db }) => db.insertInto('devices').values(lost).execute());
    await ada.accounts.signIn({ name: 'Ada', password });
    expect((await ada.accounts.devices()).map(({ player }) => player)).toEqual(
      [...lost.slice(1), ada.peer].map(({ player }) => player),
    );
  });

  test('names that differ only in case, form or invisible characters are one name', async () => {
    const { guest, member } = await open();
    await member('Åse Straße');
    const other = await guest();
    for (const name of [
      'åse straße',
      'A\u030ase STRASSE',
      'Åｓｅ  Stra\u200bße',
      ' \u212bse Straße ',
      `Guest ${other.id.slice(0, 6)}`,
    ]) {
      await refused(other.accounts.signUp({ name, password }), 'name-taken');
    }
    for (const name of ['', '\u200b', 'a\nb', 'a\0', '\ud800', 'x'.repeat(33)])
      await refused(other.accounts.signUp({ name, password }), 'bad-request');
  });

  test('guessing passwords is cut off, and a changed password takes the old one', async () => {
    const { guest, member, backend } = await open();
    const [ada, guesser] = [await member('Ada'), await guest()];
    await ada.accounts.setPassword({ password });
    await refused(ada.accounts.setPassword({ password: 'another one' }), 'wrong-password');
    await backend.transact(({ db }) => db.updateTable('guesses').set({ count: 10 }).execute());
    await refused(guesser.accounts.signIn({ name: 'Ada', password }), 'rate-limited');
  });

  test('a product key is redeemed once, and where one is required nobody plays without', async () => {
    const { guest, admin } = await open({ requireProductKey: true });
    const players = await Promise.all([guest(), guest(), guest()]);
    const [key] = await admin.issueKeys({ batch: 'press', count: 3 });
    await refused(players[0].lobbies.mine(), 'product-key-required');
    await refused(players[0].accounts.redeemKey({ key: 'AAAAA' }), 'not-found');
    const tries = await Promise.allSettled(
      players.map(({ accounts }) => accounts.redeemKey({ key: ` ${key.toLowerCase().replaceAll('-', ' ')}` })),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
    expect(await admin.batches()).toEqual([{ batch: 'press', issued: 3, redeemed: 1 }]);
    const [owner, other] = ['fulfilled', 'rejected'].map(
      (status) => players[tries.findIndex((each) => each.status === status)],
    );
    await refused(joinMatch(other.peer, duel, { code: 'A', minPlayers: 1, input }), 'product-key-required');
    expect((await joinMatch(owner.peer, duel, { code: 'A', minPlayers: 1, input })).seat).toBe(0);
  });

  test('friends see each other come and go, and a block stops requests, invitations and chat', async () => {
    const { members } = await open();
    const [ada, bob, cy] = await members('Ada', 'Bob', 'Cy');
    await ada.friends.request({ account: (await ada.accounts.find({ name: 'bob' })).id });
    await until(() => expect(bob.saw('friends')).toEqual([{ account: ada.id }]));
    expect(namesOf((await bob.friends.list()).incoming)).toEqual(['Ada']);
    await refused(ada.friends.accept({ account: bob.id }), 'not-found');
    await bob.friends.accept({ account: ada.id });
    await bob.friends.setStatus({ status: 'in a race' });
    expect((await ada.friends.list()).friends).toMatchObject([{ name: 'Bob', online: true, status: 'in a race' }]);
    await bob.peer.close();
    await until(() => expect(ada.saw('presence').at(-1)).toMatchObject({ name: 'Bob', online: false }));

    const { id: lobby } = await cy.lobbies.create({ game: 'duel', name: 'x' });
    await ada.lobbies.join({ lobby });
    await ada.friends.block({ account: cy.id });
    await refused(cy.friends.request({ account: ada.id }), 'forbidden');
    await refused(cy.lobbies.invite({ account: ada.id }), 'forbidden');
    await cy.lobbies.say({ text: 'unheard' });
    await ada.lobbies.say({ text: 'heard' });
    await until(() => expect(ada.saw('chat').map(({ text }) => text)).toEqual(['heard']));
    expect(await ada.lobbies.chat()).toHaveLength(1);
    await ada.friends.unblock({ account: cy.id });
    expect(await ada.lobbies.chat()).toHaveLength(2);
  });

  test('a clan has roles, a chat, and a new leader when the old one leaves', async () => {
    const { members } = await open();
    const [ada, bob, cy] = await members('Ada', 'Bob', 'Cy');
    const { id: clan } = await ada.clans.create({ name: 'Owls' });
    await refused(bob.clans.create({ name: 'OWLS' }), 'name-taken');
    await refused(bob.clans.join({ clan }), 'forbidden');
    for (const player of [bob, cy]) {
      await ada.clans.invite({ account: player.id });
      expect(await player.clans.invitations()).toMatchObject([{ id: clan, from: { name: 'Ada' } }]);
      await player.clans.join({ clan });
    }
    await refused(bob.clans.kick({ account: cy.id }), 'forbidden');
    await ada.clans.setRole({ account: cy.id, role: 'officer' });
    await refused(cy.clans.kick({ account: ada.id }), 'forbidden');
    await bob.clans.say({ text: '<b>hoot</b>' });
    await until(() =>
      expect(cy.saw('chat')).toMatchObject([{ in: 'clan', text: '<b>hoot</b>', from: { name: 'Bob' } }]),
    );
    await ada.clans.leave();
    expect((await bob.clans.mine()).members).toMatchObject([
      { name: 'Cy', role: 'leader' },
      { name: 'Bob', role: 'member' },
    ]);
    await cy.clans.kick({ account: bob.id });
    await refused(bob.clans.chat(), 'not-found');
    expect(await bob.clans.list()).toMatchObject([{ name: 'Owls', size: 1 }]);
    await cy.clans.leave();
    expect(await bob.clans.list()).toEqual([]);
  });

  test('lobbies are listed by their tags, and a private one needs an invitation', async () => {
    const { guest } = await open();
    const [ada, bob, cy, dee] = await Promise.all([guest(), guest(), guest(), guest()]);
    await ada.lobbies.create({ game: 'duel', name: '100% Ice', tags: { map: 'ice', mode: 'fast' }, capacity: 1 });
    await bob.lobbies.create({ game: 'duel', name: 'Lava', tags: { map: 'lava', mode: 'fast' } });
    const { id: lobby } = await cy.lobbies.create({ game: 'duel', name: 'Secret', public: false, capacity: 2 });
    const listed = async (filter) => namesOf(await dee.lobbies.list({ game: 'duel', ...filter })).sort();
    expect(await listed({})).toEqual(['100% Ice', 'Lava']);
    expect(await listed({ tags: { mode: 'fast', map: 'ice' } })).toEqual(['100% Ice']);
    expect(await listed({ hasRoom: true })).toEqual(['Lava']);
    expect(await listed({ name: '%' })).toEqual(['100% Ice']);
    expect(await listed({ game: 'other' })).toEqual([]);

    await refused(dee.lobbies.join({ lobby }), 'forbidden');
    for (const { id } of [dee, bob]) await cy.lobbies.invite({ account: id });
    await until(() => expect(dee.saw('invitation')).toMatchObject([{ to: 'lobby', id: lobby }]));
    const joins = await Promise.allSettled([dee, bob].map(({ lobbies }) => lobbies.join({ lobby })));
    expect(joins.map(({ reason }) => reason?.code).sort()).toEqual(['limit-reached', undefined]);
  });

  test('a lobby kicks, outlives its owner, and starts a match and a room', async () => {
    const { guest } = await open({ patience: { lobbyMs: 200 } });
    const [ada, bob, cy, dee] = await Promise.all([guest(), guest(), guest(), guest()]);
    const { id: lobby } = await ada.lobbies.create({ game: 'duel', name: 'x', settings: { laps: 2 } });
    for (const player of [bob, cy, dee]) await player.lobbies.join({ lobby });
    await refused(bob.lobbies.kick({ account: dee.id }), 'forbidden');
    await ada.lobbies.kick({ account: dee.id });
    await refused(dee.lobbies.join({ lobby }), 'forbidden');
    await ada.peer.close();
    await until(() => expect(cy.saw('lobby').at(-1)).toMatchObject({ owner: { id: bob.id }, size: 2 }));

    await refused(bob.lobbies.start(), 'conflict');
    await cy.lobbies.setReady({ ready: true });
    const { code, peers, settings } = await bob.lobbies.start();
    await until(() => expect(cy.saw('lobbyStart')).toMatchObject([{ code, plays: 'match', settings: { laps: 2 } }]));
    const matches = await Promise.all(
      [bob, cy].map(({ peer }) => joinMatch(peer, duel, { code, peers, settings, input })),
    );
    expect(matches.map(({ seat }) => seat)).toEqual([0, 1]);

    await cy.lobbies.join({
      lobby: (await dee.lobbies.create({ game: 'duel', name: 'y', plays: 'room', capacity: 50 })).id,
    });
    expect((await bob.lobbies.mine()).size).toBe(1);
    await cy.lobbies.setReady({ ready: true });
    const start = await dee.lobbies.start();
    expect(start.host).toBe(dee.peer.id);
    const rooms = await Promise.all([
      hostRoom(dee.peer, duel, { code: start.code, input }),
      joinRoom(cy.peer, duel, { code: start.code, input }),
    ]);
    expect(rooms.map(({ seat }) => seat)).toEqual([0, 1]);
  });

  test('a ban revokes every device, other peers learn of it, and it can be lifted or run out', async () => {
    const { guest, member, admin, url } = await open();
    const dataDir = temporaryFolder();
    const [cheat, witness] = [await guest({ dataDir }), await member('Ada')];
    const refusals = [];
    witness.peer.on('refused', (refusal) => refusals.push(refusal));
    await witness.peer.channel('hello').send(cheat.peer.id, new Uint8Array(1));
    await until(() => expect(witness.peer.links()).toHaveLength(1));
    await witness.reputation.report({ account: cheat.id, reason: 'abuse', note: '=rude' });
    await witness.reputation.report({ account: cheat.id, reason: 'abuse' });
    const [report, ...more] = await admin.reports();
    expect([report.note, more]).toEqual(['abuse: =rude', []]);
    expect(await witness.reputation.get({ account: cheat.id })).toEqual({ reputation: 96 });
    await admin.review({ report: report.id, upheld: true });
    expect(await admin.players({ search: cheat.peer.player })).toMatchObject([{ id: cheat.id, reputation: 75 }]);

    await admin.ban({ account: cheat.id, reason: 'abuse' });
    await until(() =>
      expect([cheat.errors, refusals]).toEqual([['revoked'], [{ peer: cheat.peer.id, reason: 'revoked' }]]),
    );
    await refused(connect(url, { dataDir }), 'revoked');
    expect(await admin.players({ banned: true })).toMatchObject([{ id: cheat.id, banReason: 'abuse' }]);
    await admin.unban({ account: cheat.id });
    expect((await guest({ dataDir })).id).toBe(cheat.id);
    await admin.ban({ account: cheat.id, forMs: 1 });
    await until(async () => expect((await guest({ dataDir })).id).toBe(cheat.id));
  });
});
