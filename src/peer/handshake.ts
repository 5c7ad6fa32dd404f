// What the calling and the answering end of a handshake have in common.
import type { Drops } from '../base/drops.js';
import { type Env, type Transport, TRANSPORTS } from '../base/env.js';
import type { Ciphers, Party } from '../identity/noise.js';
import { type Certificate, type Flaw, KEY_BYTES, type PeerId, peerId } from '../wire/certificate.js';
import { encodeBriefly, struct, text, u32 } from '../wire/codec.js';
import { Greeting } from '../wire/peer-protocol.js';
import type { HubClient } from './hub-client.js';
import type { Relays } from './relays.js';
import { Seal } from './seal.js';

/** What a handshake yields. */
export interface Session {
  /** The other end's. */
  readonly certificate: Certificate;
  readonly tag: number;
  readonly theirTag: number;
  /** The best kind of pipe that both ends have. */
  readonly transport: Transport | undefined;
  readonly seal: Seal;
}

export interface HandshakeParts {
  readonly env: Env;
  readonly hub: HubClient;
  readonly drops: Drops;
  readonly relays: Relays;
  /** This end has refused the certificate of `peer`. */
  refused(peer: PeerId, flaw: Flaw): void;
}

/** Ties a handshake to its two ends and to the tag that its envelopes bear, so that no relay can change those. */
const Prologue = struct({ purpose: text(32), caller: peerId, callee: peerId, tag: u32 });

export async function newParty(
  { env, hub }: HandshakeParts,
  caller: PeerId,
  callee: PeerId,
  tag: number,
): Promise<Party> {
  return {
    crypto: env.crypto,
    prologue: encodeBriefly(Prologue, { purpose: 'playmesh link 1', caller, callee, tag }),
    staticKey: hub.credentials.linkKey,
    ephemeralKey: await env.crypto.exchangeKeyOf(env.randomBytes(KEY_BYTES)),
  };
}

export function ownGreeting({ env, hub }: HandshakeParts, tag: number): Uint8Array {
  return encodeBriefly(Greeting, { certificate: hub.credentials.certificate!, tag, transports: env.transports });
}

export function sessionOf({ env }: HandshakeParts, tag: number, theirs: Greeting, ciphers: Ciphers): Session {
  const { sending, receiving } = ciphers;
  return {
    certificate: theirs.certificate,
    tag,
    theirTag: theirs.tag,
    transport: TRANSPORTS.find((each) => env.transports.includes(each) && theirs.transports.includes(each)),
    seal: new Seal({ sending, receiving }),
  };
}
