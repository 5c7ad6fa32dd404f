// A peer: one tab or process, with its hub connection, links and channels.
import { checkOption } from '../base/check.js';
import { type DropCounts, Drops } from '../base/drops.js';
import { Listeners } from '../base/emitter.js';
import type { Env, SigningKey } from '../base/env.js';
import { PlaymeshError, show } from '../base/errors.js';
import { Credentials } from '../identity/credentials.js';
import { loadPlayerSecret } from '../identity/player-key.js';
import { MAX_LANE_NAME_LENGTH } from '../link/limits.js';
import { DELIVERIES } from '../link/packet.js';
import type { Flaw } from '../wire/certificate.js';
import { type ChannelOwner, NamedChannel } from './channel.js';
import { Connections, type ConnectionsOwner } from './connections.js';
import { HubClient } from './hub-client.js';
import { IceServers } from './ice.js';
import { Impairer } from './impairer.js';
import { type PeerOptions, settleOptions } from './options.js';
import { Timekeeper } from './timekeeper.js';
import type { Channel, ChannelOptions, Impairment, LinkInfo, Peer, PeerEvents, PeerId, PlayerId } from './types.js';

/** How long `close` waits on links that make no progress. */
const DRAIN_PATIENCE_MS = 1200;
const GOODBYE_PATIENCE_MS = 50;
/** So that a pipe that has failed gives way to the relay before that patience ends. */
const DRAIN_HEARTBEAT_MS = 250;

export async function openPeer(env: Env, options: PeerOptions & { signal?: AbortSignal }): Promise<PeerCore> {
  const settled = settleOptions(options);
  const secret = loadPlayerSecret(env);
  const [key, credentials] = await Promise.all([env.ed25519.keyOf(secret), Credentials.open(env, secret)]);
  const peer = new PeerCore(env, settled, key, credentials);
  peer.hub.watch({
    rejected(error) {
      // Until the peer has an id, the error is that of `open`.
      if (peer.id === '') return;
      peer.report(error);
      // Links that are up need no hub, but two peers must never share an id, and nobody talks to a revoked one.
      if (error.code === 'replaced' || error.code === 'revoked') void peer.close();
    },
  });
  await peer.hub.open(options.signal);
  return peer;
}

/** The peer behind what a user passed to a feature. */
export function coreOf(peer: Peer): PeerCore {
  if (peer instanceof PeerCore) return peer;
  throw new PlaymeshError('bad-option', `The peer must be what \`await connect()\` gave, but it is ${show(peer)}.`);
}

export class PeerCore implements Peer, ChannelOwner, ConnectionsOwner {
  readonly env: Env;
  readonly options: Required<PeerOptions>;
  /** The player's key, for signatures that are stored. */
  readonly key: SigningKey;
  readonly drops = new Drops();
  readonly hub: HubClient;
  readonly ice: IceServers;
  readonly connections: Connections;
  readonly timekeeper: Timekeeper;
  /** What this peer takes part in and may not enter twice, under names that features choose. */
  readonly engagements = new Set<string>();
  readonly #listeners: Listeners<PeerEvents>;
  readonly #channels = new Map<string, NamedChannel>();
  readonly #farewells = new Set<() => unknown>();
  #closed: Promise<void> | undefined;

  constructor(env: Env, options: Required<PeerOptions>, key: SigningKey, credentials: Credentials) {
    this.env = env;
    this.options = options;
    this.key = key;
    this.hub = new HubClient(env, credentials, this.drops);
    this.ice = new IceServers(env, this.hub, options.iceServers);
    this.connections = new Connections(this);
    this.timekeeper = new Timekeeper(this.connections, this.hub);
    this.#listeners = new Listeners((error, name) => (name === 'error' ? env.log(error) : this.report(error)));
  }

  get id(): PeerId {
    return this.hub.id;
  }

  get player(): PlayerId {
    return this.hub.credentials.player;
  }

  get closing(): boolean {
    return this.#closed !== undefined;
  }

  get relayedBytes(): number {
    return this.connections.relays.forwardedBytes;
  }

  get dropped(): DropCounts {
    return this.drops.counts;
  }

  on<Name extends keyof PeerEvents>(name: Name, listener: (event: PeerEvents[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  channel(name: string, options: ChannelOptions = {}): Channel {
    checkOption.text("A channel's name", name, MAX_LANE_NAME_LENGTH - 1);
    checkOption.object("A channel's options", options, ['delivery', 'priority']);
    const existing = this.#channels.get(name);
    const { delivery = existing?.options.delivery ?? 'ordered', priority = existing?.options.priority ?? 0 } = options;
    checkOption.oneOf('delivery', delivery, DELIVERIES);
    checkOption.that(Number.isFinite(priority), 'priority', 'a finite number', priority);
    if (existing && (existing.options.delivery !== delivery || existing.options.priority !== priority)) {
      throw new PlaymeshError('bad-option', `The channel ${show(name)} is open with other options; use another name.`);
    }
    const channel = existing ?? new NamedChannel(this, name, { delivery, priority });
    this.#channels.set(name, channel);
    return channel;
  }

  links(): LinkInfo[] {
    return this.connections.all().flatMap(({ line }) => line?.info ?? []);
  }

  impair(impairment: Impairment): void {
    this.connections.impairer = Impairer.from(this.env, impairment);
  }

  close(): Promise<void> {
    // Set before any farewell runs, since a listener may call this again.
    return (this.#closed ??= Promise.resolve().then(() => this.#shutDown()));
  }

  /** Lets a feature say goodbye before the links close. If it returns a promise, they wait for that. */
  beforeClose(farewell: () => unknown): () => void {
    this.#farewells.add(farewell);
    return () => this.#farewells.delete(farewell);
  }

  assertOpen(): void {
    if (this.#closed) throw new PlaymeshError('closed', 'This peer is closed. Connect again for a new one.');
  }

  refused(peer: PeerId, reason: Flaw): void {
    this.#listeners.emit('refused', { peer, reason });
  }

  report(error: PlaymeshError): void {
    if (this.#listeners.has('error')) this.#listeners.emit('error', error);
    else this.env.log(error);
  }

  async #shutDown(): Promise<void> {
    const { connections } = this;
    await Promise.all([...this.#farewells].map((farewell) => farewell()));
    for (const connection of connections.all())
      connection.lease({ heartbeatMs: DRAIN_HEARTBEAT_MS, lost: () => undefined });
    // A link that is too new to know its round trip goes by way of the hub, which may be far away.
    await connections.drain(connections.all(), Math.max(DRAIN_PATIENCE_MS, 5 * this.hub.greetingMs));
    const answering = connections.all().filter(({ line, link }) => line && link.settled);
    for (const connection of connections.all()) connection.tell({ type: 'goodbye' });
    await connections.drain(answering, GOODBYE_PATIENCE_MS);
    this.hub.close();
    connections.close();
    this.ice.close();
    this.env.close();
    this.#listeners.emit('close', undefined);
  }
}
