// The parts of a replay: where it starts, the log in blocks, and why it stops.
import { bytes, list, oneOf, optional, struct, u32, union, type ValueOf, varint } from '../../wire/codec.js';
import { MAX_PROFILE_BYTES, peerId } from '../../wire/hub-protocol.js';
import { MAX_SEATS } from '../limits.js';
import { MAX_STINTS } from '../log.js';
import { Keyframe, Premise } from '../stage.js';
import { Tail } from '../tail.js';
import { Charter, digest, playerId, signature } from './chain.js';

/** What a peer keeps of one match: hours of ordinary play. Beyond it the replay stops, and the match goes on. */
export const MAX_RECORDING_BYTES = 64 * 1024 * 1024;
export const MAX_RESULT_BYTES = 1024 * 1024;

/** Its place in the list is the id of its stint. */
const Founder = struct({
  peer: peerId,
  profile: bytes(MAX_PROFILE_BYTES),
  seats: list(varint(MAX_SEATS - 1), MAX_SEATS),
});

const Start = union({
  founding: { founders: list(Founder, MAX_SEATS), constantsHash: u32 },
  keyframe: { keyframe: Keyframe },
});
export type Start = ValueOf<typeof Start>;

export const Header = struct({ charter: Charter, premise: Premise, start: Start });
export type Header = ValueOf<typeof Header>;

export const Tails = list(Tail, MAX_STINTS);

export const Endorsement = struct({ stint: u32, signature });
export type Endorsement = ValueOf<typeof Endorsement>;

export const Part = union({
  /** One link's worth of ticks. */
  block: {
    to: varint(),
    /** Missing where the recorder's state was repaired afterwards. */
    hash: optional(u32),
    tails: Tails,
    /** These stints' chains are taken up here. */
    chains: list(struct({ stint: u32, player: playerId, previous: digest }), MAX_STINTS),
    /** Each covers its stint's chain from where it was taken up, as far as `to`. */
    seals: list(struct({ stint: u32, to: varint(), signature }), MAX_STINTS),
  },
  end: { reason: oneOf('ended', 'unfinished', 'full'), result: optional(bytes(MAX_RESULT_BYTES)) },
  /** After the last block. */
  endorsements: { endorsements: list(Endorsement, MAX_SEATS) },
});
export type Part = ValueOf<typeof Part>;
export type Block = Extract<Part, { type: 'block' }>;
export type End = Extract<Part, { type: 'end' }>;

export interface ReplayFile extends Header {
  readonly blocks: readonly Block[];
  readonly endorsements: readonly Endorsement[];
  /** Undefined if the file is cut short. */
  readonly end: End | undefined;
}

export function firstTickOf({ start }: Header): number {
  return start.type === 'keyframe' ? start.keyframe.log.tick : 0;
}

export function lengthOf(file: ReplayFile): number {
  return file.blocks.at(-1)?.to ?? firstTickOf(file);
}
