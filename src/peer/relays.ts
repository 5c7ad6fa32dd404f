// The ways to a peer other than a pipe: the hub, and neighbours. This peer is such a way for others too.
import type { Clock } from '../base/env.js';
import { TokenBucket } from '../base/token-bucket.js';
import type { Uplink } from '../link/uplink.js';
import { encodeBriefly } from '../wire/codec.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import { Envelope, type Note } from '../wire/peer-protocol.js';
import type { HubClient } from './hub-client.js';

/** `PIPE`, `HUB`, or the id of the neighbour that relays. */
export type Via = string;
export const PIPE = 'pipe';
export const HUB = 'hub';

/** How many neighbours are asked at once. */
const MAX_ASKED = 8;
/** Headers, and the work of passing an envelope on, so that tiny ones are bounded too. */
const FORWARD_OVERHEAD_BYTES = 64;

export interface Neighbour {
  readonly peer: PeerId;
  /** Infinity unless a pipe to it works. Relaying uses only pipes, so it is one hop and cannot loop. */
  readonly pipeRttMs: number;
  note(via: Via, note: Note): void;
}

export interface RelayParts {
  readonly env: Clock;
  readonly hub: HubClient;
  readonly uplink: Uplink;
  foresee?: ((a: PeerId, b: PeerId) => number | undefined) | undefined;
}

export class Relays {
  /** What this peer has passed on for others. */
  forwardedBytes = 0;
  readonly #parts: RelayParts;
  readonly #neighbours: ReadonlyMap<PeerId, Neighbour>;
  readonly #bytesPerSecond: number;
  readonly #budget: TokenBucket;
  readonly #shares = new WeakMap<Neighbour, TokenBucket>();

  constructor(parts: RelayParts, neighbours: ReadonlyMap<PeerId, Neighbour>, bytesPerSecond: number) {
    this.#parts = parts;
    this.#neighbours = neighbours;
    this.#bytesPerSecond = bytesPerSecond;
    this.#budget = new TokenBucket(bytesPerSecond, bytesPerSecond);
  }

  /**
   * The neighbours most worth asking to reach `peer`: those on the shortest way, of those who declined longest ago.
   * `declinedAtMs` gives Infinity for one that is not to be asked.
   */
  candidates(peer: PeerId, declinedAtMs: (neighbour: Neighbour) => number): PeerId[] {
    // A second leg that cannot be foreseen is taken to be as long as the first.
    const wayMs = ({ peer: via, pipeRttMs }: Neighbour): number =>
      pipeRttMs + (this.#parts.foresee?.(via, peer) ?? pipeRttMs);
    return [...this.#neighbours.values()]
      .filter((each) => each.peer !== peer && each.pipeRttMs < Infinity && declinedAtMs(each) < Infinity)
      .sort((a, b) => declinedAtMs(a) - declinedAtMs(b) || wayMs(a) - wayMs(b))
      .slice(0, MAX_ASKED)
      .map((each) => each.peer);
  }

  send(via: Via, peer: PeerId, message: Envelope): void {
    const envelope = encodeBriefly(Envelope, message);
    if (via === HUB) this.#parts.hub.send({ type: 'relay', peer, envelope });
    else this.#neighbours.get(via)?.note(PIPE, { type: 'forward', peer, envelope });
  }

  forward(from: Neighbour, { peer, envelope }: Message<Note, 'forward'>): void {
    const to = this.#neighbours.get(peer);
    if (to && to !== from && to.pipeRttMs < Infinity && this.#affords(from, envelope.length + FORWARD_OVERHEAD_BYTES)) {
      this.forwardedBytes += envelope.length;
      to.note(PIPE, { type: 'forwarded', peer: from.peer, envelope });
    } else from.note(PIPE, { type: 'declined', peer });
  }

  /** One neighbour gets half of the budget at most, so that it cannot crowd out the rest. */
  #affords(from: Neighbour, bytes: number): boolean {
    const { env, uplink } = this.#parts;
    const share = this.#shares.get(from) ?? new TokenBucket(this.#bytesPerSecond / 2, this.#bytesPerSecond / 2);
    this.#shares.set(from, share);
    const nowMs = env.nowMs();
    return share.take(bytes, nowMs) && this.#budget.take(bytes, nowMs) && uplink.admits(bytes, nowMs);
  }
}
