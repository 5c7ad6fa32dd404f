// One link to one peer, and the choice of path for its packets: a direct pipe if it works, else the hub's relay.
import type { Drops } from '../base/drops.js';
import type { Env } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import type { TokenBucket } from '../base/token-bucket.js';
import { MAX_LANES } from '../link/limits.js';
import { Link, type LinkOwner } from '../link/link.js';
import type { Outbox } from '../link/outbox.js';
import type { Delivery } from '../link/packet.js';
import type { Uplink } from '../link/uplink.js';
import type { ByteWriter } from '../wire/bytes.js';
import { decode, encode } from '../wire/codec.js';
import { Envelope, type PeerId } from '../wire/hub-protocol.js';
import { Dialler, type DiallerOwner, DialMessage } from './dialler.js';
import type { Impairer } from './impairer.js';
import type { Path } from './types.js';

/** Long enough for a frozen tab or a tunnel, since a link that ends takes its undelivered messages with it. */
const LINK_SILENCE_MS = 15_000;
const IDLE_HEARTBEAT_MS = 1000;
/** A pipe that has been silent this long while the relay works is closed and dialled again. */
const PIPE_SILENCE_MS = 10_000;
/** Allows for a few lost packets and a delayed ack. */
const DEAF_SLACK_MS = 200;
const DIAL_LANE = 'dial';
const MAX_DIAL_PENDING_BYTES = 64 * 1024;

/** A feature's claim on a link. */
export interface Lease {
  /** How often the link must show that it is alive. Without it, the link may make way for another when idle. */
  readonly heartbeatMs?: number;
  lost(): void;
}

/** What the connections of one peer share. */
export interface Switchboard {
  readonly env: Env;
  readonly id: PeerId;
  readonly drops: Drops;
  readonly scratch: ByteWriter;
  readonly uplink: Uplink;
  readonly dialBudget: TokenBucket;
  readonly impairer: Impairer | undefined;
  relay(to: PeerId, envelope: Envelope): void;
  /** Asks for a poll once the current event has been handled. */
  wake(connection: Connection): void;
  /** Asks for a poll at the connection's `dueMs`. */
  schedule(connection: Connection): void;
  closed(connection: Connection): void;
  isOpen(name: string): boolean;
  deliver(name: string, from: PeerId, data: Uint8Array): boolean;
}

export class Connection implements LinkOwner, DiallerOwner {
  readonly peer: PeerId;
  readonly link: Link;
  readonly tag: number;
  /** The other end's tag; 0 until it has been heard. */
  theirTag = 0;
  path: Path = 'relay';
  closed = false;
  readonly #board: Switchboard;
  readonly #dialler: Dialler;
  readonly #dialLane: Outbox;
  readonly #leases = new Set<Lease>();
  #lastDirectMs = 0;
  #theyAreDeafUntilMs = 0;
  #toldGoodbye = false;

  constructor(board: Switchboard, peer: PeerId) {
    this.#board = board;
    this.peer = peer;
    this.tag = board.env.randomBytes(4).reduce((tag, byte) => 256 * tag + byte) || 1;
    this.link = new Link(this, board.env.nowMs());
    this.link.heartbeatMs = IDLE_HEARTBEAT_MS;
    this.#dialLane = this.addLane(DIAL_LANE, 'ordered', Infinity);
    this.#dialler = new Dialler(this, board.id < peer ? 'offer' : 'answer');
    this.link.pathChanged();
  }

  get env(): Env {
    return this.#board.env;
  }

  get drops(): Drops {
    return this.#board.drops;
  }

  get uplink(): Uplink {
    return this.#board.uplink;
  }

  get scratch(): ByteWriter {
    return this.#board.scratch;
  }

  get dialBudget(): TokenBucket {
    return this.#board.dialBudget;
  }

  /** Whether the link has found the path that it will keep, and has measured it. */
  get settled(): boolean {
    return this.#dialler.settled && this.link.roundTrip.samples >= 3;
  }

