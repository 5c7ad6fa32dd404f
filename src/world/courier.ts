// Events: for one peer over a link of its own, or for everyone in a circle.
//
// A sender reaches those that it knows of along their feeds. An event that must reach all also *spreads*: each peer in the
// circle hands it to its enclosing neighbours there, and the Delaunay graph of the points in a circle is connected.
import { PlaymeshError } from '../base/errors.js';
import { randomUint32 } from '../base/random.js';
import { Rations } from '../base/rations.js';
import { Recent } from '../base/recent.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { PeerId } from '../peer/types.js';
import { type Circle, distance, leastOf } from '../space/geometry.js';
import { decode, encode } from '../wire/codec.js';
import type { Message } from '../wire/hub-protocol.js';
import { decodeValue } from '../wire/value.js';
import type { Known } from './contacts.js';
import type { Parts } from './parts.js';
import { Letter, MAX_HOPS, MAX_SEEK_HOPS, MAX_TARGETS, rounded } from './protocol.js';
import type { Tie } from './tie.js';
import type { WorldMessage } from './types.js';

const MAX_BACKLOG_BYTES = 1024 * 1024;
/** Others' events are not queued behind more than this. */
const MAX_PASSED_BYTES = 128 * 1024;
const MAX_REMEMBERED = 4096;
/** Events for a circle, from one tie. */
const PASSED_PER_SECOND = 400;

type CircleLetter = Message<Letter, 'circle'>;

export interface CourierOwner {
  message(message: WorldMessage): void;
  lost(to: PeerId): void;
  run(action: () => void): void;
}

/** A link's lanes outlast a tie, so that what was sent stays in order when another tie follows on the same link. */
interface Lanes {
  reliable?: Outbox;
  unreliable?: Outbox;
  /** Holds the link while something that `send` gave it is unacknowledged. */
  release?: (() => void) | undefined;
}

export class Courier {
  readonly #parts: Parts;
  readonly #owner: CourierOwner;
  readonly #lanes = new WeakMap<Connection, Lanes>();
  readonly #seen = new Recent<string, true>(MAX_REMEMBERED);
  readonly #rations = new Rations(PASSED_PER_SECOND, 2 * PASSED_PER_SECOND, 256);
  readonly #stopListening: (() => void)[];
  #nextSerial: number;

