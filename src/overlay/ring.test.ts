import { expect, test } from 'vitest';
import { Random } from '../base/random.js';
import { LeafSet, neededSlots, nextHops, RING, slotOf, stretchOf } from './ring.js';

const gap = (a, b) => Math.min((a - b + RING) % RING, (b - a + RING) % RING);

test.each([2, 16, 17, 40, 1000])('with full tables, every route among %i peers ends at the nearest', (count) => {
  const random = new Random().seed(count);
  const draw = () => random.below(2 ** 24) * 2 ** 24 + random.below(2 ** 24);
  const peers = Array.from({ length: count }, () => ({ place: draw(), rttMs: random.between(5, 300) }));
  for (const peer of peers) {
    const others = peers.filter((other) => other !== peer);
    peer.leaves = new LeafSet(peer.place, others);
    const table = neededSlots(peer.place, peer.leaves).flatMap(
      (slot) => others.find(({ place }) => slotOf(peer.place, place) === slot) ?? [],
    );
    peer.linked = [...new Set([...peer.leaves.peers, ...table])];
    expect(peer.linked.length).toBeLessThanOrEqual(34);
  }
  for (let trial = 0; trial < 500; trial++) {
    const key = trial < 2 ? trial * (RING - 1) : draw();
    let at = peers[random.below(count)];
    for (let hops = 0, next; (next = nextHops(at.place, key, at.leaves, at.linked)[0]); at = next) {
      expect(++hops).toBeLessThanOrEqual(7);
    }
    expect(gap(at.place, key)).toBe(Math.min(...peers.map(({ place }) => gap(place, key))));
  }
});

test('a peer lies in the stretch of its slot', () => {
  const random = new Random().seed(1);
  for (let trial = 0; trial < 1000; trial++) {
    const self = Math.floor(random.next() * RING);
    const other = (self + 2 ** 20 + Math.floor(random.next() ** 8 * RING * 0.9)) % RING;
    const { start, width } = stretchOf(self, slotOf(self, other));
    expect(other >= start && other < start + width && !(self >= start && self < start + width)).toBe(true);
  }
});
