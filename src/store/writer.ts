// Every write is a compare-and-swap of signed entries. A put guesses what it replaces, and signs again if it was wrong.
import { PlaymeshError, show } from '../base/errors.js';
import type { PeerId } from '../peer/types.js';
import { type Client, closedError, unknownError } from './client.js';
import { type Refusal, type Voucher, WRITE, type Write } from './durable/protocol.js';
import type { Quotas } from './durable/quotas.js';
import { descendsFrom, latestOf, type Signed } from './entry.js';
import type { GroupCopies } from './groups/copies.js';
import type { Custody } from './groups/custody.js';
import type { Membership } from './groups/membership.js';
import type { Draft } from './notary.js';
import type { Parts } from './parts.js';
import { Turns } from './turns.js';

/** Each lost race means that another writer has won, so this bounds only how long one can be unlucky. */
const MAX_RACES = 256;
/** Beyond this many fast writes that are still on their way, a fast write waits like a safe one. */
const MAX_UNSETTLED = { perKey: 16, inAll: 1024 };

const REFUSALS: Record<Exclude<Refusal, 'unknown'>, (key: string) => PlaymeshError> = {
  forbidden: (key) => new PlaymeshError('forbidden', `Only the owner of ${key} may make this write. Use another key.`),
  invalid: (key) =>
    new PlaymeshError('invalid-write', `The store's validate rule does not allow this write of ${key}.`),
  'over-quota': (key) =>
    new PlaymeshError('over-quota', `Writing ${key} would exceed this player's quota. Delete something.`),
  full: (key) =>
    new PlaymeshError('store-full', `No peer near ${key} has room for it. Raise capacity, or run a keeper.`),
};

const refusalOf = (refusal: Refusal, key: string): PlaymeshError =>
  refusal === 'unknown' ? unknownError(key) : REFUSALS[refusal](show(key));

/** Given what stands, says what to write; undefined to leave it. */
type Plan = (current: Signed | undefined) => Draft | undefined;

export interface WriterParts extends Parts {
  readonly client: Client;
  readonly quotas: Quotas;
  readonly membership: Membership;
  readonly copies: GroupCopies;
  readonly custody: Custody;
}

export class Writer {
  readonly #parts: WriterParts;
  /** This peer's writes of one key go in order, and do not race each other. */
  readonly #turns = new Turns();
  /** The last fast write of each key, while it is on its way. */
  readonly #unsettled = new Map<string, Signed>();
  readonly #signing = new Turns();
  #voucher: Voucher | undefined;

  constructor(parts: WriterParts) {
    this.#parts = parts;
  }

  unsettled(key: string): Signed | undefined {
    return this.#unsettled.get(key);
  }

  /** Resolves when the writes that have been asked for are over; with a key, those of that key. */
  async finished(key?: string): Promise<void> {
    await this.#signing.finished(key);
    await this.#turns.finished(key);
  }

