// Proof that a player told different things to different peers: two of its signatures that disagree about a tick.
import type { Ed25519 } from '../../base/env.js';
import { PlaymeshError } from '../../base/errors.js';
import { fromHex, toHex } from '../../base/hex.js';
import { decode, encode, list, struct, type ValueOf } from '../../wire/codec.js';
import { Audit } from './audit.js';
import {
  Author,
  authorOf,
  Charter,
  digest,
  extend,
  Link,
  linkDigest,
  MAX_LINK_TICKS,
  type Move,
  playerId,
  sameCodes,
  signature,
  statementOf,
} from './chain.js';
import { type Bytes, ownCopy, readReplay } from './file.js';
import type { ReplayFile } from './parts.js';
import type { Cheating } from './types.js';
import { schemaOf, walk } from './walk.js';

/** "PMCP", and the version of the format. */
const MAGIC = '504d4350';
const VERSION = 1;
const PREFIX_BYTES = 5;

/** A link, and the way from it to a signed head of the chain. */
const Testimony = struct({ previous: digest, link: Link, later: list(digest, Infinity), signature });
type Testimony = ValueOf<typeof Testimony>;

const Proof = struct({ charter: Charter, author: Author, player: playerId, first: Testimony, second: Testimony });
type Proof = ValueOf<typeof Proof>;

interface Signed extends Pick<Proof, 'author' | 'player'> {
  /** Equal for links of one chain that begin at the same tick. */
  readonly slot: string;
  readonly link: Link;
  testimony(): Testimony;
}

export async function findProof(ed25519: Ed25519, first: Bytes, second: Bytes): Promise<Cheating | undefined> {
  const [one, other] = [readReplay(first), readReplay(second)];
  const { charter } = one;
  if (toHex(encode(Charter, charter)) !== toHex(encode(Charter, other.charter))) {
    throw new PlaymeshError('other-match', 'These replays are of different matches. Compare two of the same one.');
  }
  const known = new Map<string, Signed>();
  for await (const signed of signedLinks(one, ed25519)) known.set(signed.slot, signed);
  for await (const signed of signedLinks(other, ed25519)) {
    const rival = known.get(signed.slot);
    if (rival === undefined || !conflictOf(rival.link, signed.link)) continue;
    const proof = { ...signed, charter, first: rival.testimony(), second: signed.testimony() };
    return checkProof(ed25519, new Uint8Array([...fromHex(MAGIC), VERSION, ...encode(Proof, proof)]));
  }
  return undefined;
}

export async function checkProof(ed25519: Ed25519, given: Bytes): Promise<Cheating> {
  const bytes = ownCopy('A proof', given);
  if (toHex(bytes.subarray(0, PREFIX_BYTES - 1)) !== MAGIC) throw provesNothing('it is not what findCheating() gave');
  if (bytes[PREFIX_BYTES - 1]! > VERSION) {
    throw new PlaymeshError('newer-format', 'This proof was made by a newer playmesh. Update to read it.');
  }
  const proof = bytes[PREFIX_BYTES - 1] === VERSION ? decode(Proof, bytes.subarray(PREFIX_BYTES)) : undefined;
  if (proof === undefined) throw provesNothing('it is cut short or damaged');
  const { charter, author, player, first, second } = proof;
  for (const testimony of [first, second]) {
    const head = [linkDigest(testimony.link), ...testimony.later].reduce(extend, testimony.previous);
    if (!(await ed25519.verify(fromHex(player), statementOf(charter, author, head), fromHex(testimony.signature))))
      throw provesNothing('a signature does not hold');
  }
  const conflict = conflictOf(first.link, second.link);
  const seat = conflict && author.seats[conflict.place];
  if (conflict === undefined || seat === undefined) throw provesNothing('its two halves agree');
  const { tick, codes } = conflict;
  const schema = schemaOf(charter);
  return {
    player,
    match: charter.match,
    seat,
    tick,
    differs: sameCodes(...codes) ? 'commands' : 'input',
    inputs: [schema.fromCodes(codes[0], 0).values, schema.fromCodes(codes[1], 0).values],
    proof: bytes,
  };
}

async function* signedLinks(file: ReplayFile, ed25519: Ed25519): AsyncGenerator<Signed> {
  const audit = new Audit(file.charter, ed25519);
  for (const step of walk(file)) {
    for (const { stint, player, links, signature } of await audit.check(step)) {
      const author = authorOf(stint);
      const chain = player + toHex(encode(Author, author));
      for (const [place, { previous, link }] of links.entries()) {
        const later = (): string[] => links.slice(place + 1).map((each) => each.digest);
        const testimony = (): Testimony => ({ previous, link, later: later(), signature });
        yield { slot: `${chain} ${link.from}`, author, player, link, testimony };
      }
    }
  }
}

interface Conflict {
  readonly tick: number;
  /** Among the author's seats. */
  readonly place: number;
  readonly codes: [Move['codes'], Move['codes']];
}

/** Only ticks that both have count: an honest player may sign a link and also the beginning of it. */
function conflictOf(a: Link, b: Link): Conflict | undefined {
  const from = Math.max(a.from, b.from);
  for (let offset = 0; offset < Math.min(a.to - from, b.to - from, MAX_LINK_TICKS); offset++) {
    const tick = from + offset;
    for (const place of a.seats.keys()) {
      const [one, other] = [moveAt(a, place, tick), moveAt(b, place, tick)];
      if (!one || !other || (sameCodes(one.codes, other.codes) && one.commands === other.commands)) continue;
      return { tick, place, codes: [one.codes, other.codes] };
    }
  }
  return undefined;
}

function moveAt({ seats }: Link, place: number, tick: number): Move | undefined {
  const move = seats[place]?.findLast((each) => each.tick <= tick);
  return move && move.tick < tick ? { ...move, commands: undefined } : move;
}

function provesNothing(why: string): PlaymeshError {
  return new PlaymeshError('bad-proof', `This proves nothing against anyone: ${why}.`);
}
