// Keeps one mirror's world equal to the others'. It follows the council's minutes, and asks for the world when it has
// none that they apply to: at first, after losing a split, and when its state turns out to differ.
import { PlaymeshError } from '../../base/errors.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../wire/hub-protocol.js';
import { holdersOf, type Minutes, type Motion } from './council.js';
import type { Courier } from './courier.js';
import type { World, WorldReport } from './world.js';

/** This also bounds the minutes that wait for the world. */
const PARCEL_PATIENCE_MS = 20_000;
const CHECK_EVERY_TICKS = 128;
const KEPT_HASHES = 4;

export interface ReplicaOwner {
  move(motion: Motion): void;
  /** Also for the ticks that a newcomer catches up on. Returns false if the room is over. */
  advanced(report: WorldReport, minutes: Minutes): boolean;
  /** The world is no longer the others'. */
  outdated(): void;
  report(error: PlaymeshError): void;
}

type Phase =
  | { readonly is: 'asking' }
  | { readonly is: 'waiting'; askedAt: number; from: PeerId; untilMs: number; backlog: Minutes[] }
  | { readonly is: 'following'; askedAt: number };

export class Replica {
  /** While it is not following, this is the world that it would found the room with. */
  world: World;
  last: Minutes | undefined;
  readonly #peer: PeerCore;
  readonly #courier: Courier;
  readonly #owner: ReplicaOwner;
  readonly #hashes = new Map<number, number>();
  #phase: Phase = { is: 'asking' };

  constructor(peer: PeerCore, world: World, courier: Courier, owner: ReplicaOwner) {
    this.#peer = peer;
    this.world = world;
    this.#courier = courier;
    this.#owner = owner;
  }

  get holders(): PeerId[] {
    return this.last ? holdersOf(this.last) : [];
  }

  get holds(): boolean {
    return this.#phase.is === 'following' && this.holders.includes(this.#peer.id);
  }

  ask(): void {
    this.#phase = { is: 'asking' };
    this.#hashes.clear();
    this.#owner.outdated();
    this.#owner.move({ type: 'ask', peer: this.#peer.id });
  }

  /** Throws what the game throws. */
  take(minutes: Minutes): void {
    const phase = this.#phase;
    const own = minutes.members.find(({ peer }) => peer === this.#peer.id);
    const followsOn = minutes.markBefore === this.last?.mark;
    this.last = minutes;
    if (phase.is === 'asking') {
      if (own?.askedAt === minutes.tick) this.#asked(minutes);
    } else if (!followsOn || own?.askedAt !== phase.askedAt) this.ask();
    else if (phase.is === 'following') this.#advance(minutes);
    else {
      phase.backlog.push(minutes);
      this.#await(phase);
    }
  }

  #asked({ tick: askedAt }: Minutes): void {
    const [from] = this.holders as [PeerId];
    const untilMs = this.#peer.env.nowMs() + PARCEL_PATIENCE_MS;
    if (from !== this.#peer.id) this.#phase = { is: 'waiting', askedAt, from, untilMs, backlog: [] };
    else {
      this.#phase = { is: 'following', askedAt };
      this.world.shareOut([from]);
      this.#feedAskers(this.last!);
    }
  }

  #await({ askedAt, from, untilMs, backlog }: Extract<Phase, { is: 'waiting' }>): void {
    const { game, genesis, state } = this.world.simulation;
    const world = this.#courier.take(askedAt, game, genesis);
    if (world === undefined) {
      if (!this.holders.includes(from) || this.#peer.env.nowMs() > untilMs) this.ask();
      return;
    }
    state.dispose();
    this.world = world;
    this.#phase = { is: 'following', askedAt };
    if (backlog.every((minutes) => this.#advance(minutes))) this.#owner.move({ type: 'ready', askedAt });
  }

  /** Returns whether there is more to follow. */
  #advance(minutes: Minutes): boolean {
    if (!this.#owner.advanced(this.world.advance(minutes), minutes)) return false;
    this.#feedAskers(minutes);
    if (this.#agrees(minutes)) return true;
    const advice = 'It takes their state now. `setup` and `step` must be deterministic; see checkDeterminism.';
    this.#owner.report(new PlaymeshError('not-deterministic', `This mirror differs from the others. ${advice}`));
    this.ask();
    return false;
  }

  #feedAskers(minutes: Minutes): void {
    for (const { peer, askedAt } of minutes.members) {
      if (askedAt !== minutes.tick) continue;
      // The asker will not have the past, so nobody may look at it.
      this.world.simulation.forgetPast();
      if (peer !== this.#peer.id && holdersOf(minutes)[0] === this.#peer.id)
        this.#courier.send(peer, askedAt, this.world);
    }
  }

  #agrees(minutes: Minutes): boolean {
    const { ticks } = this.world.simulation;
    const [first] = holdersOf(minutes);
    if (ticks % CHECK_EVERY_TICKS === 0 && minutes.members.length > 1) {
      const hash = this.world.simulation.hash();
      if (this.#hashes.set(ticks, hash).size > KEPT_HASHES) this.#hashes.delete(this.#hashes.keys().next().value!);
      if (first === this.#peer.id) this.#owner.move({ type: 'check', ticks, hash });
    }
    return minutes.motions.every(
      (motion) => motion.type !== 'check' || (this.#hashes.get(motion.ticks) ?? motion.hash) === motion.hash,
    );
  }
}
