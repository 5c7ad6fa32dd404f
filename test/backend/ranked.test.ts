// Ladders, the judge, reputation in queues, and tournaments.
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findMatch } from 'playmesh/matchmaking';
import { findCheating, saveReplay } from 'playmesh/replay';
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { openLadder, rateMatch } from '../../src/server/backend/areas/ratings.js';
import { recordIncident } from '../../src/server/backend/areas/reputation.js';
import { caseOf } from '../../src/server/backend/areas/verdicts.js';
import { readReplay, writeReplay } from '../../src/sync/replay/file.js';
import { duel } from '../support/duel.js';
import { temporaryFolder, until } from '../support/loopback.js';
import { DUEL, onBothDatabases, openHub, playDuel, rawRoutes, refused, startDuel, tokenOf } from './support.js';

const ending = (match) => new Promise((resolve) => match.on('end', resolve));
const idOf = (match) => match.stage.witness.charter.match;
const placesIn = ({ state, seats }) => [state, ...seats.map(({ place }) => place)];
const reputationsOf = (players) => Promise.all(players.map(async ({ accounts }) => (await accounts.me()).reputation));
const win = ({ backend }, winner, loser) =>
  backend.transact(
    async (work) =>
      (await openLadder(work, 'duel')) && rateMatch(work, 'duel', [winner, loser], { places: [0, 1], teams: [0, 1] }),
  );

onBothDatabases((open) => {
  test('a ranked match counts once, pays its winner, and a new season starts an empty ladder', async () => {
    const lab = await open({ rewards: { win: { coins: 10 } } });
    const [ada, bob, cy] = await lab.members('Ada', 'Bob', 'Cy');
    const verdict = await playDuel([ada, bob], bob);
    expect(placesIn(verdict)).toEqual(['agreed', 1, 0]);
    const again = { match: verdict.match, outcome: { places: [0, 1], teams: [0, 1] } };
    expect(await rawRoutes(lab.url, await tokenOf(lab, ada))('/api/matches/report', again)).toMatchObject(verdict);
    expect(await rawRoutes(lab.url, await tokenOf(lab, cy))('/api/matches/report', again)).toMatchObject({
      status: 404,
    });
    const page = await cy.ladders.page({ game: 'duel' });
    expect(page).toMatchObject([
      { name: 'Bob', rank: 1, wins: 1, rating: verdict.seats[1].rating },
      { name: 'Ada', rank: 2, losses: 1 },
    ]);
    expect([verdict.seats[0].change < 0, verdict.seats[1].change > 0]).toEqual([true, true]);
    expect((await bob.wallet.get()).balances.coins).toBe(10);

    await lab.admin.startSeason({ game: 'duel' });
    expect(await cy.ladders.page({ game: 'duel' })).toEqual([]);
    expect(await cy.ladders.page({ game: 'duel', season: 1 })).toEqual(page);
    expect(await cy.ladders.seasons({ game: 'duel' })).toMatchObject([{ number: 2, endedAtMs: null }, { number: 1 }]);
    await refused(ada.rank((await startDuel([ada, bob], ada, { ranked: false, record: true }))[0]), 'not-ranked');
  });

  test('pages and "around me" give the ranks that sorting everyone gives, ties included', async () => {
    const lab = await open();
    const ada = await lab.guest();
    const accounts = [ada.id, ...Array.from({ length: 29 }, (_, number) => number.toString(16).padStart(24, '0'))];
    for (let game = 0; game < 25; game++)
      await win(lab, accounts[(2 * game) % 30], accounts[(2 * game + 1 + 6 * Math.floor(game / 15)) % 30]);
    const all = [];
    for (let page; (page = await ada.ladders.page({ game: 'duel', limit: 7, after: all.at(-1) })).length > 0;)
      all.push(...page);
    expect(all.map(({ id }) => id).sort()).toEqual([...accounts].sort());
    expect(all.map(({ rank }) => rank)).toEqual(
      all.map(({ rating }) => 1 + all.filter((other) => other.rating > rating).length),
    );
    expect(new Set(all.map(({ rank }) => rank)).size).toBeLessThan(20);
    const own = all.findIndex(({ id }) => id === ada.id);
    expect(await ada.ladders.aroundMe({ game: 'duel', reach: 4 })).toEqual(all.slice(Math.max(0, own - 4), own + 5));
  });

  test('when a loser claims the win, the hub runs the game on the replay', async () => {
    const lab = await open({ games: [DUEL] });
    const [ada, liar] = await lab.members('Ada', 'Liar');
    const matches = await startDuel([ada, liar], ada);
    const [verdict] = [ada.rank(matches[0]), await ending(matches[1])];
    const [post, match] = [rawRoutes(lab.url, await tokenOf(lab, liar)), idOf(matches[1])];
    // PostgreSQL may not have the match yet.
    await until(async () => expect(await lab.backend.transact((work) => caseOf(work, match))).toBeDefined());
    await post('/api/matches/report', { match, outcome: { places: [1, 0], teams: [0, 1] } });
    const forged = await saveReplay(matches[1]);
    await post('/api/matches/testify', {
      match,
      replay: Buffer.from(forged.with(-40, ~forged.at(-40))).toString('base64'),
    });
    expect(placesIn(await verdict)).toEqual(['judged', 0, 1]);
    expect(await reputationsOf([ada, liar])).toEqual([100, 70]);
  });

  test('a tournament takes results from matches, and a player who does not show forfeits', async () => {
    const lab = await open();
    const players = await lab.members('Ada', 'Bob', 'Cy');
    const [ada, bob, cy] = players;
    await win(lab, cy.id, '0'.repeat(24));
    const { id: tournament } = await ada.tournaments.create({
      name: 'Cup',
      game: 'duel',
      format: 'single-elimination',
    });
    for (const { tournaments } of players) await tournaments.join({ tournament });
    await refused(bob.tournaments.start({ tournament }), 'forbidden');
    const { bouts } = await ada.tournaments.start({ tournament });
    expect(bouts.map(({ state }) => state)).toEqual(['bye', 'ready', 'waiting']);
    await refused(cy.tournaments.checkIn({ tournament }), 'not-found');
    const [rules] = await Promise.all([ada, bob].map(({ tournaments }) => tournaments.checkIn({ tournament })));
    await playDuel([ada, bob], bob, rules);

    await until(() => expect(cy.saw('bout')).toHaveLength(1));
    await bob.tournaments.checkIn({ tournament });
    await lab.backend.transact(({ db }) => db.updateTable('bouts').set({ dueAtMs: 0 }).execute());
    // By another player, since asking again and again can use up a ration of requests.
    await until(async () => expect((await ada.tournaments.get({ tournament })).state).toBe('finished'));
    const end = await cy.tournaments.get({ tournament });
    expect(end.entrants.map(({ name, rank }) => `${rank} ${name}`)).toEqual(['1 Bob', '2 Cy', '3 Ada']);
    expect(end.bouts.map(({ state }) => state)).toEqual(['bye', 'played', 'forfeited']);
  });
});

