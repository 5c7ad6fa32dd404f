// All the links of one peer: at most one to each other peer, under one budget and one timer.
import { Agenda } from '../base/agenda.js';
import { Alarm, SLEPT_MS } from '../base/alarm.js';
import type { Drops } from '../base/drops.js';
import { type Env, MAX_DATAGRAM_BYTES } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import { Rations } from '../base/rations.js';
import { TokenBucket } from '../base/token-bucket.js';
import { Uplink } from '../link/uplink.js';
import { ByteWriter } from '../wire/bytes.js';
import type { Flaw } from '../wire/certificate.js';
import type { FromHub, PeerId } from '../wire/hub-protocol.js';
import type { Errand } from '../wire/peer-protocol.js';
import { Connection, type Switchboard, type Tap } from './connection.js';
import type { HubClient } from './hub-client.js';
import type { IceServers } from './ice.js';
import type { Impairer } from './impairer.js';
import { Mailroom, type MailroomParts } from './mailroom.js';
import type { PeerOptions } from './options.js';
import { HUB, Relays } from './relays.js';

const USUAL_MAX_LINKS = 256;
const MOST_LINKS = 4096;
/** What all links together may hold of messages that they cannot deliver yet. Beyond it the greediest is closed. */
const MAX_HELD_BYTES_PER_PEER = 192 * 1024 * 1024;
const DRAIN_CHECK_MS = 10;
const WEIGH_EVERY_MS = 100;

/** Takes a message, which is only lent. Returns false if it made no sense. */
export type Sink = (from: PeerId, data: Uint8Array) => boolean;

export interface ConnectionsOwner {
  readonly env: Env;
  readonly options: Required<PeerOptions>;
  readonly drops: Drops;
  readonly hub: HubClient;
  readonly ice: IceServers;
  /** This peer has refused the certificate of `peer`. */
  refused(peer: PeerId, flaw: Flaw): void;
  report(error: PlaymeshError): void;
}

export class Connections implements Switchboard, MailroomParts {
  readonly env: Env;
  readonly options: Required<PeerOptions>;
  readonly drops: Drops;
  readonly hub: HubClient;
  readonly ice: IceServers;
  readonly uplink: Uplink;
  readonly relays: Relays;
  readonly mailroom: Mailroom;
  readonly scratch = new ByteWriter(MAX_DATAGRAM_BYTES);
  readonly sealing = new ByteWriter(MAX_DATAGRAM_BYTES);
  readonly dialBudget: TokenBucket;
  /** By peer and not by link, since a link is easily made anew. */
  readonly dialShares = new Rations(0.1, 16, 4 * USUAL_MAX_LINKS);
  impairer: Impairer | undefined;
  tap: Tap | undefined;
  /** The likely round trip between two others. Set while a feature keeps latency estimates. */
  foresee: ((a: PeerId, b: PeerId) => number | undefined) | undefined;
  readonly #owner: ConnectionsOwner;
  readonly #byPeer = new Map<PeerId, Connection>();
  readonly #sinks = new Map<string, Sink>();
  readonly #awake = new Queue<Connection>();
  readonly #agenda = new Agenda<Connection>();
  /** The links that may hold undelivered messages. */
  readonly #holders = new Set<Connection>();
  readonly #alarm: Alarm;
  #maxLinks = USUAL_MAX_LINKS;
  #weighAtMs = -Infinity;