  async put(draft: Draft): Promise<Signed> {
    const { key } = draft;
    await this.#signing.finished(key);
    const { entry } = await this.#turns.take(key, () =>
      this.#swap(key, () => draft, this.#parts.client.bestGuess(key), true),
    );
    return entry!;
  }

  async update(key: string, plan: Plan): Promise<{ entry: Signed | undefined; written: boolean }> {
    await this.#signing.finished(key);
    return this.#turns.take(key, async () => this.#swap(key, plan, await this.#parts.client.read(key), false));
  }

  /** Resolves once another peer has the write, and will see it through if this one goes. */
  async putFast(draft: Draft): Promise<Signed> {
    const { custody, reporter } = this.#parts;
    const { key } = draft;
    if (this.#turns.lengthOf(key) >= MAX_UNSETTLED.perKey || this.#unsettled.size >= MAX_UNSETTLED.inAll)
      return this.put(draft);
    const { entry, settled } = await this.#signing.take(key, () => this.#begin(draft));
    const entrusted: Promise<PeerId | undefined> = custody.entrust(this.#requestFor(entry, true));
    void Promise.allSettled([entrusted, settled]).then(async () => custody.relieve(await entrusted, entry));
    if ((await entrusted) === undefined) return settled;
    settled.catch((error: unknown) => reporter.report(error as PlaymeshError));
    return entry;
  }

  async #begin(draft: Draft): Promise<{ entry: Signed; settled: Promise<Signed> }> {
    const { key } = draft;
    const guess = latestOf([this.#unsettled.get(key), this.#parts.client.bestGuess(key)]);
    const entry = await this.#sign(draft, guess);
    if (typeof entry === 'string') throw refusalOf(entry, key);
    this.#unsettled.set(key, entry);
    const swapped = this.#turns.take(key, () => this.#swap(key, () => draft, guess, true, entry));
    const forget = (): unknown => this.#unsettled.get(key) === entry && this.#unsettled.delete(key);
    void swapped.then(forget, forget);
    const settled = swapped.then((result) => result.entry!);
    // Whoever takes it up does so only after the custodian has answered.
    settled.catch(() => undefined);
    return { entry, settled };
  }

  async #sign(draft: Draft, previous: Signed | undefined): Promise<Signed | Refusal> {
    const { notary, membership } = this.#parts;
    const entry = await notary.sign(draft, previous, membership.at);
    return typeof entry === 'string' ? entry : (notary.objection(entry, previous) ?? entry);
  }

  /** With `isBlind`, `current` is only a guess, and the plan does not depend on it. */
  async #swap(
    key: string,
    plan: Plan,
    current: Signed | undefined,
    isBlind: boolean,
    signed?: Signed,
  ): Promise<{ entry: Signed | undefined; written: boolean }> {
    const { client, copies } = this.#parts;
    // An entry that lost may still be with a custodian, and could win after all if its place is not yet taken.
    const tried: Signed[] = [];
    for (let race = 0; race < MAX_RACES; race++) {
      const draft = plan(current);
      if (!draft) return { entry: current, written: false };
      const entry = (race === 0 ? signed : undefined) ?? (await this.#sign(draft, current));
      if (typeof entry === 'string') {
        if (race > 0 || !isBlind) throw refusalOf(entry, key);
        current = await client.read(key);
        continue;
      }
      tried.push(entry);
      const standing = await this.#submit(entry, isBlind);
      const winner = tried.find((each) => standing && descendsFrom(standing, each));
      if (winner) {
        void copies.publish(standing!, current);
        return { entry: winner, written: true };
      }
      current = standing;
    }
    throw new PlaymeshError(
      'contended',
      `Others wrote ${show(key)} first ${MAX_RACES} times. Spread it over more keys.`,
    );
  }

  /** Resolves to the key's entry afterwards, from which it is certain whether this one won. */
  async #submit(entry: Signed, isBlind: boolean): Promise<Signed | undefined> {
    const { client, quotas, exchange } = this.#parts;
    const { key } = entry;
    if (exchange.closed) throw closedError();
    let answer = await client.ask(key, WRITE, this.#requestFor(entry, isBlind), entry);
    if (answer?.refusal === 'over-quota' && !answer.isRepeat) {
      this.#voucher = await quotas.fetchVoucher();
      if (this.#voucher) answer = await client.ask(key, WRITE, this.#requestFor(entry, isBlind), entry);
    }
    if (answer?.refusal && !answer.isRepeat) throw refusalOf(answer.refusal, key);
    const isInDoubt =
      !answer || answer.refusal || (answer.isRepeat && answer.entry && descendsFrom(answer.entry, entry) === undefined);
    if (!isInDoubt) return answer!.entry;
    throw new PlaymeshError(
      'outcome-unknown',
      `The write of ${show(key)} may or may not have happened. Read it to see.`,
    );
  }

  #requestFor(entry: Signed, isBlind: boolean): Write {
    return { entry, certificate: this.#parts.peer.hub.credentials.certificate!, voucher: this.#voucher, isBlind };
  }
}
