// `openObjects`: the things in a world that outlast its players.
import { Alarm } from '../../base/alarm.js';
import { checkOption } from '../../base/check.js';
import { Listeners } from '../../base/emitter.js';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import { TokenBucket } from '../../base/token-bucket.js';
import type { Point, Scalars } from '../../game/types.js';
import { distance } from '../../space/geometry.js';
import type { Store } from '../../store/types.js';
import type { Contact } from '../contact.js';
import type { World } from '../types.js';
import { LiveWorld } from '../world.js';
import { Editor } from './editor.js';
import { MAX_ID_LENGTH } from './format.js';
import { type Piece, Scenery, type SceneryOwner } from './scenery.js';
import { INTEREST_MS, Steward, type StewardOwner } from './steward.js';
import type { NewObject, ObjectChange, Objects, ObjectsEvents, ObjectsOptions, WorldObject } from './types.js';

const TICK_MS = 100;
/** Objects stream in for where the player will be this much later, but at most a range away. */
const AHEAD_SECONDS = 2;

/** It also tells the store where the player is, and ends when the world is left. */
export function openObjects<A extends Scalars>(
  world: World<A>,
  store: Store,
  options: ObjectsOptions<A> = {},
): Objects {
  checkOption.that(
    typeof (store as Partial<Store> | undefined)?.near === 'function',
    'The store',
    'what `await openStore()` gave',
    store,
  );
  if (!(world instanceof LiveWorld) || world.hasLeft) {
    throw new PlaymeshError(
      'bad-option',
      'The world must be one that `await joinWorld()` gave, and that has not been left.',
    );
  }
  checkOption.object('The options of openObjects', options, ['range', 'detailRange', 'behaviors', 'hasObjects']);
  const { range = world.overlay.self.nimbus, detailRange = range / 2, behaviors = {} } = options;
  const { hasObjects = () => true } = options as ObjectsOptions;
  checkOption.callback('hasObjects', hasObjects);
  checkOption.number('range', range, Number.MIN_VALUE, Number.MAX_SAFE_INTEGER);
  checkOption.number('detailRange', detailRange, 0, range);
  checkOption.object('behaviors', behaviors);
  for (const [kind, behavior] of Object.entries(behaviors)) {
    checkOption.object(`behaviors.${kind}`, behavior);
    checkOption.number(`behaviors.${kind}.everyMs`, behavior.everyMs, 100, Infinity);
    checkOption.callback(`behaviors.${kind}.step`, (behavior as { step: unknown }).step);
  }
  return new LiveObjects(world as LiveWorld<Scalars>, store, { range, detailRange, behaviors, hasObjects });
}

class LiveObjects implements Objects, SceneryOwner, StewardOwner {
  readonly #world: LiveWorld<Scalars>;
  readonly #store: Store;
  readonly #options: Required<ObjectsOptions>;
  readonly #scenery: Scenery;
  readonly #steward: Steward;
  readonly #editor: Editor;
  readonly #alarm: Alarm;
  readonly #listeners: Listeners<ObjectsEvents>;
  /** Each notice can cost a request to the store. */
  readonly #notices = new TokenBucket(50, 256);
  #shown = new Map<string, WorldObject>();

  constructor(world: LiveWorld<Scalars>, store: Store, options: Required<ObjectsOptions>) {
    const { overlay } = world;
    const { env } = overlay.peer;
    this.#world = world;
    this.#store = store;
    this.#options = options;
    this.#scenery = new Scenery(env, store, this);
    this.#steward = new Steward(
      overlay,
      this.#scenery,
      options.range,
      new Map(Object.entries(options.behaviors)),
      this,
    );
    this.#editor = new Editor(overlay, store, this.#scenery, (id, places) => this.#steward.name(id, places));
    this.#listeners = new Listeners((error, name) => (name === 'error' ? env.log(error) : this.report(error)));
    this.#alarm = new Alarm(env, () => this.#tick());
    this.#alarm.by(env.nowMs());
    world.noticeListeners.add(this.#noticed);
  }

