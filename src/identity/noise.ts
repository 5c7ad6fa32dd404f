// The handshake Noise_IX_25519_ChaChaPoly_SHA256, from revision 34 of the Noise Protocol Framework:
//
//   -> e, s
//   <- e, ee, se, s, es
//
// It takes one round trip, and neither end needs to know the other's key beforehand. The first message proves nothing:
// the responder knows who called only when something arrives under the new keys.
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { type Cipher, type ExchangeKey, type LinkCrypto, TAG_BYTES } from '../base/env.js';

/** Exactly as long as a hash, so it is used as it stands. */
const PROTOCOL_NAME = 'Noise_IX_25519_ChaChaPoly_SHA256';
const KEY_BYTES = 32;
const NOTHING = new Uint8Array();

export interface Party {
  readonly crypto: LinkCrypto;
  /** Both ends must give the same, or the handshake fails. */
  readonly prologue: Uint8Array;
  readonly staticKey: ExchangeKey;
  readonly ephemeralKey: ExchangeKey;
}

/** What a handshake message says of its sender. */
export interface Heard {
  readonly staticKey: Uint8Array;
  readonly payload: Uint8Array;
}

export interface Ciphers {
  readonly sending: Cipher;
  readonly receiving: Cipher;
}

export function writeCall({ ephemeralKey, staticKey }: Party, payload: Uint8Array): Uint8Array {
  return concatBytes(ephemeralKey.publicKey, staticKey.publicKey, payload);
}

export function readCall(call: Uint8Array): Heard {
  return { staticKey: call.subarray(KEY_BYTES, 2 * KEY_BYTES), payload: call.subarray(2 * KEY_BYTES) };
}

/** Undefined if the call holds a bad key. */
export async function writeAnswer(
  party: Party,
  call: Uint8Array,
  payload: Uint8Array,
): Promise<(Ciphers & { answer: Uint8Array }) | undefined> {
  const { staticKey, ephemeralKey } = party;
  const theirEphemeral = call.subarray(0, KEY_BYTES);
  const [ee, se, es] = await Promise.all([
    ephemeralKey.agree(theirEphemeral),
    ephemeralKey.agree(readCall(call).staticKey),
    staticKey.agree(theirEphemeral),
  ]);
  if (!ee || !se || !es) return undefined;
  const state = new SymmetricState(party, call);
  state.mixHash(ephemeralKey.publicKey);
  state.mixKey(ee);
  state.mixKey(se);
  const sealedKey = state.encryptAndHash(staticKey.publicKey);
  state.mixKey(es);
  const answer = concatBytes(ephemeralKey.publicKey, sealedKey, state.encryptAndHash(payload));
  const [receiving, sending] = state.split();
  return { answer, sending, receiving };
}

/** Undefined unless it answers this very call. Nothing is changed, so a forgery does not spoil the true answer. */
export async function readAnswer(
  party: Party,
  call: Uint8Array,
  answer: Uint8Array,
): Promise<(Ciphers & Heard) | undefined> {
  const payloadAt = 2 * KEY_BYTES + TAG_BYTES;
  const theirEphemeral = answer.subarray(0, KEY_BYTES);
  const [ee, se] = await Promise.all([party.ephemeralKey.agree(theirEphemeral), party.staticKey.agree(theirEphemeral)]);
  if (!ee || !se) return undefined;
  const state = new SymmetricState(party, call);
  state.mixHash(theirEphemeral);
  state.mixKey(ee);
  state.mixKey(se);
  const staticKey = state.decryptAndHash(answer.subarray(KEY_BYTES, payloadAt));
  const es = staticKey && (await party.ephemeralKey.agree(staticKey));
  if (!es) return undefined;
  state.mixKey(es);
  const payload = state.decryptAndHash(answer.subarray(payloadAt));
  if (!payload) return undefined;
  const [sending, receiving] = state.split();
  return { staticKey, payload, sending, receiving };
}

/** Four zero bytes, then the counter in eight. */
export function nonceOf(counter: number, nonce: Uint8Array = new Uint8Array(12)): Uint8Array {
  for (let place = 4; place < 12; counter = Math.floor(counter / 256)) nonce[place++] = counter % 256;
  return nonce;
}

/** In this pattern each key encrypts once, so its nonce is always 0. */
class SymmetricState {
  readonly #crypto: LinkCrypto;
  #hash: Uint8Array = utf8ToBytes(PROTOCOL_NAME);
  #chainingKey = this.#hash;
  #key: Uint8Array = NOTHING;

  /** The state after the first message, none of which is encrypted. */
  constructor({ crypto, prologue }: Party, call: Uint8Array) {
    this.#crypto = crypto;
    const { staticKey, payload } = readCall(call);
    for (const part of [prologue, call.subarray(0, KEY_BYTES), staticKey, payload]) this.mixHash(part);
  }

  mixHash(data: Uint8Array): void {
    this.#hash = this.#crypto.hash(this.#hash, data);
  }

  mixKey(secret: Uint8Array): void {
    [this.#chainingKey, this.#key] = this.#crypto.deriveKeys(this.#chainingKey, secret);
  }

  encryptAndHash(plain: Uint8Array): Uint8Array {
    const sealed = new Uint8Array(this.#crypto.cipherOf(this.#key).seal(nonceOf(0), plain, this.#hash));
    this.mixHash(sealed);
    return sealed;
  }

  decryptAndHash(sealed: Uint8Array): Uint8Array | undefined {
    const plain = this.#crypto.cipherOf(this.#key).open(nonceOf(0), sealed, this.#hash);
    this.mixHash(sealed);
    return plain;
  }

  /** The caller sends under the first. */
  split(): [Cipher, Cipher] {
    const [first, second] = this.#crypto.deriveKeys(this.#chainingKey, NOTHING);
    return [this.#crypto.cipherOf(first), this.#crypto.cipherOf(second)];
  }
}
