// Media as its users see it, and as it travels on a link.
import type { Emitter } from '../../base/emitter.js';
import type { PlaymeshError } from '../../base/errors.js';
import type { PeerId } from '../../peer/types.js';
import { bool, text, u32, union, type ValueOf, varint } from '../../wire/codec.js';

export interface MediaEvents {
  /** A peer has begun to send this. The same object comes again if the peer removes a track and adds another. */
  track: { from: PeerId; track: MediaStreamTrack };
  trackRemoved: { from: PeerId; track: MediaStreamTrack };
  /** No media flows to or from this peer. It is tried again for as long as the peer is listed. */
  failed: { peer: PeerId; error: PlaymeshError };
}

export interface Media extends Emitter<MediaEvents> {
  /** Whom to exchange tracks with. Nothing passes between two peers until each lists the other. */
  setPeers(peers: Iterable<PeerId>): void;
  /** Sends a track to them all, and returns a function that ends that. The track stays the caller's to stop. */
  addTrack(track: MediaStreamTrack): () => void;
  close(): void;
}

export const KINDS = ['audio', 'video'] as const;
export type Kind = (typeof KINDS)[number];

/** A track is sent in a slot: the nth transceiver of its kind, which both ends share and which is used again. */
export const SLOTS_PER_KIND = 4;
export type Slots = Record<Kind, (MediaStreamTrack | undefined)[]>;

/** Adjusts the receiver of a track that arrives. It may be called again for the same one. */
export type Tune = (receiver: RTCRtpReceiver) => void;

/** A bit for each slot that is in use. */
const slotBits = varint((1 << SLOTS_PER_KIND) - 1);

/** A session is random, and a new one at either end starts the connection afresh. */
export const MediaMessage = union({
  presence: { session: u32, audio: slotBits, video: slotBits },
  signal: { toSession: u32, text: text(64 * 1024) },
  leave: { session: u32, failed: bool },
});
export type MediaMessage = ValueOf<typeof MediaMessage>;
export type Presence = Extract<MediaMessage, { type: 'presence' }>;
