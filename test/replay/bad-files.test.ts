// Files that are cut short, altered, forged, or of another game or format.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { PlaymeshError, t } from 'playmesh';
import { playReplay, saveReplay, verifyReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { digestOf } from '../../src/sync/replay/chain.js';
import { readReplay } from '../../src/sync/replay/file.js';
import { readFrames, writeFrames } from '../../src/sync/replay/frames.js';
import { Premise } from '../../src/sync/stage.js';
import { encode } from '../../src/wire/codec.js';
import { encodeValue } from '../../src/wire/value.js';
import { players, scripted, tally } from '../support/tally.js';
import { endingAt, expectFaithful, finishedMatch, forged, network } from './support.js';

let bytes, game, group;
beforeAll(async () => ({ bytes, game, group } = await finishedMatch(300)));

function refusalOf(file, as = game) {
  try {
    playReplay(as, file, { paused: true });
  } catch (error) {
    expect(error).toBeInstanceOf(PlaymeshError);
    return error;
  }
}

test.each(['version-1', 'version-1-late'])('the committed file %s still opens', async (name) => {
  const file = readFileSync(new URL(`${name}.replay`, import.meta.url));
  const { seats, stops, result, length } = await verifyReplay(file, tally(endingAt(399)).game);
  expect({ stops, length, result }).toEqual({ stops: 'ended', length: 400, result: { sum: 413995391 } });
  expect(seats.map(({ player }) => player?.length)).toEqual([64, 64, 64]);
});

test('a change to any byte is refused, with the cause', () => {
  for (const [place, byte] of bytes.entries()) {
    const code = place < 4 ? 'bad-file' : place === 4 ? 'newer-format' : 'replay-altered';
    for (const mask of [2, 128, 255]) expect(refusalOf(bytes.with(place, byte ^ mask))?.code).toBe(code);
  }
  expect(refusalOf(Uint8Array.of(...bytes, 10)).message).toMatch(/bytes after its end/);
  expect(refusalOf(new Uint8Array()).code).toBe('bad-file');
  expect(refusalOf('PMRP').code).toBe('bad-option');
});

test('a file that is cut anywhere plays as far as it is whole, and says so', async () => {
  const outcomes = new Map();
  for (let length = 1; length < bytes.length; length++) {
    const cut = bytes.subarray(0, length);
    outcomes.set(refusalOf(cut)?.code ?? playReplay(game, cut, { paused: true }).length, cut);
  }
  expect([...outcomes.keys()]).toEqual(['replay-cut-short', 0, 120, 240, 301]);
  for (const length of [120, 240, 301]) {
    const cut = outcomes.get(length);
    expect(expectFaithful(cut, group[0], endingAt(300))).toMatchObject({ cutShort: true, ticks: length });
    expect(await verifyReplay(cut, game)).toMatchObject({ stops: 'cut-short', length });
  }
});

test.each([
  [{ name: 'chess' }, /name "tally", not "chess"/],
  [{ version: 2 }, /version/],
  [{ tickRate: 30 }, /tickRate/],
  [{ input: { move: t.i8 } }, /input schema/],
  [{ state: { sum: t.u32 } }, /state schema/],
])('another game is refused (%#)', async (changes, message) => {
  const refusal = { code: 'game-differs', message: expect.stringMatching(message) };
  expect(refusalOf(bytes, tally(changes).game)).toMatchObject(refusal);
  await expect(verifyReplay(bytes, tally(changes).game)).rejects.toMatchObject(refusal);
});

const resettle = (file, change) => {
  Object.assign(file.premise, change);
  file.charter.premise = digestOf('premise', encode(Premise, file.premise));
};

test.each([
  ['the settings', (file) => resettle(file, { settings: encodeValue({ laps: 1 }, '') }), /signature of seat 0/],
  ['the seed', (file) => resettle(file, { seed: 1 }), /signature of seat 0/],
  ['the match', (file) => (file.charter.match = '01'.repeat(8)), /signature of seat 0/],
  ['a profile', (file) => (file.start.founders[1].profile = encodeValue('me', '')), /signature of seat 1/],
  ['the founders', (file) => file.start.founders.pop(), /header/],
  ['inputs', ({ blocks }) => (blocks[2].tails[0].seats = blocks[2].tails[1].seats), /seat 0|no sense/],
  ['a command', ({ blocks }) => (blocks[0].tails[1].seats[0].commands[0].name = 'resign'), /signature of seat 1/],
  ['a key', ({ blocks }) => (blocks[0].chains[1].player = blocks[0].chains[0].player), /signature of seat 1/],
  ['the result', (file) => (file.end.result = encodeValue({ sum: 1 }, '')), /another result/],
  ['the final hash', ({ blocks }) => (blocks[2].hash ^= 1), /does not go as recorded/],
])('a forger who changes %s and mends the checksums is caught', async (_, change, message) => {
  await expect(verifyReplay(forged(bytes, change), game)).rejects.toThrow(message);
});

test('a forger who strips signatures has a file that is plainly unsigned', async () => {
  const stripped = forged(bytes, ({ blocks }) => blocks.at(-1).seals.pop());
  const { fullySigned, seats } = await verifyReplay(stripped, game);
  expect([fullySigned, seats[1].player, seats[1].unsigned]).toEqual([false, undefined, [{ from: 0, to: 301 }]]);
});

test("a player who rewrites their own inputs and signs them anew lacks the other's endorsement", async () => {
  // The same seed gives the same match and keys, so this is what the second player could make with their own key.
  const rewritten = await simulate({ seed: 1, network }, async (sim) => {
    const options = (seat) => ({
      record: true,
      profile: { name: `P${seat}` },
      settings: { laps: 3 },
      input: scripted(5 * seat),
    });
    const [{ match }] = await players(sim, 2, { options, game: () => endingAt(300) });
    await sim.sleep(7000);
    return saveReplay(match);
  });
  const honest = readReplay(bytes).endorsements.find(({ stint }) => stint === 0);
  const withFirst = (first) =>
    forged(
      rewritten,
      (file) => (file.endorsements = [...first, ...file.endorsements.filter(({ stint }) => stint === 1)]),
    );
  expect(readReplay(rewritten).charter).toEqual(readReplay(bytes).charter);
  await expect(verifyReplay(withFirst([honest]), game)).rejects.toThrow(/not those that a player endorsed/);
  expect(await verifyReplay(withFirst([]), game)).toMatchObject({
    fullySigned: false,
    seats: [{ unsigned: [], endorsed: false }, {}],
  });
});

test('a file that stops before the end is not fully signed', async () => {
  const shortened = forged(bytes, (file) => Object.assign(file, { endorsements: [], end: undefined }));
  expect((await verifyReplay(shortened, game)).fullySigned).toBe(false);
});

test('any bytes behind good checksums are refused in good order, or change nothing that is signed', async () => {
  const late = readFileSync(new URL('version-1-late.replay', import.meta.url));
  const truth = [...(await verifyReplay(bytes)).actions()];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.boolean(), edits, async (isLate, edits) => {
    const { payloads } = readFrames(new Uint8Array(isLate ? late : bytes));
    for (const [frame, place, byte] of edits) {
      const payload = payloads[frame % payloads.length];
      payload[place % payload.length] = byte;
    }
    const outcome = await verifyReplay(writeFrames(payloads), isLate ? tally(endingAt(399)).game : game).catch(
      (error) => error,
    );
    if (outcome instanceof Error) expect(outcome).toBeInstanceOf(PlaymeshError);
    else if (outcome.fullySigned) expect([...outcome.actions()]).toEqual(truth);
  });
  await fc.assert(property, { seed: 6, numRuns: 600 });
});
