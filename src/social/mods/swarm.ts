// A peer's dealings for chunks: with the tracker, with other peers in both directions, and with the hub.
import { concatBytes } from '@noble/hashes/utils.js';
import type { Cancel } from '../../base/env.js';
import { PlaymeshError } from '../../base/errors.js';
import { openRequests, type Requests } from '../../messaging/requests.js';
import type { PeerId } from '../../wire/certificate.js';
import { decode, encode, hex, list, struct, varint } from '../../wire/codec.js';
import type { Message } from '../../wire/hub-protocol.js';
import type { SocialLine } from '../line.js';
import { MAX_CHUNKS, MAX_PARCEL_BYTES } from './limits.js';
import { FromTracker, type Task, ToTracker, TRACKER_SERVICE } from './protocol.js';

const DIAL_PATIENCE_MS = 6000;
const DIAL_CHECK_EVERY_MS = 50;
const PARCEL_PATIENCE_MS = 20_000;
const ANSWER_PATIENCE_MS = 3000;

const Wish = struct({ mod: hex(32), numbers: list(varint(MAX_CHUNKS - 1), 1024) });

export interface SwarmOwner {
  readonly shares: boolean;
  chunk(mod: string, number: number): Uint8Array | undefined;
  tasks(mod: string, tasks: readonly Task[]): void;
  /** The tracker has forgotten this peer. */
  forgotten(): void;
}

export class Swarm {
  readonly #line: SocialLine;
  readonly #owner: SwarmOwner;
  readonly #requests: Requests<Uint8Array, unknown>;
  readonly #stopWatching: Cancel;
  #answeredAtMs = -Infinity;

  constructor(line: SocialLine, owner: SwarmOwner) {
    const { peer } = line;
    this.#line = line;
    this.#owner = owner;
    // Below the default, so that play goes first.
    this.#requests = openRequests(peer, 'playmesh/mods', { priority: -1 });
    this.#requests.handle(({ data }) => this.#serve(data));
    this.#stopWatching = peer.hub.watch({
      online: () => owner.forgotten(),
      message: (message) => {
        if (message.type !== 'service' || message.name !== TRACKER_SERVICE) return;
        const answer = decode(FromTracker, message.body);
        if (!answer) return peer.drops.count('malformed');
        this.#answeredAtMs = peer.env.nowMs();
        owner.tasks(answer.mod, answer.tasks);
      },
    });
  }

  get isAnswering(): boolean {
    return this.#line.peer.env.nowMs() - this.#answeredAtMs < ANSWER_PATIENCE_MS;
  }

  tell(standing: Omit<Message<ToTracker, 'have'>, 'type'>): void {
    const held = this.#owner.shares ? standing.held : standing.held.map((has) => 2 * has);
    if (!this.#line.signal.aborted) this.#say({ type: 'have', ...standing, held });
  }

  fromHub(id: string, chunks: readonly number[]): Promise<Uint8Array> {
    return this.#line.call('mods/chunks', { id, chunks }) as Promise<Uint8Array>;
  }

  async fromPeer(source: PeerId, mod: string, numbers: readonly number[]): Promise<Uint8Array> {
    await this.#reach(source);
    const parcel = await this.#requests.request(source, encode(Wish, { mod, numbers }), {
      timeoutMs: PARCEL_PATIENCE_MS,
    });
    return parcel instanceof Uint8Array ? parcel : new Uint8Array();
  }

  close(): void {
    this.#say({ type: 'quit' });
    this.#stopWatching();
    this.#requests.close();
  }

  /** What went by the hub's relay would cost the hub more than sending it itself. */
  async #reach(source: PeerId): Promise<void> {
    const { connections, env } = this.#line.peer;
    const deadlineMs = env.nowMs() + DIAL_PATIENCE_MS;
    const connection = connections.to(source);
    while ((connection.line?.info.path ?? 'hub-relay') === 'hub-relay') {
      if (env.nowMs() > deadlineMs) throw new PlaymeshError('link-lost', 'There is no path to it but the hub.');
      await this.#line.sleep(DIAL_CHECK_EVERY_MS);
    }
  }

  #serve(data: unknown): Uint8Array | undefined {
    const wish = data instanceof Uint8Array && this.#owner.shares ? decode(Wish, data) : undefined;
    const chunks = wish?.numbers.flatMap((number) => this.#owner.chunk(wish.mod, number) ?? []) ?? [];
    const fits = chunks.reduce((sum, { length }) => sum + length, 0) <= MAX_PARCEL_BYTES;
    return fits && chunks.length === wish?.numbers.length ? concatBytes(...chunks) : undefined;
  }

  #say(message: ToTracker): void {
    this.#line.peer.hub.send({ type: 'service', name: TRACKER_SERVICE, body: encode(ToTracker, message) });
  }
}
