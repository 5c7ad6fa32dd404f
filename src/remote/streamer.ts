// The end that runs the game: it is listed under a code, lets guests into slots, and takes their input.
import { onAbort } from '../base/abort.js';
import { Alarm, SLEPT_MS } from '../base/alarm.js';
import { checkOption } from '../base/check.js';
import { Listeners } from '../base/emitter.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { toHex } from '../base/hex.js';
import type { InputSource, Scalars } from '../game/types.js';
import { Listing } from '../peer/listing.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import { copyOf } from '../wire/bytes.js';
import { encode, type ValueOf } from '../wire/codec.js';
import type { Message } from '../wire/hub-protocol.js';
import { decodeValue } from '../wire/value.js';
import { InputBuffer } from './input-buffer.js';
import {
  ADMIT_PATIENCE_MS,
  Changes,
  listenFor,
  MAX_GUESTS,
  type Reason,
  Receipt,
  type Terms,
  ToGuest,
  ToStreamer,
} from './protocol.js';
import type { Applicant, StreamerOptions, Stream, StreamEvents, StreamGuest } from './types.js';
import { Wires } from './wires.js';

const LISTING_PATIENCE_MS = 10_000;
/** A guest that is silent for this long loses its slot. */
const GONE_MS = 10_000;
/** Calls of `admit` that are under way. One peer may have a few, since it can reload while it waits. */
const MAX_PENDING = { inAll: 16, perPeer: 4 };

interface Visitor {
  readonly applicant: Applicant;
  readonly visit: number;
  readonly wires: Wires;
  /** When it is turned away, unless it has been let in or heard from again. */
  dueMs: number;
  admitted?: { readonly guest: StreamGuest; readonly buffer: InputBuffer };
}

export class Streamer implements Stream<Scalars> {
  readonly inputs: readonly InputSource<Scalars>[];
  readonly #peer: PeerCore;
  readonly #terms: Terms;
  readonly #admit: NonNullable<StreamerOptions['admit']>;
  readonly #hasSound: boolean;
  readonly #listeners: Listeners<StreamEvents>;
  readonly #visitors = new Map<PeerId, Visitor>();
  /** Those about whom `admit` has been asked, even if they have gone since. */
  readonly #pending = new Set<Visitor>();
  readonly #slots: (Visitor | undefined)[];
  readonly #alarm: Alarm;
  readonly #cleanUps: Cancel[];

  constructor(peer: PeerCore, terms: Terms, { maxGuests = 1, admit = () => true }: StreamerOptions, hasSound: boolean) {
    checkOption.integer('maxGuests', maxGuests, 1, MAX_GUESTS);
    checkOption.callback('admit', admit);
    peer.assertOpen();
    if (peer.connections.isOpen(terms.names.door)) throw codeTaken(terms.code);
    this.#peer = peer;
    this.#terms = terms;
    this.#admit = admit;
    this.#hasSound = hasSound;
    this.#listeners = new Listeners((error) => peer.report(error));
    this.#slots = Array.from({ length: maxGuests }, () => undefined);
    this.inputs = this.#slots.map((_, slot) => () => {
      return (this.#slots[slot]?.admitted?.buffer.read(peer.env.nowMs()) ?? terms.schema.neutral).values;
    });
    this.#alarm = new Alarm(peer.env, (lateMs) => this.#expire(lateMs));
    this.#cleanUps = [
      peer.beforeClose(() => this.close()),
      listenFor(peer, terms.names.door, ToStreamer, (from, message) => {
        if (message.type === 'knock') this.#knocked(from, message);
        else if (this.#visitors.get(from)?.visit === message.visit) this.remove(from);
      }),
      listenFor(peer, terms.names.changes, Changes, (from, changes) => this.#take(from, changes)),
    ];
  }

  get guests(): StreamGuest[] {
    return this.#slots.flatMap((visitor) => visitor?.admitted?.guest ?? []);
  }

