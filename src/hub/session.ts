// One socket to the hub, and the peer behind it once that has said hello.
import type { Socket } from '../base/env.js';
import { TokenBucket } from '../base/token-bucket.js';
import { encode } from '../wire/codec.js';
import { FromHub, type PeerId } from '../wire/hub-protocol.js';

/** A relayed packet is dropped rather than queued behind this much, since it would be stale. */
const CONGESTED_BYTES = 256 * 1024;
/** A peer that lets this much pile up is not reading. */
const STUCK_BYTES = 2 * 1024 * 1024;

export class Session {
  /** Empty until the peer has said hello. */
  id: PeerId = '';
  incarnation = 0;
  attempt = 0;
  lastHeardMs: number;
  closed = false;
  /** Everything but relayed packets and pongs. */
  readonly requests = new TokenBucket(50, 500);
  readonly relayed: TokenBucket;
  /** Enough to signal for direct links, whatever the relay's load. */
  readonly introductions = new TokenBucket(512, 64 * 1024);
  readonly #socket: Socket;
  #stuck = false;

  constructor(socket: Socket, relayBytesPerSecond: number, nowMs: number) {
    this.#socket = socket;
    this.relayed = new TokenBucket(relayBytesPerSecond, relayBytesPerSecond);
    this.lastHeardMs = nowMs;
  }

  get congested(): boolean {
    return this.#socket.bufferedBytes > CONGESTED_BYTES;
  }

  /** Stays true, since a stream from which a message was left out must not go on. */
  get stuck(): boolean {
    return (this.#stuck ||= this.#socket.bufferedBytes > STUCK_BYTES);
  }

  send(message: FromHub): void {
    if (!this.closed && !this.stuck) this.#socket.send(encode(FromHub, message));
  }

  close(): void {
    this.closed = true;
    this.#socket.close();
  }
}
