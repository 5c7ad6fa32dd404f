// What a streamer and its guests send each other beside the media. docs/wire.md describes it.
import { checkOption } from '../base/check.js';
import { hashText } from '../base/hash.js';
import { InputSchema } from '../game/input.js';
import { checkScalar, checkSchema } from '../game/t.js';
import type { Scalars } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import { bool, bytes, type Codec, decode, oneOf, struct, u32, union, type ValueOf, varint } from '../wire/codec.js';
import { MAX_CODE_LENGTH, MAX_PROFILE_BYTES } from '../wire/hub-protocol.js';
import type { Playable } from './types.js';

/** Each guest costs the streamer an encoder. */
export const MAX_GUESTS = 8;
/** Long enough for a person to answer a question. */
export const ADMIT_PATIENCE_MS = 60_000;
/** A second of a stick that never rests. */
export const MAX_UNACKED_CHANGES = 64;
/** Above any channel that a user is likely to open. */
export const PRIORITY = 3e9;

/** Keeps the codes of streams apart from those of rooms. */
const CODE_PREFIX = 'stream:';
const MAX_INPUT_FIELDS = 64;
const MAX_CHANGES_BYTES = 64 * 1024;

/** Random for each attempt to join, so that what is left over from one cannot disturb the next. */
const visit = u32;

export const ToStreamer = union({
  knock: { visit, schema: u32, profile: bytes(MAX_PROFILE_BYTES) },
  leave: { visit },
});

const Reason = oneOf('full', 'differs', 'refused', 'dismissed', 'closed', 'silent', 'no-media');
export type Reason = ValueOf<typeof Reason>;

export const ToGuest = union({
  /** The streamer is making up its mind. */
  wait: { visit },
  welcome: { visit, slot: varint(MAX_GUESTS - 1), hasSound: bool },
  farewell: { visit, reason: Reason },
});
export type ToGuest = ValueOf<typeof ToGuest>;

/** The guest's input each time that it changed, numbered from 0. */
export const Changes = struct({
  visit,
  first: varint(),
  count: varint(MAX_UNACKED_CHANGES),
  inputs: bytes(MAX_CHANGES_BYTES),
});
export type Changes = ValueOf<typeof Changes>;

export const Receipt = struct({ visit, received: varint() });

/** What both ends derive from the code and the game. */
export interface Terms {
  readonly code: string;
  readonly listedCode: string;
  readonly schema: InputSchema;
  readonly schemaDigest: number;
  readonly names: Readonly<Record<'door' | 'news' | 'changes' | 'receipts' | 'media', string>>;
}

export function termsOf(game: Playable<Scalars>, code: string): Terms {
  checkSchema.object('The game', game);
  checkSchema.object("The game's input", game.input);
  checkSchema.integer('The number of input fields', Object.keys(game.input).length, 0, MAX_INPUT_FIELDS);
  for (const [field, type] of Object.entries(game.input)) checkScalar(`input.${field}`, type);
  checkOption.text('code', code, MAX_CODE_LENGTH - CODE_PREFIX.length);
  const schema = new InputSchema(game.input);
  const fields = schema.names.map((name, field) => `${name}:${schema.types[field]!.label}`);
  // A code can be longer than a lane's name.
  const name = (kind: string): string => `stream ${(hashText(0, code) >>> 0).toString(16)} ${kind}`;
  return {
    code,
    listedCode: CODE_PREFIX + code,
    schema,
    schemaDigest: hashText(0, fields.join()) >>> 0,
    names: {
      door: name('door'),
      news: name('news'),
      changes: name('changes'),
      receipts: name('receipts'),
      media: name('media'),
    },
  };
}

/** Opens a lane's name. The byte fields of a message are only lent to `take`. */
export function listenFor<Value>(
  { connections, drops }: PeerCore,
  name: string,
  codec: Codec<Value>,
  take: (from: PeerId, message: Value) => void,
): () => void {
  return connections.listen(name, (from, data) => {
    const message = decode(codec, data);
    if (message === undefined) drops.count('malformed');
    else take(from, message);
    return true;
  });
}
