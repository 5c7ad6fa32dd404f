// What a seeker sees, which is the same whether the hub or a ring runs the queue.
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { defineQueue, findMatch, findPlayers } from 'playmesh/matchmaking';
import { hostRoom, joinRoom } from 'playmesh/room';
import { simulate } from 'playmesh/sim';
import { describe, expect, test } from 'vitest';
import { waitingTicket } from '../../bench/support/tickets.js';
import { SERVICE, ToHubQueues } from '../../src/matchmaking/protocol.js';
import { rulesOf } from '../../src/matchmaking/queue.js';
import { encode } from '../../src/wire/codec.js';
import { connectMany, doubleBookings, seek, until } from '../support/queues.js';

const game = defineGame({
  name: 'idle',
  tickRate: 10,
  maxPlayers: 4,
  input: { go: t.bool },
  state: { n: t.u32 },
  step: (state) => void state.n++,
});
const input = () => ({});
const run = (scenario, network = { rttMs: 60 }) => simulate({ seed: 1, network, timeLimitMs: 600_000 }, scenario);
const idsOf = (...peers) => peers.map(({ id }) => id).sort();
const sorted = ({ peers }) => peers.toSorted();

describe.each(['hub', 'peers'])('a queue that runs on %s', (runsOn) => {
  const queueOf = (rules = {}) => defineQueue({ name: 'q', players: 2, runsOn, ...rules });
  const duel = queueOf();

  test('the first two players find each other, however long the first waits', () =>
    run(async (sim) => {
      const [a, b] = await connectMany(sim, 2);
      const stages = new Set();
      const first = findMatch(a, duel, { onProgress: ({ stage }) => stages.add(stage) });
      await sim.sleep(120_000);
      const found = await Promise.all([first, findMatch(b, duel)]);
      expect(found[0]).toEqual({ code: found[1].code, minPlayers: 2, peers: found[1].peers });
      expect(sorted(found[0])).toEqual(idsOf(a, b));
      expect([...stages]).toEqual(['connecting', 'waiting', 'confirming']);
    }));

  test('when two pairs are matched in turn and one player leaves, only its partner is told', () =>
    run(async (sim) => {
      const peers = await connectMany(sim, 4);
      const play = async (peer) => joinMatch(peer, game, { ...(await findMatch(peer, duel)), input });
      const matches = [
        ...(await Promise.all(peers.slice(0, 2).map(play))),
        ...(await Promise.all(peers.slice(2).map(play))),
      ];
      const told = [];
      matches.forEach((match, index) => match.on('leave', () => told.push(index)));
      await matches[0].leave();
      await sim.sleep(3000);
      expect(told.filter((index) => index > 0)).toEqual([1]);
    }));

  test('those who search at once get their near neighbours', () =>
    run(
      async (sim) => {
        const peers = await connectMany(sim, 6);
        const found = await Promise.all(peers.map((peer) => findMatch(peer, duel)));
        expect(found.map(sorted)).toEqual(peers.map((peer, index) => idsOf(peer, peers[(index + 3) % 6])));
      },
      (from, to) => ({ rttMs: from % 3 === to % 3 ? 20 : 180 }),
    ));

  test('nobody is matched over the ceiling, even where the locations promise better', () =>
    run(
      async (sim) => {
        const [a, b, c] = await connectMany(sim, 3);
        const search = (peer) =>
          seek(sim, peer, queueOf({ maxRttMs: 100 }), { location: { latitude: 1, longitude: 1 } });
        const [first, far] = [search(a), search(b)];
        expect(await until(sim, 80_000, () => first.found ?? far.found)).toBe(false);
        search(c);
        await until(sim, 10_000, () => first.found);
        expect(sorted(first.found)).toEqual(idsOf(a, c));
      },
      (from, to) => ({ rttMs: from === 1 || to === 1 ? 130 : 70 }),
    ));

  test('parties, teams, attributes, avoiding and scores hold together', () =>
    run(async (sim) => {
      const queue = queueOf({
        players: 4,
        teams: 2,
        score: (a, b) => (a.traits.rude === 1 || b.traits.rude === 1 ? -Infinity : 0),
      });
      const [foe, rude, elsewhere, a, b, c, d] = await connectMany(sim, 7);
      const party = [a.id, b.id];
      const outsiders = [
        seek(sim, foe, queue),
        seek(sim, rude, queue, { traits: { rude: 1 } }),
        seek(sim, elsewhere, queue, { attributes: { map: 'moon' } }),
      ];
      await sim.sleep(2000);
      const [found] = await Promise.all([
        findMatch(a, queue, { party, avoid: [foe.player], attributes: { map: ['ice', 'sand'] } }),
        findMatch(b, queue, { party }),
        findMatch(c, queue, { attributes: { map: 'sand' } }),
        findMatch(d, queue, { avoid: [foe.id, elsewhere.id] }),
      ]);
      expect(found.teams.map((team) => team.toSorted())).toEqual(expect.arrayContaining([idsOf(a, b), idsOf(c, d)]));
      expect(found.attributes).toEqual({ map: 'sand' });
      expect(outsiders.filter((each) => each.found ?? each.error)).toEqual([]);
    }));

  test.each(['declines', 'dithers', 'vanishes', 'aborts'])(
    'when one %s at the offer, the other keeps its place',
    (how) =>
      run(async (sim) => {
        const queue = queueOf({ confirmMs: 3000 });
        const [steady, fickle, late] = await connectMany(sim, 3);
        const stop = new AbortController();
        const confirm = () => {
          if (how === 'vanishes') sim.crash(fickle);
          if (how === 'aborts') stop.abort();
          return how === 'declines' ? false : new Promise(() => undefined);
        };
        const waits = [];
        const kept = seek(sim, steady, queue, {
          confirm: () => true,
          onProgress: ({ waitedMs }) => waits.push(waitedMs),
        });
        const gone = seek(sim, fickle, queue, { confirm, signal: stop.signal });
        await sim.sleep(5000);
        expect(sorted(await findMatch(late, queue))).toEqual(idsOf(steady, late));
        await until(sim, 1000, () => kept.found);
        expect(sorted(kept.found)).toEqual(idsOf(steady, late));
        expect(waits).toEqual(waits.toSorted((a, b) => a - b));
        expect(gone.error?.code).toBe({ declines: 'declined', dithers: 'declined', aborts: 'aborted' }[how]);
      }),
  );

  test('a cancelled ticket is gone, and its peer can search again', () =>
    run(async (sim) => {
      const [a, b] = await connectMany(sim, 2);
      const stop = new AbortController();
      const cancelled = seek(sim, a, duel, { signal: stop.signal });
      await sim.sleep(2000);
      stop.abort();
      const other = seek(sim, b, duel);
      await sim.sleep(8000);
      expect([cancelled.error.code, other.found]).toEqual(['aborted', undefined]);
      expect(sorted(await findMatch(a, duel))).toEqual(idsOf(a, b));
    }));

  test('a search outlasts the hub, and ends with its peer', () =>
    run(async (sim) => {
      const [a, b, c] = await connectMany(sim, 3);
      const first = findMatch(a, duel);
      const closed = seek(sim, c, duel, { rating: 1e6 });
      await sim.sleep(1000);
      sim.stopHub();
      const second = findMatch(b, duel);
      await sim.sleep(20_000);
      sim.startHub();
      expect((await first).code).toBe((await second).code);
      await c.close();
      expect(closed.error.code).toBe('closed');
    }));

  test('a running match is filled up', () =>
    run(async (sim) => {
      const queue = queueOf({ backfill: true });
      const [a, b, c] = await connectMany(sim, 3);
      const play = async (peer) => {
        const found = await findMatch(peer, queue);
        return { found, match: await joinMatch(peer, game, { ...found, input }) };
      };
      const [first] = await Promise.all([a, b].map(play));
      const [added, third] = await Promise.all([
        findPlayers(a, queue, { code: first.found.code, vacancies: 2 }),
        play(c),
      ]);
      expect([added.peers, third.found.backfill, third.match.roster.length]).toEqual([[c.id], true, 3]);
    }));

  test('a room is hosted by the player in the middle, and is filled up', () =>
    run(
      async (sim) => {
        const queue = queueOf({ players: 3, plays: 'room', backfill: true });
        const peers = await connectMany(sim, 4);
        const play = async (peer) => {
          const found = await findMatch(peer, queue);
          return { found, room: await (found.host === peer.id ? hostRoom : joinRoom)(peer, game, { ...found, input }) };
        };
        const [{ found, room }] = await Promise.all(peers.slice(0, 3).map(play));
        expect(room.host).toBe(peers[1].id);
        await Promise.all([findPlayers(peers[1], queue, { code: found.code, vacancies: 1 }), play(peers[3])]);
        await sim.sleep(1000);
        expect(room.roster).toHaveLength(4);
      },
      (from, to) => ({ rttMs: 10 + 30 * Math.abs(from - to) }),
    ));

  test.each([0, 3000])('a queue that two peers define differently is an error for one, %i ms apart', (apartMs) =>
    run(async (sim) => {
      const [a, b] = await connectMany(sim, 2);
      const first = seek(sim, a, duel);
      await sim.sleep(apartMs);
      const second = seek(sim, b, queueOf({ players: 4 }));
      await sim.sleep(6000);
      const errors = [first, second].flatMap(({ error }) => error ?? []);
      expect(errors).toMatchObject([
        { code: 'queue-differs', message: expect.stringMatching(/players [24], .* [24]\./) },
      ]);
    }),
  );
});

