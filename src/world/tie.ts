// A world's use of one link: an ordered stream of messages each way, and the feeds that each end gives the other.
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import { PIPE } from '../peer/relays.js';
import type { PeerId } from '../peer/types.js';
import type { Contact, Feed, Source } from './contact.js';
import { type Frame, MAX_MESSAGES_PER_FRAME, newsOf, type Report, type Said, type TieMessage } from './protocol.js';

/** Between a leader and its members a failure must show at once. Any other tie has stand-ins. */
const PULSES = { slow: { heartbeatMs: 2500, silenceMs: 3500 }, quick: { heartbeatMs: 400, silenceMs: 900 } };
/** Beyond this nothing is offered, and reports wait, so that only the newest of each goes in the end. */
const CONGESTED_BYTES = 32 * 1024;
/** The most by which two clocks are taken to drift apart. */
const CLOCK_DRIFT = 0.005;
/** A former leader's feeds are kept so long, while the next one's are set up. */
const OVERLAP_MS = 3000;
const PRIORITY = 1;

export type Subscription = Said<'subscribe'>['as'];

/** What this end has told the other of one contact. */
interface Outflow {
  readonly handle: number;
  sent: Report;
  hops: number;
}

export interface TieOwner {
  readonly lane: string;
  encode(frame: Frame): Uint8Array;
  /** Asks for a `flush`: once the current event has been handled, or else with the next tick. */
  wake(tie: Tie, isUrgent: boolean): void;
  lost(tie: Tie): void;
}

export class Tie implements Source {
  readonly peer: PeerId;
  readonly connection: Connection;
  readonly sinceMs: number;
  /** Tells the other end's frames from those of an earlier tie on the same link. It is known once that has said hello. */
  theirRun: number | undefined;
  /** Whether the link has found its path, so that play does not go by way of the hub while there may be a better one. */
  isUp = false;
  isSilent = false;
  isNew = true;
  /** When it must next be looked at for silence. */
  checkDueMs = 0;
  /** The other end, once it has reported. */
  contact: Contact<Tie> | undefined;
  readonly inflows = new Map<number, Feed<Tie>>();
  readonly outflows = new Map<Contact<Tie>, Outflow>();
  /** What the other end was last told of this player. */
  sent: Report | undefined;
  /** The other end's last question, which tells what it cares about. */
  asked: Said<'ask'> | undefined;
  askedAtMs = -Infinity;
  answeredAtMs = -Infinity;
  neededHereAtMs: number;
  vitalUntilMs = -Infinity;
  /** Each end says when this changes. */
  isNeededHere = true;
  isNeededThere = true;
  /** What this end is to the other, and what the other is to this one. */
  subscribedAs: Subscription = 'none';
  serves: Subscription = 'none';
  readonly #owner: TieOwner;
  readonly #run: number;
  readonly #outbox: Outbox;
  #release: () => void;
  #pulse = PULSES.slow;
  #queue: TieMessage[] = [];
  #ownNews: Report | undefined;
  #changed: Set<Contact<Tie>> | undefined;
  #nextHandle = 1;
  #feedsUntilMs = 0;
  #patientFromMs: number;
  #lastHeardMs = -Infinity;
  /** The least that this peer's clock has been ahead of a frame's stamp. */
  #leastLagMs = Infinity;
  #lagAtMs = 0;

  constructor(owner: TieOwner, connection: Connection, outbox: Outbox, run: number, nowMs: number) {
    this.#owner = owner;
    this.peer = connection.peer;
    this.connection = connection;
    this.#outbox = outbox;
    this.#run = run;
    this.sinceMs = this.neededHereAtMs = this.#patientFromMs = nowMs;
    this.#release = this.#lease();
  }

  static laneOn(connection: Connection, name: string): Outbox | undefined {
    return connection.link.addLane(name, 'ordered', PRIORITY);
  }

  get isUsable(): boolean {
    return this.isUp && !this.isSilent && this.contact !== undefined;
  }

  get hasPath(): boolean {
    const { line, link } = this.connection;
    return (
      line !== undefined && (line.router.current.via === PIPE || line.dialler.settled) && link.roundTrip.samples > 0
    );
  }

  get pendingBytes(): number {
    return this.#outbox.pendingBytes;
  }

  get isCongested(): boolean {
    return this.#outbox.pendingBytes > CONGESTED_BYTES;
  }

