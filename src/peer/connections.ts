// All the links of one peer: at most one to each other peer, under one budget and one timer.
import { Alarm } from '../base/alarm.js';
import type { Drops } from '../base/drops.js';
import { type Env, MAX_DATAGRAM_BYTES } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { TokenBucket } from '../base/token-bucket.js';
import { Uplink } from '../link/uplink.js';
import { ByteWriter } from '../wire/bytes.js';
import { decode, encode } from '../wire/codec.js';
import { Envelope, type FromHub, type PeerId } from '../wire/hub-protocol.js';
import { Connection, type Switchboard } from './connection.js';
import type { HubClient } from './hub-client.js';
import type { Impairer } from './impairer.js';

const MAX_LINKS = 256;
const MAX_ENDED_LINKS = 4 * MAX_LINKS;
/** What all links together may hold of messages that they cannot deliver yet. Beyond it the greediest is closed. */
const MAX_HELD_BYTES_PER_PEER = 192 * 1024 * 1024;
/** A timer this late means that the machine slept. */
export const SLEPT_MS = 1000;
const DRAIN_CHECK_MS = 10;

/** Takes a message, which is only lent. Returns false if it made no sense. */
export type Sink = (from: PeerId, data: Uint8Array) => boolean;

export class Connections implements Switchboard {
  readonly env: Env;
  readonly drops: Drops;
  readonly uplink = new Uplink(Infinity);
  readonly scratch = new ByteWriter(MAX_DATAGRAM_BYTES);
  /** Browsers allow a page 500 connections, and count closed ones until they are collected. */
  readonly dialBudget = new TokenBucket(1, 128);
  impairer: Impairer | undefined;
  readonly #hub: HubClient;
  readonly #byPeer = new Map<PeerId, Connection>();
  /** The other ends of links that have ended. Paired again, one would resend what was delivered and not acknowledged. */
  readonly #ended = new Set<string>();
  readonly #sinks = new Map<string, Sink>();
  readonly #awake = new Set<Connection>();
  readonly #alarm: Alarm;

