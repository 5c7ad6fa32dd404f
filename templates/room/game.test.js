import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hostRoom, joinRoom } from 'playmesh/room';
import { simulate } from 'playmesh/sim';
import { game } from './game.js';

test('a player is told of the coin only when near it, and can then get it, on a bad network', () =>
  simulate({ seed: 1, network: { rttMs: 150, jitterMs: 20, loss: 0.05 } }, async (sim) => {
    let right = false;
    const host = await hostRoom(await sim.connect(), game, { code: 'TEST' });
    const player = await joinRoom(await sim.connect(), game, { code: 'TEST', input: () => ({ right }) });
    await sim.sleep(2000);
    assert.deepEqual([host.state.coins.count, player.state.coins.count], [1, 0]);
    right = true;
    await sim.sleep(6000);
    assert.ok(player.state.runners.coins[player.seat] > 0);
  }));
