// The hub's logic: it gives peers their ids, gathers them by code, and relays packets within a budget.
import { Alarm } from '../base/alarm.js';
import { type DropCounts, type DropReason, Drops } from '../base/drops.js';
import type { HubEnv, Socket, SocketEvents } from '../base/env.js';
import { fromHex, toHex } from '../base/hex.js';
import { TokenBucket } from '../base/token-bucket.js';
import { decode } from '../wire/codec.js';
import {
  HUB_PING_EVERY_MS,
  HUB_SILENCE_MS,
  MAX_HUB_MESSAGE_BYTES,
  type Message,
  PEER_ID_BYTES,
  type PeerId,
  ToHub,
  WIRE_VERSION,
} from '../wire/hub-protocol.js';
import { Codes } from './codes.js';
import { DEFAULT_LIMITS, type HubLimits } from './limits.js';
import { Session } from './session.js';

/** Headers and the work of passing a packet on, so that tiny packets are bounded too. */
const RELAY_OVERHEAD_BYTES = 64;

export interface HubStats {
  readonly peers: number;
  readonly codes: number;
  readonly relayedBytes: number;
  readonly dropped: DropCounts;
}

export class HubCore {
  readonly drops = new Drops();
  readonly #env: HubEnv;
  readonly #limits: HubLimits;
  readonly #sessions = new Set<Session>();
  readonly #peers = new Map<PeerId, Session>();
  readonly #codes: Codes;
  readonly #relayed: TokenBucket;
  readonly #sweeper: Alarm;
  #relayedBytes = 0;

  constructor(env: HubEnv, limits: HubLimits = DEFAULT_LIMITS) {
    this.#env = env;
    this.#limits = limits;
    this.#codes = new Codes(env);
    this.#relayed = new TokenBucket(limits.relayBytesPerSecond, limits.relayBytesPerSecond);
    this.#sweeper = new Alarm(env, (lateMs) => this.#sweep(lateMs));
  }

  get stats(): HubStats {
    return {
      peers: this.#peers.size,
      codes: this.#codes.size,
      relayedBytes: this.#relayedBytes,
      dropped: this.drops.counts,
    };
  }

  accept(socket: Socket): SocketEvents {
    const session = new Session(socket, this.#limits.relayBytesPerSecondPerPeer, this.#env.nowMs());
    if (this.#sessions.size < this.#limits.peers) this.#sessions.add(session);
    else this.#dismiss(session, 'full');
    this.#sweeper.by(this.#env.nowMs() + HUB_PING_EVERY_MS);
    return { message: (bytes) => this.#receive(session, bytes), close: () => this.#close(session) };
  }

  close(): void {
    // All sockets first, so that nobody is told of the others' going.
    for (const session of this.#sessions) session.close();
    for (const session of this.#sessions) this.#close(session);
    this.#sweeper.stop();
  }

  #receive(session: Session, bytes: Uint8Array): void {
    if (session.closed) return;
    if (bytes.length > MAX_HUB_MESSAGE_BYTES) return this.drops.count('oversized');
    if (session.id === '' && bytes[0] === 0 && bytes.length > 1 && bytes[1] !== WIRE_VERSION) {
      session.send({ type: 'wrongVersion', version: WIRE_VERSION });
      return this.#close(session);
    }
    const message = decode(ToHub, bytes);
    if (message === undefined) return this.drops.count('malformed');
    if ((message.type === 'hello') !== (session.id === '')) return this.drops.count('unexpected');
    session.lastHeardMs = this.#env.nowMs();
    // Requests are never resent, so a flood of them closes the socket rather than leave its sender waiting.
    // Pongs are free, or strangers could have a player expelled by knocking at their code.
    const isRequest = message.type !== 'relay' && message.type !== 'pong';
    if (isRequest && !session.requests.take(1, session.lastHeardMs)) return this.#expel(session, 'overLimit');
    switch (message.type) {
      case 'hello':
        return this.#welcome(session, message);
      case 'pong':
        return this.#codes.answered(session, message.token);
      case 'relay':
        return this.#relay(session, message);
      case 'join':
        return this.#codes.join(session, message);
      case 'release':
        return this.#codes.release(session, message.request, message.ended);
    }
  }

  #welcome(session: Session, { ticket: shown, incarnation, attempt }: Message<ToHub, 'hello'>): void {
    const isOurs = shown !== undefined && this.#env.verify(fromHex(shown.id), shown.proof);
    const id = isOurs ? shown.id : toHex(this.#env.randomBytes(PEER_ID_BYTES));
    const earlier = this.#peers.get(id);
    // After an outage, the hello of a socket that the peer has given up may come after that of its current one.
    if (earlier?.incarnation === incarnation && attempt < earlier.attempt) return this.#close(session);
    if (earlier) this.#dismiss(earlier, 'replaced');
    session.id = id;
    session.incarnation = incarnation;
    session.attempt = attempt;
    this.#peers.set(id, session);
    session.send({ type: 'welcome', ticket: { id, proof: this.#env.sign(fromHex(id)) } });
  }

  #relay(from: Session, { peer, envelope }: Message<ToHub, 'relay'>): void {
    const nowMs = this.#env.nowMs();
    const bytes = envelope.length + RELAY_OVERHEAD_BYTES;
    const withinBudget = from.relayed.take(bytes, nowMs) && this.#relayed.take(bytes, nowMs);
    if (!withinBudget && !from.introductions.take(bytes, nowMs)) return this.drops.count('overLimit');
    const to = this.#peers.get(peer);
    if (to === undefined) return from.send({ type: 'unknownPeer', peer });
    if (to.congested) return this.drops.count('overLimit');
    this.#relayedBytes += envelope.length;
    to.send({ type: 'relay', peer: from.id, envelope });
  }

  #sweep(lateMs: number): void {
    const nowMs = this.#env.nowMs();
    for (const session of this.#sessions) {
      session.lastHeardMs += lateMs;
      if (session.stuck) this.#expel(session, 'overLimit');
      else if (nowMs - session.lastHeardMs > HUB_SILENCE_MS) this.#close(session);
      else if (session.id !== '') session.send({ type: 'ping', token: 0 });
    }
    if (this.#sessions.size > 0) this.#sweeper.by(nowMs + HUB_PING_EVERY_MS);
  }

  #dismiss(session: Session, reason: 'full' | 'replaced'): void {
    session.send({ type: 'dismissed', reason });
    this.#close(session);
  }

  #expel(session: Session, reason: DropReason): void {
    this.drops.count(reason);
    this.#close(session);
  }

  #close(session: Session): void {
    if (!session.closed) session.close();
    this.#sessions.delete(session);
    if (this.#peers.get(session.id) === session) this.#peers.delete(session.id);
    this.#codes.disconnected(session);
  }
}
