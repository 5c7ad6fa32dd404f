// Who a peer is: its player's durable key, a key for this run's links, and the hub's certificate of both.
import type { Env, ExchangeKey, SigningKey } from '../base/env.js';
import { fromHex, toHex } from '../base/hex.js';
import { Certificate, KEY_BYTES, provedBytes } from '../wire/certificate.js';
import { decode, encode } from '../wire/codec.js';
import type { Message, ToHub } from '../wire/hub-protocol.js';

const SHELF_KEY = 'certificate-1';

export class Credentials {
  readonly linkKey: ExchangeKey;
  /** Until the hub has answered, the one from before a reload, if there is one. */
  certificate: Certificate | undefined;
  readonly #env: Env;
  readonly playerKey: SigningKey;

  static async open(env: Env, playerSecret: Uint8Array): Promise<Credentials> {
    const { crypto } = env;
    const keys = [crypto.ed25519.keyOf(playerSecret), crypto.exchangeKeyOf(env.randomBytes(KEY_BYTES))] as const;
    return new Credentials(env, ...(await Promise.all(keys)));
  }

  private constructor(env: Env, playerKey: SigningKey, linkKey: ExchangeKey) {
    this.#env = env;
    this.playerKey = playerKey;
    this.linkKey = linkKey;
    this.certificate = decode(Certificate, fromHex(env.peerShelf.get(SHELF_KEY) ?? ''));
  }

  get player(): string {
    return toHex(this.playerKey.publicKey);
  }

  /** Answers the hub's challenge. */
  async application(nonce: string): Promise<Pick<Message<ToHub, 'hello'>, 'player' | 'linkKey' | 'proof' | 'earlier'>> {
    const linkKey = toHex(this.linkKey.publicKey);
    const proof = toHex(await this.playerKey.sign(provedBytes(nonce, linkKey)));
    return { player: this.player, linkKey, proof, earlier: this.certificate };
  }

  keep(certificate: Certificate): void {
    this.certificate = certificate;
    this.#env.peerShelf.set(SHELF_KEY, toHex(encode(Certificate, certificate)));
  }
}
