// Writing a replay as bytes, and reading untrusted bytes back into one whose parts fit together.
import { checkOption } from '../../base/check.js';
import { PlaymeshError } from '../../base/errors.js';
import { decode, encode } from '../../wire/codec.js';
import { MAX_SEATS } from '../limits.js';
import { isSoundRecord } from '../log.js';
import { Premise } from '../stage.js';
import { type Charter, digestOf } from './chain.js';
import { altered, readFrames, writeFrames } from './frames.js';
import { type Block, type End, firstTickOf, Header, Part, type ReplayFile } from './parts.js';

export type Bytes = Uint8Array | ArrayBuffer;

export function writeReplay(file: ReplayFile): Uint8Array {
  const { blocks, endorsements, end } = file;
  const endorsed = endorsements.length > 0 ? [{ type: 'endorsements', endorsements } as const] : [];
  const parts = [...blocks, ...endorsed, ...(end ? [end] : [])];
  return writeFrames([encode(Header, file), ...parts.map((part) => encode(Part, part))]);
}

export function readReplay(bytes: Bytes): ReplayFile {
  const { payloads, looseBytes } = readFrames(ownCopy('A replay', bytes));
  if (payloads.length === 0) {
    throw new PlaymeshError('replay-cut-short', 'This replay is cut short within its header. Get another copy.');
  }
  const header = decode(Header, payloads[0]!);
  if (header === undefined || !isSound(header)) throw altered('its header makes no sense');
  const blocks: Block[] = [];
  let endorsements: ReplayFile['endorsements'] = [];
  let end: End | undefined;
  let ticks = firstTickOf(header);
  for (const payload of payloads.slice(1)) {
    const part = decode(Part, payload);
    const isAfterLast = blocks.length > 0 && ticks % header.charter.linkTicks !== 0;
    if (end || !part || (part.type === 'block' && (isAfterLast || !follows(part, ticks, header.charter))))
      throw senseless(ticks);
    if (part.type === 'end') end = part;
    else if (part.type === 'endorsements') endorsements = part.endorsements;
    else {
      blocks.push(part);
      ticks = part.to;
    }
  }
  if (end && looseBytes > 0) throw altered('there are bytes after its end');
  return { ...header, blocks, endorsements, end };
}

/** A copy, since what is decoded from it is kept. */
export function ownCopy(name: string, bytes: Bytes): Uint8Array {
  const isBytes = bytes instanceof Uint8Array || bytes instanceof ArrayBuffer;
  checkOption.that(isBytes, name, 'a Uint8Array or an ArrayBuffer', bytes);
  return new Uint8Array(bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : bytes);
}

export function senseless(ticks: number): PlaymeshError {
  return altered(`its log makes no sense from tick ${ticks} on`);
}

/** A part of the game's identity, as `identityOf` names it. */
export function gamePart({ game }: Charter, name: string): string {
  return game.find(({ part }) => part === name)?.value ?? '';
}

export function seatCountOf(charter: Charter): number {
  return Math.min(MAX_SEATS, Number(gamePart(charter, 'maxPlayers')));
}

function follows({ to, tails }: Block, ticks: number, { linkTicks }: Charter): boolean {
  const isWithin = tails.every(({ from, count }) => count === 0 || (from >= ticks && from + count <= to));
  return isWithin && to > ticks && to <= ticks - (ticks % linkTicks) + linkTicks;
}

function isSound({ charter, premise, start }: Header): boolean {
  const isSeat = (seat: number): boolean => seat < seatCountOf(charter);
  if (charter.linkTicks === 0 || !(Number(gamePart(charter, 'tickRate')) >= 1)) return false;
  if (charter.premise !== digestOf('premise', encode(Premise, premise)) || !premise.seats.every(isSeat)) return false;
  if (start.type === 'founding') {
    // The premise is signed, so no founder can be left out.
    const seats = start.founders.flatMap((founder) => (founder.seats.length > 0 ? founder.seats : [-1]));
    return seats.join() === premise.seats.join();
  }
  const { log } = start.keyframe;
  const { stints } = log;
  return isSoundRecord(log, seatCountOf(charter)) && new Set(stints.map(({ id }) => id)).size === stints.length;
}
