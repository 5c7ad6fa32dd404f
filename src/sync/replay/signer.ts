// Signing one stint of this peer's own. It reads only what was sampled here, so it never signs two inputs for a tick.
import type { SigningKey } from '../../base/env.js';
import { toHex } from '../../base/hex.js';
import type { Log } from '../log.js';
import type { Stint } from '../stint.js';
import { authorOf, CHAIN_START, type Charter, extend, linkDigest, linkOf, type Seal, statementOf } from './chain.js';
import { endorsedBytes, overviewOf } from './endorsement.js';
import type { Endorsement } from './parts.js';

export class Signer {
  readonly #key: SigningKey;
  readonly #charter: Charter;
  readonly #own: Stint;
  /** The chain is whole up to this tick. */
  #ticks: number;
  #head = CHAIN_START;
  /** The same for the chain over everyone's inputs. */
  #seenTicks: number;
  #seenHead = CHAIN_START;

  /** Undefined if the stint already holds something, which could only be a feeder's invention. */
  static of(key: SigningKey, charter: Charter, own: Stint): Signer | undefined {
    const isBlank = own.logs.every(({ received, commandCount }) => received === own.startTick && commandCount === 0);
    return isBlank ? new Signer(key, charter, own) : undefined;
  }

  private constructor(key: SigningKey, charter: Charter, own: Stint) {
    this.#key = key;
    this.#charter = charter;
    this.#own = own;
    this.#ticks = this.#seenTicks = own.startTick;
  }

  /** Seals the links that are whole by `ticks`, and with `stops` also what there is of the next. */
  sealUpTo(ticks: number, stops: boolean, sealed: (seal: Promise<Seal>, to: number) => void): void {
    const { linkTicks } = this.#charter;
    const limit = Math.min(ticks, this.#own.complete);
    while (this.#ticks < limit) {
      const border = this.#ticks - (this.#ticks % linkTicks) + linkTicks;
      if (border > limit && !stops) return;
      const to = Math.min(border, limit);
      const head = extend(this.#head, linkDigest(linkOf(this.#own, this.#ticks, to)));
      sealed(this.#sign(to, this.#head, head), to);
      if (to < border) return;
      this.#ticks = to;
      this.#head = head;
    }
  }

  /** Takes in the links that are whole by `confirmedTicks`, before the log forgets them. With `ends`, also the rest. */
  see(log: Log, confirmedTicks: number, ends = false): void {
    const { linkTicks } = this.#charter;
    while (this.#seenTicks < confirmedTicks) {
      const border = this.#seenTicks - (this.#seenTicks % linkTicks) + linkTicks;
      if (border > confirmedTicks && !ends) return;
      const to = Math.min(border, confirmedTicks);
      this.#seenHead = extend(this.#seenHead, overviewOf(log, this.#seenTicks, to));
      this.#seenTicks = to;
    }
  }

  async endorse(log: Log, endTicks: number): Promise<Endorsement> {
    this.see(log, endTicks, true);
    const signature = await this.#key.sign(endorsedBytes(this.#charter, this.#own, this.#seenHead));
    return { stint: this.#own.id, signature: toHex(signature) };
  }

  async #sign(to: number, previous: string, head: string): Promise<Seal> {
    const signature = await this.#key.sign(statementOf(this.#charter, authorOf(this.#own), head));
    return { stint: this.#own.id, player: toHex(this.#key.publicKey), to, previous, signature: toHex(signature) };
  }
}
