// One player in the commons. A page and a bot both play through this.
import type { Peer, Point } from 'playmesh';
import { joinWorld } from 'playmesh/world';
import { FLAVORS } from '../shared/flavors.js';
import { type Commons, commons, NIMBUS } from './realm.js';
import { Body } from './rules/body.js';
import { Talk } from './talk.js';
import { Truth } from './truth.js';

interface Preferences {
  readonly nimbus?: typeof NIMBUS;
  readonly maxLinksAsLeader?: number;
}

export class Resident {
  readonly world: Commons;
  readonly body: Body;
  readonly flavor: number;
  readonly talk: Talk;
  readonly truth: Truth;
  #isCloaked = false;

  /** Without a name, a player goes by its flavour. */
  static async join(peer: Peer, name: string, at: Point, options?: Preferences): Promise<Resident> {
    const flavor = parseInt(peer.id.slice(-4), 16) % FLAVORS.length;
    const world = await joinWorld(peer, commons, { at, nimbus: NIMBUS, avatar: { flavor }, ...options });
    return new Resident(world, new Body(at), flavor, name || FLAVORS[flavor]!.name);
  }

  private constructor(world: Commons, body: Body, flavor: number, name: string) {
    this.world = world;
    this.body = body;
    this.flavor = flavor;
    this.talk = new Talk(world, name);
    this.truth = new Truth(world);
  }

  get isCloaked(): boolean {
    return this.#isCloaked;
  }

  set isCloaked(isOn: boolean) {
    this.#isCloaked = isOn;
    this.world.setSenses({ aura: { sight: isOn ? 0 : Infinity } });
  }

  /** Call it whenever the body has advanced. The world sends only what its neighbours could not predict. */
  publish(): void {
    const { body } = this;
    const [heading, steer = 0, push = 0, kart] = body.inputs;
    this.world.move(body, { heading, kart }, { inputs: { steer, push }, impact: body.impact });
    if (!this.#isCloaked) this.truth.tell(body);
  }

  teleport({ x, y }: Point): void {
    Object.assign(this.body, { x, y, vx: 0, vy: 0 });
    this.world.teleport(this.body);
  }
}
