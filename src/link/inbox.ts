// The receiving half of a lane: it joins fragments, and delivers messages as the lane's delivery promises.
import type { DropReason } from '../base/drops.js';
import { copyOf } from '../wire/bytes.js';
import { splitBatch } from './batch.js';
import {
  BACKLOG_BYTES,
  FRAGMENT_OVERHEAD_BYTES,
  LANE_WINDOW_MESSAGES,
  MAX_HELD_BYTES,
  MAX_UNRELIABLE_BYTES,
} from './limits.js';
import { type Binding, type Frame, isReliable } from './packet.js';

/** The fragments of a message leave together, so one that has had none for this long will stay unfinished. */
const UNFINISHED_MS = 3000;

/** What the lanes of one link share. */
export interface Receiver {
  heldBytes: number;
  /** `data` is only lent. Returns false for a message that made no sense. */
  deliver(name: string, data: Uint8Array): boolean;
  drop(reason: DropReason): void;
}

interface Whole {
  readonly data: Uint8Array;
  readonly batched: true | undefined;
}

interface Assembly {
  readonly batched: true | undefined;
  readonly count: number;
  /** A map, so that memory follows what arrived and not what was announced. */
  readonly pieces: Map<number, Uint8Array>;
  chargeBytes: number;
  /** The packet that carried the last piece, which places the message among unnumbered ones. */
  packet: number;
  grewAtMs: number;
}

export class Inbox {
  readonly binding: Binding;
  readonly reliable: boolean;
  /** Frames in earlier packets belong to an earlier use of the lane's number. */
  readonly firstPacket: number;
  readonly #receiver: Receiver;
  /** This and `#deliveredAhead` exist only while they hold something, to keep an idle lane small. */
  #assemblies: Map<number, Assembly> | undefined;
  /** Every reliable message below this number has been delivered, and so have those in `#deliveredAhead`. */
  #floor = 0;
  #deliveredAhead: Set<number> | undefined;
  #latestPacket = -1;
  /** Undefined once the name is open. */
  #backlog: Whole[] | undefined = [];
  #heldBytes = 0;

  constructor(binding: Binding, firstPacket: number, receiver: Receiver) {
    this.binding = binding;
    this.reliable = isReliable(binding.delivery);
    this.firstPacket = firstPacket;
    this.#receiver = receiver;
  }

  get opened(): boolean {
    return this.#backlog === undefined;
  }

  open(): void {
    const backlog = this.#backlog ?? [];
    this.#backlog = undefined;
    for (const whole of backlog) {
      this.#charge(-chargeOf(whole.data));
      this.#deliver(whole);
    }
  }

