// Questions and answers between peers, on one lane of each link. A question fails as soon as its link falls silent.
import type { Cancel, Env } from '../base/env.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { Recent } from '../base/recent.js';
import { SHORT_LIVED } from '../base/slab.js';
import { sleep } from '../base/sleep.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { PeerCore } from '../peer/peer.js';
import { ByteReader, ByteWriter } from '../wire/bytes.js';
import type { PeerId } from '../wire/certificate.js';
import { type Codec, decode } from '../wire/codec.js';
import { type Answer, nothing, type Procedure } from './procedure.js';

/** A message begins with one of these, or with `REQUEST` plus a procedure's code, and then a serial number. */
const REPLY = 0;
const DECLINED = 1;
const PROD = 2;
const REQUEST = 3;

const USUAL_PATIENCE_MS = 4000;
/** A link that is still calling has no round trip to judge its silence by. */
const CALL_PATIENCE_MS = 2500;
const CHECK_EVERY_MS = 400;
/** A peer that has taken a question and then says nothing for this long is made to show that it lives. */
const PROD_AFTER_MS = 1200;
const UNUSED_MS = 6000;
const IDLE_HEARTBEAT_MS = 15_000;
/** Others go on naming a dead peer until they have noticed too. */
const GIVEN_UP_MS = 8000;
const MAX_GIVEN_UP = 256;
const SLEPT_MS = 2500;
const MAX_UNSENT_BYTES = 8 * 1024 * 1024;
const MAX_SERVED_PER_PEER = 4096;
/** Upkeep gives way to play. */
const PRIORITY = -1;

interface Question {
  readonly codec: Codec<unknown>;
  settle(reply: unknown): void;
}

interface Wire {
  readonly connection: Connection;
  readonly outbox: Outbox;
  readonly release: Cancel;
  readonly openedAtMs: number;
  questions: Map<number, Question> | undefined;
  keepers: number;
  serving: number;
  usedAtMs: number;
}

interface Service {
  readonly procedure: Procedure<unknown, unknown>;
  handle(request: unknown, from: PeerId): Answer<unknown>;
}

export class Exchange {
  readonly env: Env;
  readonly peer: PeerCore;
  readonly lane: string;
  closed = false;
  readonly #wires = new Map<PeerId, Wire>();
  readonly #services = new Map<number, Service>();
  readonly #scratch = new ByteWriter();
  readonly #stopListening: Cancel;
  readonly #givenUpAtMs = new Recent<PeerId, number>(MAX_GIVEN_UP);
  #serial: number;
  #awakeAtMs: number;
  #wokeAtMs = -Infinity;

  constructor(peer: PeerCore, lane: string) {
    this.peer = peer;
    this.env = peer.env;
    this.lane = lane;
    this.#awakeAtMs = this.env.nowMs();
    // An answer to this peer's earlier exchange of the same name must match no question of this one.
    this.#serial = 1 + new ByteReader(this.env.randomBytes(2)).u16();
    this.#stopListening = peer.connections.listen(lane, (from, data) => this.#receive(from, SHORT_LIVED.copyOf(data)));
  }

