// Pastry among simulated peers, against the ring that sorting their ids gives.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { Overlay } from '../../src/overlay/overlay.js';
import { FIRST_FREE_CODE, nothing, procedure } from '../../src/overlay/procedure.js';
import { ROUTE } from '../../src/overlay/protocol.js';
import { placeOfKey, placeOfPeer, RING } from '../../src/overlay/ring.js';
import { warrantFor } from '../../src/overlay/warrant.js';
import { coreOf } from '../../src/peer/peer.js';
import { peerId } from '../../src/wire/certificate.js';
import { bool } from '../../src/wire/codec.js';
import { Random } from '../../src/base/random.js';

const WHO = procedure(FIRST_FREE_CODE, nothing, peerId);
const SAY = procedure(FIRST_FREE_CODE + 1, bool, nothing);
const network = { rttMs: 80, jitterMs: 10, loss: 0.01 };

async function member(sim) {
  const peer = await sim.connect();
  const overlay = new Overlay(coreOf(peer), 'ring', new Uint8Array());
  overlay.router.serve(
    WHO,
    () => peer.id,
    async (_, ids) => [...new Set(ids)],
  );
  await overlay.join();
  return { peer, overlay, id: peer.id };
}

const members = (sim, count) => Promise.all(Array.from({ length: count }, () => member(sim)));

function nearest(ring, key) {
  const gap = ({ id }) => Math.min((placeOfPeer(id) - key + RING) % RING, (key - placeOfPeer(id) + RING) % RING);
  return ring.toSorted((a, b) => gap(a) - gap(b)).map(({ id }) => id);
}

async function expectWhole(ring) {
  const ids = ring.map(({ id }) => id).sort();
  for (const { id, overlay } of ring) {
    const others = [...ids.slice(ids.indexOf(id) + 1), ...ids.slice(0, ids.indexOf(id))];
    const leaves = others.length > 16 ? [...others.slice(0, 8), ...others.slice(-8)] : others;
    expect(overlay.neighbours.leaves.peers.map((leaf) => leaf.id)).toEqual(leaves);
  }
  const keys = ring.map((_, index) => placeOfKey(`key ${index}`));
  const roots = await Promise.all(ring.map(({ overlay }, index) => overlay.router.route(keys[index], WHO, {})));
  expect(roots).toEqual(keys.map((key) => nearest(ring, key)[0]));
}

test('peers who all come at once form one ring, mend it when a third crash, and keep few links', () =>
  simulate({ seed: 1, network }, async (sim) => {
    const ring = await members(sim, 45);
    await sim.sleep(15_000);
    await expectWhole(ring);
    for (const { peer } of ring.splice(0, 15)) sim.crash(peer);
    const key = placeOfKey('at once');
    expect(await ring[0].overlay.router.route(key, WHO, {})).toBe(nearest(ring, key)[0]);
    await sim.sleep(20_000);
    await expectWhole(ring);
    expect(Math.max(...ring.map(({ peer }) => peer.links().length))).toBeLessThan(32);
  }));

test.each(['with', 'without'])('a split ring merges again, %s the hub', (hub) =>
  simulate({ seed: 2, network }, async (sim) => {
    const ring = await members(sim, 28);
    await sim.sleep(5000);
    if (hub === 'without') sim.stopHub();
    sim.partition(ring.slice(0, 14).map(({ peer }) => peer));
    // Once its links have ended, only the hub can join a split, so without it the split must be short.
    await sim.sleep(hub === 'with' ? 30_000 : 22_000);
    const sides = [ring.slice(0, 14), ring.slice(14)];
    if (hub === 'with') for (const side of sides) await expectWhole(side);
    else expect(sides[1].map(({ id }) => id).filter((id) => ring[0].overlay.neighbours.get(id))).toEqual([]);
    sim.heal();
    await sim.sleep(30_000);
    await expectWhole(ring);
  }),
);

