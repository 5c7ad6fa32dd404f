// The servers that have offered to open rooms on demand.
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import type { Message, ToHub } from '../wire/hub-protocol.js';
import type { Session } from './session.js';

export interface Server {
  readonly session: Session;
  readonly offer: Message<ToHub, 'serve'>;
}

/** Digests are compared, so that the time taken tells nothing of either key. */
export function isSameKey(a: string, b: string): boolean {
  const digest = (text: string): string => sha256(utf8ToBytes(text)).join();
  return digest(a) === digest(b);
}

export class Servers {
  readonly #key: string | undefined;
  readonly #offers = new Map<Session, Map<number, Server>>();

  /** With a `key`, only those who give it may serve. */
  constructor(key: string | undefined) {
    this.#key = key;
  }

  accepts(key: string): boolean {
    return isSameKey(key, this.#key ?? key);
  }

  find(session: Session, request: number): Server | undefined {
    return this.#offers.get(session)?.get(request);
  }

  /** The least loaded first. */
  of(game: string): Server[] {
    const all = [...this.#offers.values()].flatMap((own) => [...own.values()]);
    return all.filter(({ offer }) => offer.game === game).sort((a, b) => a.offer.load - b.offer.load);
  }

  add(server: Server): void {
    const own = this.#offers.get(server.session) ?? new Map<number, Server>();
    server.session.isServer = true;
    this.#offers.set(server.session, own.set(server.offer.request, server));
  }

  remove({ session, offer }: Server): void {
    const own = this.#offers.get(session);
    if (own?.delete(offer.request) && own.size === 0) this.#offers.delete(session);
    session.isServer = this.#offers.has(session);
  }
}
