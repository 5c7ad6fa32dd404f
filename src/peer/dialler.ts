// Getting a direct pipe for one link. Signals travel on the link itself, which the hub relays meanwhile.
import type { Env, Pipe } from '../base/env.js';
import type { TokenBucket } from '../base/token-bucket.js';
import { text, union, type ValueOf, varint } from '../wire/codec.js';

const DIAL_TIMEOUT_MS = 10_000;
/** A page can make only so many connections in its life, so each failure waits four times as long. */
const FIRST_REDIAL_MS = 5000;
const LONGEST_REDIAL_MS = 600_000;
/** A pipe that lasted this long proves that dialling is worth it, so the waits start over. */
const PROVEN_PIPE_MS = 60_000;
const MAX_SIGNALS_PER_DIAL = 64;

export const DialMessage = union({
  signal: { attempt: varint(), text: text(16 * 1024) },
  /** This end makes no direct connections. */
  decline: {},
  /** This end is closing the link. */
  goodbye: {},
});
export type DialMessage = ValueOf<typeof DialMessage>;

export interface DiallerOwner {
  readonly env: Env;
  readonly dialBudget: TokenBucket;
  tell(message: DialMessage): void;
  pipeChanged(): void;
  datagram(datagram: Uint8Array): void;
}

export class Dialler {
  /** The pipe, once it is open. */
  pipe: Pipe | undefined;
  /** False until the first attempt has succeeded or failed. */
  settled = false;
  dueMs = Infinity;
  readonly #owner: DiallerOwner;
  /** Only one end offers, so that two dials never cross. */
  readonly #role: 'offer' | 'answer';
  #dialling: Pipe | undefined;
  #attempt = 0;
  #signalsLeft = 0;
  #redialMs = FIRST_REDIAL_MS;
  #openedAtMs = 0;

  constructor(owner: DiallerOwner, role: 'offer' | 'answer') {
    this.#owner = owner;
    this.#role = role;
  }

  start(): void {
    if (this.#role === 'offer') this.#dial(this.#attempt + 1);
  }

  receive(message: Exclude<DialMessage, { type: 'goodbye' }>): void {
    if (message.type === 'decline') return this.#giveUp();
    if (this.#role === 'answer' && message.attempt > this.#attempt) this.#dial(message.attempt);
    if (message.attempt === this.#attempt && this.#signalsLeft-- > 0)
      (this.#dialling ?? this.pipe)?.signal(message.text);
  }

  poll(nowMs: number): void {
    if (nowMs < this.dueMs) return;
    if (this.#dialling) this.fail();
    else this.start();
  }

  /** Drops the pipe, and tries again later. */
  fail(): void {
    const nowMs = this.#owner.env.nowMs();
    if (this.pipe && nowMs - this.#openedAtMs > PROVEN_PIPE_MS) this.#redialMs = FIRST_REDIAL_MS;
    this.#giveUp();
    if (this.#role === 'offer') this.dueMs = nowMs + this.#redialMs;
    this.#redialMs = Math.min(4 * this.#redialMs, LONGEST_REDIAL_MS);
  }

  close(): void {
    (this.#dialling ?? this.pipe)?.close();
    this.#dialling = this.pipe = undefined;
    this.dueMs = Infinity;
  }

  #giveUp(): void {
    this.close();
    this.settled = true;
    this.#owner.pipeChanged();
  }

  #dial(attempt: number): void {
    const { env, dialBudget } = this.#owner;
    this.close();
    this.#attempt = attempt;
    this.#signalsLeft = MAX_SIGNALS_PER_DIAL;
    if (!dialBudget.take(1, env.nowMs())) return this.fail();
    this.#dialling = env.dial(
      { transport: 'webrtc', role: this.#role, iceServers: [], relayOnly: false },
      {
        signal: (text) => this.#owner.tell({ type: 'signal', attempt, text }),
        open: () => {
          this.pipe ??= this.#dialling;
          this.#openedAtMs = env.nowMs();
          this.#dialling = undefined;
          this.dueMs = Infinity;
          this.settled = true;
          this.#owner.pipeChanged();
        },
        datagram: (datagram) => this.#owner.datagram(datagram),
        close: () => this.fail(),
      },
    );
    if (this.#dialling) this.dueMs = env.nowMs() + DIAL_TIMEOUT_MS;
    else {
      this.#owner.tell({ type: 'decline' });
      this.#giveUp();
    }
  }
}
