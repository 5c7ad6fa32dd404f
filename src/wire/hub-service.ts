// The plug by which a host gives the hub a service, such as matchmaking, without either importing the other.
import type { Drops } from '../base/drops.js';
import type { HubEnv } from '../base/env.js';
import type { PeerId } from './certificate.js';

export interface ServiceHost {
  readonly env: HubEnv;
  readonly drops: Drops;
  /** Lost if that peer is not connected. */
  send(to: PeerId, body: Uint8Array): void;
}

export interface Caller {
  readonly peer: PeerId;
  readonly player: string;
  /** An IPv4 address, or the first four groups of an IPv6 one. Undefined for the hub's own machine. */
  readonly address: string | undefined;
}

export interface HubService {
  receive(from: Caller, body: Uint8Array): void;
  disconnected(peer: PeerId): void;
  close(): void;
}

/** By the name that `service` messages give. */
export type HubServices = Readonly<Record<string, (host: ServiceHost) => HubService>>;
