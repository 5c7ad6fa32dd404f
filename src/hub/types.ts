// The hub as its users see it.
import type { HubStats } from './hub.js';
import type { HubLimits } from './limits.js';
import type { TurnOptions } from './turn.js';

export interface CoreHubOptions {
  /** Default 8080. */
  port?: number;
  /** Default 127.0.0.1. With 0.0.0.0, other machines can connect. */
  host?: string;
  /** Where the hub keeps its key and its revocations, so that peers keep their ids when it restarts. */
  dataDir?: string;
  /** A folder to serve over HTTP, such as a built game. */
  files?: string;
  /** The hub answers STUN by UDP, on the port number of HTTP unless this says otherwise. */
  stun?: false | { port: number };
  /** A TURN server for browsers whose routers allow no direct path. */
  turn?: TurnOptions;
  /** What a server must give to open rooms on demand. Without it, any peer may offer to. */
  serverKey?: string;
  limits?: Partial<HubLimits>;
}

export interface CoreHub {
  readonly url: string;
  readonly stats: HubStats;
  /** Shuts out a peer's `id` or a `player` for good, and has all peers end their links to it. */
  revoke(id: string): void;
  /** Signs with a new key from now on. With `leaked`, nothing that older keys signed counts any more. */
  rotateKey(options?: { leaked?: boolean }): Promise<void>;
  close(): Promise<void>;
}