  constructor(owner: ConnectionsOwner) {
    this.#owner = owner;
    this.env = owner.env;
    this.options = owner.options;
    this.drops = owner.drops;
    this.hub = owner.hub;
    this.ice = owner.ice;
    // Browsers allow a page 500 connections, and count closed ones until they are collected. A peer with UDP is no page.
    this.dialBudget = this.env.transports.includes('udp') ? new TokenBucket(32, 1024) : new TokenBucket(1, 128);
    this.uplink = new Uplink(this.options.uploadBudget);
    this.relays = new Relays(this, this.#byPeer, this.options.relayBudget);
    this.mailroom = new Mailroom(this);
    this.#alarm = new Alarm(this.env, (lateMs) => this.#pollAll(lateMs));
    this.hub.watch({
      message: (message) => this.#fromHub(message),
      online: () => this.#byPeer.forEach(({ call }) => call?.hurry()),
    });
  }

  get id(): PeerId {
    return this.hub.id;
  }

  all(): Connection[] {
    return [...this.#byPeer.values()];
  }

  /** Allows a link to each of so many clients, beside the usual ones. */
  makeRoomFor(clients: number): void {
    this.#maxLinks = Math.max(this.#maxLinks, Math.min(MOST_LINKS, USUAL_MAX_LINKS + clients));
  }

  /** The link to this peer, made if there is none. It can be sent on at once. */
  to(peer: PeerId): Connection {
    const connection = this.findOrCreate(peer);
    if (connection) return connection;
    throw new PlaymeshError(
      'too-many-links',
      `A peer has at most ${this.#maxLinks} busy links; talk to fewer at once.`,
    );
  }

  find(peer: PeerId): Connection | undefined {
    return this.#byPeer.get(peer);
  }

  /** With an `introducer`, a neighbour that has a pipe to `peer`, the dial needs no hub. */
  findOrCreate(peer: PeerId, introducer?: PeerId): Connection | undefined {
    const known = this.#byPeer.get(peer);
    if (known) return known;
    if (this.#byPeer.size >= this.#maxLinks) this.#leastNeeded()?.close();
    if (this.#byPeer.size >= this.#maxLinks) return undefined;
    const connection = new Connection(this, peer, introducer === undefined ? undefined : this.find(introducer));
    this.#byPeer.set(peer, connection);
    return connection;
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
      let hasSlept = false;
      const check = (lateMs: number): void => {
        const nowMs = this.env.nowMs();
        const waitedMs = DRAIN_CHECK_MS + lateMs;
        // A lane that waits for its name to be opened counts too, since the answer may only have been lost.
        const busy = connections.filter(({ closed, link }) => !closed && link.pendingBytes > 0);
        const bytes = busy.reduce((sum, { link }) => sum + link.pendingBytes, 0);
        const slowestMs = Math.max(0, ...busy.map(({ link }) => link.roundTrip.timeoutMs));
        if (bytes < fewestBytes) [deadlineMs, hasSlept] = [nowMs + patienceMs + slowestMs, false];
        // After a sleep, acks may still be waiting to be read. Only once, since every timer of a hidden tab is late.
        else if (!hasSlept && waitedMs > SLEPT_MS) [deadlineMs, hasSlept] = [deadlineMs + waitedMs, true];
        fewestBytes = Math.min(fewestBytes, bytes);
        if (busy.length === 0 || nowMs >= deadlineMs) resolve();
        else alarm.by(nowMs + DRAIN_CHECK_MS);
      };
      const alarm = new Alarm(this.env, check);
      check(0);
    });
  }

  close(): void {
    for (const connection of this.all()) connection.close();
    this.#alarm.stop();
  }

  wake(connection: Connection): void {
    if (connection.isAwake) return;
    if (this.#awake.length === 0) this.env.soon(this.#pollAwake);
    connection.isAwake = true;
    this.#awake.push(connection);
  }

  schedule(connection: Connection): void {
    if (connection.closed) return;
    const { dueMs } = connection;
    this.#agenda.set(connection, dueMs);
    this.#alarm.by(dueMs);
    if (connection.link.heldBytes > 0) this.#holders.add(connection);
  }

  established({ peer }: Connection): void {
    this.mailroom.answers.forget(peer);
  }

  closed(connection: Connection, flaw: Flaw | undefined): void {
    const { peer } = connection;
    this.#agenda.delete(connection);
    this.#holders.delete(connection);
    this.#byPeer.delete(peer);
    if (flaw === undefined) return;
    const advice = 'Both must use the same hub, and reach it at least once a week.';
    this.#owner.report(
      new PlaymeshError('certificate-refused', `${peer} refused this peer's certificate as ${flaw}. ${advice}`),
    );
  }

  refused(peer: PeerId, flaw: Flaw): void {
    this.#owner.refused(peer, flaw);
  }

  errand(from: Connection, errand: Errand): void {
    if (errand.type === 'forward') this.relays.forward(from, errand);
    else if (errand.type === 'declined') this.mailroom.declined(from.peer, errand.peer);
    else this.#takeEnvelope(from.peer, errand.peer, errand.envelope);
  }

  isOpen(name: string): boolean {
    return this.#sinks.has(name);
  }

  deliver(name: string, from: PeerId, data: Uint8Array): boolean {
    return this.#sinks.get(name)?.(from, data) ?? true;
  }

  #leastNeeded(): Connection | undefined {
    const all = this.all();
    const idle = all.filter((connection) => connection.idle);
    // What a link holds has been acknowledged, so its sender would never learn of the loss.
    return idle.find(({ link }) => link.heldBytes === 0) ?? all.find(({ call }) => call) ?? idle[0];
  }

  #fromHub(message: FromHub): void {
    if (message.type === 'relay') this.#takeEnvelope(HUB, message.peer, message.envelope);
    else if (message.type === 'unknownPeer') this.mailroom.declined(HUB, message.peer);
    else if ('trust' in message || message.type === 'revocation') {
      for (const connection of this.all()) this.#dropIfWithdrawn(connection);
    }
  }

