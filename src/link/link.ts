// A link turns an unreliable datagram pipe into lanes of messages. It does no I/O and has no timer: its owner feeds it
// packets and the time, and may change the pipe underneath it.
import type { DropReason, Drops } from '../base/drops.js';
import type { ByteWriter } from '../wire/bytes.js';
import { decode, encode, struct, varint } from '../wire/codec.js';
import { Inbox, type Receiver } from './inbox.js';
import { MAX_PACKET_BYTES } from './limits.js';
import type { Outbox } from './outbox.js';
import { CONTROL, type Load, Outboxes } from './outboxes.js';
import {
  type Ack,
  ackBytes,
  type Delivery,
  type Frame,
  MAX_HEADER_BYTES,
  readPacket,
  SHORT_NUMBER_REACH,
  writePacket,
} from './packet.js';
import { ACK_DELAY_MS, ReceivedPackets } from './received.js';
import type { RoundTrip } from './round-trip.js';
import { SentPackets } from './sent.js';
import { Throttle } from './throttle.js';
import type { Uplink } from './uplink.js';

/** A busy link asks for an ack this often, to keep its round trip fresh. */
const PING_EVERY_MS = 200;
/** A new path is measured with a quick burst of pings. */
const PROBES = 6;
const PROBE_EVERY_MS = 15;
/** A slow heartbeat that goes unanswered is repeated sooner, since the path is probed until one is. */
const REPEAT_PING_MS = 2500;
const MAX_BACKOFF_MS = 1000;
const MAX_CONTROL_BYTES = 64 * 1024;
const EXPIRE_EVERY_MS = 1000;
const NO_LOAD: Load = { frames: [], reliable: [], paced: false };

/** The only control message: this end has opened the name that was bound with `serial`. */
const Opened = struct({ serial: varint() });

export interface LinkOwner {
  readonly drops: Drops;
  readonly uplink: Uplink;
  /** Shared by an owner's links, so that an idle one holds no buffer. */
  readonly scratch: ByteWriter;
  /** What the path adds to each packet, which counts towards the upload budget. Default 0. */
  readonly wrappingBytes?: number;
  /** `packet` is only lent. */
  transmit(packet: Uint8Array): void;
  /** Asks for a call to `poll`, soon but not from within this call. */
  wake(): void;
  isOpen(name: string): boolean;
  /** `data` is only lent. Returns false for a message that made no sense. */
  deliver(name: string, data: Uint8Array): boolean;
  /** Sees each packet that is sent or accepted. The frames are only lent. */
  carried?(isSent: boolean, packetBytes: number, frames: readonly Frame[]): void;
}

export class Link implements Receiver {
  heldBytes = 0;
  lastHeardMs: number;
  /** An idle link sends a packet this often, and each is answered. */
  heartbeatMs = 1000;
  /** Then the other end's heartbeat does for both, and a new path is measured with one ping. */
  isFrugal = false;
  /** When the first packet that wants an ack was sent, of those since the last ack came. It shows a dead path. */
  unackedSinceMs = Infinity;
  readonly #owner: LinkOwner;
  readonly #outboxes: Outboxes;
  readonly #inboxes: (Inbox | undefined)[] = [];
  readonly #received = new ReceivedPackets();
  readonly #sent = new SentPackets();
  readonly #throttle = new Throttle();
  #nextNumber: number;
  #expireAtMs = 0;
  #lastPingMs = -Infinity;
  #firstUnansweredMs = Infinity;
  #probesLeft = 0;

  constructor(owner: LinkOwner, nowMs: number, firstNumber = 0) {
    this.#owner = owner;
    this.lastHeardMs = nowMs;
    this.#nextNumber = firstNumber;
    this.#outboxes = new Outboxes(() => owner.wake());
    this.#inboxes[0] = new Inbox(CONTROL, 0, this);
    this.#inboxes[0].open();
  }

  get roundTrip(): RoundTrip {
    return this.#sent.roundTrip;
  }

  /** The share of the other end's recent packets that did not arrive. */
  get loss(): number {
    return this.#received.loss;
  }

