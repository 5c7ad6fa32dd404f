// The overlay that all who have searched share. Rings are announced in it, and without the hub it leads to any of them.
import { Overlay } from '../../overlay/overlay.js';
import type { Procedure } from '../../overlay/procedure.js';
import { PIN } from '../../overlay/protocol.js';
import { nextHops, placeOfKey, placeOfPeer } from '../../overlay/ring.js';
import type { PeerId } from '../../wire/certificate.js';
import { decode, encode } from '../../wire/codec.js';
import type { Post } from '../post.js';
import { Announcement, MAX_ANNOUNCED, WAY } from './protocol.js';
import { byAge, type View } from './view.js';

const MAX_HOPS = 8;
const HOP_PATIENCE_MS = 2000;

export interface Announced {
  /** The coordinator, and the date that it joined. */
  readonly id: PeerId;
  readonly sinceMs: number;
  readonly members: readonly PeerId[];
}

export class Network {
  readonly post: Post;
  readonly overlay: Overlay;
  readonly #walks = new Map<PeerId, Promise<void>>();

  constructor(post: Post) {
    this.post = post;
    this.overlay = new Overlay(post.peer, 'queues', new Uint8Array());
    post.serve(WAY, (to) => (this.#hasPipe(to) ? to : this.#nextHop(to)));
    void this.overlay.join();
  }

  /** A notice lies as far from the origin as its coordinator is young, so that the oldest are always found. */
  announce(queue: string, { members }: View): void {
    const { random, directory, router } = this.overlay;
    const others = members.slice(1).map(({ id }) => ({ id, order: random.next() }));
    const sample = others.sort((a, b) => a.order - b.order).slice(0, MAX_ANNOUNCED);
    const [board, { sinceMs }] = [boardOf(queue), members[0]!];
    const notice = {
      at: { x: sinceMs, y: 0 },
      note: encode(
        Announcement,
        sample.map((member) => member.id),
      ),
    };
    directory.pin(board, notice.at, notice.note);
    // The directory uses the overlay only once the hub has gone, and the coordinator may go with it.
    if (this.post.peer.hub.online) void router.route(placeOfKey(board), PIN, { board, ...notice });
  }

  withdraw(queue: string): void {
    void this.overlay.directory.unpin(boardOf(queue));
  }

  /** Oldest first. Some may be dead. */
  async ringsOf(queue: string): Promise<Announced[]> {
    const notices = (await this.overlay.directory.browse(boardOf(queue), { x: 0, y: 0 })) ?? [];
    return notices
      .map(({ peer, at, note }) => ({ id: peer, sinceMs: at.x, members: decode(Announcement, note) ?? [] }))
      .sort(byAge);
  }

  async ask<Request, Reply>(
    to: PeerId,
    procedure: Procedure<Request, Reply>,
    request: NoInfer<Request>,
  ): Promise<Reply | undefined> {
    await this.reach(to);
    return this.post.ask(to, procedure, request);
  }

  /** Without the hub, a call needs a common neighbour. This dials along the overlay's route until there is one. */
  reach(to: PeerId): Promise<void> | undefined {
    const { hub, connections, id } = this.post.peer;
    if (hub.online || to === id || connections.find(to)?.line) return undefined;
    const walk = this.#walks.get(to) ?? this.#walk(to).finally(() => this.#walks.delete(to));
    this.#walks.set(to, walk);
    return walk;
  }

  async #walk(to: PeerId): Promise<void> {
    const { post } = this;
    let via = this.#nextHop(to);
    for (let hops = 0; via !== undefined && hops < MAX_HOPS; hops++) {
      const next = await post.ask(via, WAY, to);
      if (next !== undefined) post.introduce(next, via);
      via = next !== undefined && next !== to && (await post.settle(next, HOP_PATIENCE_MS)) ? next : undefined;
    }
  }

  #nextHop(to: PeerId): PeerId | undefined {
    const { self, leaves, all } = this.overlay.neighbours;
    return nextHops(self.place, placeOfPeer(to), leaves, all).find(({ id }) => this.#hasPipe(id))?.id;
  }

  #hasPipe(to: PeerId): boolean {
    return (this.post.peer.connections.find(to)?.pipeRttMs ?? Infinity) < Infinity;
  }

  close(): void {
    this.overlay.close();
  }
}

function boardOf(queue: string): string {
  return `queue:${queue}`;
}
