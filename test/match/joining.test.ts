// Getting into a match: codes, rules, refusals and bad options.
import { PlaymeshError, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, players, sit, tally } from '../support/tally.js';

const run = (scenario, seed = 1) => simulate({ seed, network: { rttMs: 60, jitterMs: 5 } }, scenario);
const refusal = (code, words) => ({ name: 'PlaymeshError', code, message: expect.stringContaining(words) });

test('seats follow the order of arrival, and those who wait see who else does', () =>
  run(async (sim) => {
    const waiting = [];
    const joins = [];
    for (const name of ['a', 'b', 'c']) {
      const first = name === 'a' && {
        minPlayers: 3,
        onWaiting: (roster) => waiting.push(roster.map((m) => m.profile.name).join()),
      };
      joins.push(sit(await sim.connect(), { profile: { name }, ...first }));
      await sim.sleep(500);
    }
    const group = await Promise.all(joins);
    expect(waiting).toEqual(['a', 'a,b']);
    expect(group.map(({ match }) => match.seat)).toEqual([0, 1, 2]);
    const roster = group.map(({ peer }, seat) => ({ seat, peer: peer.id, profile: { name: 'abc'[seat] } }));
    for (const { match } of group) expect(match.roster).toEqual(roster);
  }));

test("everyone gets the creator's settings and the same random numbers", () =>
  run(async (sim) => {
    const seen = [];
    const setup = (_state, { settings, random }) => seen.push({ settings, random: random() });
    const settings = { laps: 3, map: new Map([[1, 'dunes']]) };
    const first = sit(await sim.connect(), { settings }, { setup });
    await Promise.all([first, sit(await sim.connect(), {}, { setup })]);
    expect(seen).toEqual([{ settings, random: expect.any(Number) }, seen[0]]);
  }));

test('two peers that dial at the same instant get one link and one join event for each seat, 100 times', async () => {
  for (let seed = 0; seed < 100; seed++) {
    await run(async (sim) => {
      const group = await players(sim, 2);
      await sim.sleep(300);
      for (const { peer, saw } of group) {
        expect(
          peer.links().map(({ path }) => path),
          `seed ${seed}`,
        ).toEqual(['direct']);
        expect(saw('join')).toEqual([0, 1].map((seat) => ({ seat, tick: 0 })));
      }
    }, seed);
  }
});

test.each([
  ['another game', {}, { name: 'other' }, refusal('game-differs', '"tally", not "other"')],
  ['another version', {}, { version: 2 }, refusal('game-differs', 'version')],
  ['another input', {}, { input: { move: t.i8, fire: t.bool } }, refusal('game-differs', 'input schema')],
  ['another state', {}, { state: { sum: t.f64 } }, refusal('game-differs', 'state schema')],
  ['another tick rate', {}, { tickRate: 30 }, refusal('game-differs', 'tickRate "60", not "30"')],
  ['other settings', { settings: { a: 2 } }, {}, refusal('rules-differ', 'settings')],
  ['another minPlayers', { minPlayers: 3 }, {}, refusal('rules-differ', 'minPlayers "2", not "3"')],
])('%s under the same code is refused, and the creator waits on', (_, options, changes, expected) =>
  run(async (sim) => {
    const creator = sit(await sim.connect(), { settings: { a: 1, b: 2 } });
    await expect(sit(await sim.connect(), options, changes)).rejects.toMatchObject(expected);
    const group = await Promise.all([creator, sit(await sim.connect(), { settings: { b: 2, a: 1 } })]);
    await sim.sleep(500);
    expect(disagreement(group)).toBeUndefined();
  }),
);

