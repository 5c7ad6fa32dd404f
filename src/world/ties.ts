// All the ties of one peer in one world: how they begin, carry frames, fall silent and end.
import { hashText } from '../base/hash.js';
import { Rations } from '../base/rations.js';
import { Recent } from '../base/recent.js';
import type { Connection } from '../peer/connection.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import { ByteWriter } from '../wire/bytes.js';
import { type Codec, decode } from '../wire/codec.js';
import { type Frame, frameCodec, type Said, type TieMessage } from './protocol.js';
import { type Rules, TERMS } from './realm.js';
import { Tie, type TieOwner } from './tie.js';

/** A link whose pipe has not opened by now carries play by a relay meanwhile. */
const PIPE_PATIENCE_MS = 2500;
const GREETING_PATIENCE_MS = 6000;
/** An end that lets this much pile up is not reading. */
const STUCK_BYTES = 512 * 1024;
/** How long this peer leaves another alone after a tie has ended, so that two do not dial and drop in turn. */
const SHUN_MS = 4000;
const MAX_SHUNNED = 512;
const FAREWELL_PATIENCE_MS = 300;

export interface TiesOwner {
  /** A tie is about to be made. Another may have to go for it. */
  makeRoom(): void;
  up(tie: Tie): void;
  /** Returns false if the message makes no sense here. */
  told(tie: Tie, message: TieMessage, sentAtMs: number): boolean;
  silenceChanged(tie: Tie): void;
  ended(tie: Tie, hasLeft: boolean): void;
  differs(peer: PeerId, term: string): void;
  /** Runs whatever a link causes. */
  run(action: () => void): void;
}

export class Ties implements TieOwner {
  readonly lane: string;
  /** How many there have been. */
  made = 0;
  readonly #peer: PeerCore;
  readonly #rules: Rules;
  readonly #owner: TiesOwner;
  readonly #codec: Codec<Frame>;
  readonly #byPeer = new Map<PeerId, Tie>();
  readonly #hurried = new Set<Tie>();
  readonly #waiting = new Set<Tie>();
  readonly #writer = new ByteWriter();
  readonly #shunnedUntilMs = new Recent<PeerId, number>(MAX_SHUNNED);
  /** Links that were given up and have not closed yet, oldest first. They count towards the limit. */
  readonly #parting = new Map<Connection, number>();
  readonly #greetings = new Rations(0.5, 8, MAX_SHUNNED);
  readonly #stopListening: () => void;
  #nextRun: number;

