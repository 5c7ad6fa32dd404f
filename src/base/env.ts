// Everything that the engine needs from the world. A browser, Node and the simulator each supply it.
import type { Disk } from './disk.js';

/** The largest datagram that any pipe must carry. */
export const MAX_DATAGRAM_BYTES = 1100;
/** A datagram is dropped rather than queued behind this much, since it would be stale before it left. */
export const CONGESTED_BYTES = 256 * 1024;

export type Cancel = () => void;

export interface Clock {
  /** Never goes back. Its zero means nothing, and two clocks drift apart. */
  nowMs(): number;
  after(delayMs: number, run: () => void): Cancel;
  /** Runs once the current event has been handled, so that work from one event can be batched. */
  soon(run: () => void): void;
}

/** A reliable, ordered stream of messages between a peer and the hub. */
export interface Socket {
  /** Bytes that were sent and have not left this machine yet. */
  readonly bufferedBytes: number;
  send(message: Uint8Array): void;
  /** Delivers what was sent first. No event follows. */
  close(): void;
}

export interface SocketEvents {
  message(message: Uint8Array): void;
  close(): void;
}

/** The kinds of pipe, best first. WebRTC encrypts what it carries, and UDP does not. */
export const TRANSPORTS = ['udp', 'webrtc'] as const;
export type Transport = (typeof TRANSPORTS)[number];

/** A STUN or TURN server, as WebRTC names one. */
export interface IceServer {
  readonly urls: string | string[];
  readonly username?: string;
  readonly credential?: string;
}

export interface Dial {
  readonly transport: Transport;
  /** One end offers and the other answers. The answering end is made when the first signal comes. */
  readonly role: 'offer' | 'answer';
  readonly iceServers: readonly IceServer[];
  /** The other end must not learn this machine's address, so only TURN may be used. */
  readonly relayOnly: boolean;
}

/** An unreliable datagram pipe to another peer. No method throws. */
export interface Pipe {
  /** Whether a TURN server carries it. That may change while it is open. */
  readonly viaTurn: boolean;
  /** Takes what the other end's `signal` event gave. Untrusted. */
  signal(text: string): void;
  /** Must not keep `datagram`, which the caller reuses. */
  send(datagram: Uint8Array): void;
  /** No event follows. */
  close(): void;
}

export interface PipeEvents {
  /** Something that the other end must be told, in order, for the pipe to open. */
  signal(text: string): void;
  open(): void;
  datagram(datagram: Uint8Array): void;
  close(): void;
}

/** A few short strings. Where storage is unavailable, it forgets rather than throws. */
export interface Shelf {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}

export interface SigningKey {
  readonly publicKey: Uint8Array;
  sign(message: Uint8Array): Promise<Uint8Array>;
}

/** Signatures as in RFC 8032. */
export interface Ed25519 {
  keyOf(secret: Uint8Array): Promise<SigningKey>;
  /** False for a key or signature that is malformed. */
  verify(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): Promise<boolean>;
}

/** An X25519 key, as in RFC 7748. */
export interface ExchangeKey {
  readonly publicKey: Uint8Array;
  /** The shared secret; undefined for a key that is malformed or would make it guessable. */
  agree(theirPublicKey: Uint8Array): Promise<Uint8Array | undefined>;
}

/** What sealing adds to a message. */
export const TAG_BYTES = 16;

/** ChaCha20-Poly1305 under one key, as in RFC 8439. */
export interface Cipher {
  /** The result is only lent, until any cipher seals again. */
  seal(nonce: Uint8Array, plain: Uint8Array, associated?: Uint8Array): Uint8Array;
  /** Undefined if anything was altered, and otherwise the caller's to keep. */
  open(nonce: Uint8Array, sealed: Uint8Array, associated?: Uint8Array): Uint8Array | undefined;
}

export interface Hashes {
  /** SHA-256 of one after the other. */
  hash(first: Uint8Array, second: Uint8Array): Uint8Array;
  /** Two keys of 32 bytes, by HKDF with SHA-256. */
  deriveKeys(salt: Uint8Array, secret: Uint8Array): [Uint8Array, Uint8Array];
}

/** What certificates, links and stores rest on. Nothing made with it leaves a simulation, so the simulator may use stand-ins. */
export interface LinkCrypto extends Hashes {
  readonly ed25519: Ed25519;
  exchangeKeyOf(secret: Uint8Array): Promise<ExchangeKey>;
  cipherOf(key: Uint8Array): Cipher;
}

export interface Env extends Clock {
  /** For signatures that are stored, which must be real everywhere. */
  readonly ed25519: Ed25519;
  readonly crypto: LinkCrypto;
  /** Fit for secrets. */
  randomBytes(length: number): Uint8Array;
  /** Shows an error that nobody listened for. */
  log(error: Error): void;
  /** Shared by all of a player's peers, and kept for good. */
  readonly playerShelf: Shelf;
  /** This peer's alone, and kept across a reload. */
  readonly peerShelf: Shelf;
  /**
   * A volume of that name which nobody else has open. Where there is no disk, one in memory. A page leaves this out,
   * and `playmesh/store` brings its own, so that other games need not download it.
   */
  readonly openDisk?: (name: string) => Promise<Disk>;
  /** Where the hub is, for messages. */
  readonly hubAddress: string;
  /** Messages that are sent before the socket has opened wait for it. */
  openHubSocket(events: SocketEvents): Socket;
  readonly transports: readonly Transport[];
  /** Undefined if no such pipe can be made here. Events never come before it has returned. */
  dial(dial: Dial, events: PipeEvents): Pipe | undefined;
  /** The peer has closed its pipes and its socket, and whatever they shared can go too. */
  close(): void;
}

export interface HubEnv extends Clock {
  randomBytes(length: number): Uint8Array;
  /** Milliseconds since 1970. Certificates expire by this clock alone. */
  dateMs(): number;
  readonly ed25519: Ed25519;
  /** The hub's data folder. Unlike a peer's shelves, it throws rather than forgets. */
  readonly shelf: Shelf;
}
