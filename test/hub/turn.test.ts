// The credentials that the hub hands out for a TURN server, and whom it counts as one address.
import { createHmac } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { startHub } from 'playmesh/hub';
import { simulate } from 'playmesh/sim';
import { HubCore } from '../../src/hub/hub.js';
import { DEFAULT_LIMITS } from '../../src/hub/limits.js';
import { testHub, testPeer } from '../support/loopback.js';
import { linkUp } from '../support/peer-pair.js';

const TURN = { urls: 'turn:127.0.0.1:9', secret: 'sécret', lifetimeMs: 60_000 };
const turnOf = (servers) => servers.find(({ username }) => username);

afterEach(() => vi.restoreAllMocks());

test("a peer's credentials are in coturn's form, name it and expire", async () => {
  const peer = await testPeer((await testHub({ turn: TURN })).url);
  const { urls, username, credential } = turnOf(await peer.ice.servers());
  const [expiry, id] = username.split(':');
  expect([urls, id]).toEqual([[TURN.urls], peer.id]);
  expect(1000 * expiry - Date.now()).toBeCloseTo(60_000, -4.6);
  expect(credential).toBe(createHmac('sha1', TURN.secret).update(username).digest('base64'));
});

test('credentials that have run out are fetched anew before a dial, and left out if the hub is gone', () =>
  simulate({ seed: 1, network: { rttMs: 50 } }, async (sim) => {
    sim.stopHub();
    sim.hub = new HubCore(sim.hubEnv, DEFAULT_LIMITS, { turn: TURN });
    const [a, b] = [await sim.connect(), await sim.connect()];
    const dial = vi.spyOn(a.env, 'dial');
    await sim.sleep(70_000);
    await linkUp(sim, a, b);
    expect(1000 * parseInt(turnOf(dial.mock.calls[0][0].iceServers).username)).toBeGreaterThan(sim.hubEnv.dateMs());
    sim.stopHub();
    await sim.sleep(60_000);
    expect(await a.ice.servers()).toEqual([]);
  }));

test.each([
  { urls: [], secret: 's' },
  { urls: 'stun:example.com', secret: 's' },
  { urls: 'turn://example.com', secret: 's' },
  { urls: 'turn:example.com' },
  { urls: 'turn:example.com', secret: 's', lifetimeMs: 0 },
])('turn: %j is refused', (turn) => expect(startHub({ port: 0, turn })).rejects.toMatchObject({ code: 'bad-option' }));
