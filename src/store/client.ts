// The asking end of safe operations: it repeats a request until the key's root has answered, or the time is up.
import { PlaymeshError, show } from '../base/errors.js';
import { Recent } from '../base/recent.js';
import type { Procedure } from '../overlay/procedure.js';
import { placeOfKey } from '../overlay/ring.js';
import { type Outcome, READ, type Refusal } from './durable/protocol.js';
import { latestOf, type Signed } from './entry.js';
import type { Parts } from './parts.js';

const OPERATION_PATIENCE_MS = 20_000;
/** Each attempt waits a little longer than the last, in case the root is only slow. */
const ATTEMPT_PATIENCE_MS = { first: 2500, more: 1500 };
const RETRY_MS = 150;
const MAX_REMEMBERED = 128;

export interface Answer {
  readonly refusal: Refusal | undefined;
  readonly entry: Signed | undefined;
  /** Whether the root may have had the request before, so that this answer is not to the first. */
  readonly isRepeat: boolean;
}

export function closedError(): PlaymeshError {
  return new PlaymeshError('closed', 'This store is closed. Open it again.');
}

export const WHEN_UNKNOWN =
  "Try again when more players or a keeper are there, or open the store with whenEmpty: 'trust'.";

export function unknownError(key: string): PlaymeshError {
  return new PlaymeshError('unknown', `Too few of the holders of ${show(key)} can be reached to tell. ${WHEN_UNKNOWN}`);
}

export class Client {
  readonly #parts: Parts;
  readonly #seen = new Recent<string, Signed>(MAX_REMEMBERED);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The latest that this peer has written or been told of by a root. */
  lastSeen(key: string): Signed | undefined {
    return this.#seen.get(key);
  }

  /** The latest that this peer has, from anywhere. */
  bestGuess(key: string): Signed | undefined {
    const { records, copies } = this.#parts.vault;
    const record = records.get(key);
    return latestOf([this.#seen.get(key), copies.get(key), record?.isCommitted ? record.entry : undefined]);
  }

  see(key: string, entry: Signed | undefined): void {
    if (entry) this.#seen.set(key, entry);
    else this.#seen.delete(key);
  }

  async read(key: string): Promise<Signed | undefined> {
    const answer = await this.ask(key, READ, { key });
    if (!answer || answer.refusal) throw this.#parts.exchange.closed ? closedError() : unknownError(key);
    return answer.entry;
  }

  /** A read that no user asked for. It is not remembered, so that a lying root cannot colour other kinds of read. */
  async glance(key: string): Promise<Signed | undefined> {
    return (await this.#persist(key, READ, { key }))?.entry;
  }

  /** `own` is an entry that the request holds, and which the root will not send back. */
  async ask<Request>(
    key: string,
    procedure: Procedure<Request, Outcome>,
    request: NoInfer<Request>,
    own?: Signed,
  ): Promise<Answer | undefined> {
    const answer = await this.#persist(key, procedure, request, own);
    if (answer && !answer.refusal) this.see(key, answer.entry);
    return answer;
  }

  async #persist<Request>(
    key: string,
    procedure: Procedure<Request, Outcome>,
    request: NoInfer<Request>,
    own?: Signed,
  ): Promise<Answer | undefined> {
    const { router, exchange, notary, overlay } = this.#parts;
    const place = placeOfKey(key);
    const deadlineMs = exchange.env.nowMs() + OPERATION_PATIENCE_MS;
    let isRepeat = false;
    const arrived = (route: { isRepeat: boolean }): unknown => (isRepeat ||= route.isRepeat);
    for (let attempt = 0; !exchange.closed; attempt++, isRepeat = true) {
      const leftMs = deadlineMs - exchange.env.nowMs();
      if (leftMs <= 0) break;
      const patienceMs = Math.min(leftMs, ATTEMPT_PATIENCE_MS.first + attempt * ATTEMPT_PATIENCE_MS.more);
      // A first hop that has swallowed the request twice is not given every chance.
      const others = attempt > 1 && attempt % 2 === 0 ? overlay.neighbours.all : [];
      const through = others[overlay.random.below(others.length)]?.id;
      const outcome = await router.route(place, procedure, request, {
        patienceMs,
        arrived,
        ...(through && { through }),
      });
      const { refusal, parcel } = outcome ?? {};
      const entry = parcel && parcel.id === own?.id ? own : parcel?.entry;
      const isSound = entry ? entry === own || (await notary.isAuthentic(entry, key)) : !parcel;
      if (outcome && isSound) return { refusal, entry, isRepeat };
      await exchange.sleep(RETRY_MS * (1 + Math.min(attempt, 8) * overlay.random.next()));
    }
    return undefined;
  }
}
