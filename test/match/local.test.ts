// Matches with no hub.
import { localMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, observe, scripted, tally } from '../support/tally.js';

test('a couch of three plays with commands and settings, on the real clock, to its end', async () => {
  const also = (_state, _inputs, { tick, end, settings }) => tick === 10 && end(settings);
  const { game, runs } = tally({ also, tickRate: 240 });
  const match = localMatch(game, { input: [0, 1, 2].map((seat) => scripted(seat)), settings: 'laps' });
  const player = observe(undefined, match, runs);
  match.command('wave', 1, { seat: 2 });
  expect(await new Promise((resolve) => match.on('end', resolve))).toEqual({ tick: 10, result: 'laps' });
  expect([match.seat, match.seats, match.roster.length, runs.steps]).toEqual([0, [0, 1, 2], 3, 11]);
  expect(runs.commands.flat()).toEqual([{ seat: 2, name: 'wave', data: 1 }]);
  expect(player.confirmed[10].slice(0, 3)).toEqual([0, 1, 2].map((seat) => scripted(seat)(10)));
  expect(disagreement([player], 11)).toBeUndefined();
});

test("on a simulator's clock it keeps its rate, a bot sees the latest state, and a seed repeats a run", async () => {
  const play = (seed) =>
    simulate({ seed: 1, network: { rttMs: 0 } }, async (sim) => {
      const { game } = tally({ also: (state, _inputs, { random }) => (state.sum = Math.floor(random() * 100)) });
      const match = localMatch(game, {
        clock: sim,
        seed,
        input: (tick) => ({ move: tick === match.ticks ? match.state.sum : -1 }),
      });
      const moves = [];
      match.on('confirmed', ({ inputs }) => moves.push(inputs[0].move));
      await sim.sleep(995);
      await match.leave();
      await sim.sleep(1000);
      return moves;
    });
  const moves = await play(7);
  expect([moves.length, moves.includes(-1)]).toEqual([60, false]);
  expect(await play(7)).toEqual(moves);
  expect(await play(8)).not.toEqual(moves);
});

test('bad options are refused', () => {
  const { game } = tally({ maxPlayers: 1 });
  expect(() => localMatch(game, { input: [] })).toThrow(/input must be/);
  expect(() => localMatch(game, { input: [scripted(0), scripted(1)] })).toThrow(/has 1 seats/);
  expect(() => localMatch(game, { input: scripted(0), code: 'X' })).toThrow(/"code" is unknown/);
});
