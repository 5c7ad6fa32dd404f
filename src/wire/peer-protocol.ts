// What two peers send each other beside their link's packets. docs/wire.md describes it.
import { MAX_DATAGRAM_BYTES, TRANSPORTS } from '../base/env.js';
import { Certificate, Flaw, peerId } from './certificate.js';
import { bytes, list, oneOf, struct, u32, union, type ValueOf, varint } from './codec.js';

/** Each end of a link draws one at random, which tells the link from its predecessors. */
const tag = u32;
const handshake = bytes(512);

/** All that a relay sees, be it the hub or a peer. */
export const Envelope = union({
  /** These three bear the caller's tag. */
  call: { tag, handshake },
  answer: { tag, handshake },
  refusal: { tag, flaw: Flaw },
  /** With the receiver's tag. */
  sealed: { tag, sealed: bytes(MAX_DATAGRAM_BYTES) },
  /** The sender has no link with this tag. */
  reset: { tag },
});
export type Envelope = ValueOf<typeof Envelope>;

/** The payload of both messages of a handshake. */
export const Greeting = struct({ certificate: Certificate, tag, transports: list(oneOf(...TRANSPORTS), 8) });
export type Greeting = ValueOf<typeof Greeting>;

const errand = { peer: peerId, envelope: bytes(MAX_DATAGRAM_BYTES) };

/** Shares a link's keys and paths, but concerns one path and so stays out of its packets. */
export const Note = union({
  probe: { stamp: varint() },
  /** Goes back the way that its probe came. */
  echo: { stamp: varint() },
  /** Asks the receiver to pass an envelope on to `peer`. */
  forward: errand,
  /** An envelope that `peer` asked the sender to pass on. */
  forwarded: errand,
  /** The sender cannot, or will not, pass envelopes on to `peer`. */
  declined: { peer: peerId },
});
export type Note = ValueOf<typeof Note>;
/** The notes about relaying, which travel only on pipes. */
export type Errand = Exclude<Note, { stamp: number }>;
