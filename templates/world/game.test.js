import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate } from 'playmesh/sim';
import { joinWorld } from 'playmesh/world';
import { meadow, SIGHT, START, walk } from './game.js';

test('players see each other until one walks away, on a bad network', () =>
  simulate({ seed: 1, network: { rttMs: 150, jitterMs: 20, loss: 0.05 } }, async (sim) => {
    const join = async () => joinWorld(await sim.connect(), meadow, { at: START, nimbus: SIGHT });
    const [sitter, walker] = [await join(), await join()];
    await sim.sleep(3000);
    assert.equal(sitter.neighbors().length, 1);
    for (let at = START, step = 0; step < 50; step++) {
      at = walk(at, { left: false, right: true, up: false, down: false }, 100);
      walker.move(at);
      await sim.sleep(100);
    }
    assert.equal(sitter.neighbors().length, 0);
  }));