  constructor(parts: Parts, owner: CourierOwner) {
    this.#parts = parts;
    this.#owner = owner;
    this.#nextSerial = randomUint32(parts.peer.env);
    this.#stopListening = [true, false].map((reliable) =>
      parts.peer.connections.listen(this.#laneName(reliable), (from, data) => {
        owner.run(() => this.#receive(from, data, reliable));
        return true;
      }),
    );
  }

  send(to: PeerId, name: string, data: Uint8Array, reliable: boolean): void {
    const { peer, linker } = this.#parts;
    const connection = linker.connect(to)?.connection ?? peer.connections.to(to);
    const outbox = this.#outboxOn(connection, reliable);
    if (outbox === undefined || outbox.pendingBytes > MAX_BACKLOG_BYTES) {
      throw new PlaymeshError('backlog-full', `Too much is waiting to go to ${to}. Send less, or use a channel.`);
    }
    outbox.push(encode(Letter, { type: 'single', name, data }));
    if (reliable) this.#holdUntilDelivered(connection, outbox);
  }

  broadcast(circle: Circle, name: string, data: Uint8Array, reliable: boolean, sensedRange: number): void {
    const { self, contacts } = this.#parts;
    const letter: CircleLetter = {
      type: 'circle',
      origin: self.id,
      serial: this.#nextSerial++ >>> 0,
      ...rounded(circle),
      radius: Math.fround(circle.radius),
      spreads: reliable || distance(self, circle) + circle.radius > sensedRange,
      targets: [],
      hopsLeft: MAX_SEEK_HOPS,
      name,
      data,
    };
    this.#isNew(letter);
    const known = [...contacts.all()].filter((contact) => this.#mayBeIn(letter, contact));
    this.#post(letter, [...known, ...this.#nextFor(letter)], reliable, undefined);
  }

  close(): void {
    for (const stop of this.#stopListening) stop();
    for (const connection of this.#parts.peer.connections.all()) {
      const { reliable, unreliable } = this.#lanes.get(connection) ?? {};
      for (const outbox of [reliable, unreliable]) outbox?.close();
    }
  }

  #receive(from: PeerId, bytes: Uint8Array, reliable: boolean): void {
    const { peer, self, contacts } = this.#parts;
    const letter = decode(Letter, bytes);
    const data = letter && decodeValue(letter.data);
    if (!data) return peer.drops.count('malformed');
    if (letter.type === 'single') return this.#owner.message({ from, name: letter.name, data: data.value });
    if (!this.#rations.take(from, peer.env.nowMs())) return peer.drops.count('overLimit');
    const { origin, name, hopsLeft } = letter;
    const isNew = this.#isNew(letter) && origin !== self.id;
    const targets = letter.targets.flatMap((id) => contacts.find(id) ?? []);
    const next = isNew ? this.#nextFor(letter) : [];
    // A copy that only follows feeds may have met a loop of them, so it gets no further than a feed can be long.
    if (hopsLeft > 0)
      this.#post(
        { ...letter, hopsLeft: isNew ? hopsLeft - 1 : Math.min(hopsLeft - 1, MAX_HOPS) },
        [...targets, ...next],
        reliable,
        from,
      );
    if (isNew && distance(rounded(self), letter) <= letter.radius) {
      this.#owner.message({ from: origin, name, data: data.value, ...(from !== origin && { via: from }) });
    }
  }

  /** Those to whom this peer spreads an event. */
  #nextFor(letter: CircleLetter): Known[] {
    const { self, contacts, ties } = this.#parts;
    if (!letter.spreads) return [];
    const inside = [...contacts.all()].filter((contact) => contact.isEnclosing && this.#mayBeIn(letter, contact));
    const gap = distance(self, letter);
    if (gap <= letter.radius) return inside;
    const known = [...[...ties.all()].flatMap(({ contact }) => contact ?? []), ...contacts.all()];
    const nearest = leastOf(known, (contact) => (contact.best ? distance(contact, letter) : Infinity));
    return nearest && distance(nearest, letter) < gap ? [...inside, nearest] : inside;
  }

  /** Each receiver decides by where it truly is, so the doubtful get it too. */
  #mayBeIn(circle: Circle, contact: Known): boolean {
    return distance(circle, contact) <= circle.radius + this.#parts.view.margin / 2;
  }

  #post(letter: CircleLetter, to: readonly Known[], reliable: boolean, from: PeerId | undefined): void {
    const byTie = new Map<Tie, PeerId[]>();
    for (const { id, best } of new Set(to)) {
      if (!best || id === from || id === letter.origin) continue;
      const targets = byTie.get(best.from) ?? [];
      byTie.set(best.from, best.hops > 0 ? [...targets, id] : targets);
    }
    for (const [{ connection }, targets] of byTie) {
      const outbox = this.#outboxOn(connection, reliable);
      if (!outbox || outbox.pendingBytes > (from ? MAX_PASSED_BYTES : MAX_BACKLOG_BYTES)) continue;
      do outbox.push(encode(Letter, { ...letter, targets: targets.splice(0, MAX_TARGETS) }));
      while (targets.length > 0);
    }
  }

  #isNew({ origin, serial }: CircleLetter): boolean {
    const key = `${serial} ${origin}`;
    if (this.#seen.has(key)) return false;
    this.#seen.set(key, true);
    return true;
  }

  #holdUntilDelivered(connection: Connection, outbox: Outbox): void {
    const lanes = this.#lanes.get(connection)!;
    lanes.release ??= connection.lease({ lost: () => this.#owner.run(() => this.#owner.lost(connection.peer)) });
    outbox.onProgress = () => {
      if (outbox.pendingBytes > 0 || !lanes.release) return;
      lanes.release();
      lanes.release = undefined;
      this.#parts.peer.env.soon(() => connection.retire());
    };
  }

  #outboxOn(connection: Connection, reliable: boolean): Outbox | undefined {
    const lanes = this.#lanes.get(connection) ?? {};
    const kind = reliable ? 'reliable' : 'unreliable';
    const outbox =
      lanes[kind] ?? connection.link.addLane(this.#laneName(reliable), reliable ? 'ordered' : 'unreliable', 0);
    if (outbox) this.#lanes.set(connection, Object.assign(lanes, { [kind]: outbox }));
    return outbox;
  }

  #laneName(reliable: boolean): string {
    return `${this.#parts.ties.lane}${reliable ? '!' : '?'}`;
  }
}
