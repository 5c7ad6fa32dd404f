// Recording matches in which players come, go, crash and split, and what verification says of each.
import { describe, expect, test } from 'vitest';
import { joinMatch, localMatch } from 'playmesh/match';
import { findCheating, saveReplay, verifyReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { toHex } from '../../src/base/hex.js';
import { Seal } from '../../src/sync/replay/chain.js';
import { MAX_RECORDING_BYTES } from '../../src/sync/replay/parts.js';
import { encode } from '../../src/wire/codec.js';
import { testHub, testPeer } from '../support/loopback.js';
import { players, scripted, sit, tally, watch } from '../support/tally.js';
import { endingAt, expectFaithful, finishedMatch, network, recorded } from './support.js';

const run = (scenario, seed = 1) => simulate({ seed, network }, scenario);
const saveAll = (group) => Promise.all(group.map(({ match }) => saveReplay(match)));

describe('a finished match is signed to its last tick', () => {
  test.each([{ sync: 'rollback' }, { sync: 'bucket' }, { sync: 'lockstep', commitReveal: true }])(
    'for players and spectators, with %j',
    async (rules) => {
      const ending = endingAt(300);
      const { group, files } = await run(async (sim) => {
        const group = await recorded(sim, 3, rules, ending);
        for (let count = 0; count < 3; count++) group.push(await watch(await sim.connect(), ending));
        // Each saves the moment that it sees the end.
        const saving = group.map(({ match }) => new Promise((done) => match.on('end', () => done(saveReplay(match)))));
        return { group, files: await Promise.all(saving) };
      });
      for (const [place, bytes] of files.entries()) {
        const verification = await verifyReplay(bytes, tally(ending).game);
        expect(verification).toMatchObject({ fullySigned: true, recomputed: true, stops: 'ended', length: 301 });
        expect(verification.result).toEqual({ sum: group[0].runs.sums[300] });
        expect(verification.hash).toBe(group[place].match.stats.confirmedHash);
        expect(verification.seats.map(({ seat, player, profile }) => [seat, player, profile.name])).toEqual(
          group.slice(0, 3).map(({ peer }, seat) => [seat, peer.player, `P${seat}`]),
        );
      }
    },
  );

  test('over real sockets, even if each peer closes at once', async () => {
    const { url } = await testHub();
    const { game } = tally(endingAt(130));
    const peers = [await testPeer(url), await testPeer(url)];
    const files = await Promise.all(
      peers.map(async (peer, seat) => {
        const match = await joinMatch(peer, game, { code: 'REAL', record: true, input: scripted(seat) });
        await new Promise((resolve) => match.on('end', resolve));
        await peer.close();
        return saveReplay(match);
      }),
    );
    for (const bytes of files) {
      const { fullySigned, seats, length } = await verifyReplay(bytes, game);
      expect([fullySigned, length]).toEqual([true, 131]);
      expect(seats.map(({ player }) => player).sort()).toEqual(peers.map(({ player }) => player).sort());
    }
  });
});

test('anyone can see who pressed what, without the game', async () => {
  const { bytes, group } = await finishedMatch(200);
  const verification = await verifyReplay(bytes);
  expect(verification).toMatchObject({ recomputed: false, fullySigned: true, settings: { laps: 3 } });
  const actions = [...verification.actions()];
  for (const [tick, inputs] of group[0].confirmed.entries()) {
    for (const seat of [0, 1])
      expect(actions.findLast((each) => each.seat === seat && each.tick <= tick).input).toEqual(inputs[seat]);
  }
  expect(actions.filter(({ commands }) => commands.length > 0)).toMatchObject([
    {
      seat: 1,
      tick: group[0].runs.commands.findIndex((commands) => commands.length > 0),
      commands: [{ name: 'taunt', data: { text: 'hi' } }],
    },
  ]);
});

test('the same seed gives the same file', async () => {
  expect(toHex((await finishedMatch(130)).bytes)).toBe(toHex((await finishedMatch(130)).bytes));
});

test('a player who leaves has signed everything, and one who crashes all but its last moments', async () => {
  const ending = endingAt(500);
  const { group, files } = await run(async (sim) => {
    const group = await recorded(sim, 4, {}, ending);
    await sim.sleep(3000);
    await group[1].match.leave();
    await group[2].peer.close();
    await sim.sleep(2000);
    sim.crash(group[3].peer);
    await sim.sleep(8000);
    return { group, files: await saveAll(group.slice(0, 2)) };
  });
  expectFaithful(files[0], group[0], ending);
  expectFaithful(files[1], group[1], ending);
  const { seats, fullySigned } = await verifyReplay(files[0]);
  expect(fullySigned).toBe(false);
  expect(seats).toMatchObject([
    { ending: 'stayed', to: 501, unsigned: [] },
    { ending: 'left', unsigned: [] },
    { ending: 'left', unsigned: [] },
    { ending: 'dropped', unsigned: [{ from: 240, to: group[0].saw('away')[0].tick }] },
  ]);
  expect((await verifyReplay(files[1])).seats[1].unsigned).toEqual([]);
});

test('a late joiner and a reloaded player record from their keyframes', async () => {
  const ending = endingAt(900);
  const { group, files } = await run(async (sim) => {
    const [first, second] = await recorded(sim, 2, { peers: undefined, lateJoin: true }, ending);
    await sim.sleep(3000);
    const late = await sit(await sim.connect(), { input: scripted(2) }, ending);
    await sim.sleep(3000);
    const reloaded = await sit(await sim.connect({ as: second.peer }), { input: scripted(3) }, ending);
    await sim.sleep(14_000);
    const group = [first, late, reloaded];
    return { group, files: await saveAll(group) };
  });
  for (const [place, bytes] of files.entries()) {
    const { firstTick, hash } = expectFaithful(bytes, group[place], ending);
    expect([firstTick > 0, hash]).toEqual([place > 0, group[0].match.stats.confirmedHash]);
    const stayers = (await verifyReplay(bytes)).seats.filter(({ ending }) => ending === 'stayed');
    expect(stayers.map(({ player }) => player)).toEqual(group.map(({ peer }) => peer.player));
    // Only what lies before a newcomer's first whole links cannot be checked.
    for (const { unsigned } of stayers) for (const { from } of unsigned) expect(from).toBe(place > 0 ? firstTick : -1);
  }
});

test('after a split the replay is of the timeline that survived, and the void one frames nobody', async () => {
  const { group, during, files } = await run(async (sim) => {
    let calls = 0;
    // The same tick gets another input when it is played again.
    const group = await recorded(sim, 3, { input: () => ({ move: calls++ % 97 }) });
    await sim.sleep(2500);
    sim.partition([group[2].peer]);
    await sim.sleep(7000);
    const during = await saveReplay(group[2].match);
    sim.heal();
    await sim.sleep(10_000);
    const files = await saveAll(group);
    // So that the first player has confirmed all that any file holds.
    await sim.sleep(500);
    return { group, during, files };
  });
  expect(expectFaithful(files[0], group[0]).firstTick).toBe(0);
  expect(expectFaithful(files[2], group[0]).firstTick).toBe(group[2].saw('resync').at(-1).tick);
  expect((await verifyReplay(during)).seats[2].player).toBe(group[2].peer.player);
  for (const bytes of files) expect(await findCheating(during, bytes)).toBeUndefined();
});

test('a peer whose desync was repaired still saves a replay that plays', async () => {
  const { group, bytes } = await run(async (sim) => {
    const glitch = { also: (state, _, { tick }) => tick === 118 && state.sum++ };
    const group = await players(sim, 3, { options: () => ({ record: true }), game: (seat) => (seat ? {} : glitch) });
    await sim.sleep(7000);
    return { group, bytes: await saveReplay(group[0].match) };
  });
  expect(group[0].saw('desync')).toHaveLength(1);
  expectFaithful(bytes, group[1]);
});

test('bad seals are dropped or left out, and spoil only the signatures of their sender', async () => {
  const { group, bytes } = await run(async (sim) => {
    const group = await recorded(sim, 2, {}, endingAt(300));
    const [victim, sender] = group;
    const lane = sender.peer.connections.to(victim.peer.id).addLane(`seals ${sender.match.venue.id}`, 'ordered', 0);
    const junk = { player: sender.peer.player, previous: '11'.repeat(32), signature: '22'.repeat(64) };
    lane.push(Uint8Array.of(1, 2, 3));
    lane.push(Uint8Array.of(0, ...encode(Seal, { ...junk, stint: 0, to: 120 })));
    lane.push(Uint8Array.of(0, ...encode(Seal, { ...junk, stint: 1, to: 1e9 })));
    for (let to = 1; to <= 240; to++) lane.push(Uint8Array.of(0, ...encode(Seal, { ...junk, stint: 1, to })));
    await sim.sleep(7000);
    return { group, bytes: await saveReplay(victim.match) };
  });
  expect(group[0].peer.dropped).toMatchObject({ malformed: 1, unexpected: 1, overLimit: 1 });
  expect((await verifyReplay(bytes)).seats.map(({ unsigned }) => unsigned)).toEqual([[], [{ from: 0, to: 240 }]]);
});

test('without record nothing is signed or kept, and a joiner cannot ask for it', () =>
  run(async (sim) => {
    const [first] = await players(sim, 2, { options: () => ({ peers: undefined, lateJoin: true }) });
    first.peer.key.sign = () => expect.unreachable();
    await sim.sleep(3000);
    expect(first.saw('error')).toEqual([]);
    await expect(saveReplay(first.match)).rejects.toMatchObject({ code: 'not-recorded' });
    await expect(sit(await sim.connect(), { record: true })).rejects.toThrow(/record/);
    await expect(saveReplay({})).rejects.toMatchObject({ code: 'bad-option' });
  }));

test('a local match is recorded unsigned, and a full recording stops while play goes on', async () => {
  const { game } = tally({ step: () => undefined, tickRate: 240 });
  const { bytes, ticks } = await run(async (sim) => {
    const match = localMatch(game, { input: [scripted(0), scripted(1)], record: true, clock: sim });
    for (let count = 0; count < 24; count++) {
      match.command('load', new Uint8Array(3_000_000));
      await sim.sleep(1200);
    }
    return { bytes: await saveReplay(match), ticks: match.ticks };
  });
  expect(bytes.length).toBeLessThan(MAX_RECORDING_BYTES);
  const { stops, length, seats, fullySigned } = await verifyReplay(bytes);
  expect([stops, fullySigned, length < ticks]).toEqual(['full', false, true]);
  expect(seats).toMatchObject(Array(2).fill({ player: undefined, unsigned: [{ from: 0, to: length }] }));
});
