// One socket to the hub, and the peer behind it once that has said hello.
import { CONGESTED_BYTES, type HubEnv, type Socket } from '../base/env.js';
import { toHex } from '../base/hex.js';
import { TokenBucket } from '../base/token-bucket.js';
import { encodeBriefly } from '../wire/codec.js';
import { FromHub, type PeerId } from '../wire/hub-protocol.js';
import type { Holder } from './authority.js';
import type { Share } from './shares.js';

/** A peer that lets this much pile up is not reading. */
const STUCK_BYTES = 2 * 1024 * 1024;

export class Session {
  /** Where the socket comes from; undefined for the hub's own machine. */
  readonly address: string | undefined;
  /** What the player must sign. */
  readonly nonce: string;
  saidHello = false;
  /** Undefined until the peer has been welcomed. */
  holder: Holder | undefined;
  /** Of the key that signed its certificate. */
  hubKey = '';
  renewAtMs = Infinity;
  incarnation = 0;
  attempt = 0;
  lastHeardMs: number;
  closed = false;
  /** Its player lacks a product key, and may only see to that. */
  isConfined = false;
  /** It has offered to open rooms on demand. */
  isServer = false;
  /** Takes the answer to a proof of work, while one is owed. Undefined means that none will come. */
  worked: ((answer: number | undefined) => void) | undefined;
  addressShare: Share | undefined;
  playerShare: Share | undefined;
  /** Everything but relayed packets, pongs and a server's bookkeeping. */
  readonly requests = new TokenBucket(50, 500);
  relayed: TokenBucket | undefined;
  /** Since the host was last told. */
  relayedBytes = 0;
  readonly #env: HubEnv;
  readonly #socket: Socket;
  #introductions: TokenBucket | undefined;
  #openings: TokenBucket | undefined;
  #stuck = false;

  constructor(env: HubEnv, socket: Socket, address: string | undefined) {
    this.#env = env;
    this.#socket = socket;
    this.address = address;
    this.nonce = toHex(env.randomBytes(16));
    this.lastHeardMs = env.nowMs();
  }

  get id(): PeerId {
    return this.holder?.id ?? '';
  }

  get congested(): boolean {
    return this.#socket.bufferedBytes > CONGESTED_BYTES;
  }

  /** Stays true, since a stream from which a message was left out must not go on. */
  get stuck(): boolean {
    return (this.#stuck ||= this.#socket.bufferedBytes > STUCK_BYTES);
  }

  /** Whether this is a later socket of the same start of the peer. */
  isNewerThan(other: Pick<Session, 'incarnation' | 'attempt'>): boolean {
    return this.incarnation === other.incarnation && this.attempt > other.attempt;
  }

  /** Each room costs a server far more than asking for it costs this peer. */
  mayOpenRoom(): boolean {
    return (this.#openings ??= new TokenBucket(0.2, 10)).take(1, this.#env.nowMs());
  }

  /** Enough to signal for direct links, whatever the relay's load. */
  mayIntroduce(bytes: number): boolean {
    return (this.#introductions ??= new TokenBucket(512, 64 * 1024)).take(bytes, this.#env.nowMs());
  }

  send(message: FromHub): void {
    if (!this.closed) this.sendBytes(encodeBriefly(FromHub, message));
  }

  sendBytes(message: Uint8Array): void {
    if (!this.closed && !this.stuck) this.#socket.send(message);
  }

  close(): void {
    this.closed = true;
    this.worked?.(undefined);
    this.#socket.close();
  }
}