  /** Forgets unreliable messages whose missing fragments are not coming. */
  expire(nowMs: number): void {
    if (this.reliable || this.#assemblies === undefined) return;
    for (const [sequence, { grewAtMs }] of this.#assemblies)
      if (nowMs - grewAtMs > UNFINISHED_MS) this.#forget(sequence);
  }

  discard(): void {
    this.#charge(-this.#heldBytes);
    this.#receiver.heldBytes -= (this.#deliveredAhead?.size ?? 0) * FRAGMENT_OVERHEAD_BYTES;
  }

  /** Returns why the frame was refused, if it was. */
  accept(frame: Frame, packet: number, nowMs: number): DropReason | undefined {
    return this.reliable ? this.#acceptReliable(frame, packet, nowMs) : this.#acceptUnreliable(frame, packet, nowMs);
  }

  #acceptReliable(frame: Frame, packet: number, nowMs: number): DropReason | undefined {
    const { sequence } = frame;
    if (sequence === undefined) return 'malformed';
    if (sequence < this.#floor || this.#deliveredAhead?.has(sequence)) return undefined;
    if (this.#assemblies?.get(sequence)?.pieces.has(frame.index)) return undefined;
    if (sequence > this.#floor + LANE_WINDOW_MESSAGES || !this.#hasRoomFor(frame.data)) return 'overLimit';
    const ordered = this.binding.delivery === 'ordered';
    if (frame.count === 1 && (!ordered || sequence === this.#floor) && !this.#assemblies?.has(sequence)) {
      this.#deliverReliable(sequence, frame);
    } else if (!this.#addPiece(sequence, frame, packet, nowMs)) return 'malformed';

    for (;;) {
      const next = ordered ? this.#floor : sequence;
      const whole = this.#takeWhole(next);
      if (whole === undefined) return undefined;
      this.#deliverReliable(next, whole);
    }
  }

  #deliverReliable(sequence: number, whole: Whole): void {
    // The numbers are held too, though they are no part of the lane's backlog.
    const before = this.#deliveredAhead?.size ?? 0;
    if (sequence !== this.#floor) (this.#deliveredAhead ??= new Set()).add(sequence);
    else for (this.#floor++; this.#deliveredAhead?.delete(this.#floor);) this.#floor++;
    const after = this.#deliveredAhead?.size ?? 0;
    this.#receiver.heldBytes += (after - before) * FRAGMENT_OVERHEAD_BYTES;
    if (after === 0) this.#deliveredAhead = undefined;
    this.#deliver(whole);
  }

  #acceptUnreliable(frame: Frame, packet: number, nowMs: number): DropReason | undefined {
    const { sequence } = frame;
    if (frame.batched) return 'malformed';
    if (sequence === undefined) return this.#deliverUnreliable(frame, packet);
    // Missing pieces are never resent, so the oldest unfinished messages make way.
    const limitBytes = this.opened ? 2 * MAX_UNRELIABLE_BYTES : BACKLOG_BYTES;
    for (const oldest of this.#assemblies?.keys() ?? []) {
      if (this.#heldBytes + chargeOf(frame.data) <= limitBytes) break;
      this.#forget(oldest);
    }
    if (!this.#hasRoomFor(frame.data)) return 'overLimit';
    if (!this.#addPiece(sequence, frame, packet, nowMs)) return 'malformed';
    const lastPacket = this.#assemblies!.get(sequence)!.packet;
    const whole = this.#takeWhole(sequence);
    // Whatever followed the last piece in its packet is newer, and has been delivered if that packet came earlier.
    return whole && this.#deliverUnreliable(whole, lastPacket === packet ? packet : lastPacket - 0.5);
  }

  #deliverUnreliable(whole: Whole, packet: number): DropReason | undefined {
    if (this.binding.delivery === 'latest') {
      if (packet < this.#latestPacket) return undefined;
      if (this.#backlog?.length) this.#charge(-chargeOf(this.#backlog.pop()!.data));
    }
    if (!this.opened && !this.#hasRoomFor(whole.data)) return 'overLimit';
    // Only a message that made sense may make others stale.
    if (!this.#deliver(whole)) return 'malformed';
    this.#latestPacket = packet;
    return undefined;
  }

  #deliver({ data, batched }: Whole): boolean {
    const { name } = this.binding;
    if (this.#backlog) {
      this.#backlog.push({ data: copyOf(data), batched });
      this.#charge(chargeOf(data));
    } else if (!batched) return this.#receiver.deliver(name, data);
    else if (!splitBatch(data, (message) => this.#receiver.deliver(name, message))) this.#receiver.drop('malformed');
    return true;
  }

  #addPiece(sequence: number, { index, count, batched, data }: Frame, packet: number, nowMs: number): boolean {
    const assembly = this.#assemblies?.get(sequence) ?? {
      batched,
      grewAtMs: nowMs,
      count,
      pieces: new Map<number, Uint8Array>(),
      chargeBytes: 0,
      packet,
    };
    if (assembly.count !== count || assembly.pieces.has(index)) return false;
    (this.#assemblies ??= new Map()).set(sequence, assembly);
    assembly.grewAtMs = nowMs;
    assembly.pieces.set(index, copyOf(data));
    assembly.packet = Math.max(assembly.packet, packet);
    assembly.chargeBytes += chargeOf(data);
    this.#charge(chargeOf(data));
    return true;
  }

  #takeWhole(sequence: number): Whole | undefined {
    const assembly = this.#assemblies?.get(sequence);
    if (assembly === undefined || assembly.pieces.size < assembly.count) return undefined;
    this.#forget(sequence);
    const { batched } = assembly;
    if (assembly.count === 1) return { data: assembly.pieces.get(0)!, batched };
    const whole = new Uint8Array(assembly.chargeBytes - assembly.count * FRAGMENT_OVERHEAD_BYTES);
    for (let index = 0, offset = 0; index < assembly.count; index++) {
      const piece = assembly.pieces.get(index)!;
      whole.set(piece, offset);
      offset += piece.length;
    }
    return { data: whole, batched };
  }

  #forget(sequence: number): void {
    const assemblies = this.#assemblies!;
    this.#charge(-assemblies.get(sequence)!.chargeBytes);
    assemblies.delete(sequence);
    if (assemblies.size === 0) this.#assemblies = undefined;
  }

  #hasRoomFor(data: Uint8Array): boolean {
    const bytes = chargeOf(data);
    return (
      this.#receiver.heldBytes + bytes <= MAX_HELD_BYTES && (this.opened || this.#heldBytes + bytes <= BACKLOG_BYTES)
    );
  }

  #charge(bytes: number): void {
    this.#heldBytes += bytes;
    this.#receiver.heldBytes += bytes;
  }
}

function chargeOf(data: Uint8Array): number {
  return data.length + FRAGMENT_OVERHEAD_BYTES;
}
