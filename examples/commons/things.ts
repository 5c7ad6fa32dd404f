// One player's dealings with what lasts: opening chests, placing blocks, and a purse that is there next time.
import type { Peer, Point } from 'playmesh';
import { openStore, type Store } from 'playmesh/store';
import { type Objects, openObjects, type WorldObject } from 'playmesh/world';
import { STORE } from './realm.js';
import type { Resident } from './resident.js';
import { BLOCK, type Cell, cellOf } from './rules/map.js';
import { behaviorsAmong, blockIdOf, centreOf, gapBetween, goldIn, isClear, nativesNear } from './rules/things.js';

/** In metres. */
const GRAB_RANGE = 1.7;
const RETRY_MS = 5000;

const amountIn = (purse?: { value: Uint8Array }): number => Number(new TextDecoder().decode(purse?.value)) || 0;

export class Things {
  readonly store: Store;
  readonly objects: Objects;
  gold = 0;
  /** Hears what the player should be told. */
  tell: (news: string) => void = () => undefined;
  readonly #resident: Resident;
  /** A key that begins with a player's id is that player's alone. */
  readonly #purseKey: string;
  /** The writes that are under way, or need not be made again. */
  readonly #begun = new Set<string>();
  #blocks = new Set<string>();

  static async open(peer: Peer, resident: Resident): Promise<Things> {
    const { x, y } = resident.body;
    return new Things(await openStore(peer, { ...STORE, at: { x, y } }), resident, `${peer.player}/purse`);
  }

  private constructor(store: Store, resident: Resident, purseKey: string) {
    const isBlock = (cell: Cell): boolean => this.#blocks.has(blockIdOf(cell));
    this.store = store;
    this.objects = openObjects(resident.world, store, {
      behaviors: behaviorsAmong((point) => isBlock(cellOf(point))),
      hasObjects: ({ builder }) => Boolean(builder),
    });
    this.#resident = resident;
    this.#purseKey = purseKey;
    resident.body.isBlock = isBlock;
    resident.world.move(resident.body, { builder: 1 });
    store.watch(purseKey, (purse) => (this.gold = amountIn(purse)));
  }

  /** The cell that the player faces, which is clear of its own body. */
  get aim(): Cell {
    const { x, y, heading } = this.#resident.body;
    const [dx, dy] = [Math.round(Math.cos(heading)), Math.round(Math.sin(heading))];
    const { column, row } = cellOf({ x: x + 0.2 * BLOCK * dx, y: y + 0.2 * BLOCK * dy });
    return { column: column + dx, row: row + dy };
  }

  /** Call it whenever the body has advanced. Gives the objects in sight. */
  update(): WorldObject[] {
    const { body } = this.#resident;
    const seen = this.objects.list();
    this.#blocks = new Set(seen.filter(({ kind }) => kind === 'block').map(({ id }) => id));
    for (const object of seen) {
      const isInReach = object.kind === 'chest' && goldIn(object) > 0 && gapBetween(object, body) < GRAB_RANGE;
      if (isInReach) void this.#attempt(`${object.id} ${object.version}`, () => this.#grab(object.id), 'once');
    }
    for (const [id, native] of nativesNear(body)) {
      if (!seen.some((object) => object.id === id))
        void this.#attempt(id, () => this.objects.place(id, native), 'once');
    }
    return seen;
  }

  /** Places a block where the player aims, or takes away the one that is there. */
  async build(): Promise<void> {
    const [id, at] = [blockIdOf(this.aim), centreOf(this.aim)];
    const block = { kind: 'block', at, data: { flavor: this.#resident.flavor } };
    if (this.#blocks.has(id)) await this.#attempt(id, () => this.objects.remove(id));
    else if (this.#hasRoomAt(at)) await this.#attempt(id, () => this.objects.place(id, block));
    else this.tell('There is no room for a block there.');
  }

  #hasRoomAt(at: Point): boolean {
    const isInTheWay = (object: WorldObject): boolean => object.kind === 'chest' && gapBetween(object, at) < BLOCK;
    return isClear(at, BLOCK / 2) && !this.objects.list().some(isInTheWay);
  }

  /** Of all who try this at once, the store lets exactly one empty the chest. */
  async #grab(id: string): Promise<void> {
    let loot = 0;
    const isMine = await this.objects.update(id, (chest) =>
      (loot = goldIn(chest)) > 0 ? { data: { gold: 0 } } : undefined,
    );
    this.tell(isMine ? `You found ${loot} gold!` : 'Someone was quicker.');
    if (isMine)
      await this.store.update(this.#purseKey, (purse) => new TextEncoder().encode(String(amountIn(purse) + loot)));
  }

  /** One write at a time for each name, and a pause after one that has failed. */
  async #attempt(name: string, write: () => Promise<unknown>, times?: 'once'): Promise<void> {
    if (this.#begun.has(name)) return;
    this.#begun.add(name);
    try {
      await write();
      if (times !== 'once') this.#begun.delete(name);
    } catch (error) {
      console.warn(error);
      this.tell('Too few neighbours answered, so that may not be saved.');
      setTimeout(() => this.#begun.delete(name), RETRY_MS);
    }
  }
}