  /** Whether the other end's feeds are kept whole, as a leader's are, and not only where they are the best. */
  get isFeeder(): boolean {
    return this.subscribedAs !== 'none' || (this.#feedsUntilMs > 0 && this.connection.env.nowMs() < this.#feedsUntilMs);
  }

  subscribe(as: Subscription): void {
    if (as === this.subscribedAs) return;
    if (as === 'none') this.#feedsUntilMs = this.connection.env.nowMs() + OVERLAP_MS;
    this.subscribedAs = as;
    this.say({ type: 'subscribe', as });
    this.#retune();
  }

  serve(as: Subscription): void {
    this.serves = as;
    this.#retune();
  }

  /** Returns whether `isSilent` has changed. */
  checkSilence(nowMs: number): boolean {
    const { line, link } = this.connection;
    const heardAtMs = line?.heardAtMs ?? -Infinity;
    const silentAtMs = Math.max(heardAtMs, this.#patientFromMs) + this.#pulse.silenceMs + 2 * link.roundTrip.meanMs;
    const wasSilent = this.isSilent;
    this.isSilent = wasSilent ? heardAtMs <= this.#lastHeardMs : nowMs > silentAtMs;
    this.#lastHeardMs = heardAtMs;
    this.checkDueMs = this.isSilent ? nowMs : silentAtMs;
    return this.isSilent !== wasSilent;
  }

  /** The silence until now does not count. */
  excuse(nowMs: number): void {
    this.#patientFromMs = nowMs;
  }

  /** When a frame was sent, on this peer's clock. One that was resent is no newer for having come late. */
  sentAtMs(clockMs: number, nowMs: number): number {
    this.#leastLagMs = Math.min(this.#leastLagMs + CLOCK_DRIFT * (nowMs - this.#lagAtMs), nowMs - clockMs);
    this.#lagAtMs = nowMs;
    return clockMs + this.#leastLagMs - this.connection.link.roundTrip.minMs / 2;
  }

  say(message: TieMessage): void {
    this.#queue.push(message);
    this.#owner.wake(this, true);
  }

  /** It waits for the next tick, and so shares a packet with whatever else comes up. */
  mention(message: TieMessage): void {
    this.#queue.push(message);
    this.#owner.wake(this, false);
  }

  report(report: Report): void {
    this.#ownNews = report;
    this.#owner.wake(this, true);
  }

  offer(contact: Contact<Tie>, nowMs: number): void {
    const { id: peer, report } = contact;
    const outflow = { handle: this.#nextHandle++, sent: report, hops: contact.hops + 1 };
    this.outflows.set(contact, outflow);
    contact.followers.push(this);
    // Ages count from the frame's stamp, so this must leave within the same event.
    this.say({
      type: 'offer',
      handle: outflow.handle,
      peer,
      hops: outflow.hops,
      news: newsOf(report, undefined, nowMs),
    });
  }

  /** The contact has a new report, or comes by another number of hops. */
  pass(contact: Contact<Tie>, isUrgent: boolean): void {
    (this.#changed ??= new Set()).add(contact);
    this.#owner.wake(this, isUrgent);
  }

  /** Returns the handle of the feed that has ended. */
  stopPassing(contact: Contact<Tie>): number {
    const { handle } = this.outflows.get(contact)!;
    this.outflows.delete(contact);
    this.#changed?.delete(contact);
    contact.followers.splice(contact.followers.indexOf(this), 1);
    return handle;
  }

  flush(nowMs: number): void {
    if (this.isCongested) this.#owner.wake(this, false);
    else this.#queueReports(nowMs);
    const clockMs = Math.round(nowMs - this.sinceMs);
    for (let from = 0; from < this.#queue.length; from += MAX_MESSAGES_PER_FRAME) {
      const messages = this.#queue.slice(from, from + MAX_MESSAGES_PER_FRAME);
      this.#outbox.push(this.#owner.encode({ run: this.#run, clockMs, messages }));
    }
    this.#queue = [];
  }

  close(): void {
    this.#outbox.close();
    this.#release();
  }

  #queueReports(nowMs: number): void {
    if (this.#ownNews) {
      // First, since what follows may be about where this player is.
      this.#queue.unshift({ type: 'report', handle: 0, news: newsOf(this.#ownNews, this.sent, nowMs) });
      this.sent = this.#ownNews;
    }
    for (const contact of this.#changed ?? []) {
      const outflow = this.outflows.get(contact)!;
      const { handle, sent, hops } = outflow;
      outflow.sent = contact.report;
      outflow.hops = contact.hops + 1;
      if (outflow.hops !== hops) this.#queue.push({ type: 'rerouted', handle, hops: outflow.hops });
      if (outflow.sent !== sent) this.#queue.push({ type: 'report', handle, news: newsOf(outflow.sent, sent, nowMs) });
    }
    this.#ownNews = this.#changed = undefined;
  }

  #retune(): void {
    const pulse = this.subscribedAs === 'member' || this.serves === 'member' ? PULSES.quick : PULSES.slow;
    if (pulse === this.#pulse) return;
    const release = this.#release;
    this.#pulse = pulse;
    this.#release = this.#lease();
    release();
    this.checkDueMs = 0;
    this.excuse(this.connection.env.nowMs());
  }

  #lease(): () => void {
    return this.connection.lease({ heartbeatMs: this.#pulse.heartbeatMs, lost: () => this.#owner.lost(this) });
  }
}
