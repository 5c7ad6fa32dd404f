// The simulator as its users see it.
import type { PeerOptions } from '../peer/options.js';
import type { Peer } from '../peer/types.js';

export interface LinkConditions {
  rttMs: number;
  /** Each packet's one-way delay varies evenly by up to this much either way, which reorders packets. */
  jitterMs?: number;
  /** Shares from 0 to 1, per packet. */
  loss?: number;
  duplicate?: number;
}

/** A function gives each direction of each pair its own; peers are numbered from 0 as `connect` is called. */
export type Network = LinkConditions | ((from: number, to: number) => LinkConditions);

/** Counted by the simulated network: what playmesh hands to a data channel or to the hub, its own headers included. */
export interface Traffic {
  bytesSent: number;
  packetsSent: number;
  bytesReceived: number;
}

export interface SimOptions {
  seed: number;
  network: Network;
  /** Between each peer and the hub. Default: `network`, or a clean 40 ms if that is a function. */
  hubNetwork?: LinkConditions;
  /** A scenario that takes more virtual time is taken to hang. Default a day. */
  timeLimitMs?: number;
  /** Runs the real cryptography of links, which is slow, in place of stand-ins. */
  realCrypto?: boolean;
}

export interface SimPeerOptions extends Omit<PeerOptions, 'iceServers'> {
  /** That peer's identity and disk, as after a reload. If it is still running, it stops with no goodbye. */
  as?: Peer;
  /** How much too fast the peer's clock runs; 0.005 is half a percent. Default: random, within 0.00005. */
  clockDrift?: number;
  /** Packets queue behind this limit, and are dropped once the queue is a second long. Default 100 Mbit/s. */
  uploadBytesPerSecond?: number;
  /** By default a peer has WebRTC, like a browser. With 'udp' it has UDP too, like Node; with false, only relays. */
  direct?: boolean | 'udp';
}

export interface Sim {
  readonly nowMs: number;
  /** A new peer at the simulated hub. */
  connect(options?: SimPeerOptions): Promise<Peer>;
  sleep(ms: number): Promise<void>;
  /** Virtual time stands still until something real has settled, such as a file or a frame. It must not need that time. */
  pauseFor<Result>(work: Promise<Result>): Promise<Result>;
  /** Applies to packets sent from now on. */
  setNetwork(network: Network): void;
  /** Changes the peer's `uploadBytesPerSecond`, for packets sent from now on. */
  setUpload(peer: Peer, bytesPerSecond: number): void;
  /** Blocks the direct path between two peers. Relays still work. */
  block(a: Peer, b: Peer): void;
  /** Cuts these peers off from all others and from the hub. */
  partition(peers: Peer[]): void;
  /** Undoes every block and partition. */
  heal(): void;
  /** The peer stops for good, with no goodbye. */
  crash(peer: Peer): void;
  /** The peer runs nothing for this long, like a frozen tab, and loses what peers send to it meanwhile. */
  suspend(peer: Peer, ms: number): void;
  /** The peer moves to another network, like a phone that leaves its Wi-Fi: its pipes and its socket die silently. */
  changeAddress(peer: Peer): void;
  stopHub(): void;
  /** Starts a stopped hub again with its key, so that peers come back with their ids. */
  startHub(): void;
  traffic(peer: Peer): Traffic;
}
