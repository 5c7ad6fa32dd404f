// Feeds a peer's locator from its links: every direct link is a measurement, once the two ends have swapped coordinates.
import type { Cancel } from '../base/env.js';
import { type Random, randomOf } from '../base/random.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../wire/certificate.js';
import { bool, decode, encode, struct } from '../wire/codec.js';
import { Coordinate, isKnown, predictedRttMs } from './coordinate.js';
import { type Locator, locatorOf } from './locator.js';

const LANE = 'latency';
const ROUND_EVERY_MS = 4000;
const SWAPS_PER_ROUND = 3;
/** The first swaps are of rough coordinates, so a link is visited again soon, and then ever more rarely. */
const REVISIT_MS = { first: ROUND_EVERY_MS, last: 600_000 };
/** A fit costs some arithmetic, so nobody can ask for more of them. */
const LEAST_REFIT_MS = 1000;

const Swap = struct({ coordinate: Coordinate, wantsAnswer: bool });

interface Visits {
  dueAtMs: number;
  pauseMs: number;
  notedAtMs: number;
}

export class Surveyor {
  readonly locator: Locator;
  readonly #peer: PeerCore;
  readonly #random: Random;
  readonly #visits = new WeakMap<Connection, Visits>();
  /** Open for one round only, so that a peer which never listens is not waited for. */
  readonly #lanes = new Map<Connection, Outbox | undefined>();
  #cancelRound: Cancel;

  /** One for each peer. From now on its relays and hosts are chosen with the estimates. */
  constructor(peer: PeerCore) {
    this.#peer = peer;
    this.#random = randomOf(peer.env);
    this.locator = locatorOf(peer.env);
    this.#cancelRound = this.#roundLater();
    peer.connections.foresee = (a, b) => this.#foresee(a, b);
    const stopListening = peer.connections.listen(LANE, (from, data) => this.#receive(from, data));
    peer.beforeClose(() => {
      stopListening();
      this.#cancelRound();
      this.#closeLanes();
    });
  }

  /** Learns from the link to a peer that has told its coordinate. A relayed link says nothing of where anyone is. */
  note(peer: PeerId, coordinate: Coordinate): void {
    const connection = this.#peer.connections.find(peer);
    const rttMs = connection && directRttMs(connection);
    if (!connection || rttMs === undefined) return;
    const [visits, nowMs] = [this.#visitsOf(connection), this.#peer.env.nowMs()];
    if (nowMs - visits.notedAtMs < LEAST_REFIT_MS) return;
    visits.notedAtMs = nowMs;
    this.locator.observe(peer, coordinate, rttMs);
  }

  #foresee(a: PeerId, b: PeerId): number | undefined {
    const [first, second] = [this.locator.sampleOf(a)?.coordinate, this.locator.sampleOf(b)?.coordinate];
    return first && second && isKnown(first) && isKnown(second) ? predictedRttMs(first, second) : undefined;
  }

  /** Two ends that swapped at the same moment would each move to where the other has just left. */
  #roundLater(): Cancel {
    return this.#peer.env.after(this.#random.between(0.5, 1.5) * ROUND_EVERY_MS, () => this.#round());
  }

  #round(): void {
    const { env, connections } = this.#peer;
    this.#cancelRound = this.#roundLater();
    this.#closeLanes();
    const due = connections
      .all()
      .filter((connection) => directRttMs(connection) !== undefined)
      .map((connection) => ({ connection, visits: this.#visitsOf(connection) }))
      .filter(({ visits }) => visits.dueAtMs <= env.nowMs())
      .sort((a, b) => a.visits.dueAtMs - b.visits.dueAtMs);
    for (const { connection, visits } of due.slice(0, SWAPS_PER_ROUND)) {
      visits.dueAtMs = env.nowMs() + visits.pauseMs;
      visits.pauseMs = Math.min(REVISIT_MS.last, 2 * visits.pauseMs);
      this.#send(connection, true);
    }
  }

  #visitsOf(connection: Connection): Visits {
    const visits = this.#visits.get(connection) ?? { dueAtMs: 0, pauseMs: REVISIT_MS.first, notedAtMs: -Infinity };
    this.#visits.set(connection, visits);
    return visits;
  }

  #receive(from: PeerId, data: Uint8Array): boolean {
    const swap = decode(Swap, data);
    const connection = this.#peer.connections.find(from);
    if (!swap) this.#peer.drops.count('malformed');
    if (!swap || !connection) return false;
    this.note(from, swap.coordinate);
    if (swap.wantsAnswer) this.#send(connection, false);
    return true;
  }

  #send(connection: Connection, wantsAnswer: boolean): void {
    if (this.#lanes.has(connection)) return;
    const lane = connection.link.addLane(LANE, 'unreliable', -1);
    this.#lanes.set(connection, lane);
    lane?.push(encode(Swap, { coordinate: this.locator.coordinate, wantsAnswer }));
  }

  #closeLanes(): void {
    for (const lane of this.#lanes.values()) lane?.close();
    this.#lanes.clear();
  }
}

function directRttMs({ pipeRttMs, line, link }: Connection): number | undefined {
  if (pipeRttMs === Infinity) return undefined;
  if (line?.info.path === 'peer-relay') return pipeRttMs;
  return link.roundTrip.samples > 0 ? link.roundTrip.minMs : undefined;
}
