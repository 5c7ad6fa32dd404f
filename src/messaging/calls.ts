// What requests and transfers share: calls under one name, in both directions, with their bounds and their endings.
import { onAbort, throwIfAborted } from '../base/abort.js';
import { checkOption } from '../base/check.js';
import type { DropReason } from '../base/drops.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { isHex } from '../base/hex.js';
import { randomUint32 } from '../base/random.js';
import { DAY_MS } from '../base/time.js';
import { MAX_LANE_NAME_LENGTH } from '../link/limits.js';
import type { PeerCore } from '../peer/peer.js';
import { copyOf } from '../wire/bytes.js';
import { decode, encode } from '../wire/codec.js';
import { PEER_ID_BYTES, type PeerId } from '../wire/hub-protocol.js';
import { Call, errorOf, type Failure, MAX_BODY_BYTES, ToCallee, ToCaller } from './call.js';
import { Line } from './line.js';

/** A peer that lets this much wait is not listening, and gets no more. */
const MAX_PENDING_BYTES = 64 * MAX_BODY_BYTES;
/** Timers overflow after 24 days. */
export const MAX_TIMEOUT_MS = DAY_MS;

export interface CallKind {
  readonly noun: string;
  /** What the names of the lanes to the callee and to the caller begin with. */
  readonly prefixes: readonly [string, string];
  /** How many calls may be under way to one peer, or from one; and from all together. */
  readonly maxPerPeer: number;
  readonly maxIncoming: number;
}

export type Answer = (call: Call, body: Uint8Array) => Promise<Uint8Array | Failure>;

interface Partner {
  readonly line: Line;
  readonly outgoing: Map<number, Call>;
  /** A call stays until its handler has returned, or calling and cancelling would start handlers without end. */
  readonly incoming: Map<number, Call>;
}

export class Calls {
  readonly calleeLane: string;
  readonly #callerLane: string;
  readonly #core: PeerCore;
  readonly #kind: CallKind;
  readonly #title: string;
  readonly #priority: number;
  readonly #partners = new Map<PeerId, Partner>();
  readonly #cleanups: Cancel[];
  #answer: Answer | undefined;
  #incomingCount = 0;
  #nextId: number;
  #closed = false;

