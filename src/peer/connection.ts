// One link to one peer, as features see it. It can be sent on from the start: first it calls, and then a line carries it.
import type { Drops } from '../base/drops.js';
import type { Env } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { MAX_LANES } from '../link/limits.js';
import { Link, type LinkOwner } from '../link/link.js';
import type { Outbox } from '../link/outbox.js';
import type { Delivery, Frame } from '../link/packet.js';
import type { Uplink } from '../link/uplink.js';
import type { ByteWriter } from '../wire/bytes.js';
import type { Flaw } from '../wire/certificate.js';
import { decode, encode } from '../wire/codec.js';
import type { PeerId } from '../wire/hub-protocol.js';
import type { Errand, Note } from '../wire/peer-protocol.js';
import { Call, type CallOwner } from './call.js';
import { DialMessage } from './dialler.js';
import type { HandshakeParts, Session } from './handshake.js';
import { Line, type LineOwner, type LineParts } from './line.js';
import type { Neighbour, Via } from './relays.js';

/** Long enough for a frozen tab or a tunnel, since a link that ends takes its undelivered messages with it. */
const LINK_SILENCE_MS = 15_000;
const IDLE_HEARTBEAT_MS = 1000;
/** Within the time for which routers remember a flow. A link ends after no fewer than three that are missed. */
const SLOWEST_HEARTBEAT_MS = 15_000;
/** Two ends that each say within this time that they have no use for a link agree to close it. */
const UNUSED_MS = 3000;
const DIAL_LANE = 'dial';
const MAX_DIAL_PENDING_BYTES = 64 * 1024;

/** A feature's claim on a link. */
export interface Lease {
  /**
   * How often the link must show that it is alive. Without it, the link may make way for another when idle. If all
   * leases ask for more than a second, the link is *frugal*: it spends little on measuring and choosing its path.
   */
  readonly heartbeatMs?: number;
  lost(): void;
}

/** For devtools: sees the packets of all of a peer's links. */
export type Tap = (connection: Connection, isSent: boolean, packetBytes: number, frames: readonly Frame[]) => void;

/** What the connections of one peer share. */
export interface Switchboard extends LineParts, HandshakeParts {
  readonly scratch: ByteWriter;
  readonly uplink: Uplink;
  readonly tap: Tap | undefined;
  /** Asks for a poll once the current event has been handled. */
  wake(connection: Connection): void;
  /** Asks for a poll at the connection's `dueMs`. */
  schedule(connection: Connection): void;
  established(connection: Connection): void;
  /** With a flaw, the other end has refused this peer's certificate. */
  closed(connection: Connection, flaw: Flaw | undefined): void;
  errand(from: Connection, errand: Errand): void;
  isOpen(name: string): boolean;
  deliver(name: string, from: PeerId, data: Uint8Array): boolean;
}

export class Connection implements LinkOwner, CallOwner, LineOwner, Neighbour {
  readonly peer: PeerId;
  readonly link: Link;
  /** An open connection has one of these two. */
  call: Call | undefined;
  line: Line | undefined;
  closed = false;
  agendaPlace = -1;
  /** Whether it waits to be polled. */
  isAwake = false;
  readonly #board: Switchboard;
  readonly #dialLane: Outbox;
  readonly #leases = new Set<Lease>();
  #toldGoodbye = false;
  #unusedThereAtMs = -Infinity;