  /** When this machine last woke from a sleep. Silence before that was its own. `sweep` must run every second. */
  get wokeAtMs(): number {
    const nowMs = this.env.nowMs();
    if (nowMs - this.#awakeAtMs > SLEPT_MS) this.#wokeAtMs = nowMs;
    this.#awakeAtMs = nowMs;
    return this.#wokeAtMs;
  }

  serve<Request, Reply>(
    procedure: Procedure<Request, Reply>,
    handle: (request: Request, from: PeerId) => Answer<NoInfer<Reply>>,
  ): void {
    this.#services.set(procedure.code, { procedure, handle });
  }

  /** Serves a procedure that is only told, and has nothing to answer. */
  hear<Request>(procedure: Procedure<Request, unknown>, handle: (request: Request, from: PeerId) => unknown): void {
    this.serve(procedure, async (request, from) => {
      await handle(request, from);
      return undefined;
    });
  }

  /** Undefined if the peer declines, is silent, or takes too long. A peer may ask itself. */
  ask<Request, Reply>(
    to: PeerId,
    procedure: Procedure<Request, Reply>,
    request: NoInfer<Request>,
    patienceMs = USUAL_PATIENCE_MS,
  ): Promise<Reply | undefined> {
    if (to === this.peer.id) return this.#handle(procedure.code, request, to) as Promise<Reply | undefined>;
    const serial = this.#serial++;
    const wire = this.hasGivenUp(to) ? undefined : this.#wireTo(to);
    if (!wire || this.isSilent(to) || !this.#send(wire, REQUEST + procedure.code, serial, procedure.request, request)) {
      return Promise.resolve(undefined);
    }
    return new Promise((resolve) => {
      const deadlineMs = this.env.nowMs() + patienceMs;
      const settle = (reply: unknown): void => {
        cancel();
        wire.questions?.delete(serial);
        if (wire.questions?.size === 0) wire.questions = undefined;
        resolve(reply as Reply | undefined);
      };
      const check = (): void => {
        const nowMs = this.env.nowMs();
        if (nowMs >= deadlineMs || this.isSilent(to)) return settle(undefined);
        // One who is prepared to wait long is in no hurry to hear of a failure either.
        if (nowMs - wire.connection.link.lastHeardMs > Math.max(PROD_AFTER_MS, patienceMs / 4)) this.prod(to);
        cancel = this.env.after(Math.min(Math.max(CHECK_EVERY_MS, patienceMs / 16), deadlineMs - nowMs), check);
      };
      let cancel = this.env.after(Math.min(patienceMs, suspicionMs(wire.connection) + 1), check);
      (wire.questions ??= new Map()).set(serial, { codec: procedure.reply, settle });
    });
  }

  /** A request that wants no answer. */
  tell<Request>(to: PeerId, procedure: Procedure<Request, unknown>, request: NoInfer<Request>): void {
    if (to === this.peer.id) return void this.#handle(procedure.code, request, to);
    const wire = this.hasGivenUp(to) ? undefined : this.#wireTo(to);
    if (wire) this.#send(wire, REQUEST + procedure.code, 0, procedure.request, request);
  }

  /** Sends something that must be acknowledged, so that `isSilent` soon knows. */
  prod(to: PeerId): void {
    const wire = this.#wires.get(to);
    if (wire?.connection.link.unackedSinceMs === Infinity) this.#send(wire, PROD, 0, nothing, {});
  }

  /** Holds the link open, and dials it if need be, until the result is called. */
  keep(to: PeerId, heartbeatMs: number, lost: () => void): Cancel {
    const isNew = !this.#wires.has(to);
    const wire = this.#wireTo(to);
    if (!wire) return this.env.after(0, lost);
    // Until the other end hears what the link is for, it watches it as closely as a game's.
    if (isNew) this.#send(wire, PROD, 0, nothing, {});
    const release = wire.connection.lease({ heartbeatMs, lost });
    let isKept = true;
    wire.keepers++;
    return () => {
      if (isKept) wire.keepers--;
      isKept = false;
      release();
    };
  }

  /** `via` has a link to `to`, and can carry the call if the hub cannot. */
  introduce(to: PeerId, via: PeerId): void {
    if (!this.peer.hub.online && to !== via) this.#wireTo(to, via);
  }

  isLinked(to: PeerId): boolean {
    return to === this.peer.id || this.#wires.get(to)?.connection.line !== undefined;
  }

  /** Undefined until the link has found its path and measured it. */
  rttMs(to: PeerId): number | undefined {
    if (to === this.peer.id) return 0;
    const connection = this.#wires.get(to)?.connection;
    return connection?.line?.dialler.settled && connection.link.roundTrip.samples > 0
      ? connection.link.roundTrip.minMs
      : undefined;
  }

  /** Whether the peer has left something unacknowledged for longer than loss explains, and `extraMs` on top. */
  isSilent(to: PeerId, extraMs = 0): boolean {
    const wire = this.#wires.get(to);
    if (!wire) return false;
    const { line, link } = wire.connection;
    const sinceMs = line ? Math.max(link.unackedSinceMs, line.heardAtMs) : wire.openedAtMs;
    return (
      sinceMs < Infinity && this.env.nowMs() - Math.max(sinceMs, this.wokeAtMs) > suspicionMs(wire.connection) + extraMs
    );
  }

  /** Takes the peer for dead for a while, unless it calls. */
  giveUp(to: PeerId): void {
    const wire = this.#wires.get(to);
    this.#givenUpAtMs.set(to, this.env.nowMs());
    if (wire?.keepers === 0 && this.peer.hub.online && this.isSilent(to)) this.#retire(to, wire);
  }

  hasGivenUp(to: PeerId): boolean {
    const atMs = this.#givenUpAtMs.get(to);
    if (atMs === undefined) return false;
    const isOver = this.env.nowMs() - atMs > GIVEN_UP_MS || atMs < this.wokeAtMs;
    if (isOver) this.#givenUpAtMs.delete(to);
    return !isOver;
  }

  forgiveAll(): void {
    this.#givenUpAtMs.clear();
  }

  sleep(ms: number): Promise<void> {
    return sleep(this.env, ms);
  }

  /** Lets go of the links that nothing here needs. */
  sweep(): void {
    const nowMs = this.env.nowMs();
    for (const [to, wire] of this.#wires) {
      // Without the hub, a link that has fallen silent may be the only way back to the other side of a split.
      if (!this.peer.hub.online && this.isSilent(to)) continue;
      const isSpare = wire.keepers === 0 && wire.serving === 0 && wire.questions === undefined;
      if (isSpare && (nowMs - wire.usedAtMs > UNUSED_MS || this.isSilent(to, USUAL_PATIENCE_MS)))
        this.#retire(to, wire);
    }
  }

  close(): void {
    this.closed = true;
    this.#stopListening();
    for (const [to, wire] of this.#wires) this.#retire(to, wire);
  }

  #retire(to: PeerId, { outbox, release, connection }: Wire): void {
    outbox.close();
    release();
    this.#forget(to);
    connection.retire();
  }

  #wireTo(to: PeerId, introducer?: PeerId): Wire | undefined {
    const known = this.#wires.get(to);
    if (known || this.closed || to === this.peer.id) return known;
    const connection = this.peer.connections.findOrCreate(to, introducer);
    const outbox = connection?.link.addLane(this.lane, 'unordered', PRIORITY);
    if (!connection || !outbox) return undefined;
    const release = connection.lease({ heartbeatMs: IDLE_HEARTBEAT_MS, lost: () => this.#forget(to) });
    const openedAtMs = this.env.nowMs();
    const wire: Wire = {
      connection,
      outbox,
      release,
      openedAtMs,
      usedAtMs: openedAtMs,
      keepers: 0,
      serving: 0,
      questions: undefined,
    };
    this.#wires.set(to, wire);
    return wire;
  }

  #forget(to: PeerId): void {
    const questions = this.#wires.get(to)?.questions;
    this.#wires.delete(to);
    for (const question of questions?.values() ?? []) question.settle(undefined);
  }

  #send<Body>(wire: Wire, kind: number, serial: number, codec: Codec<Body>, body: Body): boolean {
    if (this.closed || wire.connection.closed || wire.outbox.unsentBytes > MAX_UNSENT_BYTES) return false;
    const writer = this.#scratch;
    writer.length = 0;
    writer.varint(kind);
    writer.varint(serial);
    codec.write(writer, body);
    wire.outbox.pushCopy(writer.view());
    wire.usedAtMs = this.env.nowMs();
    return true;
  }

