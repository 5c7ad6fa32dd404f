// The receiving half of a lane: it joins fragments, and delivers messages as the lane's delivery promises.
import type { DropReason } from '../base/drops.js';
import { copyOf } from '../wire/bytes.js';
import {
  BACKLOG_BYTES,
  FRAGMENT_OVERHEAD_BYTES,
  LANE_WINDOW_MESSAGES,
  MAX_HELD_BYTES,
  MAX_UNRELIABLE_BYTES,
} from './limits.js';
import { type Binding, type Frame, isReliable } from './packet.js';

/** What the lanes of one link share. */
export interface Receiver {
  heldBytes: number;
  /** `data` is only lent. Returns false for a message that made no sense. */
  deliver(name: string, data: Uint8Array): boolean;
}

interface Assembly {
  readonly count: number;
  /** A map, so that memory follows what arrived and not what was announced. */
  readonly pieces: Map<number, Uint8Array>;
  chargeBytes: number;
  /** The packet that carried the last piece, which places the message among unnumbered ones. */
  packet: number;
}

export class Inbox {
  readonly binding: Binding;
  readonly reliable: boolean;
  /** Frames in earlier packets belong to an earlier use of the lane's number. */
  readonly firstPacket: number;
  readonly #receiver: Receiver;
  readonly #assemblies = new Map<number, Assembly>();
  /** Every reliable message below this number has been delivered, and so have those in `#deliveredAhead`. */
  #floor = 0;
  readonly #deliveredAhead = new Set<number>();
  #latestPacket = -1;
  /** Undefined once the name is open. */
  #backlog: Uint8Array[] | undefined = [];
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
    for (const data of backlog) {
      this.#charge(-chargeOf(data));
      this.#receiver.deliver(this.binding.name, data);
    }
  }

  discard(): void {
    this.#charge(-this.#heldBytes);
  }

  /** Returns why the frame was refused, if it was. */
  accept(frame: Frame, packet: number): DropReason | undefined {
    return this.reliable ? this.#acceptReliable(frame, packet) : this.#acceptUnreliable(frame, packet);
  }

  #acceptReliable(frame: Frame, packet: number): DropReason | undefined {
    const { sequence } = frame;
    if (sequence === undefined) return 'malformed';
    if (sequence < this.#floor || this.#deliveredAhead.has(sequence)) return undefined;
    if (this.#assemblies.get(sequence)?.pieces.has(frame.index)) return undefined;
    if (sequence > this.#floor + LANE_WINDOW_MESSAGES || !this.#hasRoomFor(frame.data)) return 'overLimit';
    const ordered = this.binding.delivery === 'ordered';
    if (frame.count === 1 && (!ordered || sequence === this.#floor) && !this.#assemblies.has(sequence)) {
      this.#deliverReliable(sequence, frame.data);
    } else if (!this.#addPiece(sequence, frame, packet)) return 'malformed';

    for (;;) {
      const next = ordered ? this.#floor : sequence;
      const whole = this.#takeWhole(next);
      if (whole === undefined) return undefined;
      this.#deliverReliable(next, whole);
    }
  }

  #deliverReliable(sequence: number, data: Uint8Array): void {
    if (sequence !== this.#floor) this.#deliveredAhead.add(sequence);
    else while (this.#deliveredAhead.delete(++this.#floor));
    this.#deliver(data);
  }

  #acceptUnreliable(frame: Frame, packet: number): DropReason | undefined {
    const { sequence } = frame;
    if (sequence === undefined) return this.#deliverUnreliable(frame.data, packet);
    // Missing pieces are never resent, so the oldest unfinished messages make way.
    const limitBytes = this.opened ? 2 * MAX_UNRELIABLE_BYTES : BACKLOG_BYTES;
    for (const oldest of this.#assemblies.keys()) {
      if (this.#heldBytes + chargeOf(frame.data) <= limitBytes) break;
      this.#forget(oldest);
    }
    if (!this.#hasRoomFor(frame.data)) return 'overLimit';
    if (!this.#addPiece(sequence, frame, packet)) return 'malformed';
    const lastPacket = this.#assemblies.get(sequence)!.packet;
    const whole = this.#takeWhole(sequence);
    return whole && this.#deliverUnreliable(whole, lastPacket);
  }

  #deliverUnreliable(data: Uint8Array, packet: number): DropReason | undefined {
    if (this.binding.delivery === 'latest') {
      if (packet < this.#latestPacket) return undefined;
      if (this.#backlog?.length) this.#charge(-chargeOf(this.#backlog.pop()!));
    }
    if (!this.opened && !this.#hasRoomFor(data)) return 'overLimit';
    // Only a message that made sense may make others stale.
    if (!this.#deliver(data)) return 'malformed';
    this.#latestPacket = packet;
    return undefined;
  }

  #deliver(data: Uint8Array): boolean {
    if (this.#backlog === undefined) return this.#receiver.deliver(this.binding.name, data);
    this.#backlog.push(copyOf(data));
    this.#charge(chargeOf(data));
    return true;
  }

  #addPiece(sequence: number, { index, count, data }: Frame, packet: number): boolean {
    const assembly = this.#assemblies.get(sequence) ?? {
      count,
      pieces: new Map<number, Uint8Array>(),
      chargeBytes: 0,
      packet,
    };
    if (assembly.count !== count || assembly.pieces.has(index)) return false;
    this.#assemblies.set(sequence, assembly);
    assembly.pieces.set(index, copyOf(data));
    assembly.packet = Math.max(assembly.packet, packet);
    assembly.chargeBytes += chargeOf(data);
    this.#charge(chargeOf(data));
    return true;
  }

  #takeWhole(sequence: number): Uint8Array | undefined {
    const assembly = this.#assemblies.get(sequence);
    if (assembly === undefined || assembly.pieces.size < assembly.count) return undefined;
    this.#forget(sequence);
    const whole = new Uint8Array(assembly.chargeBytes - assembly.count * FRAGMENT_OVERHEAD_BYTES);
    for (let index = 0, offset = 0; index < assembly.count; index++) {
      const piece = assembly.pieces.get(index)!;
      whole.set(piece, offset);
      offset += piece.length;
    }
    return whole;
  }

  #forget(sequence: number): void {
    this.#charge(-this.#assemblies.get(sequence)!.chargeBytes);
    this.#assemblies.delete(sequence);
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
