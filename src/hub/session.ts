// One socket to the hub, and the peer behind it once that has said hello.
import type { HubEnv, Socket } from '../base/env.js';
import { toHex } from '../base/hex.js';
import { TokenBucket } from '../base/token-bucket.js';
import { encode } from '../wire/codec.js';
import { FromHub, type PeerId } from '../wire/hub-protocol.js';
import type { Holder } from './authority.js';

/** A relayed packet is dropped rather than queued behind this much, since it would be stale. */
const CONGESTED_BYTES = 256 * 1024;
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
  renewAtMs = Infinity;
  incarnation = 0;
  attempt = 0;
  lastHeardMs: number;
  closed = false;
  /** Everything but relayed packets and pongs. */
  readonly requests = new TokenBucket(50, 500);
  readonly relayed: TokenBucket;
  /** Enough to signal for direct links, whatever the relay's load. */
  readonly introductions = new TokenBucket(512, 64 * 1024);
  readonly #openings = new TokenBucket(0.2, 10);
  readonly #env: HubEnv;
  readonly #socket: Socket;
  #stuck = false;

  constructor(env: HubEnv, socket: Socket, address: string | undefined, relayBytesPerSecond: number) {
    this.#env = env;
    this.#socket = socket;
    this.address = address;
    this.nonce = toHex(env.randomBytes(16));
    this.relayed = new TokenBucket(relayBytesPerSecond, relayBytesPerSecond);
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

  /** Each room costs a server far more than asking for it costs this peer. */
  mayOpenRoom(): boolean {
    return this.#openings.take(1, this.#env.nowMs());
  }

  send(message: FromHub): void {
    if (!this.closed && !this.stuck) this.#socket.send(encode(FromHub, message));
  }

  close(): void {
    this.closed = true;
    this.#socket.close();
  }
}