test.each([
  ['waits to play it', {}, '1 Bob'],
  ['does not wait under rules that keep the other out', { minPlayers: 3 }, '1 Ada'],
])('a bout that has not begun goes to the one who %s, whoever checked in first', async (_, changes, expected) => {
  const lab = await openHub({ patience: { reportMs: 200 } });
  const [ada, bob] = await lab.members('Ada', 'Bob');
  const { id: tournament } = await lab.admin.createTournament({
    name: 'Cup',
    game: 'duel',
    format: 'single-elimination',
  });
  for (const { tournaments } of [ada, bob]) await tournaments.join({ tournament });
  await lab.admin.startTournament({ tournament });
  for (const { tournaments } of changes.minPlayers ? [bob, ada] : [ada, bob]) await tournaments.checkIn({ tournament });
  const rules = { ...(await bob.tournaments.checkIn({ tournament })), ...changes, input: () => ({}) };
  await new Promise((onWaiting) => joinMatch(bob.peer, duel, { ...rules, onWaiting }).catch(() => undefined));
  await lab.backend.transact(({ db }) => db.updateTable('bouts').set({ dueAtMs: 0 }).execute());
  await until(async () => {
    const [{ rank, name }] = (await ada.tournaments.get({ tournament })).entrants;
    expect(`${rank} ${name}`).toBe(expected);
  });
});