  /** Whether all that can be delivered has been acknowledged. */
  get settled(): boolean {
    return this.#outboxes.settled;
  }

  get pendingBytes(): number {
    return this.#outboxes.pendingBytes;
  }

  /** When `poll` next has something to do, unless `wake` is called first. */
  get dueMs(): number {
    const resendAtMs = this.#sent.nextExpiryMs(this.#resendAfterMs);
    return Math.min(this.#received.ackDueMs, this.#pingDueMs, this.#throttle.dueMs, resendAtMs);
  }

  /** Undefined when all lanes are in use. */
  addLane(name: string, delivery: Delivery, priority: number): Outbox | undefined {
    return this.#outboxes.add(name, delivery, priority);
  }

  nameOf(lane: number, isSent: boolean): string | undefined {
    return (isSent ? this.#outboxes.at(lane) : this.#inboxes[lane])?.binding.name;
  }

  /** Delivers what was waiting for this name, and lets the other end send the rest. */
  nameOpened(name: string): void {
    for (const inbox of this.#inboxes) if (inbox?.binding.name === name) this.#open(inbox);
  }

  pathChanged(): void {
    this.#sent.retimeFrom(this.#nextNumber);
    this.#throttle.restart();
    this.#probesLeft = PROBES;
    this.#owner.wake();
  }

  /** Returns whether the packet was a well-formed one. */
  receive(bytes: Uint8Array, nowMs: number): boolean {
    if (bytes.length > MAX_PACKET_BYTES) return this.drop('oversized');
    const packet = readPacket(bytes, this.#received.newest, this.#nextNumber - 1);
    if (packet === undefined) return this.drop('malformed');
    if (!this.#received.isNew(packet.number)) return this.drop('duplicate');
    let refusal: DropReason | undefined;
    let carriedReliable = false;
    for (const frame of packet.frames) {
      const inbox = this.#inboxFor(frame, packet.number);
      const reason = inbox ? inbox.accept(frame, packet.number, nowMs) : 'unexpected';
      carriedReliable ||= inbox?.reliable ?? false;
      // An unreliable message that finds no room is simply lost, and is no reason to refuse its neighbours.
      if (reason === 'overLimit' && !inbox?.reliable) this.drop(reason);
      else refusal ??= reason;
    }
    // Without an ack, whatever was reliable in a refused packet comes again.
    if (refusal !== undefined) return this.drop(refusal);
    this.#owner.carried?.(false, bytes.length, packet.frames);
    this.#received.arrive(packet.number, nowMs);
    this.lastHeardMs = nowMs;
    this.#firstUnansweredMs = Infinity;
    if (packet.ack) {
      this.unackedSinceMs = Infinity;
      this.#sent.acknowledge(packet.ack, nowMs);
      // The room that one lane's ack has made may be what another lane was waiting for.
      if (this.#outboxes.anyAwake) this.#owner.wake();
    }
    if (packet.wantsAck) this.#received.owe(packet.number, bytes.length, carriedReliable, nowMs);
    if (this.#received.ackIsFull) this.acknowledgeNow(nowMs);
    return true;
  }

  deliver(name: string, data: Uint8Array): boolean {
    if (name !== CONTROL.name) return this.#owner.deliver(name, data);
    const message = decode(Opened, data);
    if (message === undefined) return this.drop('malformed');
    this.#outboxes.opened(message.serial);
    return true;
  }

  /** Sends everything that is due. */
  poll(nowMs: number): void {
    this.#sent.expire(this.#resendAfterMs, nowMs);
    if (this.heldBytes > 0 && nowMs >= this.#expireAtMs) {
      this.#expireAtMs = nowMs + EXPIRE_EVERY_MS;
      for (const inbox of this.#inboxes) inbox?.expire(nowMs);
    }
    for (;;) {
      const ack = this.#received.owedAck(nowMs);
      const roomBytes = MAX_PACKET_BYTES - MAX_HEADER_BYTES - (ack ? ackBytes(ack) : 0);
      const leave = this.#throttle.leave(this.#owner.uplink, nowMs);
      const load = this.#outboxes.load(roomBytes, leave, nowMs);
      // A full fragment leaves no room for a long ack, which then goes ahead of it.
      const isInTheWay = ack && this.#outboxes.hasMore && leave.mayPace;
      if (!load && !isInTheWay && nowMs < Math.min(this.#received.ackDueMs, this.#pingDueMs)) break;
      this.#transmit(ack, load ?? NO_LOAD, nowMs);
    }
    this.#throttle.stopped(this.#outboxes.hasMore, nowMs);
  }

  acknowledgeNow(nowMs: number): void {
    const ack = this.#received.owedAck(nowMs);
    if (ack) this.#transmit(ack, NO_LOAD, nowMs);
  }

  drop(reason: DropReason): false {
    this.#owner.drops.count(reason);
    return false;
  }

  get #pingDueMs(): number {
    if (this.isFrugal && this.#probesLeft < PROBES) {
      const waitMs = this.unackedSinceMs < Infinity ? Math.min(this.heartbeatMs, REPEAT_PING_MS) : this.heartbeatMs;
      return Math.max(this.#lastPingMs, this.lastHeardMs) + waitMs;
    }
    return this.#lastPingMs + (this.#probesLeft > 0 ? PROBE_EVERY_MS : this.heartbeatMs);
  }

  /** Resends slow down as a silence lengthens, and are prompt again with the first packet that is heard. */
  get #resendAfterMs(): number {
    const backoffMs = Math.min(MAX_BACKOFF_MS, (this.#lastPingMs - this.#firstUnansweredMs) / 2);
    return Math.max(this.roundTrip.timeoutMs + ACK_DELAY_MS, backoffMs);
  }

  #transmit(ack: Ack | undefined, { frames, reliable, paced }: Load, nowMs: number): void {
    const { scratch: writer, uplink, wrappingBytes = 0 } = this.#owner;
    const number = this.#nextNumber++;
    const pingRides = frames.length > 0 && nowMs >= this.#lastPingMs + PING_EVERY_MS;
    const wantsAck = paced || reliable.length > 0 || pingRides || nowMs >= this.#pingDueMs;
    writer.length = 0;
    writePacket(writer, { number, wantsAck, ack, frames }, number - this.#sent.newestAcked > SHORT_NUMBER_REACH);
    if (ack) this.#received.ackSent();
    const bytes = writer.length + wrappingBytes;
    const flight = paced ? this.#throttle.send(bytes, this.roundTrip, uplink, nowMs) : undefined;
    if (frames.length === 0) uplink.spendOnAck(bytes, nowMs);
    else if (!paced) uplink.spendUrgent(bytes, nowMs);
    if (wantsAck) {
      this.#sent.add(number, reliable, flight, nowMs);
      this.#lastPingMs = nowMs;
      this.unackedSinceMs = Math.min(this.unackedSinceMs, nowMs);
      this.#firstUnansweredMs = Math.min(this.#firstUnansweredMs, nowMs);
      if (this.#probesLeft > 0) this.#probesLeft--;
    }
    this.#owner.carried?.(true, writer.length, frames);
    this.#owner.transmit(writer.view());
  }

  #inboxFor({ lane, binding }: Frame, packet: number): Inbox | undefined {
    const bound = this.#inboxes[lane];
    if (binding === undefined) return bound && packet >= bound.firstPacket ? bound : undefined;
    if (lane === 0 || binding.name === CONTROL.name) return undefined;
    if (bound && binding.serial <= bound.binding.serial)
      return binding.serial === bound.binding.serial ? bound : undefined;
    bound?.discard();
    const inbox = (this.#inboxes[lane] = new Inbox(binding, packet, this));
    if (this.#owner.isOpen(binding.name)) this.#open(inbox);
    return inbox;
  }

  #open(inbox: Inbox): void {
    if (inbox.opened) return;
    // A peer that binds lanes without end and acknowledges nothing must not grow this queue.
    if (this.#outboxes.control.pendingBytes < MAX_CONTROL_BYTES) {
      this.#outboxes.control.push(encode(Opened, { serial: inbox.binding.serial }));
    }
    inbox.open();
  }
}
