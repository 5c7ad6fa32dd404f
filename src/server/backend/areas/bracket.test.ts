import { expect, test } from 'vitest';
import { Random } from '../../../base/random.js';
import { boutsIn, drawBracket, ranksIn, recordBout } from './bracket.js';

async function play(format, count, choose) {
  const players = Array.from({ length: count }, (_, seed) => String.fromCharCode(97 + seed));
  const losses = Object.fromEntries(players.map((player) => [player, 0]));
  const pairs = [];
  let bracket = await drawBracket(format, players);
  for (let bout; (bout = boutsIn(bracket).find(({ state }) => state === 'ready'));) {
    const [winner, isForfeit] = choose(bout.players);
    losses[bout.players.find((player) => player !== winner)]++;
    pairs.push([...bout.players].sort().join());
    bracket = await recordBout(bracket, bout.number, winner, isForfeit);
  }
  return { players, losses, pairs, ranks: await ranksIn(bracket) };
}

test.each([
  ['single-elimination', 1],
  ['double-elimination', 2],
])('in %s, all but the champion go out at %i lost bouts, for any number of players', async (format, lives) => {
  for (let count = 2; count <= 11; count++) {
    for (let seed = 0; seed < 4; seed++) {
      const random = new Random().seed(seed, count);
      const { players, losses, ranks } = await play(format, count, (pair) => [
        pair[random.below(2)],
        random.below(4) === 0,
      ]);
      const standing = players.filter((player) => losses[player] !== lives);
      expect(
        ranks.filter(({ rank }) => rank === 1).map(({ name }) => name),
        `${count} players, seed ${seed}`,
      ).toEqual(standing);
      expect([standing.length, losses[standing[0]] < lives]).toEqual([1, true]);
      expect(ranks.map(({ name }) => name).sort()).toEqual(players);
    }
  }
});

test('the best seeds get the byes, and meet only in the final', async () => {
  const { pairs } = await play('single-elimination', 6, (pair) => [[...pair].sort()[0], false]);
  expect(pairs).toEqual(['d,e', 'c,f', 'a,d', 'b,c', 'a,b']);
});

test('in a round robin each meets each once, and wins decide, by forfeit too', async () => {
  for (const count of [2, 5, 6]) {
    const { players, pairs, ranks } = await play('round-robin', count, (pair) => [
      [...pair].sort()[1],
      pair.includes('a'),
    ]);
    expect([pairs.length, new Set(pairs).size]).toEqual([(count * (count - 1)) / 2, pairs.length]);
    expect(ranks.map(({ name, rank }) => [name, rank])).toEqual(players.toReversed().map((name, at) => [name, at + 1]));
  }
});

test('a draw in a round robin leaves two players level', async () => {
  const bracket = await recordBout(await drawBracket('round-robin', ['a', 'b']), 0, undefined, false);
  expect(boutsIn(bracket)).toMatchObject([{ state: 'played', winner: null }]);
  expect((await ranksIn(bracket)).map(({ rank }) => rank)).toEqual([1, 1]);
});
