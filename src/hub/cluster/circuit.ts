// A hub's line to the leader, which carries its peers' errands there and the answers back.
import type { HubEnv } from '../../base/env.js';
import { toHex } from '../../base/hex.js';
import { decode, encode } from '../../wire/codec.js';
import { ToHub } from '../../wire/hub-protocol.js';
import type { Bus } from '../bus.js';
import type { Errand } from '../rendezvous.js';
import type { Session } from '../session.js';
import { Batches } from './batches.js';
import { FromLeader, HUB_PATIENCE_MS, ToLeader, topicOf, type Upward } from './protocol.js';

/** What may wait for a leader to be known. Beyond it, a peer is sent away to try again. */
const MAX_WAITING_BYTES = 16 * 1024 * 1024;

export class Circuit {
  /** Undefined until one is known. A circuit never changes its leader. */
  leader: string | undefined;
  readonly #env: HubEnv;
  readonly #bus: Bus;
  readonly #id: string;
  readonly #dismiss: (session: Session) => void;
  readonly #subscribed: Promise<void>;
  readonly #numbers = new Map<Session, number>();
  readonly #sessions = new Map<number, Session>();
  readonly #waiting: Upward[] = [];
  #batches: Batches<Upward> | undefined;
  #waitingBytes = 0;
  #nextSession = 0;
  #expectedBatch = 0;
  #heardAtMs = Infinity;

  /** `dismiss` closes a socket. Its peer comes back, and says again all that the leader has forgotten. */
  constructor(env: HubEnv, bus: Bus, dismiss: (session: Session) => void) {
    this.#env = env;
    this.#bus = bus;
    this.#dismiss = dismiss;
    this.#id = toHex(env.randomBytes(8));
    this.#subscribed = bus.subscribe(topicOf('circuit', this.#id), (bytes) => this.#receive(bytes));
  }

  get isBroken(): boolean {
    return this.#env.nowMs() - this.#heardAtMs > HUB_PATIENCE_MS;
  }

  async connect(leader: string): Promise<void> {
    this.leader = leader;
    this.#heardAtMs = this.#env.nowMs();
    await this.#subscribed;
    const batches = (this.#batches = new Batches(this.#env, (number, items) => {
      void this.#bus.publish(topicOf('leader', leader), encode(ToLeader, { circuit: this.#id, number, items }));
    }));
    for (const item of this.#waiting.splice(0)) batches.add(item);
    batches.flush();
  }

  /** `lateMs` is how long this process was held up, which is no silence of the leader's. */
  beat(lateMs: number): void {
    this.#heardAtMs += lateMs;
    this.#batches?.flush();
  }

  forward(session: Session, errand: Errand): void {
    let number = this.#numbers.get(session);
    if (number === undefined) {
      // The leader has no interest in a peer that has never asked it anything.
      if (errand.type === 'pong') return;
      number = this.#nextSession++;
      this.#numbers.set(session, number);
      this.#sessions.set(number, session);
      this.#send({ type: 'came', session: number, ...session.holder!, address: session.address });
    }
    const message = encode(ToHub, errand);
    // The bookkeeping of a message that waits outweighs a small one.
    if (!this.#batches && (this.#waitingBytes += message.length + 512) > MAX_WAITING_BYTES) this.#dismiss(session);
    else this.#send({ type: 'said', session: number, message });
  }

  disconnected(session: Session): void {
    const number = this.#numbers.get(session);
    if (number === undefined) return;
    this.#numbers.delete(session);
    this.#sessions.delete(number);
    if (this.#batches) return this.#batches.add({ type: 'went', session: number });
    const others = this.#waiting.filter((item) => item.session !== number);
    this.#waiting.splice(0, Infinity, ...others);
  }

  close(): void {
    this.#bus.unsubscribe(topicOf('circuit', this.#id));
    for (const session of [...this.#numbers.keys()]) {
      this.disconnected(session);
      this.#dismiss(session);
    }
  }

  #send(item: Upward): void {
    if (this.#batches) this.#batches.add(item);
    else this.#waiting.push(item);
  }

  #receive(bytes: Uint8Array): void {
    const batch = decode(FromLeader, bytes);
    if (this.#heardAtMs === -Infinity) return;
    if (batch?.type !== 'batch' || batch.number !== this.#expectedBatch++) return void (this.#heardAtMs = -Infinity);
    this.#heardAtMs = this.#env.nowMs();
    for (const { session: number, isServer, message } of batch.items) {
      const session = this.#sessions.get(number);
      if (!session) continue;
      session.isServer = isServer;
      session.sendBytes(message);
    }
  }
}
