// The limits that both ends of a link must agree on. A sender keeps within them, and a receiver enforces them.
import { MAX_DATAGRAM_BYTES } from '../base/env.js';

const KIB = 1024;
const MIB = 1024 * KIB;

/** Left free in every datagram: a packet that a peer relays is sealed twice, and carries an id and a tag. */
const WRAPPING_BYTES = 76;
export const MAX_PACKET_BYTES = MAX_DATAGRAM_BYTES - WRAPPING_BYTES;

export const MAX_LANES = 256;
export const MAX_LANE_NAME_LENGTH = 65;

/** What fits in a packet beside the longest headers, without and with the lane's name. */
export const FRAGMENT_BYTES = 984;
export const NAMED_FRAGMENT_BYTES = 768;

export const MAX_RELIABLE_BYTES = 16 * MIB;
/** One lost fragment loses the whole of an unreliable message, so a larger one would rarely arrive. */
export const MAX_UNRELIABLE_BYTES = 256 * KIB;
export const MAX_FRAGMENTS = Math.ceil(MAX_RELIABLE_BYTES / NAMED_FRAGMENT_BYTES);

/** Each held fragment is charged this much more than its length, so that empty ones are bounded too. */
export const FRAGMENT_OVERHEAD_BYTES = 64;
/** What a lane may send before the other end has opened its name. */
export const BACKLOG_BYTES = 64 * KIB;
/** What a lane may always have sent of messages that are not yet wholly acknowledged. */
export const LANE_WINDOW_BYTES = 64 * KIB;
/** It may send more while all lanes together are within this. One lane at a time may go beyond, to finish a message. */
export const LINK_WINDOW_BYTES = 6 * MIB;
export const LANE_WINDOW_MESSAGES = LINK_WINDOW_BYTES / FRAGMENT_OVERHEAD_BYTES;
/** What one link may hold of messages that it cannot deliver yet. */
export const MAX_HELD_BYTES = 48 * MIB;
