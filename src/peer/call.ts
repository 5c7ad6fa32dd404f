// The calling end of a handshake. It tries its introducer or the hub, and then neighbours, until one of them brings an answer.
import { randomUint32 } from '../base/random.js';
import { type Party, readAnswer, writeCall } from '../identity/noise.js';
import type { Flaw, PeerId } from '../wire/certificate.js';
import { decode } from '../wire/codec.js';
import { Greeting } from '../wire/peer-protocol.js';
import { type HandshakeParts, newParty, ownGreeting, type Session, sessionOf } from './handshake.js';
import { HUB, type Neighbour, type Via } from './relays.js';

/** With the round trip by way of the hub, the wait before the first repeat. Further ones wait longer. */
const RETRY_SLACK_MS = 100;
const LONGEST_RETRY_MS = 2000;
const MAX_HINTS = 4;
const INTRODUCER_SENDS = 2;

export interface CallOwner {
  readonly peer: PeerId;
  answered(session: Session, via: Via): void;
  /** With a flaw, the other end has refused this peer's certificate. */
  close(flaw: Flaw | undefined): void;
  wake(): void;
}

interface Attempt {
  readonly tag: number;
  /** Undefined while its key is being made. */
  made?: { party: Party; handshake: Uint8Array };
  /** One answer at a time is checked from each relay, so that none can hog the processor or shut out another. */
  readonly checking: Set<Via>;
}

export class Call {
  dueMs = -Infinity;
  /** What the other end refused this peer's certificate for, if a neighbour is to be believed. */
  flaw: Flaw | undefined;
  readonly #parts: HandshakeParts;
  readonly #owner: CallOwner;
  readonly #hints = new Set<Via>();
  readonly #declinedAtMs = new Map<Via, number>();
  #introducer: Neighbour | undefined;
  #attempt: Attempt | undefined;
  #sends = 0;
  #hasYielded = false;

  /** An introducer is a neighbour that has a pipe to the other end. */
  constructor(parts: HandshakeParts, owner: CallOwner, introducer: Neighbour | undefined) {
    this.#introducer = introducer;
    this.#parts = parts;
    this.#owner = owner;
  }

  poll(nowMs: number): void {
    if (nowMs < this.dueMs) return;
    const { hub, relays } = this.#parts;
    const vias = this.#vias();
    const made = this.#attempt?.made;
    // The second leg of the way is not known, so it is taken to be somewhat longer than the first.
    const rttMs = Math.max(2 * hub.greetingMs, 3 * (this.#introducer?.pipeRttMs ?? 0));
    this.dueMs = nowMs + Math.min(LONGEST_RETRY_MS, (RETRY_SLACK_MS + rttMs) * (1 + this.#sends / 2));
    if (vias.size === 0) return;
    if (this.#attempt === undefined) void this.#begin();
    if (made === undefined) return;
    if (this.#sends++ > 0 && !this.#introducer) hub.doubt();
    const call = { type: 'call', tag: this.#attempt!.tag, handshake: made.handshake } as const;
    for (const via of vias) relays.send(via, this.#owner.peer, call);
  }

  /** The other end is known to be within reach by this way. */
  suggest(via: Via): void {
    if (this.#hints.has(via) || this.#hints.size >= MAX_HINTS) return;
    this.#hints.add(via);
    // The first call has gone by way of the hub anyway.
    if (via !== HUB || this.#declinedAtMs.delete(HUB)) this.hurry();
  }

  hurry(): void {
    this.dueMs = -Infinity;
    this.#owner.wake();
  }

  /**
   * Both ends have called, and the other's call is to stand. It may have answered this one before it made its own, so
   * this one is dropped. Only once, since anyone can replay a call.
   */
  giveWay(): void {
    if (!this.#hasYielded) this.#attempt = undefined;
    this.#hasYielded = true;
  }

  declined(via: Via): void {
    const isNews = !this.#declinedAtMs.has(via);
    this.#declinedAtMs.set(via, this.#parts.env.nowMs());
    if (via === this.#introducer?.peer) {
      this.#forgetIntroducer();
      this.hurry();
    }
    const mayReach = [...this.#vias()].some((each) => !this.#declinedAtMs.has(each));
    // With the hub away, nothing is certain, and a neighbour may yet meet the other end.
    if (!mayReach && this.#declinedAtMs.has(HUB)) this.#owner.close(this.flaw);
    else if (via === HUB && isNews) this.hurry();
  }

  /** Any relay can say this, so a neighbour's word only rules that neighbour out. */
  refusal(via: Via, tag: number, flaw: Flaw): void {
    if (tag !== this.#attempt?.tag) return this.#parts.drops.count('unexpected');
    this.flaw = flaw;
    this.#deadEnd(via);
  }

  async answer(via: Via, tag: number, answer: Uint8Array): Promise<void> {
    const { hub, drops } = this.#parts;
    const attempt = this.#attempt;
    if (attempt?.tag !== tag || !attempt.made || attempt.checking.has(via)) return;
    attempt.checking.add(via);
    const heard = await readAnswer(attempt.made.party, attempt.made.handshake, answer);
    const greeting = heard && decode(Greeting, heard.payload);
    const flaw = greeting && (await hub.judge.flawOf(greeting.certificate, this.#owner.peer, heard.staticKey));
    // A relay that has brought a bad certificate is not heard again.
    if (!flaw) attempt.checking.delete(via);
    if (this.#attempt !== attempt) return;
    if (!greeting) return drops.count('forged');
    if (!flaw) return this.#owner.answered(sessionOf(this.#parts, tag, greeting, heard), via);
    this.#parts.refused(this.#owner.peer, flaw);
    this.#deadEnd(via);
  }

  end(): void {
    this.#attempt = undefined;
  }

  #deadEnd(via: Via): void {
    if (via === HUB) this.#owner.close(this.flaw);
    else this.declined(via);
  }

  #forgetIntroducer(): void {
    if (this.#introducer) this.#sends = 0;
    this.#introducer = undefined;
  }

  #vias(): Set<Via> {
    const { hub, relays } = this.#parts;
    if (this.#sends >= INTRODUCER_SENDS || this.#introducer?.pipeRttMs === Infinity) this.#forgetIntroducer();
    if (this.#introducer) return new Set([this.#introducer.peer, ...this.#hints]);
    const isHubEnough = hub.online && this.#sends === 0;
    const neighbours = isHubEnough
      ? []
      : relays.candidates(this.#owner.peer, ({ peer }) => this.#declinedAtMs.get(peer) ?? 0);
    return new Set([...(hub.online ? [HUB] : []), ...this.#hints, ...neighbours]);
  }

  async #begin(): Promise<void> {
    const attempt: Attempt = (this.#attempt = { tag: randomUint32(this.#parts.env), checking: new Set() });
    const party = await newParty(this.#parts, this.#parts.hub.id, this.#owner.peer, attempt.tag);
    attempt.made = { party, handshake: writeCall(party, ownGreeting(this.#parts, attempt.tag)) };
    if (this.#attempt === attempt) this.hurry();
  }
}
