// The door of a match: how peers that are not in play together talk. Spectators, newcomers and the two sides of a
// split all come by it. docs/wire.md describes the messages.
import { PlaymeshError } from '../base/errors.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { PeerCore } from '../peer/peer.js';
import { Applicant } from '../sync/entries.js';
import { MAX_SEATS } from '../sync/limits.js';
import { Keyframe } from '../sync/stage.js';
import { Excerpt } from '../sync/tail.js';
import { copyOf } from '../wire/bytes.js';
import {
  bool,
  decode,
  encode,
  list,
  oneOf,
  optional,
  struct,
  u32,
  union,
  type ValueOf,
  varint,
} from '../wire/codec.js';
import { peerId, type PeerId } from '../wire/hub-protocol.js';
import { PRIORITY } from './limits.js';
import type { Venue } from './venue.js';

/** The follower counts its attempts, so that nothing from an earlier one is taken for the current. */
const attempt = varint();

export const Knock = union({
  /** From a follower. Without an applicant it only watches. With `has`, it needs no keyframe if it is on this timeline. */
  ask: {
    attempt,
    applicant: optional(Applicant),
    rank: varint(),
    has: optional(struct({ ticks: varint(), hash: u32 })),
  },
  /** The applicant has caught up, and every player has answered it. */
  caughtUp: { attempt },
  stop: { attempt },
  probe: { attempt },
  /** From a feeder. */
  accepted: { attempt },
  refused: {
    attempt,
    reason: oneOf('unready', 'crowded', 'started', 'full', 'expelled', 'too-large'),
    others: list(peerId, 8),
  },
  keyframe: { attempt, keyframe: Keyframe },
  excerpt: { attempt, excerpt: Excerpt },
  /** The feeder is going. With `over`, nobody plays on. */
  closed: { attempt, over: bool },
  probed: { attempt },
  /** Who is in play on the sender's timeline. Unreliable, since an old one would mislead. */
  beacon: {
    kind: oneOf('call', 'answer', 'summons'),
    slept: bool,
    stints: list(u32, MAX_SEATS),
    seats: list(varint(MAX_SEATS - 1), MAX_SEATS),
  },
});
export type Knock = ValueOf<typeof Knock>;

interface Porch {
  readonly connection: Connection;
  readonly knocks: Outbox;
  readonly beacons: Outbox;
  readonly release: () => void;
}

/** A peer that lets this much pile up gets no more. It is more than a keyframe. */
const MAX_PENDING_BYTES = 20 * 1024 * 1024;

/** A peer has one door to each match, so it cannot both play and watch. */
export function hasDoor(peer: PeerCore, matchId: string): boolean {
  return peer.connections.isOpen(`door ${matchId}`);
}

export class Door {
  readonly #peer: PeerCore;
  readonly #names: readonly [string, string];
  readonly #porches = new Map<PeerId, Porch>();
  readonly #stopListening: (() => void)[];

  constructor(venue: Venue, receive: (from: PeerId, knock: Knock, bytes: number) => void) {
    const { peer, id } = venue;
    const take = (from: PeerId, data: Uint8Array): boolean => {
      // A copy, since keyframes and excerpts are kept until the next frame.
      const knock = decode(Knock, copyOf(data));
      if (knock) receive(from, knock, data.length);
      else peer.drops.count('malformed');
      return knock !== undefined;
    };
    this.#peer = peer;
    this.#names = [`door ${id}`, `beacon ${id}`];
    this.#stopListening = this.#names.map((name) =>
      peer.connections.listen(name, (from, data) => venue.guard(() => take(from, data))),
    );
  }

  get connections(): Connection[] {
    return [...this.#porches.values()].map(({ connection }) => connection);
  }

  /** Undefined once the link that was used is lost. */
  connectionTo(to: PeerId): Connection | undefined {
    return this.#porches.get(to)?.connection;
  }

  pendingBytes(to: PeerId): number {
    return this.#porches.get(to)?.knocks.pendingBytes ?? 0;
  }

  tell(to: PeerId, knock: Knock): void {
    if (to === this.#peer.id || this.pendingBytes(to) > MAX_PENDING_BYTES) return;
    const porch = this.#porches.get(to) ?? this.#open(to);
    porch?.[knock.type === 'beacon' ? 'beacons' : 'knocks'].push(encode(Knock, knock));
  }

  close(): void {
    for (const stop of this.#stopListening) stop();
    for (const { knocks, beacons, release } of this.#porches.values()) {
      knocks.close();
      beacons.close();
      release();
    }
  }

  #open(to: PeerId): Porch | undefined {
    try {
      const connection = this.#peer.connections.to(to);
      const porch = {
        connection,
        knocks: connection.addLane(this.#names[0], 'ordered', PRIORITY.door),
        beacons: connection.addLane(this.#names[1], 'latest', PRIORITY.door),
        release: connection.lease({ lost: () => this.#porches.delete(to) }),
      };
      this.#porches.set(to, porch);
      return porch;
    } catch (error) {
      // With no link or lane to spare, this is one more peer that cannot be reached.
      if (error instanceof PlaymeshError) return undefined;
      throw error;
    }
  }
}