  #takeEnvelope(via: string, peer: PeerId, envelope: Uint8Array): void {
    this.mailroom.take(via, peer, envelope);
    this.#alarm.by(this.mailroom.answers.dueMs);
  }

  #dropIfWithdrawn(connection: Connection): void {
    const flaw = connection.line && this.hub.judge.withdrawal(connection.line.session.certificate);
    if (!flaw) return;
    this.refused(connection.peer, flaw);
    connection.close();
  }

  readonly #pollAwake = (): void => {
    for (let connection = this.#awake.at(0); connection; connection = this.#awake.at(0)) {
      this.#poll(connection);
      this.#awake.shift();
      connection.isAwake = false;
    }
  };

  #pollAll(lateMs: number): void {
    const { answers } = this.mailroom;
    const nowMs = this.env.nowMs();
    answers.expire(nowMs);
    if (lateMs > SLEPT_MS) for (const connection of this.#byPeer.values()) connection.excuse(lateMs);
    if (this.#holders.size > 0 && nowMs >= this.#weighAtMs) this.#closeIfGreedy(nowMs);
    for (const connection of this.#agenda.dueBy(nowMs)) {
      if (nowMs >= connection.silentAtMs) connection.close(connection.call?.flaw);
      else this.#poll(connection);
    }
    this.#alarm.by(Math.min(answers.dueMs, this.#agenda.soonestMs));
  }

  #closeIfGreedy(nowMs: number): void {
    this.#weighAtMs = nowMs + WEIGH_EVERY_MS;
    let heldBytes = 0;
    let greediest: Connection | undefined;
    for (const connection of this.#holders) {
      if (connection.link.heldBytes === 0) this.#holders.delete(connection);
      heldBytes += connection.link.heldBytes;
      if (connection.link.heldBytes > (greediest?.link.heldBytes ?? 0)) greediest = connection;
    }
    if (heldBytes <= MAX_HELD_BYTES_PER_PEER) return;
    this.drops.count('overLimit');
    greediest?.close();
    this.#weighAtMs = nowMs;
  }

  #poll(connection: Connection): void {
    if (!connection.closed) connection.poll(this.env.nowMs());
    this.schedule(connection);
  }
}
