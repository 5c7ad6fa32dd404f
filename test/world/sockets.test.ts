// A world over real sockets.
import { connect } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { expect, test, vi } from 'vitest';
import { range } from '../support/messages.js';
import { enter, expectOracle } from '../support/worlds.js';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

test('Node peers share a world, and go on without the hub', { timeout: 60_000 }, async () => {
  const hub = await startHub({ port: 0 });
  const peers = await Promise.all(range(6).map(() => connect(hub.url)));
  try {
    const players = await Promise.all(peers.map((peer, at) => enter(peer, { x: 70 * at, y: 10 * (at % 2) })));
    await eventually(() => expectOracle(players));
    await hub.close();
    players[0].go({ x: 390, y: 20 }, 'teleport');
    await eventually(() => expectOracle(players));
    players[0].world.broadcast('hello', 1, { radius: 500, reliable: true });
    await eventually(() => expect(players.map((player) => player.saw('message').length)).toEqual([0, 1, 1, 1, 1, 1]));
  } finally {
    await Promise.all(peers.map((peer) => peer.close()));
    await hub.close();
  }
});
