// A simulated machine: its own clock, random numbers and uplink, and the ways in which it can stop.
import type { Cancel, Clock } from '../base/env.js';
import type { Random } from '../base/random.js';
import type { Event, Scheduler } from './scheduler.js';
import type { Traffic } from './types.js';

const MAX_QUEUE_MS = 1000;

export class Machine implements Clock {
  /** The number that a `Network` function knows it by; -1 for the hub. */
  readonly index: number;
  readonly random: Random;
  readonly traffic: Traffic = { bytesSent: 0, packetsSent: 0, bytesReceived: 0 };
  /** Machines reach each other only on the same island. The hub is on 0. */
  island = 0;
  readonly blocked = new Set<Machine>();
  /** Counts changes of address. Pipes and sockets work only at the one that they were made at. */
  address = 0;
  crashed = false;
  /** They outlive a crash, since other machines' pipes lead to them, and must not keep a whole peer in memory. */
  readonly pipes = new Set<{ unplug(): void }>();
  readonly #scheduler: Scheduler;
  readonly #clockRate: number;
  readonly #clockOffsetMs: number;
  #uploadBytesPerMs: number;
  #uplinkFreeAtMs = 0;
  #wakesAtMs = 0;

  constructor(scheduler: Scheduler, index: number, random: Random, clockDrift: number, uploadBytesPerSecond: number) {
    this.#scheduler = scheduler;
    this.index = index;
    this.random = random;
    this.#clockRate = 1 + clockDrift;
    this.#clockOffsetMs = random.below(100_000);
    this.#uploadBytesPerMs = uploadBytesPerSecond / 1000;
  }

  get running(): boolean {
    return !this.crashed && this.#scheduler.nowMs >= this.#wakesAtMs;
  }

  nowMs(): number {
    return this.#clockOffsetMs + this.#scheduler.nowMs * this.#clockRate;
  }

  after(delayMs: number, run: () => void): Cancel {
    let event: Event;
    const fire = (): void => {
      if (this.running) run();
      else if (!this.crashed) event = this.#scheduler.after(this.#wakesAtMs - this.#scheduler.nowMs, fire);
    };
    // A microsecond more, so that rounding never lets a timer fire before its time on this clock.
    event = this.#scheduler.after(delayMs > 0 ? delayMs / this.#clockRate + 0.001 : 0, fire);
    return () => (event.run = undefined);
  }

  soon(run: () => void): void {
    this.after(0, run);
  }

  crash(): void {
    this.crashed = true;
    for (const pipe of this.pipes) pipe.unplug();
  }

  suspend(ms: number): void {
    this.#wakesAtMs = Math.max(this.#wakesAtMs, this.#scheduler.nowMs + ms);
  }

  /** What is already queued leaves when it would have. */
  setUpload(bytesPerSecond: number): void {
    this.#uploadBytesPerMs = bytesPerSecond / 1000;
  }

  /** Counts a packet, and returns how long it takes to leave; Infinity if it may be dropped and the queue is full. */
  upload(bytes: number, mayDrop: boolean): number {
    this.traffic.bytesSent += bytes;
    this.traffic.packetsSent++;
    const { nowMs } = this.#scheduler;
    if (mayDrop && this.#uplinkFreeAtMs - nowMs > MAX_QUEUE_MS) return Infinity;
    this.#uplinkFreeAtMs = Math.max(nowMs, this.#uplinkFreeAtMs) + bytes / this.#uploadBytesPerMs;
    return this.#uplinkFreeAtMs - nowMs;
  }
}
