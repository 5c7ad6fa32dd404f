// The world that a game holds. It checks what it is given, and tells listeners what has happened once all is consistent.
import { checkOption } from '../base/check.js';
import { Listeners } from '../base/emitter.js';
import { PlaymeshError, show } from '../base/errors.js';
import { isHex } from '../base/hex.js';
import type { Point, Scalars, Values } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import { distance } from '../space/geometry.js';
import { PEER_ID_BYTES } from '../wire/certificate.js';
import { aurasOf, avatarWith, checkPlace, eventBytes, nimbiOf } from './checks.js';
import type { Known } from './contacts.js';
import { inspect } from './inspect.js';
import { Overlay, type OverlayOwner } from './overlay.js';
import { NOTICE, rounded } from './protocol.js';
import type { Rules } from './realm.js';
import type { Self } from './self.js';
import type { MoveOptions, Neighbor, Ranges, Suspicion, World, WorldEvents, WorldInfo, WorldMessage } from './types.js';

/** One move that goes further than this share of the nimbus is a teleport, unless the player was that fast already. */
const LEAP_SHARE = 0.5;
/** However often a game moves, its neighbours' predictions are checked only so often. */
const REPORT_EVERY_MS = 30;
const MAX_EARLY_EVENTS = 256;

/** Hears how joining goes. */
export interface Arrival {
  arrived(): void;
  differs(term: string): void;
  failed(error: PlaymeshError): void;
}

export class LiveWorld<A extends Scalars> implements World<A>, OverlayOwner {
  readonly overlay: Overlay;
  /** They are called at once, and must call nothing of the user's. */
  readonly noticeListeners = new Set<(data: unknown) => void>();
  readonly #peer: PeerCore;
  readonly #rules: Rules;
  readonly #self: Self;
  readonly #listeners: Listeners<WorldEvents<A>>;
  readonly #stopSayingFarewell: () => void;
  readonly #events: (() => void)[] = [];
  #arrival: Arrival | undefined;
  #isOpen = false;
  #isEmitting = false;
  #listed = new Set<PeerId>();
  #reportedAtMs = -Infinity;
  #lastStride = 0;
  #left: Promise<void> | undefined;

  constructor(peer: PeerCore, rules: Rules, self: Self, links: [plain: number, leader: number], arrival: Arrival) {
    this.#peer = peer;
    this.#rules = rules;
    this.#self = self;
    this.#arrival = arrival;
    this.#listeners = new Listeners((error, name) => (name === 'error' ? peer.env.log(error) : this.#report(error)));
    peer.engagements.add(rules.key);
    this.#stopSayingFarewell = peer.beforeClose(() => this.leave());
    this.overlay = new Overlay(peer, rules, self, ...links, this);
  }

  get hasLeft(): boolean {
    return this.#left !== undefined;
  }

  get nimbus(): number {
    return this.overlay.range;
  }

  get leader(): PeerId | undefined {
    return this.#self.stance.post ? this.#self.id : this.overlay.membership.leader?.peer;
  }

