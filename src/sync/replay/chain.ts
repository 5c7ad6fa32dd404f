// What a player signs: a hash chain over one stint's inputs and commands, a link for every couple of seconds.
// docs/replays.md describes the messages.
import { sha256 } from '@noble/hashes/sha2.js';
import { fromHex, toHex } from '../../base/hex.js';
import { PUBLIC_KEY_BYTES, SIGNATURE_BYTES } from '../../identity/key-formats.js';
import { ByteWriter } from '../../wire/bytes.js';
import { encode, f64, hex, list, optional, struct, text, u32, type ValueOf, varint } from '../../wire/codec.js';
import { peerId } from '../../wire/hub-protocol.js';
import { MAX_SEATS } from '../limits.js';
import type { Stint } from '../stint.js';
import { commandFields } from '../tail.js';

/** Well within the log's reach, at any tick rate. */
export const MAX_LINK_TICKS = 120;
const MAX_FIELDS = 64;

export const digest = hex(32);
export const playerId = hex(PUBLIC_KEY_BYTES);
export const signature = hex(SIGNATURE_BYTES);
/** What comes before a stint's first link. */
export const CHAIN_START = '00'.repeat(32);

/** Which match this is, and how to read its inputs without the game. */
export const Charter = struct({
  match: hex(8),
  game: list(struct({ part: text(32), value: text(128) }), 16),
  fields: list(struct({ name: text(1 << 16), label: text(128) }), MAX_FIELDS),
  premise: digest,
  /** Links begin at multiples of this, and where a stint does. */
  linkTicks: varint(MAX_LINK_TICKS),
});
export type Charter = ValueOf<typeof Charter>;

/** Whose chain it is. A peer that comes back has a new stint, and so a new chain that may differ from the old. */
export const Author = struct({
  stint: u32,
  peer: peerId,
  profile: digest,
  seats: list(varint(MAX_SEATS - 1), MAX_SEATS),
  startTick: varint(),
});
export type Author = ValueOf<typeof Author>;

const Commands = list(struct(commandFields), Infinity);

/** There is one at a link's first tick, and at each tick where the input changes or there are commands. */
const Move = struct({ tick: varint(), codes: list(f64, MAX_FIELDS), commands: optional(digest) });
export type Move = ValueOf<typeof Move>;

export const Link = struct({ from: varint(), to: varint(), seats: list(list(Move, MAX_LINK_TICKS), MAX_SEATS) });
export type Link = ValueOf<typeof Link>;

/** A signature on the link that ends at `to`, as players send it. With `previous`, a newcomer can check it too. */
export const Seal = struct({ stint: u32, player: playerId, to: varint(), previous: digest, signature });
export type Seal = ValueOf<typeof Seal>;

export function authorOf({ id, peer, profile, seats, startTick }: Stint): Author {
  return { stint: id, peer, profile: digestOf('profile', profile), seats, startTick };
}

/** The ticks must be complete, and within the log's reach. */
export function linkOf(stint: Stint, from: number, to: number): Link {
  const seats = stint.logs.map((log) => {
    const moves: Move[] = [];
    for (let tick = from; tick < to; tick++) {
      const { codes } = log.at(tick);
      const issued = log.commandsIn(tick, tick + 1);
      const commands = issued.length > 0 ? digestOf('commands', encode(Commands, issued)) : undefined;
      if (commands || !sameCodes(codes, moves.at(-1)?.codes)) moves.push({ tick, codes, commands });
    }
    return moves;
  });
  return { from, to, seats };
}

export function sameCodes(a: readonly number[], b: readonly number[] | undefined): boolean {
  return a === b || (a.length === b?.length && a.every((code, field) => code === b[field]));
}

export function linkDigest(link: Link): string {
  return digestOf('link', encode(Link, link));
}

/** The head of the chain after one more link. */
export function extend(head: string, link: string): string {
  return digestOf('chain', fromHex(head + link));
}

/** The bytes that are signed. */
export function statementOf(charter: Charter, author: Author, head: string, purpose = 'seal'): Uint8Array {
  const digests = digestOf('charter', encode(Charter, charter)) + digestOf('author', encode(Author, author)) + head;
  return tagged(purpose, fromHex(digests));
}

export function digestOf(purpose: string, bytes: Uint8Array): string {
  return toHex(sha256(tagged(purpose, bytes)));
}

/** So that nothing hashed or signed for one purpose can pass for another. */
function tagged(purpose: string, bytes: Uint8Array): Uint8Array {
  const writer = new ByteWriter();
  writer.text(`playmesh replay 1 ${purpose}`);
  writer.raw(bytes);
  return writer.view();
}
