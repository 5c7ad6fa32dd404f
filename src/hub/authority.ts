// The certificate authority: the hub's signing key, the keys that it has retired, and whom it has revoked.
import type { HubEnv, SigningKey } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { fromHex, isHex, toHex } from '../base/hex.js';
import {
  type Certificate,
  CERTIFICATE_GRACE_MS,
  CERTIFICATE_LIFETIME_MS,
  certifiedBytes,
  KEY_BYTES,
} from '../wire/certificate.js';
import { MAX_HUB_KEYS, MAX_REVOCATIONS, type Trust } from '../wire/hub-protocol.js';
import { Ledger } from './ledger.js';

export const KEY_FILE = 'hub-key-1';
export const RETIRED_FILE = 'retired-keys-1';
export const REVOKED_FILE = 'revoked-1';
/** No peer accepts a certificate for longer, so older retirements and revocations need not be told. */
const RELEVANT_MS = CERTIFICATE_LIFETIME_MS + CERTIFICATE_GRACE_MS;

export type Holder = Pick<Certificate, 'id' | 'player' | 'linkKey'>;

export class Authority {
  readonly #env: HubEnv;
  #retired!: Ledger;
  #revoked!: Ledger;
  #key!: Promise<SigningKey>;

  constructor(env: HubEnv) {
    this.#env = env;
    this.reread();
  }

  reread(): void {
    const { shelf, ed25519 } = this.#env;
    this.#retired = new Ledger(shelf, RETIRED_FILE);
    this.#revoked = new Ledger(shelf, REVOKED_FILE);
    const secret = shelf.get(KEY_FILE) ?? this.#newSecret();
    if (!isHex(secret, KEY_BYTES)) {
      const advice = 'Restore it, or delete it to start with a new key, which gives every peer a new id.';
      throw new PlaymeshError('bad-data-folder', `"${KEY_FILE}" in the hub's data folder is damaged. ${advice}`);
    }
    this.#key = ed25519.keyOf(fromHex(secret));
  }

  /** What peers need to judge each other's certificates. */
  async trust(): Promise<Trust> {
    const keys = await this.#keys();
    return {
      keys,
      revoked: this.#revoked
        .since(this.#env.dateMs() - RELEVANT_MS)
        .slice(-MAX_REVOCATIONS)
        .map(fromHex),
    };
  }

  async issue({ id, player, linkKey }: Holder): Promise<Certificate> {
    const key = await this.#key;
    const expiresAtMs = this.#env.dateMs() + CERTIFICATE_LIFETIME_MS;
    const claims = { hubKey: toHex(key.publicKey), id, player, linkKey, expiresAtMs };
    return { ...claims, signature: toHex(await key.sign(certifiedBytes(claims))) };
  }

  /** Whether this hub signed it, however long ago. */
  async issued(certificate: Certificate): Promise<boolean> {
    const { hubKey, signature } = certificate;
    if (!(await this.#keys()).includes(hubKey)) return false;
    return this.#env.ed25519.verify(fromHex(hubKey), certifiedBytes(certificate), fromHex(signature));
  }

  isRevoked({ id, player }: Omit<Holder, 'linkKey'>): boolean {
    return this.#revoked.has(id) || this.#revoked.has(player);
  }

  revoke(id: string): void {
    this.#revoked.add(id, this.#env.dateMs());
  }

  pardon(id: string): void {
    this.#revoked.remove(id);
  }

  /** What the old key signed counts until it has expired, unless that key has `leaked`. */
  async rotate(leaked: boolean): Promise<void> {
    const [current] = await this.#keys();
    if (leaked) this.#retired.clear();
    else this.#retired.add(current!, this.#env.dateMs());
    this.#key = this.#env.ed25519.keyOf(fromHex(this.#newSecret()));
  }

  /** Newest first. */
  async #keys(): Promise<string[]> {
    const current = toHex((await this.#key).publicKey);
    return [current, ...this.#retired.since(this.#env.dateMs() - RELEVANT_MS).reverse()].slice(0, MAX_HUB_KEYS);
  }

  #newSecret(): string {
    const secret = toHex(this.#env.randomBytes(KEY_BYTES));
    this.#env.shelf.set(KEY_FILE, secret);
    return secret;
  }
}
