// Pastry's geometry, as plain functions: places on the ring, leaf sets, the slots of a routing table, and next hops.
import { sha256 } from '@noble/hashes/sha2.js';
import type { PeerId } from '../wire/certificate.js';
import { encodeBriefly, text } from '../wire/codec.js';

/** A whole number below `RING`. 48 bits fit a double, and a million peers still meet on one less than once in 500. */
export type Place = number;
export const RING = 2 ** 48;
const PLACE_BYTES = 6;
const anyText = text(Infinity);

/** Base 4 needs under half the links of base 16, for a few more hops, which are the short ones. */
const DIGIT_BITS = 2;
const BASE = 1 << DIGIT_BITS;
const MAX_ROWS = 15;
export const MAX_SLOT = BASE * MAX_ROWS - 1;
export const LEAVES_PER_SIDE = 8;
/** About what it costs later to put a digit right, and so how much longer a hop may be that does it now. */
const DIGIT_WORTH_MS = 30;

export interface Placed {
  readonly place: Place;
}

export interface Reached extends Placed {
  readonly rttMs: number;
}

/** The hub draws ids at random, so nobody chooses a place. */
export function placeOfPeer(id: PeerId): Place {
  return parseInt(id.slice(0, 2 * PLACE_BYTES), 16);
}

export function placeOfKey(key: string): Place {
  const hash = sha256(encodeBriefly(anyText, key));
  return hash.reduce((place, byte, index) => (index < PLACE_BYTES ? 256 * place + byte : place), 0);
}

function clockwise(from: Place, to: Place): number {
  return to >= from ? to - from : to - from + RING;
}

export function distance(a: Place, b: Place): number {
  const direct = Math.abs(a - b);
  return Math.min(direct, RING - direct);
}

/** Nearest first. */
export function byDistanceTo<Peer extends Placed>(key: Place, peers: readonly Peer[]): Peer[] {
  return [...peers].sort((a, b) => distance(a.place, key) - distance(b.place, key) || a.place - b.place);
}

export class LeafSet<Peer extends Placed> {
  /** Clockwise, so the first and the last are the two next-door neighbours. */
  readonly peers: readonly Peer[];
  /** Whether these are all the others that are known. */
  readonly isWholeRing: boolean;
  readonly #self: Place;

  constructor(self: Place, known: readonly Peer[]) {
    const all = [...known].sort((a, b) => clockwise(self, a.place) - clockwise(self, b.place));
    this.#self = self;
    this.isWholeRing = all.length < 2 * LEAVES_PER_SIDE;
    this.peers = this.isWholeRing ? all : [...all.slice(0, LEAVES_PER_SIDE), ...all.slice(-LEAVES_PER_SIDE)];
  }

  /** How much of the ring lies between the outermost leaves. */
  get span(): number {
    if (this.isWholeRing) return RING;
    return clockwise(this.peers[LEAVES_PER_SIDE]!.place, this.peers[LEAVES_PER_SIDE - 1]!.place);
  }

  covers(key: Place): boolean {
    return clockwise(this.peers[LEAVES_PER_SIDE]?.place ?? this.#self, key) <= this.span;
  }
}

export function sharedDigits(a: Place, b: Place): number {
  const differing = (a / 0x1_0000) ^ (b / 0x1_0000);
  return Math.min(MAX_ROWS - 1, Math.floor(Math.clz32(differing) / DIGIT_BITS));
}

const widthOfRow = (row: number): number => RING / BASE / (1 << (DIGIT_BITS * row));

/** The row and column of `self`'s table in which `other` belongs, as one number. */
export function slotOf(self: Place, other: Place): number {
  const row = sharedDigits(self, other);
  return BASE * row + (Math.floor(other / widthOfRow(row)) % BASE);
}

/** The stretch of the ring whose peers can fill a slot. */
export function stretchOf(self: Place, slot: number): { start: Place; width: number } {
  const width = widthOfRow(Math.floor(slot / BASE));
  return { start: self - (self % (BASE * width)) + (slot % BASE) * width, width };
}

/** The slots that the leaf set does not make needless. */
export function neededSlots(self: Place, leaves: LeafSet<Placed>): number[] {
  const slots = [];
  for (let slot = 0; slot <= MAX_SLOT && !leaves.isWholeRing; slot++) {
    const { start, width } = stretchOf(self, slot);
    // A stretch this narrow is reached by way of the leaves.
    if (width < leaves.span / 4) break;
    const isCovered = [start, start + width / 2, start + width - 1].every((place) => leaves.covers(place));
    if (!isCovered && clockwise(start, self) >= width) slots.push(slot);
  }
  return slots;
}

/**
 * Where a message for `key` may go next, best first; nowhere if `self` is its root. Every linked peer counts, and not
 * only those of the table. Of those that share a longer prefix with the key, near ones are preferred.
 */
export function nextHops<Peer extends Reached>(
  self: Place,
  key: Place,
  leaves: LeafSet<Placed>,
  linked: Peer[],
): Peer[] {
  const ownDigits = sharedDigits(self, key);
  const ownDistance = distance(self, key);
  const nearer = byDistanceTo(
    key,
    linked.filter(({ place }) => distance(place, key) < ownDistance),
  );
  if (leaves.covers(key)) return nearer;
  const costMs = ({ place, rttMs }: Peer): number => rttMs - DIGIT_WORTH_MS * sharedDigits(place, key);
  const longer = linked.filter(({ place }) => sharedDigits(place, key) > ownDigits);
  const level = nearer.filter(({ place }) => sharedDigits(place, key) === ownDigits);
  return [...longer.sort((a, b) => costMs(a) - costMs(b)), ...level];
}
