// The first message of a client that has no peer behind it.
import { toHex } from '../../src/base/hex.js';
import { nodeEd25519 } from '../../src/platform/node/crypto.js';
import { provedBytes } from '../../src/wire/certificate.js';
import { WIRE_VERSION } from '../../src/wire/hub-protocol.js';

export async function helloFor(nonce, { playerNumber = 1, ...changes } = {}) {
  const key = await nodeEd25519.keyOf(new Uint8Array(32).fill(playerNumber));
  const linkKey = '07'.repeat(32);
  const proof = toHex(await key.sign(provedBytes(nonce, linkKey)));
  const sender = { incarnation: 1, attempt: 0, player: toHex(key.publicKey) };
  return { type: 'hello', version: WIRE_VERSION, ...sender, linkKey, proof, ...changes };
}
