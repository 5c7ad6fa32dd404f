// The rules of a queue, as plain functions with no network.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { waitingTicket } from '../../bench/support/tickets.js';
import { Random } from '../../src/base/random.js';
import { coordinateAt } from '../../src/latency/location.js';
import { formMatches, shortlists } from '../../src/matchmaking/forming/form.js';
import { objectionTo } from '../../src/matchmaking/forming/vet.js';
import { FromDesk, FromHubQueues, ToHubQueues } from '../../src/matchmaking/protocol.js';
import { rulebookOf } from '../../src/matchmaking/queue.js';
import { View } from '../../src/matchmaking/ring/view.js';
import { decode, encode } from '../../src/wire/codec.js';

const at = (longitude) => coordinateAt({ latitude: 0, longitude });
const ticket = (peer, fields = {}) => waitingTicket(peer, { coordinate: at(0), ...fields });
const rulesOf = (queue = {}, report = (error) => expect.unreachable(error.message)) =>
  rulebookOf({ name: 'q', players: 2, ...queue }, report);
const form = (queue, tickets) => formMatches(rulesOf(queue), tickets, new Random().seed(1));
const names = (formed) =>
  formed
    .map(({ tickets }) =>
      tickets
        .map(({ peer }) => peer)
        .sort()
        .join(''),
    )
    .sort();
const teamsOf = ({ tickets, teams }) =>
  [0, 1]
    .map((team) =>
      tickets
        .filter((_, index) => teams[index] === team)
        .map(({ peer }) => peer)
        .sort()
        .join(''),
    )
    .sort();
const measured = (rttsMs) =>
  new Map(Object.entries(rttsMs).map(([peer, rttMs]) => [peer, { peer, rttMs, score: 0, isBarred: false }]));
const asking = (values) => ({ attributes: [{ name: 'map', values }] });

test('the window widens with the wait of both, up to its limit', () => {
  const pair = (first, second) => [ticket('a', { waitedMs: first }), ticket('b', { rating: 300, waitedMs: second })];
  expect(names(form({}, pair(3900, 60_000)))).toEqual([]);
  expect(names(form({}, pair(4000, 4000)))).toEqual(['ab']);
  expect(names(form({ ratingWindow: { max: 299 } }, pair(1e6, 1e6)))).toEqual([]);
});

test('the nearest go together, a measurement beats a prediction, and the ceiling holds', () => {
  const four = (findings) =>
    ['a', 'b', 'c', 'd'].map((peer, index) =>
      ticket(peer, { coordinate: at(index % 2 ? 20 : 0), waitedMs: 1e5, findings: measured(findings[peer] ?? {}) }),
    );
  expect(names(form({}, four({})))).toEqual(['ac', 'bd']);
  expect(names(form({}, four({ a: { b: 3, c: 90 } })))).toEqual(['ab', 'cd']);
  expect(names(form({ maxRttMs: 80 }, four({ a: { b: 81, c: 81, d: 81 } })))).toEqual(['bd']);
});

test('a far opponent is taken only after a wait', () => {
  const pair = (waitedMs) => [ticket('a', { waitedMs }), ticket('b', { coordinate: at(120), waitedMs })];
  expect([names(form({}, pair(1000))), names(form({}, pair(5000)))]).toEqual([[], ['ab']]);
});

test('teams are as even as parties allow', () => {
  const six = (party) =>
    [10, 20, 30, 50, 70, 80].map((rating, index) =>
      ticket('abcdef'[index], { rating, party: party.includes('abcdef'[index]) ? party : [] }),
    );
  expect(teamsOf(form({ players: 6, teams: 2 }, six([]))[0])).toEqual(['ade', 'bcf']);
  expect(teamsOf(form({ players: 6, teams: 2 }, six(['e', 'f']))[0])).toEqual(['aef', 'bcd']);
});

test('a party waits for all of its members, and is never split to fit', () => {
  const parties = ['ab', 'cd', 'ef'].flatMap((party) => [...party].map((peer) => ticket(peer, { party: [...party] })));
  expect(names(form({ players: 6, teams: 2 }, parties))).toEqual([]);
  expect(names(form({ players: 4 }, [ticket('x'), ...parties.slice(0, 3)]))).toEqual([]);
  expect(names(form({ players: 4 }, [ticket('x'), ...parties.slice(0, 4)]))).toEqual(['abcd']);
  expect(names(form({}, parties.slice(0, 2)))).toEqual(['ab']);
});

test('all of a match share a value, which pairs alone do not show', () => {
  const three = [ticket('a', asking(['x', 'y'])), ticket('b', asking(['y', 'z'])), ticket('c', asking(['z', 'x']))];
  expect(names(form({ players: 3 }, three))).toEqual([]);
  expect(names(form({ players: 3 }, [...three.slice(0, 2), ticket('any')]))).toEqual(['aanyb']);
});

test('a seeker never meets whom it avoids, by player or by peer', () => {
  const tickets = [ticket('a', { avoid: ['player of b', 'c'] }), ticket('b'), ticket('c', { avoid: ['b'] })];
  expect(names(form({}, tickets))).toEqual([]);
});

