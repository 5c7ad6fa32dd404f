// Keeps one search's ticket at a living member of its queue's ring. If it finds no ring, it has one founded.
import type { Coordinate } from '../../latency/coordinate.js';
import type { PeerId } from '../../wire/certificate.js';
import type { Ticket } from '../protocol.js';
import type { Courier, Search } from '../search.js';
import type { Network } from './network.js';
import { CANCEL, LOOK_UP, SUBMIT } from './protocol.js';
import { deskFor, type View } from './view.js';

/** By then the ring has closed over a member that failed. */
const SHUN_MS = 6000;
/** After so many members in a row have failed, the view itself is doubted. */
const MAX_MISSES = 3;
const MAX_CONTACTS = 6;
/** The next contact is tried after this long, while the one before may still answer. */
const CONTACT_EVERY_MS = 500;
const RETRY_MS = 100;

/** What a peer knows of one queue's ring. It outlasts a search. */
export interface RingSource {
  /** Undefined if this peer has not heard of the ring lately. */
  view: View | undefined;
  found(): void;
}

export class RingCourier implements Courier {
  desk: PeerId | undefined;
  readonly #network: Network;
  readonly #search: Search;
  readonly #ring: RingSource;
  readonly #serves: boolean;
  readonly #shunnedUntilMs = new Map<PeerId, number>();
  /** As it was at first, or the ticket would wander as the seeker's coordinate does. */
  readonly #coordinate: Coordinate;
  #unsent: Ticket | undefined;
  #isDelivering = false;
  #misses = 0;

  constructor(network: Network, search: Search, ring: RingSource, serves: boolean) {
    this.#network = network;
    this.#search = search;
    this.#ring = ring;
    this.#serves = serves;
    this.#coordinate = network.post.coordinate;
  }

  submit(ticket: Ticket): void {
    this.#unsent = ticket;
    if (!this.#isDelivering) void this.#deliver();
  }

  turnedAway(): void {
    const { env } = this.#network.post;
    if (this.desk !== undefined) this.#shun(this.desk);
    if (++this.#misses % MAX_MISSES === 0) this.#ring.view = undefined;
    env.after(RETRY_MS, () => this.#search.submit());
  }

  close(): void {
    this.#moveTo(undefined);
  }

  async #deliver(): Promise<void> {
    const network = this.#network;
    const search = this.#search;
    this.#isDelivering = true;
    while (this.#unsent && !search.isOver && !search.pact) {
      const { view } = this.#ring;
      const ticket = this.#unsent;
      const desk =
        view && deskFor(view, network.post.peer.id, { ...ticket, coordinate: this.#coordinate }, this.#isShunned);
      if (view === undefined || desk === undefined) {
        await this.#discover();
        continue;
      }
      this.#unsent = undefined;
      this.#moveTo(desk);
      const reply = await network.ask(desk, SUBMIT, {
        rules: search.rules,
        ticket,
        stamp: view.stamp,
        serves: this.#serves,
      });
      if (reply) this.#ring.view = reply.view ?? view;
      if (reply?.answer.type === 'queued') this.#misses = 0;
      if (reply && reply.answer.type !== 'propose') search.hear(reply.answer);
      else this.turnedAway();
    }
    this.#isDelivering = false;
  }

  async #discover(): Promise<void> {
    const { post } = this.#network;
    const queue = this.#search.rules.name;
    const rings = await this.#network.ringsOf(queue);
    const { random } = this.#network.overlay;
    // One of each ring in turn, so that a dead ring's notice does not use up the attempts.
    const contacts = rings
      .flatMap(({ id, members }) => {
        const first = random.below(members.length + 1);
        return [id, ...members].map((peer, index) => ({ peer, turn: (index + first) % (members.length + 1) }));
      })
      .filter(({ peer }) => !this.#isShunned(peer) && peer !== post.peer.id)
      .sort((a, b) => a.turn - b.turn);
    const view = await firstOf(
      contacts.slice(0, MAX_CONTACTS).map(
        ({ peer }) =>
          () =>
            this.#network.ask(peer, LOOK_UP, { queue }),
      ),
      () => post.sleep(CONTACT_EVERY_MS),
    );
    if (this.#search.isOver) return;
    if (view) this.#ring.view = view;
    else this.#ring.found();
    // A ring whose desks are all full is given time to grow.
    if (this.#ring.view?.members.every(({ id }) => this.#isShunned(id))) await post.sleep(CONTACT_EVERY_MS);
  }

  #moveTo(desk: PeerId | undefined): void {
    const { rules, id } = this.#search;
    const { post } = this.#network;
    const isLeaving = this.desk !== undefined && this.desk !== desk && post.isLinked(this.desk);
    if (isLeaving) post.tell(this.desk!, CANCEL, { queue: rules.name, id });
    this.desk = desk;
  }

  #shun(peer: PeerId): void {
    for (const earlier of this.#shunnedUntilMs.keys())
      if (!this.#isShunned(earlier)) this.#shunnedUntilMs.delete(earlier);
    this.#shunnedUntilMs.set(peer, this.#network.post.env.nowMs() + SHUN_MS);
  }

  readonly #isShunned = (peer: PeerId): boolean =>
    this.#network.post.env.nowMs() < (this.#shunnedUntilMs.get(peer) ?? -Infinity);
}

/** The first answer. Each attempt begins when the one before has failed, or after a pause. */
async function firstOf<Value>(
  attempts: (() => Promise<Value | undefined>)[],
  pause: () => Promise<void>,
): Promise<Value | undefined> {
  const [attempt, ...rest] = attempts;
  if (!attempt) return undefined;
  const answer = attempt();
  const early = await Promise.race([answer, pause()]);
  if (early) return early;
  const later = firstOf(rest, pause);
  return Promise.race([answer.then((value) => value ?? later), later.then((value) => value ?? answer)]);
}
