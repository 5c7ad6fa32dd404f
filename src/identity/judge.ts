// Whether another peer's certificate counts, by what the hub last said of its keys, its revocations and its time.
import type { Env } from '../base/env.js';
import { fromHex, toHex } from '../base/hex.js';
import { type Certificate, CERTIFICATE_GRACE_MS, certifiedBytes, type Flaw } from '../wire/certificate.js';
import { MAX_REVOCATIONS, type Trust } from '../wire/hub-protocol.js';

/** Others come back to a hub that was down in their own time, and only then are their certificates renewed. */
const RENEWAL_PATIENCE_MS = 60_000;

export class Judge {
  readonly #env: Pick<Env, 'nowMs' | 'crypto'>;
  #hubKeys: readonly string[] = [];
  #revoked = new Set<string>();
  /** The device's own date is never asked, since it may be a day off, or jump. */
  #hubAheadMs = 0;
  #graceEndsMs = -Infinity;

  constructor(env: Pick<Env, 'nowMs' | 'crypto'>) {
    this.#env = env;
  }

  /** The hub's date, as well as it is known here. */
  get dateMs(): number {
    return this.#env.nowMs() + this.#hubAheadMs;
  }

  setDate(hubDateMs: number): void {
    this.#hubAheadMs = hubDateMs - this.#env.nowMs();
  }

  setTrust({ keys, revoked }: Trust): void {
    this.#hubKeys = keys;
    this.#revoked = new Set(revoked.map(toHex));
  }

  revoke(id: Uint8Array): void {
    this.#revoked.add(toHex(id));
    if (this.#revoked.size > MAX_REVOCATIONS) this.#revoked.delete(this.#revoked.values().next().value!);
  }

  hubLost(): void {
    this.#graceEndsMs = Infinity;
  }

  hubFound(): void {
    this.#graceEndsMs = Math.min(this.#graceEndsMs, this.#env.nowMs() + RENEWAL_PATIENCE_MS);
  }

  /** What has become wrong with a certificate that was once accepted. Expiry alone ends no link. */
  withdrawal({ hubKey, id, player }: Certificate): Flaw | undefined {
    if (!this.#hubKeys.includes(hubKey)) return 'foreign';
    return this.#revoked.has(id) || this.#revoked.has(player) ? 'revoked' : undefined;
  }

  /** For a certificate that comes beside its player's signature, and so has no link to be compared with. */
  flawOfSigner(certificate: Certificate): Promise<Flaw | undefined> {
    return this.flawOf(certificate, certificate.id, fromHex(certificate.linkKey));
  }

  /** `id` is who the bearer is taken for, and `linkKey` the key that it uses. */
  async flawOf(certificate: Certificate, id: string, linkKey: Uint8Array): Promise<Flaw | undefined> {
    const { hubKey, signature, expiresAtMs } = certificate;
    if (!(await this.#env.crypto.ed25519.verify(fromHex(hubKey), certifiedBytes(certificate), fromHex(signature)))) {
      return 'forged';
    }
    if (certificate.id !== id || certificate.linkKey !== toHex(linkKey)) return 'borrowed';
    const graceMs = this.#env.nowMs() < this.#graceEndsMs ? CERTIFICATE_GRACE_MS : 0;
    return this.withdrawal(certificate) ?? (this.dateMs > expiresAtMs + graceMs ? 'expired' : undefined);
  }
}