test('whenever one of three crashes or freezes around the vote, the living agree', async () => {
  const queue = defineQueue({ name: 'q', players: 3, runsOn: 'hub' });
  const outcomes = new Set();
  for (let step = 0; step < 24; step++) {
    await simulate({ seed: step, network: { rttMs: 80, jitterMs: 30, loss: 0.2 } }, async (sim) => {
      const peers = await connectMany(sim, 4);
      const freezes = step % 2 === 1;
      const confirm = () => {
        void sim.sleep(4 * step).then(() => (freezes ? sim.suspend(peers[0], 4000) : sim.crash(peers[0])));
        return true;
      };
      const searches = peers.slice(0, 3).map((peer, index) => seek(sim, peer, queue, index === 0 ? { confirm } : {}));
      await sim.sleep(8000);
      searches.push(seek(sim, peers[3], queue));
      await until(sim, 60_000, () => searches[1].found && searches[2].found);
      await sim.sleep(5000);
      expect(searches[1].found.code, `step ${step}`).toBe(searches[2].found.code);
      expect(
        doubleBookings(searches, (peer) => freezes || peer !== peers[0]),
        `step ${step}`,
      ).toBe(0);
      outcomes.add(searches[1].found.peers.includes(peers[0].id));
    });
  }
  expect(outcomes.size).toBe(2);
});

