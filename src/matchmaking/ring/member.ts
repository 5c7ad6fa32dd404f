// One peer's place in a ring: it runs a desk, watches the member before it, and takes over if that was the coordinator.
import type { Cancel } from '../../base/env.js';
import type { PeerId } from '../../wire/certificate.js';
import type { ValueOf } from '../../wire/codec.js';
import { Desk } from '../desk.js';
import type { Post } from '../post.js';
import type { Rules } from '../protocol.js';
import type { Rulebook } from '../queue.js';
import type { RingStatus } from '../types.js';
import { Coordinator, type Office } from './coordinator.js';
import type { Network } from './network.js';
import { DESK_NEWS, ESTRANGED_MS, PULSE, REPORT, REPORT_EVERY_MS, RESIGN, type SUBMIT, TICK_MS } from './protocol.js';
import { byAge, rankOf, type View } from './view.js';

/** Each ticket costs its desk a link, and a browser can afford only so many links and dials. */
const FULL_LOAD = { arrivalsPerSecond: 2, tickets: 48 };
const MAX_TICKETS = 128;
/** The load is averaged over about this many ticks. */
const LOAD_TICKS = 4;
const WATCH_PATIENCE_MS = 3000;
/** A peer that plays keeps this many dials for its match, and gives up its desk if its timers run this late. */
const SPARE_DIALS = 24;
const STRAINED_MS = 100;
const NOMINEES = 8;

export interface MemberOwner {
  left(): void;
  outruled(rules: Rules): void;
}

export function hasDialsToSpare({ peer, env }: Post): boolean {
  return peer.connections.dialBudget.holds(SPARE_DIALS, env.nowMs());
}

export class Member implements Office {
  readonly network: Network;
  readonly rules: Rulebook;
  readonly desk: Desk;
  view: View;
  coordinator: Coordinator | undefined;
  readonly #post: Post;
  readonly #owner: MemberOwner;
  /** The latest seekers here who are willing to serve. */
  #nominees: PeerId[] = [];
  /** Those whom this member has given up, until the coordinator knows. */
  #failed: PeerId[] = [];
  #watch: { id: PeerId; heardAtMs: number } | undefined;
  #heir: { id: PeerId; release: Cancel } | undefined;
  #coordinatorHeardAtMs: number;
  #counted = 0;
  #arrivalsPerSecond = 0;
  #lateMs = 0;
  #ticks = 0;
  #cancelTick: Cancel;
  #hasLeft = false;

