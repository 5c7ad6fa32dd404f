// Entries: the engine's own commands. They ride in a player's log, so all peers apply them at one tick with no vote.
import { bytes, struct, u32, union, type ValueOf, varint } from '../wire/codec.js';
import { MAX_PROFILE_BYTES, peerId } from '../wire/hub-protocol.js';
import { MAX_INPUT_DELAY_TICKS, MAX_LAG_TICKS, MAX_SEATS } from './limits.js';

/** No game's command has this name. */
export const ENTRY_NAME = '';

export const Applicant = struct({
  /** The id of the stint to be. */
  id: u32,
  peer: peerId,
  profile: bytes(MAX_PROFILE_BYTES),
  visit: u32,
  seatCount: varint(MAX_SEATS),
  /** Taken if it is free. */
  wantedSeat: varint(MAX_SEATS - 1),
});
export type Applicant = ValueOf<typeof Applicant>;

export const MAX_BUCKET_TICKS = MAX_INPUT_DELAY_TICKS / 2;

export const Entry = union({
  /** The applicant's stint starts this many ticks later, by when everyone can have its inputs. */
  admit: { applicant: Applicant, leadTicks: varint(MAX_LAG_TICKS) },
  /** This stint is about to end, and its seats need not be held. */
  leave: {},
  /** Buckets are this long from the next tick on. Only the lowest seat that is present may say so. */
  bucket: { ticks: varint(MAX_BUCKET_TICKS) },
});
export type Entry = ValueOf<typeof Entry>;
