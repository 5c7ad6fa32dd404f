// A routed request passes through strangers, so it carries a warrant: who asks, and that player's signature of it.
import { fromHex } from '../base/hex.js';
import { SIGNATURE_BYTES } from '../identity/key-formats.js';
import { Certificate, type PeerId, peerId } from '../wire/certificate.js';
import { bytes, decode, encode, encodeBriefly, struct, text, varint } from '../wire/codec.js';
import type { Exchange } from './exchange.js';
import type { Place } from './ring.js';

const Warrant = struct({ certificate: Certificate, signature: bytes(SIGNATURE_BYTES) });
const Statement = struct({
  purpose: text(32),
  ring: text(Infinity),
  asker: peerId,
  key: varint(),
  code: varint(),
  body: bytes(Infinity),
});

interface Request {
  readonly key: Place;
  readonly code: number;
  readonly body: Uint8Array;
}

function statementOf(ring: string, asker: PeerId, { key, code, body }: Request): Uint8Array {
  return encodeBriefly(Statement, { purpose: 'playmesh request 1', ring, asker, key, code, body });
}

export async function warrantFor({ peer, lane }: Exchange, request: Request): Promise<Uint8Array> {
  const { playerKey, certificate } = peer.hub.credentials;
  const signature = await playerKey.sign(statementOf(lane, certificate!.id, request));
  return encode(Warrant, { certificate: certificate!, signature });
}

/** Undefined unless a certified peer has signed just this request, for this ring. */
export async function askerOf(
  { peer, env, lane }: Exchange,
  request: Request & { warrant: Uint8Array },
): Promise<PeerId | undefined> {
  const warrant = decode(Warrant, request.warrant);
  if (!warrant) return undefined;
  const { certificate, signature } = warrant;
  const [flaw, isSigned] = await Promise.all([
    peer.hub.judge.flawOfSigner(certificate),
    env.crypto.ed25519.verify(fromHex(certificate.player), statementOf(lane, certificate.id, request), signature),
  ]);
  // Expiry ends no link, and so must not end the requests that travel on them.
  return isSigned && (flaw === undefined || flaw === 'expired') ? certificate.id : undefined;
}
