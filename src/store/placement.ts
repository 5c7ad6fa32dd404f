// Who should hold an object's copies. Both choices are plain functions, so that benchmarks can try others.
import { mix } from '../base/hash.js';
import { log } from '../game/math/exponential.js';
import { byDistanceTo, type Place } from '../overlay/ring.js';
import type { PeerId } from '../peer/types.js';

export interface Candidate {
  readonly id: PeerId;
  readonly place: Place;
  /** The bytes that it offers. */
  readonly capacity: number;
}

export interface Subject {
  readonly key: string;
  readonly place: Place;
}

export interface Placement {
  /** The candidates are the asker's leaves and itself, as far as they have room. */
  overlay(subject: Subject, candidates: readonly (Candidate & { disk: string })[], copies: number): PeerId[];
  /** The members are in order of succession, beginning with the super peer. */
  group(subject: Subject, members: readonly Candidate[], copies: number): PeerId[];
}

/** In (0, 1), and the same wherever it is drawn. */
function lot(key: Place, peer: Place): number {
  return ((mix(mix(mix(mix(0, key), peer), key / 0x1_0000), peer / 0x1_0000) >>> 0) + 0.5) / 0x1_0000_0000;
}

export const PITHOS: Placement = {
  /** The nearest, one to a disk. A peer that offers a share of what the most generous does takes that share of keys. */
  overlay({ place }, candidates, copies) {
    const most = Math.max(...candidates.map(({ capacity }) => capacity));
    const nearest = byDistanceTo(place, candidates);
    const willing = nearest.filter((each) => lot(place, each.place) * most < each.capacity);
    const byDisk = new Map<string, PeerId>();
    for (const { id, disk } of [...willing, ...nearest]) {
      if (byDisk.size < copies && !byDisk.has(disk)) byDisk.set(disk, id);
    }
    return [...byDisk.values()];
  },

  /** Weighted rendezvous hashing: when a member comes or goes, only its own copies move. */
  group({ place }, members, copies) {
    // Among equals the logarithm changes no order, and it is most of the cost.
    const isEven = members.every(({ capacity }) => capacity === members[0]!.capacity);
    const waits = members.map((each) =>
      isEven ? -lot(place, each.place) : -log(lot(place, each.place)) / each.capacity,
    );
    const holders = [];
    while (holders.length < Math.min(copies, members.length)) {
      const first = waits.reduce((best, wait, index) => (wait < waits[best]! ? index : best), 0);
      holders.push(members[first]!.id);
      waits[first] = Infinity;
    }
    return holders;
  },
};
