// The one hub of a cluster that holds the rendezvous. Each peer that uses it has a stand-in session here.
import type { HubEnv } from '../../base/env.js';
import { decode, encode } from '../../wire/codec.js';
import { type Message, ToHub } from '../../wire/hub-protocol.js';
import type { Bus } from '../bus.js';
import { type Errand, Rendezvous, type RendezvousParts } from '../rendezvous.js';
import { Session } from '../session.js';
import { Batches } from './batches.js';
import { type Downward, FromLeader, HUB_PATIENCE_MS, ToLeader, topicOf, type Upward } from './protocol.js';

/** The leader's end of a circuit. */
interface Branch {
  readonly batches: Batches<Downward>;
  readonly sessions: Map<number, Session>;
  expectedBatch: number;
  heardAtMs: number;
}

export class Leader {
  readonly rendezvous: Rendezvous;
  readonly #env: HubEnv;
  readonly #bus: Bus;
  readonly #topic: string;
  readonly #branches = new Map<string, Branch>();
  readonly #latest = new Map<string, Session>();

  constructor(parts: RendezvousParts, bus: Bus, id: string) {
    this.#env = parts.env;
    this.#bus = bus;
    this.#topic = topicOf('leader', id);
    this.rendezvous = new Rendezvous(parts);
  }

  /** Before the lease is taken, since others may write as soon as they see that it is. */
  listen(): Promise<void> {
    return this.#bus.subscribe(this.#topic, (bytes) => this.#receive(bytes));
  }

  beat(lateMs: number): void {
    for (const [circuit, branch] of this.#branches) {
      branch.heardAtMs += lateMs;
      if (this.#env.nowMs() - branch.heardAtMs > HUB_PATIENCE_MS) this.#break(circuit);
      else branch.batches.flush();
    }
  }

  close(): void {
    this.#bus.unsubscribe(this.#topic);
    // All sessions first, so that nobody is told of the others' going.
    for (const { sessions } of this.#branches.values()) for (const session of sessions.values()) session.close();
    for (const circuit of [...this.#branches.keys()]) this.#break(circuit);
    this.rendezvous.close();
  }

  #receive(bytes: Uint8Array): void {
    const batch = decode(ToLeader, bytes);
    if (!batch) return;
    const branch = this.#branches.get(batch.circuit) ?? this.#open(batch.circuit);
    if (batch.number !== branch.expectedBatch++) return this.#break(batch.circuit);
    branch.heardAtMs = this.#env.nowMs();
    for (const item of batch.items) {
      const session = branch.sessions.get(item.session);
      if (item.type === 'came') this.#admit(branch, item);
      else if (!session) continue;
      else if (item.type === 'went') {
        branch.sessions.delete(item.session);
        this.#end(session);
      } else if (!session.closed) {
        const errand = decode(ToHub, item.message) as Errand | undefined;
        session.lastHeardMs = branch.heardAtMs;
        if (errand) this.rendezvous.receive(session, errand);
      }
    }
  }

  #open(circuit: string): Branch {
    const batches = new Batches<Downward>(this.#env, (number, items) => {
      void this.#bus.publish(topicOf('circuit', circuit), encode(FromLeader, { type: 'batch', number, items }));
    });
    const branch = { batches, sessions: new Map<number, Session>(), expectedBatch: 0, heardAtMs: 0 };
    this.#branches.set(circuit, branch);
    return branch;
  }

  #admit({ batches, sessions }: Branch, came: Message<Upward, 'came'>): void {
    const { id, player, linkKey, address } = came;
    const send = (message: Uint8Array): void =>
      batches.add({ session: came.session, isServer: session.isServer, message });
    const session: Session = new Session(this.#env, { bufferedBytes: 0, send, close: () => undefined }, address);
    session.holder = { id, player, linkKey };
    // A peer whose hub has died is back by another before the silence of the first is noticed.
    const earlier = this.#latest.get(id);
    if (earlier) this.#end(earlier);
    this.#latest.set(id, session);
    sessions.set(came.session, session);
  }

  #end(session: Session): void {
    session.close();
    if (this.#latest.get(session.id) === session) this.#latest.delete(session.id);
    this.rendezvous.disconnected(session);
  }

  #break(circuit: string): void {
    const { sessions } = this.#branches.get(circuit)!;
    this.#branches.delete(circuit);
    for (const session of sessions.values()) session.close();
    for (const session of sessions.values()) this.#end(session);
    void this.#bus.publish(topicOf('circuit', circuit), encode(FromLeader, { type: 'broken' }));
  }
}