  on<Name extends keyof WorldEvents<A>>(name: Name, listener: (event: WorldEvents<A>[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  move(to: Point, avatar?: Partial<Values<A>>, options: MoveOptions = {}): void {
    checkPlace('to', to, this.#rules);
    checkOption.object('The options of move', options, ['impact', 'inputs']);
    const { impact, inputs = {} } = options;
    checkOption.object('inputs', inputs, this.#rules.model.inputs);
    checkOption.that(Object.values(inputs).every(Number.isFinite), 'inputs', 'finite numbers', inputs);
    if (impact) checkOption.that(Number.isFinite(impact.x + impact.y), 'impact', 'a direction with x and y', impact);
    if (options.inputs) this.#self.inputs = { ...this.#self.inputs, ...inputs };
    const stride = distance(this.#self, to);
    this.#move(to, avatar, impact, stride > Math.max(LEAP_SHARE * this.#self.nimbus, 3 * this.#lastStride));
    this.#lastStride = Math.min(stride, this.#self.nimbus);
  }

  teleport(to: Point, avatar?: Partial<Values<A>>): void {
    checkPlace('to', to, this.#rules);
    this.#move(to, avatar, undefined, true);
  }

  setSenses(senses: { nimbus?: Ranges; aura?: Ranges }): void {
    checkOption.object('The argument of setSenses', senses, ['nimbus', 'aura']);
    const { stance } = this.#self;
    const nimbi = senses.nimbus === undefined ? stance.nimbi : nimbiOf(senses.nimbus, this.#rules, stance.nimbi);
    const auras = senses.aura === undefined ? stance.auras : aurasOf(senses.aura, this.#rules, stance.auras);
    const looksFurther = nimbi.some((nimbus, sense) => nimbus > stance.nimbi[sense]!);
    if (String([nimbi, auras]) === String([stance.nimbi, stance.auras])) return;
    this.overlay.run(() => {
      const { view, entrance, scout } = this.overlay;
      this.#self.change({ nimbi, auras });
      if (looksFurther || view.reach > this.#self.nimbus) view.reset();
      if (looksFurther) scout.sweepNow();
      this.overlay.report(this.#peer.env.nowMs());
      if (auras.some((aura, sense) => aura > stance.auras[sense]!)) entrance.herald();
    });
  }

  neighbors(): Neighbor<A>[] {
    const neighbors = this.#left ? [] : this.#list();
    this.#emit();
    return neighbors;
  }

  send(to: PeerId, name: string, data?: unknown, options: { reliable?: boolean } = {}): void {
    checkOption.that(isHex(to, PEER_ID_BYTES) && to !== this.#self.id, 'The receiver', 'the id of another peer', to);
    checkOption.object('The options of send', options, ['reliable']);
    const { reliable = true } = options;
    const bytes = eventBytes(name, data, reliable);
    this.#assertOpen();
    this.overlay.run(() => this.overlay.courier.send(to, name, bytes, reliable));
  }

  broadcast(name: string, data?: unknown, options: { at?: Point; radius?: number; reliable?: boolean } = {}): void {
    checkOption.object('The options of broadcast', options, ['at', 'radius', 'reliable']);
    const { at = this.#self, radius = this.nimbus, reliable = false } = options;
    checkPlace('at', at, this.#rules);
    checkOption.number('radius', radius, 0, Infinity);
    const bytes = eventBytes(name, data, reliable);
    const circle = { x: at.x, y: at.y, radius: Math.min(radius, this.#rules.diagonal) };
    this.#assertOpen();
    this.overlay.run(() => this.overlay.courier.broadcast(circle, name, bytes, reliable, this.nimbus));
  }

  inspect(): WorldInfo {
    return inspect(this.overlay);
  }

  leave(): Promise<void> {
    if (this.#left) return this.#left;
    this.#peer.engagements.delete(this.#rules.key);
    this.#stopSayingFarewell();
    this.#arrival?.failed(new PlaymeshError('closed', 'This peer was closed while it was joining a world.'));
    this.#arrival = undefined;
    this.#events.length = 0;
    this.#left = this.overlay.close();
    if (this.#isOpen) this.#listeners.emit('close', undefined);
    return this.#left;
  }

  message(message: WorldMessage): void {
    if (message.name !== NOTICE) this.#raise('message', message);
    else for (const listener of this.noticeListeners) listener(message.data);
  }

  lost(to: PeerId): void {
    this.#raise('lost', { to });
  }

  suspect(suspicion: Suspicion): void {
    this.#raise('suspect', suspicion);
  }

  differs(_: PeerId, term: string): void {
    this.#arrival?.differs(term);
  }

  settled(isTick: boolean): void {
    if (this.#left) return;
    if (isTick && this.#arrival === undefined) {
      // The tick after the arrival, so that whoever awaited it has added its listeners.
      this.#isOpen = true;
      if (this.#listeners.has('enter') || this.#listeners.has('exit')) this.#list();
    } else if (isTick && this.overlay.entrance.hasArrived) {
      const arrival = this.#arrival!;
      this.#arrival = undefined;
      arrival.arrived();
    }
    this.#emit();
  }

  failed(error: PlaymeshError): void {
    if (this.#arrival) this.#arrival.failed(error);
    else this.#report(error);
    void this.leave();
  }

  /** After `leave` it does nothing, since a frame or two may still come. */
  #move(to: Point, changes: object | undefined, impact: Point | undefined, isLeap: boolean): void {
    const { overlay } = this;
    const self = this.#self;
    const avatar = avatarWith(changes, self.avatar, this.#rules);
    overlay.run(() => {
      const nowMs = this.#peer.env.nowMs();
      const isFar = isLeap && distance(self, to) > LEAP_SHARE * overlay.view.reach;
      if (isLeap) self.leap();
      self.move(to, avatar, impact);
      if (!isLeap && nowMs - this.#reportedAtMs < REPORT_EVERY_MS) return;
      this.#reportedAtMs = nowMs;
      overlay.report(nowMs);
      if (isFar) overlay.entrance.depart(nowMs);
    });
  }

  /** Who is sensed now. Those who have come or gone since the last time are queued as events. */
  #list(): Neighbor<A>[] {
    const nowMs = this.#peer.env.nowMs();
    const { range } = this.overlay;
    const here = rounded(this.#self);
    const neighbors: Neighbor<A>[] = [];
    for (const contact of this.overlay.contacts.all()) {
      // A silent player is remembered while its tie lasts, but is no longer there.
      if (nowMs >= contact.expiresMs) continue;
      contact.locate(nowMs);
      const gap = distance(here, contact);
      const neighbor = gap <= range && this.#sense(contact, gap);
      if (neighbor) neighbors.push(neighbor);
    }
    const earlier = this.#listed;
    this.#listed = new Set(neighbors.map(({ id }) => id));
    for (const id of earlier) if (!this.#listed.has(id)) this.#raise('exit', { id });
    for (const neighbor of neighbors) if (!earlier.has(neighbor.id)) this.#raise('enter', neighbor);
    return neighbors;
  }

  #sense({ id, x, y, vx, vy, report }: Known, gap: number): Neighbor<A> | undefined {
    const [{ nimbi }, { auras }] = [this.#self.stance, report.stance];
    const reaches = (sense: number): boolean =>
      Math.min(nimbi[sense]!, auras[sense]!) >= Math.max(gap, Number.MIN_VALUE);
    const senses = this.#rules.senses.filter((_, sense) => reaches(sense));
    return senses.length > 0 ? { id, x, y, vx, vy, avatar: report.avatar.values as Values<A>, senses } : undefined;
  }

  #raise<Name extends keyof WorldEvents<A>>(name: Name, event: WorldEvents<A>[Name]): void {
    const isBounded = name === 'enter' || name === 'exit';
    if (!this.#isOpen && !isBounded && this.#events.length >= MAX_EARLY_EVENTS)
      return this.#peer.drops.count('overLimit');
    this.#events.push(() => this.#listeners.emit(name, event));
  }

  #emit(): void {
    if (!this.#isOpen || this.#isEmitting) return;
    this.#isEmitting = true;
    for (let emit = this.#events.shift(); emit; emit = this.#events.shift()) emit();
    this.#isEmitting = false;
  }

  #assertOpen(): void {
    if (this.#left)
      throw new PlaymeshError('closed', `This peer has left the world ${show(this.#rules.name)}. Join it again.`);
  }

  #report(error: PlaymeshError): void {
    if (this.#listeners.has('error')) this.#listeners.emit('error', error);
    else this.#peer.report(error);
  }
}