  constructor(peer: PeerCore, rules: Rules, owner: TiesOwner) {
    this.#peer = peer;
    this.#rules = rules;
    this.#owner = owner;
    this.#codec = frameCodec(rules);
    this.#nextRun = peer.env.randomBytes(1)[0]!;
    this.lane = `w${(hashText(0, rules.key) >>> 0).toString(36)}`;
    this.#stopListening = peer.connections.listen(this.lane, (from, data) => {
      owner.run(() => this.#receive(from, data));
      return true;
    });
  }

  get size(): number {
    return this.#byPeer.size;
  }

  all(): IterableIterator<Tie> {
    return this.#byPeer.values();
  }

  find(peer: PeerId): Tie | undefined {
    return this.#byPeer.get(peer);
  }

  isShunned(peer: PeerId, nowMs: number): boolean {
    return nowMs < (this.#shunnedUntilMs.get(peer) ?? -Infinity);
  }

  shun(peer: PeerId, untilMs: number): void {
    this.#shunnedUntilMs.set(peer, Math.max(untilMs, this.#shunnedUntilMs.get(peer) ?? untilMs));
  }

  /** The tie to this peer, made if there is none. Undefined if this peer's links are all taken by other uses. */
  ensure(peer: PeerId, introducer?: PeerId): Tie | undefined {
    const known = this.#byPeer.get(peer);
    if (known) return known;
    this.#owner.makeRoom();
    const connection = this.#peer.connections.findOrCreate(peer, introducer);
    const outbox = connection && Tie.laneOn(connection, this.lane);
    if (!outbox) return undefined;
    const tie = new Tie(this, connection, outbox, this.#nextRun++ & 127, this.#peer.env.nowMs());
    this.#parting.delete(connection);
    this.#byPeer.set(peer, tie);
    this.made++;
    // In a frame of its own, which a peer with other terms can read too.
    tie.mention({ type: 'hello', terms: this.#rules.terms });
    tie.flush(tie.sinceMs);
    return tie;
  }

  drop(tie: Tie, reason: Said<'bye'>['reason'] = 'parting'): void {
    tie.mention({ type: 'bye', reason });
    tie.flush(this.#peer.env.nowMs());
    this.#end(tie, false);
  }

  /** Closes links that are parting, until no more than so many are left in all. */
  trimTo(maxLinks: number): void {
    for (const connection of this.#parting.keys()) if (connection.closed) this.#parting.delete(connection);
    for (const connection of this.#parting.keys()) {
      if (this.#byPeer.size + this.#parting.size <= maxLinks) return;
      connection.hangUp();
      this.#parting.delete(connection);
    }
  }

  tick(nowMs: number): void {
    for (const tie of this.#byPeer.values()) {
      if (nowMs < tie.checkDueMs) continue;
      if (tie.pendingBytes > STUCK_BYTES) this.drop(tie);
      else if (tie.isUp) this.#checkSilence(tie, nowMs);
      else this.#checkUp(tie, nowMs);
    }
    for (const [connection, sinceMs] of this.#parting) {
      // One that is still open by now has another use.
      if (connection.closed || nowMs - sinceMs > SHUN_MS) this.#parting.delete(connection);
    }
  }

  flush(nowMs: number, isTick: boolean): void {
    for (const due of isTick ? [this.#hurried, this.#waiting] : [this.#hurried]) {
      if (due.size === 0) continue;
      const ties = [...due];
      due.clear();
      for (const tie of ties) if (this.#byPeer.get(tie.peer) === tie) tie.flush(nowMs);
    }
  }

  /** Resolves when the others have heard, or have had their time. */
  async close(): Promise<void> {
    const connections = [...this.#byPeer.values()].map(({ connection }) => connection);
    this.#stopListening();
    for (const tie of this.#byPeer.values()) this.drop(tie, 'leaving');
    await this.#peer.connections.drain(connections, FAREWELL_PATIENCE_MS);
  }

  encode(frame: Frame): Uint8Array {
    this.#writer.length = 0;
    this.#codec.write(this.#writer, frame);
    return this.#writer.copy();
  }

  wake(tie: Tie, isUrgent: boolean): void {
    (isUrgent ? this.#hurried : this.#waiting).add(tie);
  }

  lost(tie: Tie): void {
    this.#owner.run(() => this.#end(tie, false));
  }

  #receive(from: PeerId, data: Uint8Array): void {
    const { drops, env } = this.#peer;
    const nowMs = env.nowMs();
    const frame = decode(this.#codec, data);
    if (frame === undefined) return drops.count('malformed');
    if (frame.messages[0]?.type === 'hello') this.#greeted(from, frame.run, frame.messages[0], nowMs);
    const tie = this.#byPeer.get(from);
    if (tie && tie.pendingBytes > STUCK_BYTES) return this.drop(tie);
    // What was on its way when a tie ended is no fault of the sender's.
    if (tie?.theirRun !== frame.run) return;
    const sentAtMs = tie.sentAtMs(frame.clockMs, nowMs);
    if (tie.isSilent) this.#checkSilence(tie, nowMs);
    else if (!tie.isUp) this.#checkUp(tie, nowMs);
    for (const message of frame.messages) {
      if (this.#byPeer.get(from) !== tie) return;
      if (message.type === 'bye') this.#end(tie, message.reason === 'leaving');
      else if (message.type !== 'hello' && !this.#owner.told(tie, message, sentAtMs)) drops.count('unexpected');
    }
  }

  #greeted(from: PeerId, run: number, { terms }: Said<'hello'>, nowMs: number): void {
    if (!this.#greetings.take(from, nowMs)) return this.#peer.drops.count('overLimit');
    const tie = this.ensure(from);
    const differing = TERMS.find((_, term) => terms[term] !== this.#rules.terms[term]);
    if (tie === undefined) return;
    // One that has only just parted may come back. One that is shunned for longer has lied, or passed lies on.
    if (differing || tie.theirRun !== undefined || this.isShunned(from, nowMs + SHUN_MS)) this.drop(tie);
    else tie.theirRun = run;
    if (differing) this.#owner.differs(from, differing);
  }

  #checkUp(tie: Tie, nowMs: number): void {
    const waitedMs = nowMs - tie.sinceMs;
    if (tie.theirRun === undefined) {
      if (waitedMs > GREETING_PATIENCE_MS) this.drop(tie);
    } else if (tie.hasPath || waitedMs > PIPE_PATIENCE_MS) {
      tie.isUp = true;
      this.#owner.up(tie);
    }
  }

  /** A silent tie is kept while its link lasts, so that a short outage heals with no dial and no hub. */
  #checkSilence(tie: Tie, nowMs: number): void {
    if (tie.checkSilence(nowMs)) this.#owner.silenceChanged(tie);
  }

  #end(tie: Tie, hasLeft: boolean): void {
    if (this.#byPeer.get(tie.peer) !== tie) return;
    const nowMs = this.#peer.env.nowMs();
    this.#byPeer.delete(tie.peer);
    this.shun(tie.peer, nowMs + SHUN_MS);
    tie.close();
    tie.connection.retire();
    if (!tie.connection.closed) this.#parting.set(tie.connection, nowMs);
    this.#owner.ended(tie, hasLeft);
  }
}