  constructor(board: Switchboard, peer: PeerId, introducer?: Neighbour) {
    this.#board = board;
    this.peer = peer;
    this.link = new Link(this, board.env.nowMs());
    this.link.heartbeatMs = IDLE_HEARTBEAT_MS;
    this.#dialLane = this.addLane(DIAL_LANE, 'ordered', Infinity);
    this.call = new Call(board, this, introducer);
    this.wake();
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

  get wrappingBytes(): number {
    return this.line?.wrappingBytes ?? 0;
  }

  /** Whether the link has found the path that it will keep, and has measured it. */
  get settled(): boolean {
    return this.line?.dialler.settled === true && this.link.roundTrip.samples >= 3;
  }

  get idle(): boolean {
    return this.link.settled && [...this.#leases].every((lease) => lease.heartbeatMs === undefined);
  }

  get pipeRttMs(): number {
    return this.line?.router.pipeRttMs(this.env.nowMs()) ?? Infinity;
  }

  get dueMs(): number {
    return Math.min((this.line ?? this.call)?.dueMs ?? Infinity, this.silentAtMs);
  }

  /** When the link is given up, unless something is heard first. */
  get silentAtMs(): number {
    return this.link.lastHeardMs + Math.max(LINK_SILENCE_MS, this.line ? 3 * this.link.heartbeatMs : 0);
  }

  /** Returns a function that ends the lease. */
  lease(lease: Lease): () => void {
    const retune = (): void => {
      const wanted = [...this.#leases].map(({ heartbeatMs = IDLE_HEARTBEAT_MS }) => heartbeatMs);
      if (wanted.length === 0) wanted.push(Math.max(IDLE_HEARTBEAT_MS, this.link.heartbeatMs));
      this.link.heartbeatMs = Math.min(SLOWEST_HEARTBEAT_MS, ...wanted);
      this.link.isFrugal = this.link.heartbeatMs > IDLE_HEARTBEAT_MS;
      this.wake();
    };
    this.#leases.add(lease);
    retune();
    return () => {
      if (this.#leases.delete(lease)) retune();
    };
  }

  /** For a feature that has ended its lease: closes the link, unless either end has another use for it. */
  retire(): void {
    if (this.closed || this.#leases.size > 0) return;
    if (!this.line || this.line.router.isSearching) this.close();
    else if (this.#mayRetire) this.hangUp();
    else this.tell({ type: 'unused' });
  }

  /** Closes the link now, unless it is leased. If the one goodbye is lost, the other end finds out by the silence. */
  hangUp(): void {
    if (this.closed || this.#leases.size > 0) return;
    this.tell({ type: 'goodbye' });
    this.line?.link.poll(this.env.nowMs());
    this.close();
  }

  addLane(name: string, delivery: Delivery, priority: number): Outbox {
    const outbox = this.link.addLane(name, delivery, priority);
    if (outbox) return outbox;
    throw new PlaymeshError('too-many-channels', `A link carries about ${MAX_LANES} channels; use fewer names.`);
  }

  answered(session: Session, via: Via): Line {
    this.#endCall();
    this.line = new Line(this.#board, this, session, via);
    this.link.lastHeardMs = this.env.nowMs();
    this.link.pathChanged();
    this.#board.established(this);
    return this.line;
  }

  poll(nowMs: number): void {
    if (this.line && !this.line.router.isInUse && this.link.pendingBytes > 0) this.line.router.isInUse = true;
    (this.line ?? this.call)?.poll(nowMs);
  }

  /** This machine slept, so the silence was its own. */
  excuse(sleptMs: number): void {
    this.link.lastHeardMs = Math.min(this.env.nowMs(), this.link.lastHeardMs + sleptMs);
  }

  /** With a flaw, the other end has refused this peer's certificate. */
  close(flaw?: Flaw): void {
    if (this.closed) return;
    this.closed = true;
    this.#endCall();
    this.line?.close();
    this.#board.closed(this, flaw);
    for (const lease of this.#leases) lease.lost();
    this.#leases.clear();
  }

  transmit(packet: Uint8Array): void {
    this.line?.transmit(packet);
  }

  carried(isSent: boolean, packetBytes: number, frames: readonly Frame[]): void {
    this.#board.tap?.(this, isSent, packetBytes, frames);
  }

  note(via: Via, note: Note): void {
    this.line?.note(via, note);
  }

  errand(errand: Errand): void {
    this.#board.errand(this, errand);
  }

  tell(message: DialMessage): void {
    this.#dialLane.push(encode(DialMessage, message));
  }

  wake(): void {
    this.#board.wake(this);
  }

  received(): void {
    if (this.#mayRetire) this.hangUp();
    if (!this.#toldGoodbye) return this.#board.schedule(this);
    this.link.acknowledgeNow(this.env.nowMs());
    this.close();
  }

  isOpen(name: string): boolean {
    return name === DIAL_LANE || this.#board.isOpen(name);
  }

  deliver(name: string, data: Uint8Array): boolean {
    if (name !== DIAL_LANE) return this.#board.deliver(name, this.peer, data);
    // An earlier message of this packet may have closed the link, and nobody would close a new pipe.
    if (this.closed) return true;
    const message = decode(DialMessage, data);
    if (message === undefined) this.drops.count('malformed');
    else if (message.type === 'goodbye') this.#toldGoodbye = true;
    else if (message.type === 'unused') this.#unusedThereAtMs = this.env.nowMs();
    // An end that never acknowledges must not make this one queue answers without bound.
    else if (this.#dialLane.pendingBytes < MAX_DIAL_PENDING_BYTES) this.line?.dialler.receive(message);
    return true;
  }

  get #mayRetire(): boolean {
    return this.#leases.size === 0 && this.env.nowMs() - this.#unusedThereAtMs < UNUSED_MS && this.link.settled;
  }

  #endCall(): void {
    this.call?.end();
    this.call = undefined;
  }
}