test('a started, full or private match is refused', () =>
  run(async (sim) => {
    const pair = async (code, changes) =>
      Promise.all([0, 1].map(async () => sit(await sim.connect(), { code }, changes)));
    const [[player]] = await Promise.all([pair('STARTED', {}), pair('FULL', { maxPlayers: 2 }), players(sim, 2)]);
    const late = await sim.connect();
    await expect(sit(late, { code: 'STARTED' })).rejects.toMatchObject(refusal('match-started', 'another code'));
    await expect(sit(late, { code: 'FULL' }, { maxPlayers: 2 })).rejects.toMatchObject(refusal('match-full', 'FULL'));
    await expect(sit(late)).rejects.toMatchObject(refusal('not-invited', 'other peers'));
    await expect(sit(player.peer, { code: 'STARTED' })).rejects.toMatchObject(refusal('already-joined', 'Leave it'));
  }));

test('nobody is seated beside a creator who crashed while waiting', () =>
  run(async (sim) => {
    const ghost = await sim.connect();
    void sit(ghost, { settings: 'old' });
    await sim.sleep(500);
    sim.crash(ghost);
    const group = await Promise.all([0, 1].map(async () => sit(await sim.connect(), { settings: 'new' })));
    expect(group[0].match.roster.map(({ peer }) => peer).sort()).toEqual(group.map(({ peer }) => peer.id).sort());
  }));

test('a creator whose tab is frozen while a friend arrives still gets the match', () =>
  run(async (sim) => {
    const [creator, friend] = [await sim.connect(), await sim.connect()];
    const first = sit(creator);
    await sim.sleep(500);
    sim.suspend(creator, 40_000);
    const group = await Promise.all([first, sit(friend)]);
    await sim.sleep(1000);
    expect(disagreement(group, 30)).toBeUndefined();
  }));

test('waiting ends with an error on abort, on close and when the hub goes', () =>
  run(async (sim) => {
    const controller = new AbortController();
    const peers = [await sim.connect(), await sim.connect(), await sim.connect()];
    const waits = peers.map((peer, index) =>
      sit(peer, { code: `WAIT${index}`, signal: index === 0 ? controller.signal : undefined }).catch(
        ({ code }) => code,
      ),
    );
    await sim.sleep(500);
    controller.abort();
    await peers[1].close();
    sim.stopHub();
    expect(await Promise.all(waits)).toEqual(['aborted', 'closed', 'hub-unreachable']);
    await expect(sit(peers[0])).rejects.toMatchObject({ code: 'hub-unreachable' });
  }));

test.each([
  [{ code: '' }, 'bad-option', 'code'],
  [{ input: undefined }, 'bad-option', 'input'],
  [{ minPlayers: 0 }, 'bad-option', 'minPlayers'],
  [{ minPlayers: 17 }, 'too-many-players', 'lower minPlayers'],
  [{ inputDelay: -1 }, 'bad-option', 'inputDelay'],
  [{ inputDelay: 'fast' }, 'bad-option', 'inputDelay'],
  [{ sync: 'turns' }, 'bad-option', 'sync'],
  [{ peers: ['me'] }, 'bad-option', 'peer ids'],
  [{ minplayers: 3 }, 'bad-option', 'minPlayers'],
  [{ profile: { greet() {} } }, 'not-plain', 'profile.greet'],
  [{ settings: 'x'.repeat(70_000) }, 'too-large', 'settings'],
])('the options %o are refused', (options, code, words) =>
  run(async (sim) => {
    const joining = joinMatch(await sim.connect(), tally().game, { code: 'BAD', input: () => ({}), ...options });
    await expect(joining).rejects.toBeInstanceOf(PlaymeshError);
    await expect(joining).rejects.toMatchObject(refusal(code, words));
  }),
);

test('a setup that throws rejects the join with the cause, and frees the code', () =>
  run(async (sim) => {
    const peer = await sim.connect();
    const cause = new Error('no level');
    const setup = () => {
      throw cause;
    };
    await expect(sit(peer, { minPlayers: 1 }, { setup })).rejects.toMatchObject({ code: 'setup-threw', cause });
    const alone = await sit(peer, { minPlayers: 1 });
    await sim.sleep(1000);
    expect(disagreement([alone], 50)).toBeUndefined();
  }));
