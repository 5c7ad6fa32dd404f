// The hub's logic: it certifies peers, gathers them by code, and relays packets within a budget.
import { Alarm } from '../base/alarm.js';
import { checkOption } from '../base/check.js';
import { type DropCounts, type DropReason, Drops } from '../base/drops.js';
import type { HubEnv, Socket, SocketEvents } from '../base/env.js';
import { fromHex, isHex } from '../base/hex.js';
import { TokenBucket } from '../base/token-bucket.js';
import { CERTIFICATE_LIFETIME_MS, KEY_BYTES } from '../wire/certificate.js';
import { decode } from '../wire/codec.js';
import {
  type Dismissal,
  HUB_PING_EVERY_MS,
  HUB_SILENCE_MS,
  type Ice,
  MAX_HUB_MESSAGE_BYTES,
  type Message,
  PEER_ID_BYTES,
  type PeerId,
  ToHub,
  WIRE_VERSION,
} from '../wire/hub-protocol.js';
import type { HubService, HubServices } from '../wire/hub-service.js';
import { Authority } from './authority.js';
import { Codes } from './codes.js';
import { Contacts } from './contacts.js';
import { Directory } from './directory.js';
import { DEFAULT_LIMITS, type HubLimits } from './limits.js';
import { NoticeBoards } from './notice-boards.js';
import { Registrar } from './registrar.js';
import { Session } from './session.js';
import { turnFor, type TurnOptions } from './turn.js';

/** Headers and the work of passing a packet on, so that tiny packets are bounded too. */
const RELAY_OVERHEAD_BYTES = 64;
const BOOKKEEPING: readonly ToHub['type'][] = ['list', 'unlist', 'serve', 'decline'];

export interface HubStats {
  readonly peers: number;
  readonly codes: number;
  readonly relayedBytes: number;
  readonly dropped: DropCounts;
}

export interface HubSecrets {
  readonly turn?: TurnOptions | undefined;
  readonly serverKey?: string | undefined;
}

export class HubCore {
  readonly drops = new Drops();
  /** Where the host answers STUN; 0 if it does not. */
  stunPort = 0;
  readonly #env: HubEnv;
  readonly #limits: HubLimits;
  readonly #turn: TurnOptions | undefined;
  readonly #authority: Authority;
  readonly #registrar: Registrar;
  readonly #sessions = new Set<Session>();
  readonly #peers = new Map<PeerId, Session>();
  readonly #codes: Codes;
  readonly #directory: Directory;
  readonly #contacts: Contacts;
  readonly #boards: NoticeBoards;
  readonly #services = new Map<string, HubService>();
  readonly #relayed: TokenBucket;
  readonly #sweeper: Alarm;
  #relayedBytes = 0;

  constructor(
    env: HubEnv,
    limits: HubLimits = DEFAULT_LIMITS,
    { turn, serverKey }: HubSecrets = {},
    services: HubServices = {},
  ) {
    this.#directory = new Directory(env, serverKey);
    this.#env = env;
    this.#limits = limits;
    this.#turn = turn;
    this.#authority = new Authority(env);
    this.#registrar = new Registrar(env, this.#authority, limits);
    this.#codes = new Codes(env);
    this.#contacts = new Contacts(env);
    this.#boards = new NoticeBoards(env);
    this.#relayed = new TokenBucket(limits.relayBytesPerSecond, limits.relayBytesPerSecond);
    this.#sweeper = new Alarm(env, (lateMs) => this.#sweep(lateMs));
    for (const [name, open] of Object.entries(services)) {
      const send = (to: PeerId, body: Uint8Array): void => this.#peers.get(to)?.send({ type: 'service', name, body });
      this.#services.set(name, open({ env, drops: this.drops, send }));
    }
  }

  get stats(): HubStats {
    return {
      peers: this.#peers.size,
      codes: this.#codes.size + this.#directory.size + this.#contacts.size,
      relayedBytes: this.#relayedBytes,
      dropped: this.drops.counts,
    };
  }

