// Recorded matches of the tally game, and what a replay of one must equal.
import { expect } from 'vitest';
import { playReplay, saveReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { readReplay, writeReplay } from '../../src/sync/replay/file.js';
import { players, tally } from '../support/tally.js';

export const network = { rttMs: 80, jitterMs: 10, loss: 0.02 };

/** The changes that make the tally game end, with its sum as the result. */
export const endingAt = (lastTick) => ({
  also: (state, _, { tick, end }) => tick === lastTick && end({ sum: state.sum }),
});

export const recorded = (sim, count, options = {}, game = {}) =>
  players(sim, count, {
    options: (seat) => ({ record: true, profile: { name: `P${seat}` }, ...options }),
    game: () => game,
  });

/** Two players, a command, and an end. */
export const finishedMatch = (lastTick, seed = 1) =>
  simulate({ seed, network }, async (sim) => {
    const group = await recorded(sim, 2, { settings: { laps: 3 } }, endingAt(lastTick));
    group[1].match.command('taunt', { text: 'hi' });
    await sim.sleep(1000 + lastTick * 20);
    return { group, bytes: await saveReplay(group[0].match), game: tally(endingAt(lastTick)).game };
  });

/** Every tick of the replay has the state that this player had, and the last has its hash. */
export function expectFaithful(bytes, player, changes = {}) {
  const { game, runs } = tally(changes);
  const replay = playReplay(game, bytes, { paused: true });
  const errors = [];
  replay.on('error', (error) => errors.push(error));
  replay.runToEnd();
  const { firstTick, length } = replay;
  expect(errors).toEqual([]);
  expect(length).toBeGreaterThan(firstTick);
  expect(runs.sums.slice(firstTick, length)).toEqual(player.runs.sums.slice(firstTick, length));
  return replay;
}

/** What a forger would do: change the file, and make its checksums right again. */
export function forged(bytes, change) {
  const file = readReplay(bytes);
  change(file);
  return writeReplay(file);
}
