// One run in its worker, kept in step with the page's clock. The worker computes only what it is asked for.
import { SCENES } from './catalog.js';
import type { Frame, Order } from './perform.js';
import { LONGEST_RUN_MS, type Run } from './run.js';

/** A machine that is further behind than this slows the run down, and does not hurry afterwards. */
const MAX_LAG_MS = 250;
/** The way to a shared moment is shown in strides of this length. */
const SEEK_STRIDE_MS = 2000;

export interface SessionListeners {
  frame(frame: Frame): void;
  failure(message: string): void;
}

export class Session {
  frame: Frame | undefined;
  readonly #worker = new Worker(new URL('worker.ts', import.meta.url), { type: 'module' });
  readonly #stepMs: number;
  readonly #seekToMs: number;
  readonly #crashes: number[] = [];
  #owedMs = 0;
  #isBusy = true;

  constructor(run: Run, seekToMs: number, listeners: SessionListeners) {
    this.#stepMs = SCENES[run.scene].stepMs;
    this.#seekToMs = seekToMs;
    this.#worker.onmessage = ({ data }: MessageEvent<Frame>) => {
      this.frame = data;
      this.#isBusy = false;
      this.#order();
      listeners.frame(data);
    };
    // A worker that cannot be loaded raises an event with no message.
    this.#worker.onerror = ({ message }) => listeners.failure(message || 'Its code could not be loaded.');
    this.#worker.postMessage(run);
  }

  get isBusy(): boolean {
    return this.#isBusy;
  }

  get isSeeking(): boolean {
    return (this.frame?.atMs ?? 0) < this.#seekToMs;
  }

  advance(realMs: number, speed: number): void {
    if (!this.frame || this.isSeeking) return;
    this.#owedMs = Math.min(this.#owedMs + realMs * speed, this.#stepMs + MAX_LAG_MS * speed);
    this.#order();
  }

  /** Forgets the time that it has not caught up with. */
  halt(): void {
    this.#owedMs = 0;
  }

  crash(peer: number): void {
    if (!this.frame || this.isSeeking) return;
    if (!this.#crashes.includes(peer)) this.#crashes.push(peer);
    this.#order();
  }

  end(): void {
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }

  #order(): void {
    const order = this.#isBusy ? undefined : this.#nextOrder(this.frame!.atMs);
    if (order === undefined) return;
    this.#isBusy = true;
    this.#worker.postMessage(order);
  }

  #nextOrder(atMs: number): Order | undefined {
    if (this.isSeeking) return { untilMs: Math.min(this.#seekToMs, atMs + SEEK_STRIDE_MS) };
    const crash = this.#crashes.shift();
    if (crash !== undefined) return { crash };
    const dueMs = Math.min(Math.floor(this.#owedMs / this.#stepMs) * this.#stepMs, LONGEST_RUN_MS - atMs);
    this.#owedMs -= dueMs;
    return dueMs > 0 ? { untilMs: atMs + dueMs } : undefined;
  }
}
