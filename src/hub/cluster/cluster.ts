// A hub's part in a cluster. Each hub keeps its own sockets and relays to the others; whichever holds a lease leads.
//
// The leader stores nothing that peers do not say again when they reconnect. So after any fault, be it a dead leader
// or a lost message, the hubs close the sockets of those who had told it something, and all is whole again.
import { Alarm } from '../../base/alarm.js';
import { toHex } from '../../base/hex.js';
import { decode, encode } from '../../wire/codec.js';
import type { PeerId } from '../../wire/hub-protocol.js';
import type { Bus } from '../bus.js';
import type { Applicant } from '../group.js';
import type { Errand, MeetingPlace, RendezvousParts } from '../rendezvous.js';
import type { Session } from '../session.js';
import { Circuit } from './circuit.js';
import { Leader } from './leader.js';
import { BEAT_EVERY_MS, HUB_PATIENCE_MS, LEADER_LEASE, ToPeerHub, topicOf } from './protocol.js';

export interface ClusterMember {
  /** A packet for one of this hub's peers. */
  deliver(from: PeerId, to: Session, envelope: Uint8Array): void;
  /** The peer has connected to another hub. */
  replaced(session: Session): void;
  disconnect(session: Session): void;
}

export class Cluster implements MeetingPlace {
  readonly #parts: RendezvousParts;
  readonly #bus: Bus;
  readonly #member: ClusterMember;
  readonly #id: string;
  readonly #alarm: Alarm;
  #circuit: Circuit;
  /** Every hub has one ready, which stays empty unless the hub leads. */
  #leader: Leader;
  #listening: Promise<void>;
  #isLeading = false;
  #isClaiming = false;
  #isClosed = false;

  constructor(parts: RendezvousParts, bus: Bus, member: ClusterMember) {
    this.#parts = parts;
    this.#bus = bus;
    this.#member = member;
    this.#id = toHex(parts.env.randomBytes(8));
    this.#circuit = this.#newCircuit();
    this.#leader = new Leader(parts, bus, this.#id);
    this.#listening = this.#leader.listen();
    this.#alarm = new Alarm(parts.env, (lateMs) => this.#beat(lateMs));
    this.#alarm.by(0);
  }

  get size(): number {
    return this.#leader.rendezvous.size;
  }

  get isLeading(): boolean {
    return this.#isLeading;
  }

  /** Resolves once the other hubs can reach this peer. */
  async arrived(session: Session): Promise<void> {
    const topic = topicOf('peer', session.id);
    const { incarnation, attempt } = session;
    void this.#bus.publish(topic, encode(ToPeerHub, { type: 'moved', hub: this.#id, incarnation, attempt }));
    await this.#bus.subscribe(topic, (bytes) => {
      const news = decode(ToPeerHub, bytes);
      if (news?.type === 'relay') this.#member.deliver(news.from, session, news.envelope);
      else if (news && news.hub !== this.#id && !session.isNewerThan(news)) this.#member.replaced(session);
    });
  }

  left({ id }: Session): void {
    this.#bus.unsubscribe(topicOf('peer', id));
  }

  /** Resolves to false if no hub has that peer. */
  relay(from: PeerId, to: PeerId, envelope: Uint8Array): Promise<boolean | undefined> {
    return this.#bus.publish(topicOf('peer', to), encode(ToPeerHub, { type: 'relay', from, envelope }));
  }

  waitingUnder(code: string): readonly Applicant[] {
    return this.#leader.rendezvous.waitingUnder(code);
  }

  receive(session: Session, errand: Errand): void {
    this.#circuit.forward(session, errand);
  }

  disconnected(session: Session): void {
    this.#circuit.disconnected(session);
  }

  close(): void {
    this.#isClosed = true;
    this.#alarm.stop();
    this.#circuit.close();
    this.#leader.close();
    void this.#bus.lease(LEADER_LEASE, this.#id, 0);
  }

  #beat(lateMs: number): void {
    this.#alarm.by(this.#parts.env.nowMs() + BEAT_EVERY_MS);
    this.#leader.beat(lateMs);
    this.#circuit.beat(lateMs);
    if (!this.#isClaiming) void this.#claim();
  }

  async #claim(): Promise<void> {
    this.#isClaiming = true;
    await this.#listening;
    const leader = this.#isClosed ? undefined : await this.#bus.lease(LEADER_LEASE, this.#id, HUB_PATIENCE_MS);
    this.#isClaiming = false;
    if (this.#isClosed || leader === undefined) return;
    if (this.#isLeading && leader !== this.#id) {
      this.#leader.close();
      this.#leader = new Leader(this.#parts, this.#bus, this.#id);
      this.#listening = this.#leader.listen();
    }
    this.#isLeading = leader === this.#id;
    if (this.#circuit.isBroken || (this.#circuit.leader ?? leader) !== leader) {
      this.#circuit.close();
      this.#circuit = this.#newCircuit();
    }
    if (this.#circuit.leader === undefined) void this.#circuit.connect(leader);
  }

  #newCircuit(): Circuit {
    return new Circuit(this.#parts.env, this.#bus, (session) => this.#member.disconnect(session));
  }
}
