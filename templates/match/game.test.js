import assert from 'node:assert/strict';
import { test } from 'node:test';
import { joinMatch } from 'playmesh/match';
import { checkDeterminism, simulate } from 'playmesh/sim';
import { game } from './game.js';

test('the game is deterministic', () => void checkDeterminism(game, { comeAndGo: true }));

test('two players agree on who got the coin, on a bad network', () =>
  simulate({ seed: 1, network: { rttMs: 150, jitterMs: 20, loss: 0.05 } }, async (sim) => {
    const join = async (input) => joinMatch(await sim.connect(), game, { code: 'TEST', input });
    const [runner, idler] = await Promise.all([
      join((tick) => ({ up: tick < 33, right: tick >= 33 })),
      join(() => ({})),
    ]);
    await sim.sleep(10_000);
    assert.ok(runner.state.runners.coins[runner.seat] > 0);
    assert.deepEqual(idler.state.coin, runner.state.coin);
  }));