  /** Resolves once the hub sends guests here. If it rejects, the streamer is closed. */
  async list(signal: AbortSignal | undefined): Promise<void> {
    const { env, hub } = this.#peer;
    const waits: Cancel[] = [];
    try {
      await new Promise<void>((resolve, reject) => {
        const closed = (): void => reject(new PlaymeshError('closed', 'The peer was closed before the stream began.'));
        if (this.#cleanUps.length === 0) return closed();
        const offer = { code: this.#terms.listedCode, room: toHex(env.randomBytes(8)), heir: undefined };
        const listing = new Listing(this.#peer, { ...offer, sharedKey: undefined, rank: 1 });
        listing.onAnswer = (granted) => (granted ? resolve() : reject(codeTaken(this.#terms.code)));
        this.#cleanUps.push(() => listing.close(false));
        waits.push(
          this.on('close', closed),
          env.after(LISTING_PATIENCE_MS, () => reject(hub.unreachable())),
          onAbort(signal, 'Starting the stream', reject),
        );
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      for (const cancel of waits) cancel();
    }
  }

  on<Name extends keyof StreamEvents>(name: Name, listener: (event: StreamEvents[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  dismiss(peer: PeerId): void {
    checkOption.that(typeof peer === 'string', 'The guest', 'the id of a peer', peer);
    this.remove(peer, 'dismissed');
  }

  /** Without a reason, the visitor is not told. */
  remove(peer: PeerId, reason?: Reason): void {
    const visitor = this.#visitors.get(peer);
    if (!visitor) return;
    this.#visitors.delete(peer);
    if (reason) visitor.wires.tell(encode(ToGuest, { type: 'farewell', visit: visitor.visit, reason }));
    visitor.wires.close();
    if (!visitor.admitted) return;
    this.#slots[visitor.admitted.guest.slot] = undefined;
    this.#listeners.emit('leave', visitor.admitted.guest);
  }

  close(): void {
    if (this.#cleanUps.length === 0) return;
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#alarm.stop();
    for (const peer of this.#visitors.keys()) this.remove(peer, 'closed');
    this.#listeners.emit('close', undefined);
  }

  #knocked(from: PeerId, { visit, schema, profile }: Message<ValueOf<typeof ToStreamer>, 'knock'>): void {
    const { connections, drops, env } = this.#peer;
    const { names, schemaDigest } = this.#terms;
    const decoded = decodeValue(copyOf(profile));
    if (!decoded) return drops.count('malformed');
    this.remove(from);
    const connection = connections.find(from);
    // A listener for that leave may have closed the stream.
    if (!connection?.line || this.#cleanUps.length === 0) return;
    let wires: Wires;
    try {
      wires = new Wires(connection, names.news, names.receipts, () => this.remove(from));
    } catch {
      return drops.count('overLimit');
    }
    const applicant = { peer: from, player: connection.line.session.certificate.player, profile: decoded.value };
    const visitor: Visitor = { applicant, visit, wires, dueMs: env.nowMs() + ADMIT_PATIENCE_MS };
    this.#visitors.set(from, visitor);
    if (schema !== schemaDigest) return this.remove(from, 'differs');
    if (!this.#mayAskAbout(from) || !this.#slots.includes(undefined)) return this.remove(from, 'full');
    wires.tell(encode(ToGuest, { type: 'wait', visit }));
    this.#alarm.by(visitor.dueMs);
    void this.#consider(visitor);
  }

  #mayAskAbout(peer: PeerId): boolean {
    const nowMs = this.#peer.env.nowMs();
    // A call that never ends must not keep others out for good.
    for (const visitor of this.#pending) if (nowMs >= visitor.dueMs) this.#pending.delete(visitor);
    const own = [...this.#pending].filter(({ applicant }) => applicant.peer === peer);
    return this.#pending.size < MAX_PENDING.inAll && own.length < MAX_PENDING.perPeer;
  }

  async #consider(visitor: Visitor): Promise<void> {
    const { applicant, visit, wires } = visitor;
    let answer: unknown;
    this.#pending.add(visitor);
    try {
      answer = await this.#admit(applicant);
    } catch (cause) {
      this.#peer.report(wrapThrown('hook-threw', 'admit threw, so the guest was refused', cause));
    }
    this.#pending.delete(visitor);
    if (this.#visitors.get(applicant.peer) !== visitor) return;
    const slot = this.#slots.indexOf(undefined);
    if (answer !== true || slot < 0) return this.remove(applicant.peer, answer === true ? 'full' : 'refused');
    const nowMs = this.#peer.env.nowMs();
    visitor.admitted = { guest: { ...applicant, slot }, buffer: new InputBuffer(this.#terms.schema) };
    this.#slots[slot] = visitor;
    this.#alarm.by((visitor.dueMs = nowMs + GONE_MS));
    wires.tell(encode(ToGuest, { type: 'welcome', visit, slot, hasSound: this.#hasSound }));
    this.#listeners.emit('join', visitor.admitted.guest);
  }

  #take(from: PeerId, changes: Changes): void {
    const { drops, env } = this.#peer;
    const visitor = this.#visitors.get(from);
    if (visitor?.visit !== changes.visit || !visitor.admitted) return drops.count('unexpected');
    const { buffer } = visitor.admitted;
    if (!buffer.take(changes, env.nowMs())) return drops.count('malformed');
    visitor.dueMs = env.nowMs() + GONE_MS;
    visitor.wires.hurry(encode(Receipt, { visit: visitor.visit, received: buffer.received }));
  }

  #expire(lateMs: number): void {
    const nowMs = this.#peer.env.nowMs();
    for (const [peer, visitor] of this.#visitors) {
      // This machine slept, so the silence was its own.
      if (lateMs > SLEPT_MS) visitor.dueMs = Math.max(visitor.dueMs, nowMs + GONE_MS);
      if (nowMs >= visitor.dueMs) this.remove(peer, visitor.admitted ? 'silent' : 'refused');
      else this.#alarm.by(visitor.dueMs);
    }
  }
}

function codeTaken(code: string): PlaymeshError {
  return new PlaymeshError('code-taken', `A stream has the code ${show(code)} already. Choose another.`);
}