  constructor(env: Env, hub: HubClient, drops: Drops) {
    this.env = env;
    this.#hub = hub;
    this.drops = drops;
    this.#alarm = new Alarm(env, (lateMs) => this.#pollAll(lateMs));
    hub.watch({ message: (message) => this.#fromHub(message) });
  }

  get id(): PeerId {
    return this.#hub.id;
  }

  all(): Connection[] {
    return [...this.#byPeer.values()];
  }

  /** The link to this peer, made if there is none. It can be sent on at once. */
  to(peer: PeerId): Connection {
    const connection = this.#byPeer.get(peer) ?? this.#create(peer);
    if (connection) return connection;
    throw new PlaymeshError('too-many-links', `A peer has at most ${MAX_LINKS} busy links; talk to fewer at once.`);
  }

  /** Opens a name: `sink` gets what any peer sends to it, beginning with what has been waiting. */
  listen(name: string, sink: Sink): () => void {
    this.#sinks.set(name, sink);
    this.env.soon(() => {
      for (const { link } of this.all()) if (this.isOpen(name)) link.nameOpened(name);
    });
    return () => {
      // The name may have been opened again meanwhile, by another.
      if (this.#sinks.get(name) === sink) this.#sinks.delete(name);
    };
  }

  /** Resolves when these links have delivered everything, or have made no progress for `patienceMs`. */
  drain(connections: readonly Connection[], patienceMs: number): Promise<void> {
    return new Promise((resolve) => {
      let fewestBytes = Infinity;
      let deadlineMs = 0;
      const check = (): void => {
        // A lane that waits for its name to be opened counts too, since the answer may only have been lost.
        const busy = connections.filter(({ closed, link }) => !closed && link.pendingBytes > 0);
        const bytes = busy.reduce((sum, { link }) => sum + link.pendingBytes, 0);
        const slowestMs = Math.max(0, ...busy.map(({ link }) => link.roundTrip.timeoutMs));
        if (bytes < fewestBytes) deadlineMs = this.env.nowMs() + patienceMs + slowestMs;
        fewestBytes = Math.min(fewestBytes, bytes);
        if (busy.length === 0 || this.env.nowMs() >= deadlineMs) resolve();
        else this.env.after(DRAIN_CHECK_MS, check);
      };
      check();
    });
  }

  close(): void {
    for (const connection of this.all()) connection.close();
    this.#alarm.stop();
  }

  relay(peer: PeerId, envelope: Envelope): void {
    this.#hub.send({ type: 'relay', peer, envelope: encode(Envelope, envelope) });
  }

  wake(connection: Connection): void {
    if (this.#awake.size === 0) this.env.soon(this.#pollAwake);
    this.#awake.add(connection);
  }

  schedule(connection: Connection): void {
    if (!connection.closed) this.#alarm.by(connection.dueMs);
  }

  closed(connection: Connection): void {
    this.#byPeer.delete(connection.peer);
    if (connection.theirTag !== 0) this.#ended.add(endOf(connection.peer, connection.theirTag));
    if (this.#ended.size > MAX_ENDED_LINKS) this.#ended.delete(this.#ended.values().next().value!);
  }

  isOpen(name: string): boolean {
    return this.#sinks.has(name);
  }

  deliver(name: string, from: PeerId, data: Uint8Array): boolean {
    return this.#sinks.get(name)?.(from, data) ?? true;
  }

  #create(peer: PeerId): Connection | undefined {
    if (this.#byPeer.size >= MAX_LINKS) {
      const idle = this.all().filter((connection) => connection.idle);
      // What a link holds has been acknowledged, so its sender would never learn of the loss.
      (idle.find(({ link }) => link.heldBytes === 0) ?? idle[0])?.close();
    }
    if (this.#byPeer.size >= MAX_LINKS) return undefined;
    const connection = new Connection(this, peer);
    this.#byPeer.set(peer, connection);
    return connection;
  }

  #fromHub(message: FromHub): void {
    if (message.type === 'unknownPeer') {
      // A peer that has been heard may only be between two sockets, so its link waits.
      const connection = this.#byPeer.get(message.peer);
      if (connection?.theirTag === 0) connection.close();
    } else if (message.type === 'relay') {
      const envelope = decode(Envelope, message.envelope);
      if (envelope === undefined || envelope.fromTag === 0 || message.peer === this.id) this.drops.count('malformed');
      else this.#relayed(message.peer, envelope);
    }
  }

  /** Pairs the two ends of a link. It takes no handshake, and two peers that start at once end with one link. */
  #relayed(peer: PeerId, envelope: Envelope): void {
    const { fromTag, toTag, packet } = envelope;
    let connection = this.#byPeer.get(peer);
    const hasEnded = connection?.theirTag !== fromTag && this.#ended.has(endOf(peer, fromTag));
    if (hasEnded || (toTag !== 0 && toTag !== connection?.tag)) {
      // An empty packet tells the sender that its link has no other end any more.
      const reset = { fromTag: toTag || 1, toTag: fromTag, deaf: false, packet: new Uint8Array() };
      if (packet.length > 0) this.relay(peer, reset);
      return;
    }
    if (packet.length === 0) {
      if (connection?.tag === toTag && [0, fromTag].includes(connection.theirTag)) return connection.close();
      return this.drops.count('unexpected');
    }
    // Another tag is a new start at the other end, such as a reload.
    if (connection && connection.theirTag !== 0 && connection.theirTag !== fromTag) {
      connection.close();
      if (toTag !== 0) return;
    }
    connection = this.#byPeer.get(peer) ?? this.#create(peer);
    if (connection === undefined) return this.drops.count('overLimit');
    if (connection.theirTag === 0) connection.pair(fromTag);
    connection.relayed(envelope);
  }

  readonly #pollAwake = (): void => {
    for (const connection of this.#awake) {
      this.#poll(connection);
      this.#awake.delete(connection);
    }
  };

  #pollAll(lateMs: number): void {
    let heldBytes = 0;
    let greediest: Connection | undefined;
    for (const connection of this.#byPeer.values()) {
      if (lateMs > SLEPT_MS) connection.excuse(lateMs);
      connection.checkSilence(this.env.nowMs());
      this.#poll(connection);
      heldBytes += connection.link.heldBytes;
      if (connection.link.heldBytes > (greediest?.link.heldBytes ?? 0)) greediest = connection;
    }
    if (heldBytes <= MAX_HELD_BYTES_PER_PEER) return;
    this.drops.count('overLimit');
    greediest?.close();
  }

  #poll(connection: Connection): void {
    if (!connection.closed) connection.poll(this.env.nowMs());
    this.schedule(connection);
  }
}

function endOf(peer: PeerId, tag: number): string {
  return `${peer} ${tag}`;
}
