// The hub's logic: it certifies peers, keeps their sessions, and passes what they ask to the relay or the rendezvous.
import { Alarm, SLEPT_MS } from '../base/alarm.js';
import { checkOption } from '../base/check.js';
import { type DropCounts, type DropReason, Drops } from '../base/drops.js';
import type { HubEnv, Socket, SocketEvents } from '../base/env.js';
import { fromHex, isHex } from '../base/hex.js';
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
import type { HubServices } from '../wire/hub-service.js';
import { Authority } from './authority.js';
import type { Bus } from './bus.js';
import { Cluster } from './cluster/cluster.js';
import type { StartedMatch } from './codes.js';
import type { Applicant } from './group.js';
import { DEFAULT_LIMITS, type HubLimits } from './limits.js';
import { Registrar } from './registrar.js';
import { Relay } from './relay.js';
import { type MeetingPlace, Rendezvous } from './rendezvous.js';
import { Services } from './services.js';
import { Session } from './session.js';
import { Shares } from './shares.js';
import { turnFor, type TurnOptions } from './turn.js';

const BOOKKEEPING: readonly ToHub['type'][] = ['list', 'unlist', 'serve', 'decline'];
/** Sessions are pinged a slice at a time, so that ten thousand of them hold nobody up. */
const SWEEP_SLICE = 50;

export interface HubStats {
  readonly peers: number;
  /** In a cluster, the leader has them all. */
  readonly codes: number;
  readonly relayedBytes: number;
  readonly dropped: DropCounts;
}

/** What a host hands to the hub. */
export interface HubPlugs {
  readonly turn?: TurnOptions | undefined;
  readonly serverKey?: string | undefined;
  /** Each runs once in a cluster. */
  readonly services?: HubServices;
  /** Each runs on every hub, for that hub's peers. */
  readonly localServices?: HubServices;
  /** To the other hubs of a cluster. */
  readonly bus?: Bus | undefined;
  readonly started?: (match: StartedMatch) => void;
  /** A player who may not is confined to the local services. Undefined means that it cannot be told now. */
  readonly mayPlay?: ((player: string) => Promise<boolean | undefined>) | undefined;
  /** Told from time to time what the relay has carried for a player. */
  readonly relayed?: (player: string, bytes: number) => void;
}

export class HubCore {
  readonly drops = new Drops();
  /** Where the host answers STUN; 0 if it does not. */
  stunPort = 0;
  readonly #env: HubEnv;
  readonly #limits: HubLimits;
  readonly #plugs: HubPlugs;
  readonly #registrar: Registrar;
  readonly #sessions = new Set<Session>();
  readonly #peers = new Map<PeerId, Session>();
  readonly #addresses: Shares;
  readonly #players: Shares;
  readonly #cluster: Cluster | undefined;
  readonly #rendezvous: MeetingPlace;
  readonly #localServices: Services;
  readonly #relay: Relay;
  readonly #sweeper: Alarm;
  readonly #authority: Authority;
  #unswept: Session[] = [];
  #sweptAtMs = 0;

