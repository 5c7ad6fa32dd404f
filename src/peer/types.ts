// A peer as its users see it.
import type { DropCounts } from '../base/drops.js';
import type { Emitter } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import type { Delivery } from '../link/packet.js';
import type { PeerId } from '../wire/hub-protocol.js';

export type { PeerId };
/** The durable key behind a browser's tabs: an Ed25519 public key, in hex. */
export type PlayerId = string;

export interface PeerEvents {
  /** Something went wrong that no call could report, such as a listener that threw. Logged if nobody listens. */
  error: PlaymeshError;
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  close: void;
}

export interface Peer extends Emitter<PeerEvents> {
  readonly id: PeerId;
  readonly player: PlayerId;
  /** How many packets from others were thrown away, by reason. */
  readonly dropped: DropCounts;
  /** Messages to any peer by id, dialled on first use. A bounded backlog waits for the other end to open the name. */
  channel(name: string, options?: ChannelOptions): Channel;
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

/** 'relay' is by way of the hub. */
export type Path = 'direct' | 'relay';

export interface LinkInfo {
  readonly peer: PeerId;
  readonly path: Path;
  readonly rttMs: number;
}

export interface Impairment {
  /** Added to the round trip, half in each direction. */
  rttMs?: number;
  jitterMs?: number;
  /** The share of packets lost in each direction, from 0 to 1. */
  loss?: number;
}
