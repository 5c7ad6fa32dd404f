// A simulated direct connection. Opening one costs its signalling, and then three round trips.
import { MAX_DATAGRAM_BYTES, type Pipe, type PipeEvents } from '../base/env.js';
import { invariant } from '../base/errors.js';
import { SHORT_LIVED } from '../base/slab.js';
import type { Machine } from './machine.js';
import type { SimNetwork } from './network.js';

/** About the size of a WebRTC description with a few candidates. */
const SIGNAL_LENGTH = 700;
const HANDSHAKE_FLIGHTS = 6;
const HANDSHAKE_RESEND_MS = 100;

/** Lets a pipe find the one whose signal it was given, as an address would. */
export class PipeDirectory {
  readonly waiting = new Map<number, SimPipe>();
  nextAddress = 0;
}

export class SimPipe implements Pipe {
  readonly viaTurn = false;
  readonly #network: SimNetwork;
  readonly #directory: PipeDirectory;
  readonly #machine: Machine;
  readonly #role: 'offer' | 'answer';
  readonly #address: number;
  readonly #boundAt: number;
  #events: PipeEvents | undefined;
  #other: SimPipe | undefined;
  #state: 'dialling' | 'open' | 'closed' = 'dialling';

  constructor(
    network: SimNetwork,
    directory: PipeDirectory,
    machine: Machine,
    role: 'offer' | 'answer',
    events: PipeEvents,
  ) {
    this.#network = network;
    this.#directory = directory;
    this.#machine = machine;
    this.#boundAt = machine.address;
    this.#role = role;
    this.#events = events;
    this.#address = directory.nextAddress++;
    directory.waiting.set(this.#address, this);
    machine.pipes.add(this);
    if (role === 'offer') this.#describe();
  }

  signal(text: string): void {
    const other = this.#directory.waiting.get(Number(text));
    if (other === undefined || this.#other !== undefined) return;
    this.#other = other;
    if (this.#role === 'answer') this.#describe();
    else this.#shakeHands(1);
  }

  send(datagram: Uint8Array): void {
    invariant(datagram.length <= MAX_DATAGRAM_BYTES, 'a datagram is too large for its pipe');
    const other = this.#other;
    if (this.#state !== 'open' || other === undefined || this.#hasMoved || other.#hasMoved) return;
    const copy = SHORT_LIVED.copyOf(datagram);
    this.#network.sendDatagram(this.#machine, other.#machine, copy.length, () => {
      other.#open();
      if (other.#state === 'open') other.#events?.datagram(copy);
    });
  }

  close(): void {
    this.#state = 'closed';
    this.#directory.waiting.delete(this.#address);
    this.unplug();
  }

  unplug(): void {
    this.#events = undefined;
    this.#machine.pipes.delete(this);
  }

  get #hasMoved(): boolean {
    return this.#machine.address !== this.#boundAt;
  }

  #describe(): void {
    this.#machine.soon(() => {
      if (this.#state === 'dialling') this.#events?.signal(String(this.#address).padEnd(SIGNAL_LENGTH));
    });
  }

  #shakeHands(flight: number): void {
    const other = this.#other;
    if (this.#state === 'closed' || other === undefined || this.#hasMoved || other.#hasMoved) return;
    const [from, to] = [this.#machine, other.#machine];
    const conditions = this.#network.conditions(from, to);
    const delayMs = this.#network.transitMs(from, to, conditions);
    if (delayMs === Infinity) from.after(conditions.rttMs + HANDSHAKE_RESEND_MS, () => this.#shakeHands(flight));
    else {
      this.#network.scheduler.after(delayMs, () =>
        to.soon(() => {
          if (flight < HANDSHAKE_FLIGHTS) other.#shakeHands(flight + 1);
          if (flight >= HANDSHAKE_FLIGHTS - 1) other.#open();
        }),
      );
    }
  }

  #open(): void {
    if (this.#state !== 'dialling') return;
    this.#state = 'open';
    this.#directory.waiting.delete(this.#address);
    this.#events?.open();
  }
}
