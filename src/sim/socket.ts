// A simulated socket to the hub. Like TCP it loses nothing: a lost message comes late, and holds up those behind it.
import type { Socket, SocketEvents } from '../base/env.js';
import { Queue } from '../base/queue.js';
import { SHORT_LIVED } from '../base/slab.js';
import { decode } from '../wire/codec.js';
import { FromHub } from '../wire/hub-protocol.js';
import type { Machine } from './machine.js';
import type { SimNetwork } from './network.js';

const RESEND_SLACK_MS = 50;
const GIVE_UP_MS = 60_000;

interface Segment {
  /** Undefined for the end of the stream. */
  readonly message: Uint8Array | undefined;
  readonly sentAtMs: number;
  arrived: boolean;
  /** A relayed datagram that found the machine suspended. It is lost, like one that came directly. */
  missed: boolean;
}

export class SimSocket implements Socket {
  bufferedBytes = 0;
  events: SocketEvents | undefined;
  #other!: SimSocket;
  readonly #network: SimNetwork;
  readonly #machine: Machine;
  readonly #boundAt: number;
  readonly #segments = new Queue<Segment>();
  #closed = false;

  static pair(network: SimNetwork, a: Machine, b: Machine): [SimSocket, SimSocket] {
    const ends: [SimSocket, SimSocket] = [new SimSocket(network, a), new SimSocket(network, b)];
    ends[0].#other = ends[1];
    ends[1].#other = ends[0];
    return ends;
  }

  private constructor(network: SimNetwork, machine: Machine) {
    this.#network = network;
    this.#machine = machine;
    this.#boundAt = machine.address;
  }

  send(message: Uint8Array): void {
    if (!this.#closed) this.#enqueue(SHORT_LIVED.copyOf(message), this.#machine.upload(message.length, false));
  }

  close(): void {
    if (!this.#closed) this.#enqueue(undefined, 0);
    this.#closed = true;
  }

  #enqueue(message: Uint8Array | undefined, queuedMs: number): void {
    const segment = { message, sentAtMs: this.#network.scheduler.nowMs, arrived: false, missed: false };
    this.#segments.push(segment);
    this.bufferedBytes += message?.length ?? 0;
    this.#transmit(segment, queuedMs);
  }

  #transmit(segment: Segment, queuedMs: number): void {
    const { scheduler } = this.#network;
    const from = this.#machine;
    const to = this.#other.#machine;
    const waitedMs = scheduler.nowMs - segment.sentAtMs;
    const hasMoved = from.address !== this.#boundAt || to.address !== this.#other.#boundAt;
    if (from.crashed || to.crashed || hasMoved || waitedMs > GIVE_UP_MS) return;
    const conditions = this.#network.conditions(from, to);
    const delayMs = queuedMs + this.#network.transitMs(from, to, conditions);
    if (delayMs === Infinity) {
      scheduler.after(queuedMs + Math.max(conditions.rttMs + RESEND_SLACK_MS, waitedMs / 4), () =>
        this.#transmit(segment, 0),
      );
    } else {
      scheduler.after(delayMs, () => {
        segment.arrived = true;
        segment.missed =
          !to.running && segment.message !== undefined && decode(FromHub, segment.message)?.type === 'relay';
        // A frozen machine reads its socket when it wakes.
        to.soon(() => this.#deliver());
      });
    }
  }

  #deliver(): void {
    if (!this.#segments.at(0)?.arrived) return;
    const other = this.#other;
    const { message, missed } = this.#segments.shift()!;
    // One message an event, so that promises settle between two as they would on a real socket.
    if (this.#segments.at(0)?.arrived) other.#machine.soon(() => this.#deliver());
    this.bufferedBytes -= message?.length ?? 0;
    if (other.#closed || missed) return;
    if (message === undefined) {
      other.#closed = true;
      other.events?.close();
    } else {
      other.#machine.traffic.bytesReceived += message.length;
      other.events?.message(message);
    }
  }
}