test('mistakes are clear errors', () =>
  run(async (sim) => {
    const [peer, ...friends] = await connectMany(sim, 3);
    const queue = defineQueue({ name: 'q', players: 4, teams: 2, runsOn: 'hub' });
    for (const wrong of [
      { players: 1 },
      { teams: 3 },
      { name: '' },
      { runsOn: 'cloud' },
      { ratingWindow: { initial: NaN } },
      { maxPing: 1 },
    ]) {
      expect(() => defineQueue({ ...queue, ...wrong })).toThrow(expect.objectContaining({ code: 'bad-queue' }));
    }
    const wrongs = [
      { rating: NaN },
      { rating: Infinity },
      { rating: '5' },
      { avoid: ['bob'] },
      { party: 'all' },
      { attributes: { mode: 1 } },
      { attributes: { mode: [] } },
      { traits: { a: NaN } },
      { location: { latitude: 91, longitude: 0 } },
      { elo: 1 },
      null,
    ];
    for (const wrong of wrongs)
      await expect(findMatch(peer, queue, wrong)).rejects.toMatchObject({ code: 'bad-option' });
    await expect(findMatch(peer, queue, { party: idsOf(...friends) })).rejects.toMatchObject({
      code: 'party-too-large',
    });
    await expect(findMatch(peer, queue, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'aborted' });
    await expect(findPlayers(peer, queue, { code: 'X', vacancies: [1, 1] })).rejects.toThrow('backfill');
    await expect(findPlayers(peer, { ...queue, backfill: true }, { code: 'X', vacancies: 1 })).rejects.toThrow(
      'one for each team',
    );
    for (let index = 0; index < 8; index++) seek(sim, peer, { ...queue, name: `q${index}` });
    await expect(findMatch(peer, { ...queue, name: 'q0' })).rejects.toMatchObject({ code: 'already-searching' });
    await expect(findMatch(peer, queue)).rejects.toMatchObject({ code: 'too-many-searches' });
  }));

test.each([
  { backfill: false, vacancies: [16] },
  { backfill: true, vacancies: [8, 8] },
])('an opening that breaks the rules holds nobody up: %j', ({ backfill, vacancies }) =>
  run(async (sim) => {
    const queue = defineQueue({ name: 'q', players: 2, runsOn: 'hub', backfill });
    const [stranger, ...seekers] = await connectMany(sim, 3);
    const found = [];
    for (let round = 0; round < 60; round++) {
      const opening = { code: 'NONE', vacancies };
      const ticket = { ...waitingTicket(''), waitedMs: 600_000, opening, round, findings: [] };
      const body = encode(ToHubQueues, { type: 'submit', rules: rulesOf(queue), ticket });
      stranger.hub.send({ type: 'service', name: SERVICE, body });
      for (const peer of round === 4 ? seekers : [])
        findMatch(peer, queue).then(
          (match) => found.push(sorted(match)),
          () => undefined,
        );
      await sim.sleep(150);
    }
    expect(found).toEqual([idsOf(...seekers), idsOf(...seekers)]);
  }),
);
