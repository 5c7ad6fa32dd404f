// How much a player may have written. Nobody sees the whole store, so each root judges by the share that it holds.
import type { PeerId, PlayerId } from '../../peer/types.js';
import type { Certificate } from '../../wire/certificate.js';
import type { Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import { VOUCH, type Voucher, type Write } from './protocol.js';
import type { Vicinity } from './vicinity.js';

const VOUCHER_LIFETIME_MS = 600_000;
/** One neighbour's word is worth at most this many quotas. */
const MOST_EARNED = 4;
/** Keys fall unevenly, so a root that sees only a sample allows this many times its share, and this many objects. */
const SAMPLING_SLACK = 2;
const LEAST_SAMPLE = 16;

const subjectOf = (player: PlayerId, { bytes, dateMs }: Pick<Voucher, 'bytes' | 'dateMs'>): string =>
  `${player} ${bytes} ${dateMs}`;

export class Quotas {
  readonly #parts: Parts;
  readonly #vicinity: Vicinity;

  constructor(parts: Parts, vicinity: Vicinity) {
    this.#parts = parts;
    this.#vicinity = vicinity;
    parts.exchange.serve(VOUCH, (_, from) => this.#vouchFor(from));
  }

  /** The best word that a next-door neighbour will give for what this peer holds. */
  async fetchVoucher(): Promise<Voucher | undefined> {
    const { overlay, exchange } = this.#parts;
    const { peers } = overlay.neighbours.leaves;
    const nextDoor = new Set([...peers.slice(0, 1), ...peers.slice(-1)]);
    const vouchers = await Promise.all([...nextDoor].map(({ id }) => exchange.ask(id, VOUCH, {})));
    return vouchers.sort((a, b) => b!.bytes - a!.bytes)[0];
  }

  /** Undefined for a writer whom the hub has not certified, since keys alone cost nothing to make. */
  async allowanceOf({ entry: { writer }, certificate, voucher }: Write): Promise<number | undefined> {
    const { settings, notary } = this.#parts;
    if (certificate.player !== writer || !(await this.#isGood(certificate))) return undefined;
    const isVouched =
      voucher &&
      voucher.witness.player !== writer &&
      Math.abs(notary.dateMs - voucher.dateMs) < VOUCHER_LIFETIME_MS &&
      (await this.#isGood(voucher.witness)) &&
      (await notary.isAttested(voucher.witness.player, 'voucher', subjectOf(writer, voucher), voucher.signature));
    return settings.quota + (isVouched ? Math.min(voucher.bytes, MOST_EARNED * settings.quota) : 0);
  }

  admits(entry: Signed, previous: Signed | undefined, allowance: number): boolean {
    const { share } = this.#vicinity;
    const { bytes, count } = this.#parts.vault.usageOf(entry.writer);
    const growth = entry.value.length - (previous?.writer === entry.writer ? previous.value.length : 0);
    if (previous && growth <= 0) return true;
    if (entry.bytes.length > allowance) return false;
    if (share < 1 && count < LEAST_SAMPLE) return true;
    return bytes + (previous ? growth : entry.bytes.length) <= allowance * Math.min(1, SAMPLING_SLACK * share);
  }

  async #isGood(certificate: Certificate): Promise<boolean> {
    return !(await this.#parts.peer.hub.judge.flawOfSigner(certificate));
  }

  async #vouchFor(holder: PeerId): Promise<Voucher | undefined> {
    const { peer, vault, notary } = this.#parts;
    const player = peer.connections.find(holder)?.line?.session.certificate.player;
    const witness = peer.hub.credentials.certificate;
    if (player === undefined || !witness) return undefined;
    const claim = { bytes: 0, dateMs: notary.dateMs };
    for (const { entry, holders } of vault.records.values()) {
      if (entry && entry.writer !== player && holders.includes(holder)) claim.bytes += entry.bytes.length;
    }
    return { witness, ...claim, signature: await notary.attest('voucher', subjectOf(player, claim)) };
  }
}