  constructor(core: PeerCore, kind: CallKind, name: string, priority: number) {
    core.assertOpen();
    checkOption.text('The name', name, MAX_LANE_NAME_LENGTH - 1);
    this.#core = core;
    this.#kind = kind;
    this.#title = `${kind.noun} ${show(name)}`;
    this.#priority = priority;
    this.calleeLane = kind.prefixes[0] + name;
    this.#callerLane = kind.prefixes[1] + name;
    if (core.connections.isOpen(this.#callerLane)) {
      throw new PlaymeshError('bad-option', `${show(name)} is open already. Share that object, or close it first.`);
    }
    // A late reply to an earlier use of this name must not pass for a reply to this one.
    this.#nextId = randomUint32(core.env);
    this.#cleanups = [
      core.connections.listen(this.#callerLane, (from, data) => this.#fromCallee(from, decode(ToCaller, data))),
      core.beforeClose(() => this.close()),
    ];
  }

  start(to: PeerId, body: Uint8Array, signal: AbortSignal | undefined): Call {
    this.#assertOpen();
    checkOption.that(isHex(to, PEER_ID_BYTES), 'The receiver', 'the id of a peer', to);
    checkOption.signal('signal', signal);
    const what = `The ${this.#title} to ${to}`;
    throwIfAborted(signal, what);
    const { line, outgoing } = this.#partner(to);
    const lane = line.lane(this.calleeLane, this.#priority);
    if (outgoing.size >= this.#kind.maxPerPeer || lane.pendingBytes > MAX_PENDING_BYTES) {
      throw new PlaymeshError('backlog-full', `${what} is one too many. Await some of those under way first.`);
    }
    const call = new Call(this.#core.env, this.#nextId++, line, lane, what);
    const { id } = call;
    outgoing.set(id, call);
    lane.push(encode(ToCallee, { type: 'call', id, body }));
    const release = line.hold();
    const ignoreSignal = onAbort(signal, what, (error) => call.end(error));
    call.onEnd(() => {
      ignoreSignal();
      release?.();
      // One that the other end has finished is no longer listed.
      if (outgoing.delete(id)) lane.push(encode(ToCallee, { type: 'cancel', id }));
    });
    return call;
  }

  /** Calls wait at the other end of the link for the first handler. */
  handle(answer: Answer): Cancel {
    this.#assertOpen();
    if (this.#answer) throw new PlaymeshError('bad-option', `The ${this.#title} has a handler. Remove that one first.`);
    const { connections } = this.#core;
    if (!connections.isOpen(this.calleeLane)) {
      this.#cleanups.push(
        connections.listen(this.calleeLane, (from, data) => this.#fromCaller(from, decode(ToCallee, data))),
      );
    }
    this.#answer = answer;
    return () => {
      if (this.#answer === answer) this.#answer = undefined;
    };
  }

  close(): void {
    this.#closed = true;
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    for (const partner of this.#partners.values()) {
      this.#part(partner, ({ what }) => new PlaymeshError('closed', `${what} ended, because this end was closed.`));
    }
  }

  #assertOpen(): void {
    this.#core.assertOpen();
    if (this.#closed) throw new PlaymeshError('closed', `The ${this.#title} is closed. Open it again.`);
  }

  #partner(peer: PeerId): Partner {
    const lost = ({ what }: Call): PlaymeshError =>
      new PlaymeshError('link-lost', `${what} lost its link, perhaps after it had arrived. Trying again dials anew.`);
    const partner: Partner = this.#partners.get(peer) ?? {
      line: new Line(this.#core.connections, peer, () => this.#part(partner, lost)),
      outgoing: new Map(),
      incoming: new Map(),
    };
    this.#partners.set(peer, partner);
    return partner;
  }

  #part({ line, outgoing, incoming }: Partner, errorFor: (call: Call) => PlaymeshError): void {
    this.#partners.delete(line.peer);
    for (const call of [...outgoing.values(), ...incoming.values()]) call.end(errorFor(call));
    line.close();
  }

  #fromCallee(from: PeerId, message: ToCaller | undefined): boolean {
    if (message === undefined) return this.#drop('malformed');
    const outgoing = this.#partners.get(from)?.outgoing;
    const call = outgoing?.get(message.id);
    // It crossed a cancellation.
    if (!outgoing || !call) return true;
    if (message.type === 'more') return this.#more(call, message.body);
    outgoing.delete(call.id);
    call.end(message.type === 'reply' ? copyOf(message.body) : errorOf(message.failure, call.what));
    return true;
  }

  #fromCaller(from: PeerId, message: ToCallee | undefined): boolean {
    if (message === undefined) return this.#drop('malformed');
    const call = this.#partners.get(from)?.incoming.get(message.id);
    if (message.type === 'call') return call ? this.#drop('duplicate') : this.#admit(from, message.id, message.body);
    if (!call || call.outcome) return true;
    if (message.type === 'more') return this.#more(call, message.body);
    call.end(errorOf('declined', call.what));
    return true;
  }

  #more(call: Call, body: Uint8Array): boolean {
    if (call.lane.pendingBytes <= MAX_PENDING_BYTES && call.onMore?.(body)) return true;
    call.end(new PlaymeshError('invalid-data', `${call.what} ended, because the other end broke the protocol.`));
    return this.#drop('unexpected');
  }

  #admit(from: PeerId, id: number, lent: Uint8Array): boolean {
    const { line, incoming } = this.#partner(from);
    const lane = line.laneIfFree(this.#callerLane, this.#priority);
    if (!lane || lane.pendingBytes > MAX_PENDING_BYTES) return this.#drop('overLimit');
    if (incoming.size >= this.#kind.maxPerPeer || this.#incomingCount >= this.#kind.maxIncoming) {
      lane.push(encode(ToCaller, { type: 'fail', id, failure: 'busy' }));
      return this.#drop('overLimit');
    }
    const call = new Call(this.#core.env, id, line, lane, `The ${this.#title} from ${from}`);
    const body = copyOf(lent);
    incoming.set(id, call);
    this.#incomingCount++;
    // Not at once, so that a call that waited here together with its cancellation is never run.
    this.#core.env.soon(() => {
      void this.#run(call, body).finally(() => {
        incoming.delete(id);
        this.#incomingCount--;
      });
    });
    return true;
  }

  async #run(call: Call, body: Uint8Array): Promise<void> {
    const { id, lane } = call;
    let failure: Failure = 'declined';
    call.onEnd((outcome) => {
      const failed = outcome instanceof PlaymeshError;
      lane.push(encode(ToCaller, failed ? { type: 'fail', id, failure } : { type: 'reply', id, body: outcome }));
    });
    if (call.outcome) return;
    const result = await (this.#answer?.(call, body) ?? Promise.resolve(failure)).catch((cause: unknown) => {
      // A handler whose call has failed is expected to give up by throwing.
      if (!call.outcome) this.#core.report(wrapThrown('handler-threw', `${call.what} made its handler throw`, cause));
      return 'threw' as const;
    });
    if (typeof result === 'string') call.end(errorOf((failure = result), call.what));
    else call.end(result);
  }

  #drop(reason: DropReason): false {
    this.#core.drops.count(reason);
    return false;
  }
}
