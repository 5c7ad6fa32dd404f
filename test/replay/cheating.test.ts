// Proofs of cheating: that they convict a player who signs two inputs for one tick, and nobody else.
import { beforeAll, expect, test } from 'vitest';
import { findCheating, saveReplay, verifyCheating } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { players, scripted } from '../support/tally.js';
import { endingAt, finishedMatch, network } from './support.js';

/** One seed gives the same match and keys, so two runs stand for what a two-faced seat 1 tells two peers. */
const told = (lie = () => ({})) =>
  simulate({ seed: 5, network }, async (sim) => {
    const input = (seat) => (tick) => ({ ...scripted(seat)(tick), ...(seat === 1 && lie(tick, group?.[1].match)) });
    let group = undefined;
    group = await players(sim, 2, {
      options: (seat) => ({ record: true, input: input(seat) }),
      game: () => endingAt(400),
    });
    await sim.sleep(9000);
    return { bytes: await saveReplay(group[0].match), player: group[1].peer.player };
  });

let truth, lie;
beforeAll(async () => {
  truth = await told();
  lie = await told((tick) => tick === 150 && { move: 77 });
});

test('two inputs for one tick give a small proof that stands alone', async () => {
  const found = await findCheating(truth.bytes, lie.bytes);
  const honest = scripted(1)(150);
  const inputs = [honest, { ...honest, move: 77 }];
  expect(found).toMatchObject({ player: truth.player, seat: 1, tick: 150, differs: 'input', inputs });
  expect(found.proof.length).toBeLessThan(1500);
  expect(await verifyCheating(found.proof)).toEqual(found);
});

test('so does a command that only one peer was told of', async () => {
  const other = await told((tick, match) => void (tick === 250 && match.command('resign')));
  expect(await findCheating(truth.bytes, other.bytes)).toMatchObject({ seat: 1, tick: 250, differs: 'commands' });
});

test('a proof with any part changed proves nothing', async () => {
  const { proof } = await findCheating(truth.bytes, lie.bytes);
  for (let place = 5; place < proof.length; place += 3)
    await expect(verifyCheating(proof.with(place, proof[place] ^ 1))).rejects.toMatchObject({ code: 'bad-proof' });
  await expect(verifyCheating(proof.subarray(0, 99))).rejects.toMatchObject({ code: 'bad-proof' });
  await expect(verifyCheating(proof.with(4, 2))).rejects.toMatchObject({ code: 'newer-format' });
});

test('a player who signs a link and also its beginning is honest', async () => {
  const files = await simulate({ seed: 1, network }, async (sim) => {
    const group = await players(sim, 2, { options: () => ({ record: true }) });
    await sim.sleep(3000);
    await group[1].match.leave();
    await sim.sleep(3000);
    return Promise.all(group.map(({ match }) => saveReplay(match)));
  });
  expect(await findCheating(...files)).toBeUndefined();
});

test('replays of different matches are not compared', async () => {
  await expect(findCheating(truth.bytes, (await finishedMatch(10)).bytes)).rejects.toMatchObject({
    code: 'other-match',
  });
});