test('a player who quits to dodge a loss loses, whether or not they say so', async () => {
  const lab = await openHub({ games: [DUEL] });
  const [ada, open, silent] = await lab.members('Ada', 'Open', 'Silent');
  for (const quitter of [open, silent]) {
    const matches = await startDuel([ada, quitter]);
    const verdicts = [ada.rank(matches[0]), quitter === open && quitter.rank(matches[1])];
    await until(() => expect(matches[1].confirmedTicks).toBeGreaterThan(5));
    await matches[1].leave();
    const hurry = ({ db }) =>
      db
        .updateTable('matches')
        .set({ dueAtMs: 0 })
        .where('id', 'in', db.selectFrom('seats').select('match').where('replay', 'is not', null))
        .executeTakeFirst();
    if (quitter === silent)
      await until(async () => expect((await lab.backend.transact(hurry)).numUpdatedRows).toBe(1n));
    expect(placesIn((await Promise.all(verdicts))[0])).toEqual([quitter === open ? 'agreed' : 'judged', 0, 1]);
  }
  expect(await reputationsOf([ada, open, silent])).toEqual([100, 90, 90]);
});

test("a forgery that cannot be compared with the winner's replay does not discredit that", async () => {
  const lab = await openHub({ games: [DUEL] });
  const [forger, ada] = await lab.members('Forger', 'Ada');
  const matches = await startDuel([forger, ada], ada);
  const [verdict] = [ada.rank(matches[1]), await ending(matches[0])];
  const [post, match] = [rawRoutes(lab.url, await tokenOf(lab, forger)), idOf(matches[0])];
  // Another match, which the forger won, under this one's id and without its signatures.
  const won = await startDuel([forger, ada], forger, { ranked: false, record: true });
  await ending(won[0]);
  const file = readReplay(await saveReplay(won[0]));
  const blocks = file.blocks.map((block) => ({ ...block, chains: [], seals: [] }));
  const forged = writeReplay({ ...file, charter: { ...file.charter, match }, blocks, endorsements: [] });
  await post('/api/matches/report', { match, outcome: { places: [0, 1], teams: [0, 1] } });
  await post('/api/matches/testify', { match, replay: Buffer.from(forged).toString('base64') });
  expect(placesIn(await verdict)).toEqual(['judged', 1, 0]);
});

test('a loser gains nothing by calling the roll on a winner who has reported and gone', async () => {
  const lab = await openHub();
  const [ada, loser] = await lab.members('Ada', 'Loser');
  const matches = await startDuel([ada, loser], ada);
  await ending(matches[0]);
  const match = idOf(matches[0]);
  const [byAda, byLoser] = [rawRoutes(lab.url, await tokenOf(lab, ada)), rawRoutes(lab.url, await tokenOf(lab, loser))];
  await byAda('/api/matches/report', { match, outcome: { places: [0, 1], teams: [0, 1] } });
  await byLoser('/api/matches/playOn', { match, isStalled: true });
  await lab.backend.transact(({ db }) =>
    db.updateTable('seats').set({ calledAtMs: 0 }).where('calledAtMs', 'is not', null).execute(),
  );
  await byLoser('/api/matches/report', { match, outcome: { places: [1, 0], teams: [0, 1] } });
  await until(async () => expect((await byLoser('/api/matches/get', { match })).state).toBe('void'));
});

test('a match is not ranked for a player who did not ask for that', async () => {
  const lab = await openHub();
  const [lurker, ada] = await lab.members('Lurker', 'Ada');
  const rules = { code: 'A', input: () => ({}) };
  const first = joinMatch(lurker.peer, duel, { ...rules, ranked: true });
  await until(() => expect(lab.hub.stats.codes).toBe(1));
  await joinMatch(ada.peer, duel, rules);
  await refused(lurker.rank(await first), 'not-ranked');
});

test('a match that the hub is slow to write down is ranked all the same', async () => {
  const lab = await openHub();
  const [ada, bob] = await lab.members('Ada', 'Bob');
  let isOn = false;
  const matches = await startDuel([ada, bob], ada, {}, () => isOn);
  const row = await until(() =>
    lab.backend.transact(({ db }) => db.deleteFrom('matches').returningAll().executeTakeFirstOrThrow()),
  );
  const written = sleep(1500).then(() =>
    lab.backend.transact(({ db }) => db.insertInto('matches').values(row).execute()),
  );
  // Only now may it end, since `rank` must see that.
  isOn = true;
  const [verdict] = await Promise.all([ada.rank(matches[0]), bob.rank(matches[1]), written]);
  expect(placesIn(verdict)).toEqual(['agreed', 0, 1]);
});

