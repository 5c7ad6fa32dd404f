// A store with a few chests in it: who is in which group, who holds each chest, and whether it can still be read.
import type { Point } from 'playmesh';
import { openStore } from 'playmesh/store';
import { CHESTS, COPIES, MAP, nameOf, type SettingsOf, seconds } from '../catalog.js';
import { chance, connectCrowd, type Scene, type Stage } from './scene.js';

const READ_EVERY_MS = 1000;
/** How far a place may stray from the middle of its square, as a share of the square. */
const SCATTER = 0.45;

export interface Holder extends Point {
  readonly isCrashed: boolean;
  /** As this peer believes. Undefined between groups. */
  readonly group: { superPeer: number; centre: Point } | undefined;
}

export interface Chest extends Point {
  readonly key: string;
  /** The living peers that have a copy, in each tier. */
  readonly group: number[];
  readonly overlay: number[];
}

export interface StorePicture {
  readonly peers: Holder[];
  readonly chests: Chest[];
  readonly reads: { good: number; failed: number; latestMs: number | undefined };
}

export async function openStoreScene(stage: Stage, settings: SettingsOf<'store'>): Promise<Scene<StorePicture>> {
  const { sim, seed, crashed } = stage;
  const { peers, numberOf } = await connectCrowd(sim, settings.peers);
  const places = spread(peers.length + CHESTS.length, seed);
  // Taken from across the map, so that the chests lie in different groups.
  const chestPlaces = CHESTS.map(
    (_, index) => places.splice(Math.floor(((index + 0.6) / CHESTS.length) * peers.length), 1)[0]!,
  );
  const stores = await Promise.all(
    peers.map((peer, number) => openStore(peer, { name: 'chests', at: places[number]!, copies: COPIES })),
  );
  await Promise.all(
    CHESTS.map((key, index) => stores[index]!.put(key, Uint8Array.of(index), { at: chestPlaces[index]! })),
  );
  stage.note(`${peers.length} peers have opened the store, and written ${CHESTS.length} chests.`);

  const living = (): number[] => [...stores.keys()].filter((number) => !crashed.has(number));
  const reads: StorePicture['reads'] = { good: 0, failed: 0, latestMs: undefined };
  /** The chests that have lost a copy in a crash, and since when. */
  const damaged = new Map<string, number>();
  /** The crashed super peers whom somebody still follows, and since when. */
  const mourned = new Map<number, number>();

  function findChests(): Chest[] {
    const holdings = living().map((number) => ({ number, ...stores[number]!.inspect() }));
    return CHESTS.map((key, index) => {
      const holders = (tier: 'group' | 'overlay'): number[] =>
        holdings.filter((held) => held[tier].includes(key)).map(({ number }) => number);
      return { key, ...chestPlaces[index]!, group: holders('group'), overlay: holders('overlay') };
    });
  }

  async function read(turn: number): Promise<void> {
    const readers = living();
    const reader = readers[Math.floor(chance(seed, turn) * readers.length)];
    if (reader === undefined) return;
    const [index, startMs] = [turn % CHESTS.length, sim.nowMs];
    const entry = await stores[reader]!.get(CHESTS[index]!).catch(() => undefined);
    reads[entry?.value[0] === index ? 'good' : 'failed']++;
    reads.latestMs = sim.nowMs - startMs;
  }

  function noteRepairs(): void {
    for (const { key, group, overlay } of damaged.size > 0 ? findChests() : []) {
      if (!damaged.has(key) || group.length < COPIES.group || overlay.length < COPIES.overlay) continue;
      stage.note(`Chest ${key} has all its copies again, after ${seconds(stage.atMs - damaged.get(key)!)}.`);
      damaged.delete(key);
    }
    for (const [superPeer, atMs] of mourned) {
      if (living().some((number) => stores[number]!.group?.superPeer === peers[superPeer]!.id)) continue;
      stage.note(`Nobody follows ${nameOf(superPeer)} any more, after ${seconds(stage.atMs - atMs)}.`);
      mourned.delete(superPeer);
    }
  }

  return {
    step() {
      if (stage.atMs % READ_EVERY_MS === 0) void read(stage.atMs / READ_EVERY_MS);
      noteRepairs();
    },
    crash(number) {
      const [peer, store] = [peers[number]!, stores[number]!];
      const { group, overlay } = store.inspect();
      const lost = CHESTS.filter((key) => group.includes(key) || overlay.includes(key));
      const isSuperPeer = store.group?.superPeer === peer.id;
      sim.crash(peer);
      for (const key of lost) damaged.set(key, stage.atMs);
      if (isSuperPeer) mourned.set(number, stage.atMs);
      const loss = lost.length > 0 ? `copies of ${lost.join(', ')}` : 'no copies';
      stage.note(`${nameOf(number)}${isSuperPeer ? ', a super peer,' : ''} crashed with ${loss}.`);
    },
    picture: () => ({
      peers: stores.map(({ group }, number) => ({
        ...places[number]!,
        isCrashed: crashed.has(number),
        group: group && { superPeer: numberOf(group.superPeer), centre: group.centre },
      })),
      chests: findChests(),
      reads: { ...reads },
    }),
  };
}

/** A shaken grid from west to east, so that nobody hides another. */
function spread(count: number, seed: number): Point[] {
  const rows = Math.round(Math.sqrt((count * MAP.height) / MAP.width));
  const columns = Math.ceil(count / rows);
  return Array.from({ length: count }, (_, index) => {
    const shake = (axis: number): number => 0.5 + SCATTER * (chance(seed, index, axis) - 0.5);
    const square = Math.floor((index * rows * columns) / count);
    return {
      x: ((Math.floor(square / rows) + shake(0)) * MAP.width) / columns,
      y: (((square % rows) + shake(1)) * MAP.height) / rows,
    };
  });
}