  on<Name extends keyof ObjectsEvents>(name: Name, listener: (event: ObjectsEvents[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  list(): WorldObject[] {
    return [...this.#shown.values()];
  }

  runsHere(id: string): boolean {
    const object = this.#shown.get(id);
    return object !== undefined && this.#steward.holds(object);
  }

  place(id: string, object: NewObject): Promise<boolean> {
    return this.#showAfter(this.#editor.place(id, object));
  }

  update(id: string, change: (object: WorldObject) => ObjectChange | undefined): Promise<boolean> {
    return this.#showAfter(this.#editor.update(id, change));
  }

  setDetail(id: string, detail: unknown): Promise<boolean> {
    return this.#showAfter(this.#editor.setDetail(id, detail));
  }

  remove(id: string): Promise<boolean> {
    return this.#showAfter(this.#editor.remove(id));
  }

  close(): void {
    this.#alarm.stop();
    this.#scenery.close();
    this.#shown.clear();
    this.#world.noticeListeners.delete(this.#noticed);
  }

  changed(id: string, places: readonly Point[]): void {
    if (!this.#scenery.isClosed && places.some((place) => this.#steward.holds(place))) this.#steward.name(id, places);
  }

  apply(object: WorldObject, change: ObjectChange | 'remove'): Promise<void> {
    return this.#editor.apply(object, change);
  }

  hasObjects({ report }: Contact): boolean {
    try {
      return this.#options.hasObjects(report.avatar.values);
    } catch (cause) {
      this.report(wrapThrown('hook-threw', 'hasObjects threw', cause));
      return true;
    }
  }

  report(error: PlaymeshError): void {
    if (this.#listeners.has('error')) this.#listeners.emit('error', error);
    else this.#world.overlay.peer.report(error);
  }

  readonly #noticed = (id: unknown): void => {
    const { env, drops } = this.#world.overlay.peer;
    if (typeof id !== 'string' || id === '' || id.length > MAX_ID_LENGTH) drops.count('malformed');
    else if (!this.#notices.take(1, env.nowMs())) drops.count('overLimit');
    else this.#whileStoreIsOpen(() => this.#scenery.watch(id, env.nowMs() + INTEREST_MS));
  };

  #tick(): void {
    if (this.#world.hasLeft) return this.close();
    const { self, peer } = this.#world.overlay;
    const { range, detailRange } = this.#options;
    const nowMs = peer.env.nowMs();
    const { velocity } = self;
    const seconds = Math.min(AHEAD_SECONDS, range / distance(velocity, { x: 0, y: 0 }));
    const here = { x: self.x, y: self.y };
    const ahead = { x: here.x + seconds * velocity.x, y: here.y + seconds * velocity.y };
    this.#alarm.by(nowMs + TICK_MS);
    this.#whileStoreIsOpen(() => {
      this.#store.move(here);
      this.#scenery.stream(here, ahead, range, detailRange, nowMs);
      const pieces = this.#inRange();
      this.#steward.tick(pieces, nowMs);
      this.#show(pieces);
    });
  }

  /** Nearest first. */
  #inRange(): Piece[] {
    const gapTo = ({ object }: Piece): number => distance(object, this.#world.overlay.self);
    const pieces = [...this.#scenery.pieces.values()].filter((piece) => gapTo(piece) <= this.#options.range);
    return pieces.sort((a, b) => gapTo(a) - gapTo(b));
  }

  /** A writer finds its own change in `list()`, without waiting for the next tick. */
  async #showAfter(write: Promise<boolean>): Promise<boolean> {
    const written = await write;
    if (!this.#scenery.isClosed) this.#show(this.#inRange());
    return written;
  }

  #show(pieces: readonly Piece[]): void {
    const earlier = this.#shown;
    const shown = (this.#shown = new Map(pieces.map(({ object }) => [object.id, object])));
    for (const id of earlier.keys())
      if (!shown.has(id) && !this.#scenery.isClosed) this.#listeners.emit('vanish', { id });
    for (const [id, object] of shown) {
      if (earlier.get(id) !== object) this.#listeners.emit(earlier.has(id) ? 'change' : 'appear', object);
    }
  }

  #whileStoreIsOpen(action: () => void): void {
    try {
      action();
    } catch (error) {
      if (!(error instanceof PlaymeshError)) throw error;
      if (error.code === 'closed') this.close();
      else this.report(error);
    }
  }
}
