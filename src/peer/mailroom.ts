// Sorts the envelopes that relays bring: each goes to its link, to a handshake, or back with a reset.
import { decode } from '../wire/codec.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import { Envelope } from '../wire/peer-protocol.js';
import { Answers } from './answers.js';
import type { Connection } from './connection.js';
import type { HandshakeParts } from './handshake.js';
import { HUB, type Via } from './relays.js';

export interface MailroomParts extends HandshakeParts {
  find(peer: PeerId): Connection | undefined;
  /** Undefined if there is no room for another link. */
  findOrCreate(peer: PeerId): Connection | undefined;
}

export class Mailroom {
  readonly answers: Answers;
  readonly #parts: MailroomParts;

  constructor(parts: MailroomParts) {
    this.#parts = parts;
    this.answers = new Answers(parts);
  }

  /** That it comes from `peer` is only the relay's word. */
  take(via: Via, peer: PeerId, bytes: Uint8Array): void {
    const { hub, drops } = this.#parts;
    const envelope = decode(Envelope, bytes);
    if (envelope === undefined || peer === hub.id) return drops.count('malformed');
    const connection = this.#parts.find(peer);
    switch (envelope.type) {
      case 'call':
        return this.#called(via, peer, connection, envelope);
      case 'answer':
        return void connection?.call?.answer(via, envelope.tag, envelope.handshake);
      case 'refusal':
        return connection?.call?.refusal(via, envelope.tag, envelope.flaw);
      case 'sealed':
        if (connection?.line?.session.tag === envelope.tag) return connection.line.sealed(via, envelope.sealed);
        return this.#firstSealed(via, peer, envelope);
      case 'reset':
        return this.#reset(via, connection, envelope.tag);
    }
  }

  /** `via` cannot, or will not, pass envelopes on to `peer`. */
  declined(via: Via, peer: PeerId): void {
    const connection = this.#parts.find(peer);
    connection?.call?.declined(via);
    // A peer that the hub does not know may only be between two sockets, so a link that is up waits.
    if (via !== HUB) connection?.line?.router.declined(via, this.#parts.env.nowMs());
    connection?.wake();
  }

  /** When both ends call at once, the call of the lower id stands, and they end with one link. */
  #called(via: Via, peer: PeerId, connection: Connection | undefined, call: Message<Envelope, 'call'>): void {
    if (connection?.line?.heard === false) return;
    if (connection?.call && this.#parts.hub.id < peer) return connection.call.suggest(via);
    connection?.call?.giveWay();
    this.answers.take(via, peer, call);
  }

  #firstSealed(via: Via, peer: PeerId, { tag, sealed }: Message<Envelope, 'sealed'>): void {
    const { hub, drops, relays } = this.#parts;
    const session = this.answers.find(peer, tag);
    if (session === undefined) {
      drops.count('unexpected');
      return relays.send(via, peer, { type: 'reset', tag });
    }
    const plain = session.seal.open(sealed);
    if (typeof plain === 'string') return drops.count(plain);
    // The hub may have withdrawn the certificate since the call was answered.
    const flaw = hub.judge.withdrawal(session.certificate);
    if (flaw) {
      this.answers.forget(peer);
      return this.#parts.refused(peer, flaw);
    }
    // The other end has started afresh, as after a reload.
    if (this.#parts.find(peer)?.line) this.#parts.find(peer)!.close();
    const connection = this.#parts.findOrCreate(peer);
    if (connection === undefined) return drops.count('overLimit');
    connection.answered(session, via).opened(via, plain, sealed.length);
  }

  /** A reset is not sealed, so it counts only from a relay that could end the link anyway, by dropping its packets. */
  #reset(via: Via, connection: Connection | undefined, tag: number): void {
    if (connection?.line?.session.theirTag !== tag) return;
    const { isSearching, current } = connection.line.router;
    if (via === current.via || (isSearching && (via === HUB || !this.#parts.hub.online))) connection.close();
    else this.#parts.drops.count('unexpected');
  }
}
