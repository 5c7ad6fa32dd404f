// Getting a pipe for one link. Signals travel sealed on the link itself, which is relayed meanwhile. They hold the
// fingerprints of a WebRTC pipe's keys, so that pipe is bound to both certificates.
import type { Env, Pipe, Transport } from '../base/env.js';
import type { Rations } from '../base/rations.js';
import type { TokenBucket } from '../base/token-bucket.js';
import { text, union, type ValueOf, varint } from '../wire/codec.js';
import type { PeerId } from '../wire/hub-protocol.js';
import type { IceServers } from './ice.js';

const DIAL_TIMEOUT_MS = 10_000;
/** A page can make only so many connections in its life, so each failure waits four times as long. */
const FIRST_REDIAL_MS = 5000;
const LONGEST_REDIAL_MS = 600_000;
/** A pipe that worked has probably died of a change of address, which a new dial mends. */
const REDIAL_AFTER_LOSS_MS = 1250;
/** A pipe that lasted this long proves that dialling is worth it, so the waits start over. */
const PROVEN_PIPE_MS = 20_000;
const MAX_SIGNALS_PER_DIAL = 64;

export const DialMessage = union({
  signal: { attempt: varint(), text: text(16 * 1024) },
  /** This end makes no direct connections. */
  decline: {},
  /** This end is closing the link. */
  goodbye: {},
  /** This end has no use for the link. The other closes it if it has none either. */
  unused: {},
});
export type DialMessage = ValueOf<typeof DialMessage>;

export interface DiallerParts {
  readonly env: Env;
  readonly ice: IceServers;
  readonly options: { readonly relayOnly: boolean };
  readonly dialBudget: TokenBucket;
  /** The other end can ask for any number of dials, and must not use up the budget of all. */
  readonly dialShares: Rations;
}

export interface DiallerOwner {
  readonly peer: PeerId;
  tell(message: DialMessage): void;
  pipeChanged(): void;
  datagram(datagram: Uint8Array): void;
}

interface Attempt {
  /** Undefined until the servers are known. Signals wait meanwhile. */
  pipe: Pipe | undefined;
  readonly early: string[];
  signalsLeft: number;
}

export class Dialler {
  /** The pipe, once it is open. */
  pipe: Pipe | undefined;
  /** False until the first attempt has succeeded or failed. */
  settled = false;
  dueMs = Infinity;
  readonly #parts: DiallerParts;
  readonly #owner: DiallerOwner;
  /** Only one end offers, so that two dials never cross. */
  readonly #role: 'offer' | 'answer';
  readonly #transport: Transport | undefined;
  #attempt: Attempt | undefined;
  #number = 0;
  #redialMs = FIRST_REDIAL_MS;
  #openedAtMs = 0;
  #hasLostPipe = false;

  constructor(parts: DiallerParts, owner: DiallerOwner, role: 'offer' | 'answer', transport: Transport | undefined) {
    this.#parts = parts;
    this.#owner = owner;
    this.#role = role;
    this.#transport = transport;
    if (transport === undefined) this.settled = true;
    else if (role === 'offer') this.dueMs = -Infinity;
  }

  receive(message: Exclude<DialMessage, { type: 'goodbye' | 'unused' }>): void {
    if (message.type === 'decline' || this.#transport === undefined) return this.#giveUp();
    if (this.#role === 'answer' && message.attempt > this.#number) void this.#dial(this.#transport, message.attempt);
    const attempt = this.#attempt;
    if (message.attempt !== this.#number || attempt === undefined || attempt.signalsLeft-- <= 0) return;
    if (attempt.pipe) attempt.pipe.signal(message.text);
    else attempt.early.push(message.text);
  }

  poll(nowMs: number): void {
    if (nowMs < this.dueMs) return;
    if (this.#attempt) this.fail();
    else void this.#dial(this.#transport!, this.#number + 1);
  }

  /** Drops the pipe, and tries again later. */
  fail(): void {
    const nowMs = this.#parts.env.nowMs();
    if (this.pipe) {
      if (!this.#hasLostPipe || nowMs - this.#openedAtMs > PROVEN_PIPE_MS) this.#redialMs = REDIAL_AFTER_LOSS_MS;
      this.#hasLostPipe = true;
    }
    this.#giveUp();
    if (this.#role === 'offer') this.dueMs = nowMs + this.#redialMs;
    this.#redialMs = Math.min(4 * this.#redialMs, LONGEST_REDIAL_MS);
  }

  close(): void {
    this.#attempt?.pipe?.close();
    this.#attempt = this.pipe = undefined;
    this.dueMs = Infinity;
  }

  #giveUp(): void {
    this.close();
    this.settled = true;
    this.#owner.pipeChanged();
  }

  async #dial(transport: Transport, number: number): Promise<void> {
    const { env, ice, options, dialBudget, dialShares } = this.#parts;
    if (this.pipe) this.#giveUp();
    else this.close();
    this.#number = number;
    if (!dialShares.take(this.#owner.peer, env.nowMs())) return this.fail();
    if (transport === 'webrtc' && !dialBudget.take(1, env.nowMs())) return this.fail();
    const attempt: Attempt = (this.#attempt = { pipe: undefined, early: [], signalsLeft: MAX_SIGNALS_PER_DIAL });
    this.dueMs = env.nowMs() + DIAL_TIMEOUT_MS;
    const iceServers = await ice.servers();
    if (this.#attempt !== attempt) return;
    attempt.pipe = env.dial(
      { transport, role: this.#role, iceServers, relayOnly: options.relayOnly },
      {
        signal: (text) => this.#owner.tell({ type: 'signal', attempt: number, text }),
        open: () => {
          this.pipe = attempt.pipe;
          this.#openedAtMs = env.nowMs();
          this.dueMs = Infinity;
          this.settled = true;
          this.#owner.pipeChanged();
        },
        datagram: (datagram) => this.#owner.datagram(datagram),
        close: () => this.fail(),
      },
    );
    for (const text of attempt.early.splice(0)) attempt.pipe?.signal(text);
    if (attempt.pipe) return;
    this.#owner.tell({ type: 'decline' });
    this.#giveUp();
  }
}
