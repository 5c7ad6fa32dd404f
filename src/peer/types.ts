// A peer as its users see it.
import type { DropCounts } from '../base/drops.js';
import type { Emitter } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import type { Delivery } from '../link/packet.js';
import type { Flaw } from '../wire/certificate.js';
import type { PeerId } from '../wire/hub-protocol.js';

export type { PeerId };
/** The durable key behind a browser's tabs: an Ed25519 public key, in hex. */
export type PlayerId = string;

export interface PeerEvents {
  /** Something went wrong that no call could report, such as a listener that threw. Logged if nobody listens. */
  error: PlaymeshError;
  /** Another peer's certificate was refused, or has been withdrawn, so there is no link to it. */
  refused: { peer: PeerId; reason: Flaw };
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  close: void;
}

/** One tab or process, connected to a hub. Matches, rooms, worlds and stores share its links. */
export interface Peer extends Emitter<PeerEvents> {
  readonly id: PeerId;
  readonly player: PlayerId;
  /** How many packets from others were thrown away, by reason. */
  readonly dropped: DropCounts;
  /** How much this peer has passed on for others. */
  readonly relayedBytes: number;
  /** Messages to any peer by id, dialled on first use. A bounded backlog waits for the other end to open the name. */
  channel(name: string, options?: ChannelOptions): Channel;
  /** One for each peer that this one is linked to now. */
  links(): LinkInfo[];
  /** Makes all of this peer's links worse, to feel a bad network on a good one. `{}` undoes it. */
  impair(impairment: Impairment): void;
  /** Leaves every match, and first waits for reliable messages as long as they keep arriving. */
  close(): Promise<void>;
}

export interface ChannelOptions {
  /** Default 'ordered'. The first two arrive exactly once while both ends live; 'latest' drops stale messages. */
  delivery?: Delivery;
  /** Higher goes first. Default 0. */
  priority?: number;
}

export interface ChannelEvents {
  message: { from: PeerId; data: Uint8Array };
  /**
   * The link to a peer that this channel has sent to is gone, and with it whatever had not arrived. This peer's own
   * `close` raises it only where something had not.
   */
  lost: { to: PeerId };
}

export interface Channel extends Emitter<ChannelEvents> {
  /** Copies `data`. Await it for backpressure; ignoring it never causes an unhandled rejection. */
  send(to: PeerId, data: Uint8Array): Promise<void>;
}

export type Path = 'direct' | 'turn' | 'peer-relay' | 'hub-relay';

export interface LinkInfo {
  readonly peer: PeerId;
  /** As the peer's certificate has it. */
  readonly player: PlayerId;
  /** The way that this end's packets take. */
  readonly path: Path;
  /** The peer that relays, on a 'peer-relay' path. */
  readonly via?: PeerId;
  readonly rttMs: number;
  /** How much one round trip differs from the next, on average. */
  readonly jitterMs: number;
  /** The share of the other end's recent packets that did not arrive here, from 0 to 1. */
  readonly loss: number;
  /** Since the link began, with playmesh's own headers. */
  readonly bytesSent: number;
  readonly bytesReceived: number;
}

export interface Impairment {
  /** Added to the round trip, half in each direction. */
  rttMs?: number;
  jitterMs?: number;
  /** The share of packets lost in each direction, from 0 to 1. */
  loss?: number;
}
