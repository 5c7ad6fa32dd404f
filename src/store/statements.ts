// What players sign, and whether an entry bears the signatures that it needs. None of this needs a peer.
import type { Ed25519 } from '../base/env.js';
import { fromHex } from '../base/hex.js';
import { SIGNATURE_BYTES } from '../identity/key-formats.js';
import type { PlayerId } from '../peer/types.js';
import { encodeBriefly, struct, text } from '../wire/codec.js';
import type { Signed } from './entry.js';

const Statement = struct({ purpose: text(32), store: text(64), subject: text(1024) });

/** Whatever is signed names its purpose and its store, so that no signature can stand in for another. */
export function statementOf(store: string, purpose: string, subject: string): Uint8Array {
  return encodeBriefly(Statement, { purpose: `playmesh ${purpose} 1`, store, subject });
}

/** A key that begins with a player's id and a slash can have no other owner, which any reader can check. */
export function namedOwnerOf(key: string): PlayerId | undefined {
  return /^([0-9a-f]{64})\//.exec(key)?.[1];
}

/** Whether a player who may write its key has signed it, for this store. */
export async function isWellSigned(ed25519: Ed25519, store: string, entry: Signed): Promise<boolean> {
  const { key, owner, writer, grant } = entry;
  const isAttested = (player: PlayerId, purpose: string, subject: string, signature: Uint8Array): Promise<boolean> =>
    ed25519.verify(fromHex(player), statementOf(store, purpose, subject), signature);
  return (
    (namedOwnerOf(key) ?? owner) === owner &&
    (writer === owner || (entry.version > 1 && !!grant && (await isAttested(owner, 'grant', key, grant)))) &&
    isAttested(writer, 'entry', entry.id, entry.bytes.subarray(-SIGNATURE_BYTES))
  );
}
