// The SelfAid rings of all queues that this peer has searched in. It stays ready to serve in each of them.
import type { Coordinate } from '../../latency/coordinate.js';
import type { PeerId } from '../../wire/certificate.js';
import type { ValueOf } from '../../wire/codec.js';
import type { Post } from '../post.js';
import type { FromDesk } from '../protocol.js';
import { differingRule, differsError } from '../queue.js';
import type { Courier, Search } from '../search.js';
import { RingCourier } from './courier.js';
import { hasDialsToSpare, Member } from './member.js';
import { Network } from './network.js';
import { CANCEL, DESK_NEWS, LOOK_UP, MERGE, PUBLISH, PULSE, RECRUIT, REPORT, RESIGN, SUBMIT } from './protocol.js';
import { rankOf, type View } from './view.js';

/** An older view probably names members who have gone. */
const VIEW_LIFETIME_MS = 20_000;
const MAX_RINGS = 32;

/** This peer and one queue. */
interface Standing {
  /** The latest, which may be over. */
  search: Search;
  serves: boolean;
  member: Member | undefined;
  heard: { view: View; atMs: number } | undefined;
}

export class Rings {
  readonly #network: Network;
  /** By the queue's name, least recently searched first. */
  readonly #standings = new Map<string, Standing>();

  constructor(post: Post, hearDesk: (news: FromDesk, from: PeerId) => void) {
    this.#network = new Network(post);
    post.hear(DESK_NEWS, hearDesk);
    post.serve(LOOK_UP, ({ queue }) => this.memberOf(queue)?.view);
    post.serve(SUBMIT, (request, from) => this.memberOf(request.rules.name)?.submit(from, request));
    post.hear(CANCEL, ({ queue, id }, from) => this.memberOf(queue)?.desk.cancel(from, id));
    post.serve(PULSE, ({ queue }) => this.memberOf(queue) && {});
    post.hear(RESIGN, ({ queue }, from) => this.memberOf(queue)?.lose(from));
    post.hear(PUBLISH, ({ queue, view }, from) => this.memberOf(queue)?.published(from, view));
    post.serve(RECRUIT, (request, from) => this.#enlist(from, request));
    post.serve(REPORT, (report, from) => {
      const member = this.memberOf(report.queue);
      if (!member?.coordinator || member.coordinator.recruit === from) return undefined;
      member.coordinator.hear(from, report);
      return { view: member.newsSince(report.stamp) };
    });
    post.serve(MERGE, ({ rules, view }, from) => {
      const member = this.memberOf(rules.name);
      if (!member?.coordinator || rankOf(view, from) !== 0) return undefined;
      if (!differingRule(rules, member.rules)) member.coordinator.absorb(view);
      return member.rules;
    });
  }

  memberOf(queue: string): Member | undefined {
    return this.#standings.get(queue)?.member;
  }

  courierFor(search: Search, serves: boolean): Courier {
    const { env } = this.#network.post;
    const standing = this.#standingFor(search, serves);
    const ring = {
      get view(): View | undefined {
        const { member, heard } = standing;
        return member?.view ?? (heard && env.nowMs() - heard.atMs < VIEW_LIFETIME_MS ? heard.view : undefined);
      },
      set view(view: View | undefined) {
        standing.heard = view && { view, atMs: env.nowMs() };
      },
      found: () => this.#found(standing),
    };
    return new RingCourier(this.#network, search, ring, serves);
  }

  close(): void {
    for (const { member } of this.#standings.values()) member?.resign();
    this.#network.close();
  }

  #standingFor(search: Search, serves: boolean): Standing {
    const { name } = search.rules;
    const standing = Object.assign(this.#standings.get(name) ?? { member: undefined, heard: undefined }, {
      search,
      serves,
    });
    this.#standings.delete(name);
    this.#standings.set(name, standing);
    for (const [oldName, old] of this.#standings) {
      if (this.#standings.size <= MAX_RINGS || !old.search.isOver) continue;
      old.member?.resign();
      this.#standings.delete(oldName);
    }
    return standing;
  }

  #found(standing: Standing): void {
    const { peer, coordinate } = this.#network.post;
    const seat = { id: peer.id, sinceMs: Math.floor(peer.hub.judge.dateMs), coordinate };
    if (!standing.member) this.#join(standing, { stamp: 0, members: [seat], desks: 1 });
  }

  /** Play comes first: a peer in a match serves only if the ring is in need, and never with its last dials. */
  #enlist(from: PeerId, { rules, view, isUrgent }: ValueOf<typeof RECRUIT.request>): Coordinate | undefined {
    const { post } = this.#network;
    const standing = this.#standings.get(rules.name);
    if (!standing?.serves || standing.member || differingRule(rules, standing.search.rules)) return undefined;
    if (rankOf(view, from) !== 0 || rankOf(view, post.peer.id) < 1) return undefined;
    if (post.isPlaying && !(isUrgent && hasDialsToSpare(post))) return undefined;
    this.#join(standing, view);
    return post.coordinate;
  }

  #join(standing: Standing, view: View): void {
    const member: Member = new Member(this.#network, standing.search.rules, view, {
      outruled: (theirs) => standing.search.fail(differsError(member.rules, theirs)),
      left: () => {
        standing.member = undefined;
        standing.heard = { view: member.view, atMs: this.#network.post.env.nowMs() };
      },
    });
    standing.member = member;
  }
}