test("a game's score decides and forbids, and one that throws is reported once", () => {
  const four = ['a', 'b', 'c', 'd'].map((peer, index) => ticket(peer, { traits: { age: index % 3 } }));
  expect(names(form({ score: (a, b) => -10 * Math.abs(a.traits.age - b.traits.age) }, four))).toEqual(['ad', 'bc']);
  expect(names(form({ score: (a) => (a.peer === 'a' ? -Infinity : 0) }, four.slice(0, 2)))).toEqual([]);
  const errors = [];
  expect(
    formMatches(
      rulesOf({ score: () => NaN }, ({ code }) => errors.push(code)),
      four,
      new Random().seed(1),
    ),
  ).toEqual([]);
  expect(errors).toEqual(['score-threw']);
});

test('an opening is filled first, team by team, and hosts', () => {
  const opening = ticket('o', { opening: { code: 'X', vacancies: [0, 2] } });
  const [formed, ...rest] = form({ players: 4, teams: 2, backfill: true }, [
    ...['a', 'b', 'c', 'd'].map((peer) => ticket(peer)),
    opening,
  ]);
  expect([formed.tickets[formed.host], formed.teams.slice(1), rest]).toEqual([opening, [1, 1], []]);
});

test('the host is the one in the middle, and a shortlist has the six nearest', () => {
  const line = [0, 10, 4, 7, 3, 30, 20, 40, 1].map((longitude) =>
    ticket(`${longitude}`, { coordinate: at(longitude) }),
  );
  const [{ tickets, host }] = form({ players: 3 }, line.slice(0, 3));
  expect(tickets[host].peer).toBe('4');
  const shortlist = shortlists(rulesOf(), line, new Set([line[0]]), new Random().seed(1)).get(line[0]);
  expect(shortlist.map(({ peer }) => Number(peer))).toEqual([1, 3, 4, 7, 10, 20]);
});

test('in a long queue nobody is used twice, and the only fitting pair is found', () => {
  const random = new Random().seed(3);
  const crowd = Array.from({ length: 1000 }, (_, index) =>
    ticket(`${index}`, { rating: random.below(2000), coordinate: at(random.below(40)) }),
  );
  const used = form({ players: 4, teams: 2 }, crowd).flatMap(({ tickets }) => tickets);
  expect(new Set(used).size).toBe(used.length);
  expect(used.length).toBeGreaterThan(900);
  const loners = crowd.map((each, index) => ({
    ...each,
    rating: 1000 * (index === 999 ? 500 : index),
    waitedMs: 5000,
  }));
  const passes = Array.from({ length: 3 }, () => names(formMatches(rulesOf(), loners, random)));
  expect(passes).toContainEqual(['500999']);
});

test('a seeker objects to a proposal that breaks its rules', () => {
  const own = ticket('me', { avoid: ['foe'], ...asking(['x']) });
  const objection = (cards, queue = {}, teams = cards.map(() => 0), self = own) =>
    objectionTo(rulesOf(queue), self, { queue: 'q', nonce: 0, cards, teams, host: 0 });
  expect(objection([own, ticket('b')])).toBeUndefined();
  expect(objection([own, ticket('foe')])).toEqual(['foe']);
  // The desk may have altered this seeker's card.
  expect(objection([{ ...own, rating: 900, waitedMs: 1e6 }, ticket('b', { rating: 900 })])).toEqual(['b']);
  expect(objection([own, ticket('b', asking(['y']))])).toEqual([]);
  expect(objection([own, ticket('b'), ticket('c')])).toEqual([]);
  expect(objection([own, ticket('b')], { teams: 2 })).toEqual([]);
  expect(objection([ticket('o', { opening: { code: 'X', vacancies: [1] } }), own])).toEqual([]);
  const [me, friend] = ['me', 'pal'].map((peer) => ticket(peer, { party: ['me', 'pal'] }));
  expect(objection([me, friend, ticket('c'), ticket('d')], { players: 4, teams: 2 }, [0, 1, 0, 1], me)).toEqual([]);
  expect(objection([me, ticket('c')], {}, [0, 0], me)).toEqual([]);
});

test('damaged messages are refused or harmless', () => {
  const cards = ['a', 'b'].map((digit) =>
    ticket(digit.repeat(32), { player: digit.repeat(64), traits: { x: 1 }, ...asking(['x']) }),
  );
  const news = {
    type: 'propose',
    queue: 'q',
    id: 1,
    proposal: { queue: 'q', nonce: 1, cards, teams: [0, 0], host: 0 },
  };
  const whole = encode(FromDesk, news);
  expect(decode(FromDesk, whole).proposal.cards[1].traits).toEqual({ x: 1 });
  const damaged = fc.tuple(fc.nat(whole.length - 1), fc.nat(255)).map(([index, byte]) => whole.with(index, byte));
  fc.assert(
    fc.property(fc.oneof(damaged, fc.uint8Array()), (bytes) => {
      for (const codec of [ToHubQueues, FromHubQueues, View]) expect(() => decode(codec, bytes)).not.toThrow();
      const proposal = decode(FromDesk, bytes)?.proposal;
      if (proposal && !objectionTo(rulesOf(), cards[0], proposal))
        expect(proposal.cards.map(({ peer }) => peer)).toContain(cards[0].peer);
    }),
    { seed: 1, numRuns: 500 },
  );
});