  #receive(from: PeerId, data: Uint8Array): boolean {
    const reader = new ByteReader(data);
    const [kind, serial] = [reader.varint(), reader.varint()];
    const body = reader.raw(reader.remaining);
    const wire = this.#wireTo(from);
    if (reader.failed || !wire) return this.#drop('malformed');
    this.#givenUpAtMs.delete(from);
    if (kind >= REQUEST) return this.#takeRequest(wire, kind - REQUEST, serial, body);
    const question = kind <= DECLINED ? wire.questions?.get(serial) : undefined;
    if (!question) return true;
    const reply = kind === REPLY ? decode(question.codec, body) : undefined;
    question.settle(reply);
    return reply !== undefined || kind === DECLINED || this.#drop('malformed');
  }

  #takeRequest(wire: Wire, code: number, serial: number, body: Uint8Array): boolean {
    const procedure = this.#services.get(code)?.procedure;
    const request = procedure && decode(procedure.request, body);
    if (!procedure || request === undefined || wire.serving >= MAX_SERVED_PER_PEER) {
      if (serial > 0) this.#send(wire, DECLINED, serial, nothing, {});
      return this.#drop(!procedure ? 'unexpected' : request === undefined ? 'malformed' : 'overLimit');
    }
    wire.serving++;
    wire.usedAtMs = this.env.nowMs();
    void this.#handle(code, request, wire.connection.peer).then((reply) => {
      wire.serving--;
      if (serial === 0) return;
      if (reply === undefined) this.#send(wire, DECLINED, serial, nothing, {});
      else this.#send(wire, REPLY, serial, procedure.reply, reply);
    });
    return true;
  }

  async #handle(code: number, request: unknown, from: PeerId): Promise<unknown> {
    try {
      return this.closed ? undefined : await this.#services.get(code)?.handle(request, from);
    } catch (cause) {
      this.peer.report(cause instanceof PlaymeshError ? cause : wrapThrown('internal', 'A bug in playmesh', cause));
      return undefined;
    }
  }

  #drop(reason: 'malformed' | 'unexpected' | 'overLimit'): false {
    this.peer.drops.count(reason);
    return false;
  }
}

/** Long enough for two lost packets in a row. */
function suspicionMs({ line, link }: Connection): number {
  return line ? 200 + 3 * link.roundTrip.timeoutMs : CALL_PATIENCE_MS;
}