  /** `address` is undefined for the hub's own machine. */
  accept(socket: Socket, address: string | undefined): SocketEvents {
    const session = new Session(this.#env, socket, address, this.#limits.relayBytesPerSecondPerPeer);
    if (this.#sessions.size < this.#limits.peers) this.#sessions.add(session);
    else this.#dismiss(session, 'full');
    session.send({ type: 'challenge', nonce: session.nonce });
    this.#sweeper.by(this.#env.nowMs() + HUB_PING_EVERY_MS);
    return { message: (bytes) => this.#receive(session, bytes), close: () => this.#close(session) };
  }

  revoke(id: string): void {
    const isId = isHex(id, PEER_ID_BYTES) || isHex(id, KEY_BYTES);
    checkOption.that(isId, 'What is revoked', "a peer's `id` or its `player`", id);
    this.#authority.revoke(id);
    for (const session of this.#peers.values()) {
      if (this.#authority.isRevoked(session.holder!)) this.#dismiss(session, 'revoked');
      else session.send({ type: 'revocation', revoked: fromHex(id) });
    }
  }

  async rotateKey(options: { leaked?: boolean } = {}): Promise<void> {
    checkOption.object('The options of rotateKey', options, ['leaked']);
    const { leaked = false } = options;
    checkOption.oneOf('leaked', leaked, [true, false]);
    await this.#authority.rotate(leaked);
    // Otherwise certificates are renewed in their turn, when everyone has long known the new key.
    if (leaked) await Promise.all([...this.#peers.values()].map((session) => this.#renew(session)));
    const trust = await this.#authority.trust();
    for (const session of this.#peers.values()) session.send({ type: 'trust', trust });
  }

  close(): void {
    // All sockets first, so that nobody is told of the others' going.
    for (const session of this.#sessions) session.close();
    for (const session of this.#sessions) this.#close(session);
    this.#directory.close();
    for (const service of this.#services.values()) service.close();
    this.#sweeper.stop();
  }

  #receive(session: Session, bytes: Uint8Array): void {
    if (session.closed) return;
    if (bytes.length > MAX_HUB_MESSAGE_BYTES) return this.drops.count('oversized');
    if (!session.saidHello && bytes[0] === 0 && bytes.length > 1 && bytes[1] !== WIRE_VERSION) {
      session.send({ type: 'wrongVersion', version: WIRE_VERSION });
      return this.#close(session);
    }
    const message = decode(ToHub, bytes);
    if (message === undefined) return this.drops.count('malformed');
    if (message.type === 'hello' ? session.saidHello : !session.holder) return this.drops.count('unexpected');
    session.lastHeardMs = this.#env.nowMs();
    // Requests are never resent, so a flood of them closes the socket rather than leave its sender waiting.
    // Pongs are free, or strangers could have a player expelled by knocking at their code.
    // So is a server's bookkeeping, for the same reason.
    const isBookkeeping = BOOKKEEPING.includes(message.type) && this.#directory.isServer(session);
    const isRequest = message.type !== 'relay' && message.type !== 'pong' && !isBookkeeping;
    if (isRequest && !session.requests.take(1, session.lastHeardMs)) return this.#expel(session, 'overLimit');
    switch (message.type) {
      case 'hello':
        return void this.#welcome(session, message);
      case 'pong':
        this.#directory.heard(session);
        return this.#codes.answered(session, message.token);
      case 'relay':
        return this.#relay(session, message);
      case 'join':
        return this.#codes.join(session, message);
      case 'release':
        return this.#codes.release(session, message.request, message.ended);
      case 'list':
        return this.#directory.list(session, message);
      case 'serve':
        return this.#directory.serve(session, message);
      case 'decline':
        return this.#directory.decline(session, message);
      case 'unlist':
        return this.#directory.unlist(session, message.request, message.lingers);
      case 'seek':
        return this.#directory.seek(session, message);
      case 'meet':
        return this.#contacts.meet(session, message);
      case 'part':
        return this.#contacts.part(session, message.name);
      case 'pin':
        return this.#boards.pin(session, message);
      case 'unpin':
        return this.#boards.unpin(session, message.board);
      case 'browse':
        return this.#boards.browse(session, message);
      case 'service':
        return this.#serve(session, message);
      case 'prod':
        return this.#ping(session);
      case 'ice':
        return session.send({ type: 'ice', ice: this.#iceFor(session) });
    }
  }

  async #welcome(session: Session, hello: Message<ToHub, 'hello'>): Promise<void> {
    const { incarnation, attempt } = hello;
    session.saidHello = true;
    const holder = await this.#registrar.admit(session, hello);
    if (typeof holder === 'string') return this.#dismiss(session, holder);
    const certificate = await this.#authority.issue(holder);
    const trust = await this.#authority.trust();
    if (session.closed) return;
    const earlier = this.#peers.get(holder.id);
    // After an outage, the hello of a socket that the peer has given up may come after that of its current one.
    if (earlier?.incarnation === incarnation && attempt < earlier.attempt) return this.#close(session);
    if (earlier) this.#dismiss(earlier, 'replaced');
    Object.assign(session, { holder, incarnation, attempt, renewAtMs: this.#nextRenewalMs });
    this.#peers.set(holder.id, session);
    session.send({ type: 'welcome', certificate, dateMs: this.#env.dateMs(), trust, ice: this.#iceFor(session) });
  }

  get #nextRenewalMs(): number {
    return this.#env.dateMs() + CERTIFICATE_LIFETIME_MS / 2;
  }

  async #renew(session: Session): Promise<void> {
    session.renewAtMs = this.#nextRenewalMs;
    session.send({ type: 'renewal', certificate: await this.#authority.issue(session.holder!) });
  }

  #iceFor({ id }: Session): Ice {
    return { stunPort: this.stunPort, turn: this.#turn && turnFor(id, this.#turn, this.#env.dateMs()) };
  }

  #serve({ id, holder, address }: Session, { name, body }: Message<ToHub, 'service'>): void {
    const service = this.#services.get(name);
    if (service) service.receive({ peer: id, player: holder!.player, address }, body);
    else this.drops.count('unexpected');
  }

  #ping(session: Session): void {
    session.send({ type: 'ping', token: 0, dateMs: this.#env.dateMs() });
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
      else if (session.holder) this.#ping(session);
      if (this.#env.dateMs() >= session.renewAtMs) void this.#renew(session);
    }
    if (this.#sessions.size > 0) this.#sweeper.by(nowMs + HUB_PING_EVERY_MS);
  }

  #dismiss(session: Session, reason: Dismissal): void {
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
    if (this.#peers.get(session.id) === session) {
      this.#peers.delete(session.id);
      for (const service of this.#services.values()) service.disconnected(session.id);
    }
    this.#codes.disconnected(session);
    this.#directory.disconnected(session);
    this.#contacts.disconnected(session);
    this.#boards.disconnected(session);
  }
}
