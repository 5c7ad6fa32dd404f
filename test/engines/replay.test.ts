// A replay that was recorded in Node goes the same way in every engine.
import { beforeAll, expect } from 'vitest';
import { joinMatch } from 'playmesh/match';
import { saveReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { createBot } from '../../examples/platformer/bot/bot.js';
import { platformer } from '../../examples/platformer/game.js';
import { testInEachEngine } from '../support/engines.js';

let bytes, ticks, hash;

beforeAll(() =>
  simulate({ seed: 1, network: { rttMs: 60 } }, async (sim) => {
    const join = async () => {
      const bot = createBot();
      let match = undefined;
      const input = (tick) => (match ? bot(match, tick) : {});
      return (match = await joinMatch(await sim.connect(), platformer, { code: 'RACE', record: true, input }));
    };
    const [match] = await Promise.all([join(), join()]);
    await sim.sleep(30_000);
    bytes = await saveReplay(match);
    [ticks, hash] = [match.confirmedTicks, match.stats.confirmedHash];
  }),
);

testInEachEngine('a platformer replay ends on the same hash', async (run) => {
  expect(ticks).toBeGreaterThan(1500);
  const outcome = await run(new URL('replay-probe.ts', import.meta.url), 'endOfReplay', [...bytes]);
  expect(outcome).toEqual({ ticks, hashes: [hash, hash], errors: [] });
});