  constructor(network: Network, rules: Rulebook, view: View, owner: MemberOwner) {
    const post = (this.#post = network.post);
    this.network = network;
    this.rules = rules;
    this.view = view;
    this.#owner = owner;
    this.desk = new Desk(post.env, network.overlay.random, rules, (to, news) => post.tell(to, DESK_NEWS, news));
    this.#coordinatorHeardAtMs = post.env.nowMs();
    this.#cancelTick = this.#tickLater();
    this.#adopt(view);
  }

  get status(): RingStatus {
    return {
      role: this.coordinator ? 'coordinator' : 'member',
      members: this.view.members.map(({ id }) => id),
      recruit: this.coordinator?.recruit,
      tickets: this.desk.size,
      proposals: this.desk.proposals,
    };
  }

  newsSince(stamp: number): View | undefined {
    return stamp === this.view.stamp ? undefined : this.view;
  }

  submit(
    peer: PeerId,
    { rules, ticket, stamp, serves }: ValueOf<typeof SUBMIT.request>,
  ): ValueOf<typeof SUBMIT.reply> | undefined {
    const player = this.#post.playerOf(peer);
    if (player === undefined) return undefined;
    const answer = this.desk.submit({ peer, player }, rules, ticket, this.desk.size < MAX_TICKETS);
    if (serves && answer.type !== 'differs' && !this.#nominees.includes(peer))
      this.#nominees = [...this.#nominees, peer].slice(-NOMINEES);
    return { answer, view: this.newsSince(stamp) };
  }

  /** A view counts if it is from this ring's coordinator, from one of its members who has taken over, or from an older ring's. */
  published(from: PeerId, view: View): void {
    const [present, claimant] = [this.view.members[0]!, view.members[0]!];
    if (claimant.id !== from) return;
    const mayLead = (rankOf(this.view, from) > 0 && !this.coordinator) || byAge(claimant, present) < 0;
    if (from !== present.id && !(mayLead && rankOf(view, this.#self) > 0)) return;
    this.#coordinatorHeardAtMs = this.#post.env.nowMs();
    this.#adopt(view);
  }

  /** That member has left, or is taken to have. */
  lose(peer: PeerId): void {
    if (rankOf(this.view, peer) < 0 || peer === this.#self) return;
    if (this.coordinator) return this.coordinator.remove([peer]);
    if (rankOf(this.view, peer) === 0) this.#coordinatorHeardAtMs = this.#post.env.nowMs();
    else if (!this.#failed.includes(peer)) this.#failed.push(peer);
    this.#adopt({ ...this.view, stamp: 0, members: this.view.members.filter(({ id }) => id !== peer) });
    void this.#report();
  }

  outruled(rules: Rules): void {
    this.#owner.outruled(rules);
    this.resign();
  }

  /** Tells the eldest of the others, who is the coordinator or becomes it. */
  resign(): void {
    const eldest = this.view.members.find(({ id }) => id !== this.#self);
    if (eldest) this.#post.tell(eldest.id, RESIGN, { queue: this.rules.name });
    this.#leave();
  }

  get #self(): PeerId {
    return this.#post.peer.id;
  }

  #adopt(view: View): void {
    const rank = rankOf((this.view = view), this.#self);
    if (rank < 0) return this.#leave();
    if (rank === 0) this.coordinator ??= new Coordinator(this);
    else {
      this.coordinator?.close();
      this.coordinator = undefined;
    }
  }

  #leave(): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    this.#cancelTick();
    this.#heir?.release();
    this.coordinator?.close();
    this.#owner.left();
    this.desk.close();
  }

  #tickLater(): Cancel {
    const { env } = this.#post;
    const dueMs = env.nowMs() + TICK_MS;
    return env.after(TICK_MS, () => {
      this.#cancelTick = this.#tickLater();
      this.#tick(env.nowMs(), env.nowMs() - dueMs);
    });
  }

  #tick(nowMs: number, lateMs: number): void {
    this.#arrivalsPerSecond +=
      (((this.desk.arrivals - this.#counted) * 1000) / TICK_MS - this.#arrivalsPerSecond) / LOAD_TICKS;
    this.#counted = this.desk.arrivals;
    this.#lateMs += (lateMs - this.#lateMs) / LOAD_TICKS;
    // While this machine slept, the silence was its own.
    this.#coordinatorHeardAtMs += lateMs;
    if (this.#watch) this.#watch.heardAtMs += lateMs;
    const isStrained = this.#lateMs > STRAINED_MS || !hasDialsToSpare(this.#post);
    if (isStrained && this.view.members.length > 1 && this.#post.isPlaying) return this.resign();
    if (!this.coordinator && nowMs - this.#coordinatorHeardAtMs > ESTRANGED_MS) return this.#leave();
    this.#keepWatch(nowMs);
    this.#keepHeir();
    if (this.coordinator || this.#ticks++ % (REPORT_EVERY_MS / TICK_MS) === 0) void this.#report();
    this.coordinator?.tick(nowMs);
  }

  #keepWatch(nowMs: number): void {
    const rank = rankOf(this.view, this.#self);
    const { id } = this.view.members.at(rank - 1)!;
    if (id === this.#self) return;
    if (this.#watch?.id !== id) {
      const dialMs = this.#post.isLinked(id) ? 0 : WATCH_PATIENCE_MS;
      this.#watch = { id, heardAtMs: rank === 1 ? this.#coordinatorHeardAtMs : nowMs + dialMs };
    }
    const watch = this.#watch;
    if (nowMs - watch.heardAtMs > WATCH_PATIENCE_MS) {
      this.#watch = undefined;
      return this.lose(id);
    }
    void this.network.ask(id, PULSE, { queue: this.rules.name }).then((reply) => {
      if (reply) watch.heardAtMs = this.#post.env.nowMs();
    });
  }

  /** With links to all members in place, the heir needs neither time nor the hub to take over. */
  #keepHeir(): void {
    const id = this.view.members[1]?.id;
    if (id === this.#heir?.id) return;
    this.#heir?.release();
    this.#heir = undefined;
    if (id === undefined || id === this.#self) return;
    this.#post.introduce(id, this.view.members[0]!.id);
    this.#heir = {
      id,
      release: this.#post.keep(id, Infinity, () => this.#heir?.id === id && (this.#heir = undefined)),
    };
  }

  async #report(): Promise<void> {
    const { members, stamp } = this.view;
    const { id } = members[0]!;
    const load = Math.max(this.#arrivalsPerSecond / FULL_LOAD.arrivalsPerSecond, this.desk.size / FULL_LOAD.tickets);
    const nominees = this.#nominees.filter((peer) => rankOf(this.view, peer) < 0);
    const nominee = nominees[this.network.overlay.random.below(nominees.length)];
    const failed = [...this.#failed];
    const report = { queue: this.rules.name, stamp, load: Math.min(10_000, Math.round(100 * load)), nominee, failed };
    if (this.coordinator) {
      this.#failed = [];
      return this.coordinator.hear(id, report);
    }
    const reply = await this.network.ask(id, REPORT, report);
    if (!reply || this.#hasLeft || this.view.members[0]!.id !== id) return;
    this.#failed = this.#failed.filter((peer) => !failed.includes(peer));
    this.#coordinatorHeardAtMs = this.#post.env.nowMs();
    if (reply.view) this.published(id, reply.view);
  }
}