test("a bad replay is the player's fault even if the hub is busy until its worker has failed", async () => {
  const folder = temporaryFolder();
  const [module, failed] = [join(folder, 'game.mts'), join(folder, 'failed')];
  const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  // A worker calls process.exit once it has sent its error. This one lingers there.
  writeFileSync(
    module,
    `import { writeFileSync } from 'node:fs';
     import { isMainThread } from 'node:worker_threads';
     export * from ${JSON.stringify(resolve(DUEL))};
     const { exit } = process;
     if (!isMainThread) process.exit = () => (writeFileSync(${JSON.stringify(failed)}, ''), (${block})(500), exit());`,
  );
  const { backend } = await openHub({ games: [module], log: 'error' });
  const findings = backend.judge.examine({ id: 'a', game: 'duel' }, [
    { seat: 0, player: 'a', replay: Uint8Array.of(1) },
  ]);
  for (let waitedMs = 0; waitedMs < 30_000 && !existsSync(failed); waitedMs += 10) block(10);
  expect(await findings).toEqual({ bySeat: [undefined], hasCheated: [false] });
});

test.each([
  ['hang', { timeMs: 300 }],
  ['hoard', { memoryMb: 96 }],
])('a replay that makes the game %s is cut off, and the hub goes on', async (settings, judge) => {
  const lab = await openHub({ games: [DUEL], judge, log: 'error' });
  const [ada, bob] = await lab.members('Ada', 'Bob');
  const matches = await startDuel([ada, bob], ada, { settings });
  const [verdict] = [ada.rank(matches[0]), await ending(matches[1])];
  const [post, match] = [rawRoutes(lab.url, await tokenOf(lab, bob)), idOf(matches[1])];
  await post('/api/matches/report', { match, outcome: { places: [1, 0], teams: [0, 1] } });
  await post('/api/matches/testify', { match, replay: '' });
  expect(placesIn(await verdict)).toEqual(['void']);
  expect(await ada.ladders.page({ game: 'duel' })).toEqual([]);
});

test("a hub's queue goes by the ladder and not by what seekers say, and keeps the disreputable apart", async () => {
  const lab = await openHub();
  const [ace, novice, rogue, champion, beginner] = await lab.members('Ace', 'Novice', 'Rogue', 'Champion', 'Beginner');
  for (const [number, { id }] of [ace, champion].entries()) await win(lab, id, String(number).repeat(24));
  await lab.backend.transact((work) => recordIncident(work, { account: rogue.id, kind: 'cheated', about: 'x' }));
  const queue = { name: 'ranked', players: 2, runsOn: 'hub', ladder: 'duel', ratingWindow: { initial: 20, max: 20 } };
  const stop = new AbortController();
  let hasWaited;
  const waited = once((hasWaited = new EventTarget()), 'waiting');
  const onProgress = ({ stage }) => hasWaited.dispatchEvent(new Event(stage));
  const alone = findMatch(rogue.peer, queue, { rating: 1000, signal: stop.signal, onProgress });
  await waited;
  const found = await Promise.all(
    [ace, novice, champion, beginner].map(({ peer }, at) => findMatch(peer, queue, { rating: at < 2 ? 0 : 5000 })),
  );
  expect(found.map(({ code }) => found.findIndex((other) => other.code === code))).toEqual([0, 1, 0, 1]);
  stop.abort();
  await refused(alone, 'aborted');
});

test('a proof of cheating ruins the reputation of whoever signed it, and a damaged one is refused', async () => {
  const told = (lieTick) =>
    simulate({ seed: 5, network: { rttMs: 40 } }, async (sim) => {
      const peers = [await sim.connect(), await sim.connect()];
      const matches = await Promise.all(
        peers.map((peer, seat) =>
          joinMatch(peer, duel, {
            code: 'A',
            ranked: true,
            input: (tick) => ({ press: seat === 0 ? tick > 200 : tick === lieTick }),
          }),
        ),
      );
      await sim.sleep(9000);
      return saveReplay(matches[0]);
    });
  const { player, proof } = await findCheating(await told(50), await told(60));
  const lab = await openHub();
  const [ada, cheat] = [await lab.guest(), await lab.guest()];
  await lab.backend.transact(({ db }) =>
    db.insertInto('devices').values({ player, account: cheat.id, guest: cheat.id, label: '', sinceMs: 0 }).execute(),
  );
  await refused(ada.proveCheating(proof.with(-1, ~proof.at(-1))), 'bad-request');
  await Promise.all([ada.proveCheating(proof), ada.proveCheating(proof)]);
  expect(await reputationsOf([ada, cheat])).toEqual([100, 0]);
  expect(await lab.admin.reports()).toMatchObject([{ kind: 'cheated', about: { id: cheat.id } }]);
});
