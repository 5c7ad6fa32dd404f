// The answering end of handshakes. A call proves nothing, since anyone can replay one, so it makes no link and ends
// none. Its answer is only remembered for a while, until the caller shows the keys by sealing something.
import { randomUint32 } from '../base/random.js';
import { readCall, writeAnswer } from '../identity/noise.js';
import { copyOf, isSameBytes } from '../wire/bytes.js';
import type { PeerId } from '../wire/certificate.js';
import { decode } from '../wire/codec.js';
import type { Message } from '../wire/hub-protocol.js';
import { type Envelope, Greeting } from '../wire/peer-protocol.js';
import { type HandshakeParts, newParty, ownGreeting, type Session, sessionOf } from './handshake.js';
import { HUB, type Via } from './relays.js';

const REMEMBER_MS = 15_000;
/** About 2 KB each. Beyond this the oldest is forgotten. */
const MAX_ANSWERS = 512;
/** These bound the work too. The hub names a call's true sender; a neighbour may bring calls from many. */
const MAX_PER_CALLER = 8;
const MAX_PER_NEIGHBOUR = 64;

interface Answer {
  readonly peer: PeerId;
  /** Who vouched for the call's origin: the caller itself, if it came through the hub. */
  readonly source: PeerId;
  readonly call: Message<Envelope, 'call'>;
  readonly expiresMs: number;
  /** Both are undefined while the call is being checked. */
  reply?: Envelope;
  session?: Session;
}

export class Answers {
  readonly #parts: HandshakeParts;
  /** Oldest first. */
  #answers: Answer[] = [];

  constructor(parts: HandshakeParts) {
    this.#parts = parts;
  }

  get size(): number {
    return this.#answers.length;
  }

  get dueMs(): number {
    return this.#answers[0]?.expiresMs ?? Infinity;
  }

  expire(nowMs: number): void {
    while (this.dueMs <= nowMs) this.#answers.shift();
  }

  /** A call that comes again gets the same answer. */
  take(via: Via, peer: PeerId, { tag, handshake }: Message<Envelope, 'call'>): void {
    const { env, drops, relays } = this.#parts;
    const isSame = ({ call }: Answer): boolean => call.tag === tag && isSameBytes(call.handshake, handshake);
    const known = this.#answers.find((answer) => answer.peer === peer && isSame(answer));
    if (known) return known.reply && relays.send(via, peer, known.reply);
    const [source, limit] = via === HUB ? [peer, MAX_PER_CALLER] : [via, MAX_PER_NEIGHBOUR];
    if (this.#answers.filter((answer) => answer.source === source).length >= limit) return drops.count('overLimit');
    const call = { type: 'call', tag, handshake: copyOf(handshake) } as const;
    const answer: Answer = { peer, source, call, expiresMs: env.nowMs() + REMEMBER_MS };
    if (this.#answers.push(answer) > MAX_ANSWERS) this.#answers.shift();
    void this.#compose(answer).then(() => answer.reply && relays.send(via, peer, answer.reply));
  }

  find(peer: PeerId, tag: number): Session | undefined {
    return this.#answers.find((answer) => answer.peer === peer && answer.session?.tag === tag)?.session;
  }

  /** A link to `peer` has been made or refused, so any other call of theirs is out of date. */
  forget(peer: PeerId): void {
    this.#answers = this.#answers.filter((answer) => answer.peer !== peer);
  }

  async #compose(answer: Answer): Promise<void> {
    const { hub, drops } = this.#parts;
    const { peer, call } = answer;
    const { staticKey, payload } = readCall(call.handshake);
    const greeting = decode(Greeting, payload);
    if (greeting === undefined) return drops.count('malformed');
    const flaw = await hub.judge.flawOf(greeting.certificate, peer, staticKey);
    if (flaw) {
      answer.reply = { type: 'refusal', tag: call.tag, flaw };
      return this.#parts.refused(peer, flaw);
    }
    const tag = randomUint32(this.#parts.env);
    const party = await newParty(this.#parts, peer, hub.id, call.tag);
    const written = await writeAnswer(party, call.handshake, ownGreeting(this.#parts, tag));
    if (written === undefined) return drops.count('malformed');
    answer.session = sessionOf(this.#parts, tag, greeting, written);
    answer.reply = { type: 'answer', tag: call.tag, handshake: written.answer };
  }
}