  constructor(env: HubEnv, limits: HubLimits = DEFAULT_LIMITS, plugs: HubPlugs = {}) {
    const { drops } = this;
    const { serverKey, services = {}, localServices = {}, bus, started } = plugs;
    this.#env = env;
    this.#limits = limits;
    this.#plugs = plugs;
    this.#authority = new Authority(env);
    this.#registrar = new Registrar(env, this.#authority, limits);
    const addresses = (this.#addresses = new Shares(limits.peersPerAddress, limits.relayBytesPerSecondPerAddress));
    const players = (this.#players = new Shares(limits.peersPerPlayer, limits.relayBytesPerSecondPerPlayer));
    const parts = { env, drops, serverKey, services, started };
    const cluster = (this.#cluster =
      bus &&
      new Cluster(parts, bus, {
        deliver: (from, to, envelope) => this.#relay.deliver(from, to, envelope),
        replaced: (session) => this.#dismiss(session, 'replaced'),
        disconnect: (session) => this.#close(session),
      }));
    this.#rendezvous = cluster ?? new Rendezvous(parts);
    this.#localServices = new Services(env, drops, localServices);
    const abroad = cluster?.relay.bind(cluster);
    this.#relay = new Relay({ clock: env, drops, limits, peers: this.#peers, addresses, players, abroad });
    this.#sweeper = new Alarm(env, (lateMs) => this.#sweep(lateMs));
  }

  get stats(): HubStats {
    const dropped = this.drops.counts;
    return { peers: this.#peers.size, codes: this.#rendezvous.size, relayedBytes: this.#relay.bytes, dropped };
  }

  /** Whether this hub holds the rendezvous, as one that is alone does. */
  get isLeading(): boolean {
    return this.#cluster?.isLeading ?? true;
  }

  /** `address` is undefined for the hub's own machine. */
  accept(socket: Socket, address: string | undefined): SocketEvents {
    const session = new Session(this.#env, socket, address);
    if (address !== undefined) session.addressShare = this.#addresses.enter(address);
    const hasRoom = this.#sessions.size < this.#limits.peers && (address === undefined || session.addressShare);
    this.#sessions.add(session);
    if (!hasRoom) this.#dismiss(session, 'full');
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

  isRevoked(player: string): boolean {
    return this.#authority.isRevoked({ id: '', player });
  }

  async pardon(players: readonly string[]): Promise<void> {
    for (const player of players) this.#authority.pardon(player);
    await this.#spreadTrust();
  }

  async rotateKey(options: { leaked?: boolean } = {}): Promise<void> {
    checkOption.object('The options of rotateKey', options, ['leaked']);
    const { leaked = false } = options;
    checkOption.oneOf('leaked', leaked, [true, false]);
    await this.#authority.rotate(leaked);
    await this.#spreadTrust();
  }

  /** Another hub has changed the keys or the revocations on the shelf. */
  rereadShelf(): Promise<void> {
    this.#authority.reread();
    return this.#spreadTrust();
  }

  /** Says anew whether this player may play. */
  admit(player: string, mayPlay: boolean): void {
    for (const session of this.#peers.values()) if (session.holder!.player === player) session.isConfined = !mayPlay;
  }

  waitingUnder(code: string): readonly Applicant[] {
    return this.#rendezvous.waitingUnder(code);
  }

  /** Closes this share of the sockets, whose peers then try again. */
  shed(share: number): void {
    for (const session of [...this.#sessions].slice(0, Math.ceil(share * this.#sessions.size))) this.#close(session);
  }

  close(): void {
    // All sockets first, so that nobody is told of the others' going.
    for (const session of this.#sessions) session.close();
    for (const session of this.#sessions) this.#close(session);
    this.#rendezvous.close();
    this.#localServices.close();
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
    if (message.type === 'worked')
      return session.worked ? session.worked(message.answer) : this.drops.count('unexpected');
    if (message.type === 'hello' ? session.saidHello : !session.holder) return this.drops.count('unexpected');
    session.lastHeardMs = this.#env.nowMs();
    // Requests are never resent, so a flood of them closes the socket rather than leave its sender waiting.
    // Pongs are free, or strangers could have a player expelled by knocking at their code.
    // So is a server's bookkeeping, for the same reason.
    const isFree =
      message.type === 'relay' || message.type === 'pong' || (session.isServer && BOOKKEEPING.includes(message.type));
    if (!isFree && !session.requests.take(1, session.lastHeardMs)) return this.#expel(session, 'overLimit');
    if (message.type === 'hello') void this.#welcome(session, message);
    else if (message.type === 'prod') this.#ping(session);
    else if (message.type === 'service' && this.#localServices.has(message.name))
      this.#localServices.receive(session, message);
    else if (session.isConfined && message.type !== 'pong') this.#dismiss(session, 'unlicensed');
    else if (message.type === 'relay') this.#relay.forward(session, message);
    else if (message.type === 'ice') session.send({ type: 'ice', ice: this.#iceFor(session) });
    else this.#rendezvous.receive(session, message);
  }

  async #welcome(session: Session, hello: Message<ToHub, 'hello'>): Promise<void> {
    Object.assign(session, { saidHello: true, incarnation: hello.incarnation, attempt: hello.attempt });
    const holder = await this.#registrar.admit(session, hello);
    if (typeof holder === 'string') return this.#dismiss(session, holder);
    const mayPlay = this.#plugs.mayPlay ? await this.#plugs.mayPlay(holder.player) : true;
    const certificate = await this.#authority.issue(holder);
    const trust = await this.#authority.trust();
    if (session.closed) return;
    if (this.#authority.isRevoked(holder)) return this.#dismiss(session, 'revoked');
    const earlier = this.#peers.get(holder.id);
    // After an outage, the hello of a socket that the peer has given up may come after that of its current one.
    if (earlier?.isNewerThan(session) || mayPlay === undefined) return this.#close(session);
    if (earlier) this.#dismiss(earlier, 'replaced');
    session.playerShare = this.#players.enter(holder.player);
    if (!session.playerShare) return this.#dismiss(session, 'full');
    Object.assign(session, {
      holder,
      hubKey: certificate.hubKey,
      renewAtMs: this.#nextRenewalMs,
      isConfined: !mayPlay,
    });
    this.#peers.set(holder.id, session);
    if (this.#cluster) await this.#cluster.arrived(session);
    session.send({ type: 'welcome', certificate, dateMs: this.#env.dateMs(), trust, ice: this.#iceFor(session) });
  }

  async #spreadTrust(): Promise<void> {
    const trust = await this.#authority.trust();
    const sessions = [...this.#peers.values()];
    for (const session of sessions) if (this.#authority.isRevoked(session.holder!)) this.#dismiss(session, 'revoked');
    // Certificates of a key that still counts are renewed in their turn, when everyone has long known the new one.
    await Promise.all(sessions.filter(({ hubKey }) => !trust.keys.includes(hubKey)).map((each) => this.#renew(each)));
    for (const session of sessions) session.send({ type: 'trust', trust });
  }

  get #nextRenewalMs(): number {
    return this.#env.dateMs() + CERTIFICATE_LIFETIME_MS / 2;
  }

  async #renew(session: Session): Promise<void> {
    session.renewAtMs = this.#nextRenewalMs;
    const certificate = await this.#authority.issue(session.holder!);
    session.hubKey = certificate.hubKey;
    session.send({ type: 'renewal', certificate });
  }

  #iceFor({ id, isConfined }: Session): Ice {
    const { turn } = this.#plugs;
    return { stunPort: this.stunPort, turn: turn && !isConfined ? turnFor(id, turn, this.#env.dateMs()) : undefined };
  }

  #ping(session: Session): void {
    session.send({ type: 'ping', token: 0, dateMs: this.#env.dateMs() });
  }

  #sweep(lateMs: number): void {
    const nowMs = this.#env.nowMs();
    if (this.#unswept.length === 0) [this.#unswept, this.#sweptAtMs] = [[...this.#sessions].reverse(), nowMs];
    if (lateMs > SLEPT_MS) for (const session of this.#sessions) session.lastHeardMs += lateMs;
    const remainingMs = Math.max(0, this.#sweptAtMs + HUB_PING_EVERY_MS - nowMs);
    const pauseMs = remainingMs / Math.ceil(this.#unswept.length / SWEEP_SLICE || 1);
    for (const session of this.#unswept.splice(-SWEEP_SLICE).reverse())
      if (!session.closed) this.#check(session, nowMs);
    if (this.#sessions.size > 0) this.#sweeper.by(nowMs + pauseMs);
    else this.#unswept = [];
  }

  #check(session: Session, nowMs: number): void {
    if (session.stuck) return this.#expel(session, 'overLimit');
    if (nowMs - session.lastHeardMs > HUB_SILENCE_MS) return this.#close(session);
    if (session.holder) this.#ping(session);
    if (this.#env.dateMs() >= session.renewAtMs) void this.#renew(session);
    this.#account(session);
  }

  #account(session: Session): void {
    if (session.relayedBytes > 0) this.#plugs.relayed?.(session.holder!.player, session.relayedBytes);
    session.relayedBytes = 0;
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
    if (!this.#sessions.delete(session)) return;
    this.#addresses.leave(session.addressShare);
    this.#players.leave(session.playerShare);
    this.#account(session);
    if (this.#peers.get(session.id) === session) {
      this.#peers.delete(session.id);
      this.#cluster?.left(session);
    }
    this.#localServices.disconnected(session);
    this.#rendezvous.disconnected(session);
  }
}