test('a search gets past a peer that swallows it, and notices are found without the hub', () =>
  simulate({ seed: 3, network }, async (sim) => {
    const ring = await members(sim, 50);
    await sim.sleep(10_000);
    const { router, neighbours, directory } = ring[0].overlay;
    const key = (neighbours.self.place + RING / 2) % RING;
    const near = nearest(ring, key).slice(0, 4);
    const [, hole] = ring.filter(({ id }) => neighbours.get(id) && !near.includes(id));
    hole.overlay.exchange.ask = () => new Promise(() => undefined);
    expect(await router.route(key, WHO, {}, { through: hole.id })).toBeUndefined();
    // A hop whose leaves only just cover the key may add one that is further off.
    expect(await router.search(key, WHO, {}, { routes: 32, width: 1, reach: 4 })).toEqual(expect.arrayContaining(near));
    sim.crash(hole.peer);

    const pinners = ring.filter((each) => each !== hole).slice(1, 13);
    pinners.forEach(({ overlay }, x) => overlay.directory.pin('board', { x, y: 0 }, Uint8Array.of(x)));
    const found = async () => (await directory.browse('board', { x: 9.2, y: 1 })).map(({ note }) => note[0]);
    await sim.sleep(10_000);
    expect(await found()).toEqual([9, 10, 8, 11, 7, 6, 5, 4]);
    sim.stopHub();
    await sim.sleep(3000);
    expect(await found()).toEqual([9, 10, 8, 11, 7, 6, 5, 4]);
  }));

test('tables come to hold near peers', () => {
  const random = new Random().seed(4);
  const spots = Array.from({ length: 50 }, () => [random.between(0, 300), random.between(0, 300)]);
  const rttMs = (a, b) => 2 + Math.hypot(spots[a][0] - spots[b][0], spots[a][1] - spots[b][1]);
  return simulate({ seed: 4, network: (a, b) => ({ rttMs: rttMs(a, b) }) }, async (sim) => {
    const ring = await members(sim, spots.length);
    await sim.sleep(20_000);
    const rtts = ring.flatMap(({ overlay: { neighbours } }) =>
      neighbours.all
        .filter((each) => each.isNeeded && !neighbours.leaves.peers.includes(each))
        .map((each) => each.rttMs),
    );
    // Two random points of that square are 156 apart on average.
    expect(rtts.reduce((sum, each) => sum + each) / rtts.length).toBeLessThan(90);
  });
});

test('a root learns who asks, and drops a request that a hop has changed or that no certified peer has signed', () =>
  simulate({ seed: 5, network: { rttMs: 40 } }, async (sim) => {
    const [asker, hop, root] = await members(sim, 3);
    await sim.sleep(3000);
    const askers = [];
    root.overlay.router.serve(SAY, (_, from) => (askers.push(from), {}));
    const key = placeOfPeer(root.id);
    const passOn = (change) => {
      const { exchange } = hop.overlay;
      exchange.serve(ROUTE, async (routed) => exchange.ask(root.id, ROUTE, { ...routed, ...(await change(routed)) }));
      return asker.overlay.router.route(key, SAY, true, { through: hop.id });
    };
    const { credentials } = coreOf(hop.peer).hub;
    const posingAs = (certificate) => async (routed) => {
      const peer = { hub: { credentials: { playerKey: credentials.playerKey, certificate } } };
      return { warrant: await warrantFor({ peer, lane: 'ring' } as never, routed) };
    };
    const changes = [
      () => ({ body: Uint8Array.of(0) }),
      () => ({ key: key + 1 }),
      () => ({ warrant: new Uint8Array() }),
      posingAs(coreOf(asker.peer).hub.credentials.certificate),
      posingAs({ ...credentials.certificate, id: asker.id }),
    ];
    for (const change of changes) expect(await passOn(change)).toBeUndefined();
    expect(root.peer.dropped.forged).toBe(changes.length);
    await passOn(() => ({}));
    await passOn(posingAs(credentials.certificate));
    expect(askers).toEqual([asker.id, hop.id]);
  }));
