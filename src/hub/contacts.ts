// First contacts: who is in each of the networks that peers keep up among themselves, such as a world.
//
// A network that has split cannot see that from inside. So each part elects one *anchor*, and anchors are told of each other.
import type { HubEnv } from '../base/env.js';
import { randomOf } from '../base/random.js';
import { ANCHOR_LIFETIME_MS, HUB_PING_EVERY_MS, MAX_CONTACTS, type Message, type ToHub } from '../wire/hub-protocol.js';
import type { Session } from './session.js';

const MAX_NAMES_PER_PEER = 32;
const MAX_ANCHORS = 64;
/** A peer that has missed a ping has probably crashed. */
const DOUBTFUL_MS = HUB_PING_EVERY_MS + 1000;
const DRAWS = 4 * MAX_CONTACTS;

interface Network {
  /** A list with the place of each, so that drawing and removing cost the same at any size. */
  readonly members: Session[];
  readonly places: Map<Session, number>;
  /** When each last claimed it, oldest first. */
  readonly anchors: Map<Session, number>;
}

const newNetwork = (): Network => ({ members: [], places: new Map(), anchors: new Map() });

export class Contacts {
  readonly #env: HubEnv;
  readonly #networks = new Map<string, Network>();
  readonly #names = new Map<Session, Set<string>>();

  constructor(env: HubEnv) {
    this.#env = env;
  }

  get size(): number {
    return this.#networks.size;
  }

  meet(session: Session, { request, name, isAnchor }: Message<ToHub, 'meet'>): void {
    const nowMs = this.#env.nowMs();
    const network = this.#networks.get(name) ?? newNetwork();
    const { members, anchors } = network;
    anchors.delete(session);
    for (const [anchor, atMs] of anchors) {
      if (nowMs - atMs > ANCHOR_LIFETIME_MS || anchors.size >= MAX_ANCHORS) anchors.delete(anchor);
    }
    const peers = this.#draw(isAnchor ? [...anchors.keys()] : members, session, nowMs);
    session.send({ type: 'met', request, peers });
    if (this.#enter(session, name, network) && isAnchor) anchors.set(session, nowMs);
  }

  part(session: Session, name: string): void {
    if (!this.#names.get(session)?.delete(name)) return;
    const { members, places, anchors } = this.#networks.get(name)!;
    const place = places.get(session)!;
    const last = members.pop()!;
    if (last !== session) places.set((members[place] = last), place);
    places.delete(session);
    anchors.delete(session);
    if (members.length === 0) this.#networks.delete(name);
  }

  disconnected(session: Session): void {
    for (const name of this.#names.get(session) ?? []) this.part(session, name);
    this.#names.delete(session);
  }

  #enter(session: Session, name: string, network: Network): boolean {
    const names = this.#names.get(session) ?? new Set();
    if (names.has(name)) return true;
    if (names.size >= MAX_NAMES_PER_PEER) return false;
    this.#names.set(session, names.add(name));
    this.#networks.set(name, network);
    network.places.set(session, network.members.push(session) - 1);
    return true;
  }

  /** At random, so that newcomers spread their load. */
  #draw(sessions: readonly Session[], asker: Session, nowMs: number): string[] {
    const random = randomOf(this.#env);
    const drawn =
      sessions.length <= DRAWS
        ? sessions.map((session) => ({ session, lot: random.next() })).sort((a, b) => a.lot - b.lot)
        : Array.from({ length: DRAWS }, () => ({ session: sessions[random.below(sessions.length)]! }));
    const others = [...new Set(drawn.map(({ session }) => session))].filter((session) => session !== asker);
    const doubt = ({ lastHeardMs }: Session): number => (nowMs - lastHeardMs > DOUBTFUL_MS ? 1 : 0);
    others.sort((a, b) => doubt(a) - doubt(b));
    return others.slice(0, MAX_CONTACTS).map(({ id }) => id);
  }
}
