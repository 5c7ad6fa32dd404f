// A socket to the hub that comes back by itself. It notices silence, and retries with backoff.
import { Alarm, SLEPT_MS } from '../base/alarm.js';
import type { Drops } from '../base/drops.js';
import type { Env, Socket } from '../base/env.js';
import { decode, encodeBriefly } from '../wire/codec.js';
import { FromHub, HUB_SILENCE_MS, ToHub } from '../wire/hub-protocol.js';

const GREETING_TIMEOUT_MS = 8000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;
/** With two round trips more, how long the hub may take to answer a prod. */
const PROD_SLACK_MS = 300;

export interface SocketOwner {
  message(message: FromHub): void;
  /** The socket is gone, and another will be tried. */
  lost(): void;
}

export class HubSocket {
  /** How many sockets have been opened. */
  attempts = 0;
  current: Socket | undefined;
  readonly #env: Env;
  readonly #drops: Drops;
  readonly #owner: SocketOwner;
  readonly #alarm: Alarm;
  /** Opened beside a socket that has gone quiet. Whichever of the two is heard first is kept. */
  #spare: Socket | undefined;
  #established = false;
  #heardAtMs = 0;
  #proddedAtMs = -Infinity;
  #spareAtMs = -Infinity;
  #deadlineMs = 0;
  #retryMs = FIRST_RETRY_MS;

  constructor(env: Env, drops: Drops, owner: SocketOwner) {
    this.#env = env;
    this.#drops = drops;
    this.#owner = owner;
    this.#alarm = new Alarm(env, (lateMs) => this.#checkDeadline(lateMs));
  }

  connect(socket = this.#open()): void {
    this.current = socket;
    this.attempts++;
    this.#setDeadline(GREETING_TIMEOUT_MS);
  }

  /** Until this is called the deadline stands, so a server that talks and never welcomes runs out of time. */
  establish(): void {
    this.#established = true;
    this.#retryMs = FIRST_RETRY_MS;
    this.#setDeadline(HUB_SILENCE_MS);
  }

  send(message: ToHub): void {
    this.current?.send(encodeBriefly(ToHub, message));
  }

  /** When a machine's address changes, its socket dies without a sign. Links notice first, and call this repeatedly. */
  doubt(roundTripMs: number): void {
    const nowMs = this.#env.nowMs();
    const patienceMs = PROD_SLACK_MS + 2 * roundTripMs;
    if (!this.#established || nowMs - this.#heardAtMs < patienceMs) return;
    if (this.#proddedAtMs < this.#heardAtMs) {
      this.#proddedAtMs = nowMs;
      this.send({ type: 'prod' });
    } else if (nowMs - Math.max(this.#proddedAtMs, this.#spareAtMs + (this.#spare ? patienceMs : 0)) > patienceMs) {
      this.#spareAtMs = nowMs;
      this.#spare?.close();
      this.#spare = this.#open();
    }
  }

  lose(): void {
    this.close();
    // Spread out, so that a restarted hub is not met by all its peers at once.
    this.#setDeadline(this.#retryMs * (1 + this.#env.randomBytes(1)[0]! / 256));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#owner.lost();
  }

  close(): void {
    this.#alarm.stop();
    this.current?.close();
    this.#spare?.close();
    this.current = this.#spare = undefined;
    this.#established = false;
  }

  #open(): Socket {
    const socket: Socket = this.#env.openHubSocket({
      message: (bytes) => this.#receive(socket, bytes),
      close: () => (socket === this.current ? this.lose() : (this.#spare = undefined)),
    });
    return socket;
  }

  #receive(socket: Socket, bytes: Uint8Array): void {
    const spare = this.#spare;
    this.#spare = undefined;
    if (socket === spare) {
      this.lose();
      this.connect(spare);
    } else spare?.close();
    const message = decode(FromHub, bytes);
    if (message === undefined) return this.#drops.count('malformed');
    this.#heardAtMs = this.#env.nowMs();
    if (this.#established) this.#setDeadline(HUB_SILENCE_MS);
    this.#owner.message(message);
  }

  #setDeadline(afterMs: number): void {
    this.#deadlineMs = this.#env.nowMs() + afterMs;
    this.#alarm.by(this.#deadlineMs);
  }

  #checkDeadline(lateMs: number): void {
    // After a sleep, what the hub sent meanwhile may still be waiting to be read.
    if (lateMs > SLEPT_MS && this.current) this.#setDeadline(GREETING_TIMEOUT_MS);
    else if (this.#env.nowMs() < this.#deadlineMs) this.#alarm.by(this.#deadlineMs);
    else if (this.current) this.lose();
    else this.connect();
  }
}
