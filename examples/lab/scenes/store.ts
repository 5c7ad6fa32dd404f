// A store with a few chests in it: who is in which group, who holds each chest, and whether it can still be read.
import type { Point } from 'playmesh';
import { openStore, type Store } from 'playmesh/store';
import { CHESTS, COPIES, nameOf, SCENES, type SettingsOf, seconds } from '../catalog.js';
import { chance, connectCrowd, type Scene, spread, type Stage } from './scene.js';

const TURN_MS = 1000;
/** From the last arrival until the chests are written. */
const SETTLE_MS = 2000;

export interface Holder extends Point {
  readonly isCrashed: boolean;
  /** As this peer believes. Undefined before it arrives, and between groups. */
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
  // One arrives at each step, in no order of place.
  const latecomers = [...peers.keys()].sort((a, b) => chance(seed, -1, a) - chance(seed, -1, b));
  const settledAtMs = peers.length * SCENES.store.stepMs + SETTLE_MS;
  /** Undefined until that peer has arrived. */
  const stores: (Store | undefined)[] = peers.map(() => undefined);
  const written = new Set<string>();
  stage.note(`${peers.length} peers arrive, one by one.`);

  const living = (): number[] => [...stores.keys()].filter((number) => stores[number] && !crashed.has(number));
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

  async function arrive(number: number): Promise<void> {
    stores[number] = await openStore(peers[number]!, { name: 'chests', at: places[number]!, copies: COPIES });
  }

  async function write(store: Store, key: string, index: number): Promise<void> {
    await store.put(key, Uint8Array.of(index), { at: chestPlaces[index]!, writers: 'anyone' });
    if (!written.has(key) && written.add(key).size === CHESTS.length) stage.note('The chests are written.');
  }

  async function read(store: Store, index: number): Promise<void> {
    const startMs = sim.nowMs;
    const entry = await store.get(CHESTS[index]!).catch(() => undefined);
    reads[entry?.value[0] === index ? 'good' : 'failed']++;
    reads.latestMs = sim.nowMs - startMs;
  }

  /** Some peer reads a chest. Before that, peers write them until one has succeeded, since a writer may crash. */
  function takeTurn(turn: number): void {
    const numbers = living();
    const store = stores[numbers[Math.floor(chance(seed, turn) * numbers.length)] ?? -1];
    if (store === undefined) return;
    if (written.size === CHESTS.length) return void read(store, turn % CHESTS.length);
    for (const [index, key] of CHESTS.entries()) if (!written.has(key)) write(store, key, index).catch(complain);
  }

  function complain(error: unknown): void {
    stage.note((error as Error).message);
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
      const next = latecomers.shift();
      if (next !== undefined && !crashed.has(next)) arrive(next).catch(complain);
      if (stage.atMs >= settledAtMs && stage.atMs % TURN_MS === 0) takeTurn(stage.atMs / TURN_MS);
      noteRepairs();
    },
    crash(number) {
      const [peer, store] = [peers[number]!, stores[number]];
      const held = Object.values(store?.inspect() ?? {}).flat();
      const lost = CHESTS.filter((key) => held.includes(key));
      const isSuperPeer = store?.group?.superPeer === peer.id;
      sim.crash(peer);
      for (const key of lost) damaged.set(key, stage.atMs);
      if (isSuperPeer) mourned.set(number, stage.atMs);
      const loss = lost.length > 0 ? `copies of ${lost.join(', ')}` : 'no copies';
      stage.note(`${nameOf(number)}${isSuperPeer ? ', a super peer,' : ''} crashed with ${loss}.`);
    },
    picture: () => ({
      peers: stores
        .map((store) => store?.group)
        .map((group, number) => ({
          ...places[number]!,
          isCrashed: crashed.has(number),
          group: group && { superPeer: numberOf(group.superPeer), centre: group.center },
        })),
      chests: findChests(),
      reads: { ...reads },
    }),
  };
}