  get idle(): boolean {
    return this.link.settled && [...this.#leases].every((lease) => lease.heartbeatMs === undefined);
  }

  get dueMs(): number {
    return Math.min(this.link.dueMs, this.#dialler.dueMs);
  }

  /** Returns a function that ends the lease. */
  lease(lease: Lease): () => void {
    const retune = (): void => {
      const wanted = [...this.#leases].map(({ heartbeatMs = Infinity }) => heartbeatMs);
      const heartbeatMs = Math.min(IDLE_HEARTBEAT_MS, ...wanted);
      // A silence that was normal at the slower beat is no sign of a failed pipe.
      const allowedMs = Math.max(0, this.link.heartbeatMs - heartbeatMs);
      this.#lastDirectMs = Math.min(this.env.nowMs(), this.#lastDirectMs + allowedMs);
      this.link.heartbeatMs = heartbeatMs;
      this.wake();
    };
    this.#leases.add(lease);
    retune();
    return () => {
      if (this.#leases.delete(lease)) retune();
    };
  }

  addLane(name: string, delivery: Delivery, priority: number): Outbox {
    const outbox = this.link.addLane(name, delivery, priority);
    if (outbox) return outbox;
    throw new PlaymeshError('too-many-channels', `A link carries about ${MAX_LANES} channels; use fewer names.`);
  }

  pair(theirTag: number): void {
    this.theirTag = theirTag;
    this.#dialler.start();
  }

  checkSilence(nowMs: number): void {
    if (nowMs - this.link.lastHeardMs > LINK_SILENCE_MS) this.close();
    else if (this.#dialler.pipe && this.link.lastHeardMs - this.#lastDirectMs > PIPE_SILENCE_MS) this.#dialler.fail();
  }

  poll(nowMs: number): void {
    this.#dialler.poll(nowMs);
    this.link.poll(nowMs);
  }

  /** This machine slept, so the silence was its own. */
  excuse(sleptMs: number): void {
    const nowMs = this.env.nowMs();
    this.link.lastHeardMs = Math.min(nowMs, this.link.lastHeardMs + sleptMs);
    this.#lastDirectMs = Math.min(nowMs, this.#lastDirectMs + sleptMs);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.#dialler.close();
    this.#board.closed(this);
    for (const lease of this.#leases) lease.lost();
    this.#leases.clear();
  }

  relayed({ packet, deaf }: Envelope): void {
    if (deaf) this.#theyAreDeafUntilMs = this.env.nowMs() + this.#deafAfterMs;
    this.#arrive(packet, 'relay');
  }

  datagram(datagram: Uint8Array): void {
    this.#arrive(datagram, 'direct');
  }

  transmit(packet: Uint8Array): void {
    const { impairer } = this.#board;
    if (impairer) impairer.pass(packet, (late) => this.#send(late));
    else this.#send(packet);
  }

  tell(message: DialMessage): void {
    this.#dialLane.push(encode(DialMessage, message));
  }

  pipeChanged(): void {
    this.#lastDirectMs = this.env.nowMs();
    this.#take(this.#dialler.pipe ? 'direct' : 'relay');
    this.wake();
  }

  wake(): void {
    this.#board.wake(this);
  }

  isOpen(name: string): boolean {
    return name === DIAL_LANE || this.#board.isOpen(name);
  }

  deliver(name: string, data: Uint8Array): boolean {
    if (name !== DIAL_LANE) return this.#board.deliver(name, this.peer, data);
    const message = decode(DialMessage, data);
    if (message === undefined) this.drops.count('malformed');
    else if (message.type === 'goodbye') this.#toldGoodbye = true;
    // An end that never acknowledges must not make this one queue answers without bound.
    else if (this.#dialLane.pendingBytes < MAX_DIAL_PENDING_BYTES) this.#dialler.receive(message);
    return true;
  }

  get #deafAfterMs(): number {
    return this.link.heartbeatMs + this.link.roundTrip.timeoutMs + DEAF_SLACK_MS;
  }

  #isDeaf(nowMs: number): boolean {
    return this.#dialler.pipe !== undefined && nowMs - this.#lastDirectMs > this.#deafAfterMs;
  }

  #needsRelay(nowMs: number): boolean {
    return this.#dialler.pipe === undefined || this.#isDeaf(nowMs) || nowMs < this.#theyAreDeafUntilMs;
  }

  /** A doubtful pipe is used beside the relay, so that the link returns to it as soon as it works. */
  #send(packet: Uint8Array): void {
    if (this.closed) return;
    const nowMs = this.env.nowMs();
    this.#dialler.pipe?.send(packet);
    if (!this.#needsRelay(nowMs)) return;
    this.#board.relay(this.peer, { fromTag: this.tag, toTag: this.theirTag, deaf: this.#isDeaf(nowMs), packet });
  }

  #arrive(packet: Uint8Array, path: Path): void {
    const { impairer } = this.#board;
    if (impairer) impairer.pass(packet, (late) => this.#receive(late, path));
    else this.#receive(packet, path);
  }

  #receive(packet: Uint8Array, path: Path): void {
    if (this.closed) return;
    const nowMs = this.env.nowMs();
    // Even a duplicate shows that the pipe works.
    if (path === 'direct') this.#lastDirectMs = nowMs;
    const isFresh = this.link.receive(packet, nowMs);
    if (!this.#needsRelay(nowMs)) this.#take('direct');
    else if (isFresh && (path === 'relay' || nowMs < this.#theyAreDeafUntilMs)) this.#take('relay');
    if (this.#toldGoodbye) {
      this.link.acknowledgeNow(nowMs);
      this.close();
    } else this.#board.schedule(this);
  }

  #take(path: Path): void {
    if (path === this.path) return;
    this.path = path;
    this.link.pathChanged();
  }
}
