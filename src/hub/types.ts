// The hub as its users see it.
import type { HubStats } from './hub.js';
import type { HubLimits } from './limits.js';

export interface HubOptions {
  /** Default 8080. */
  port?: number;
  /** Default 127.0.0.1. With 0.0.0.0, other machines can connect. */
  host?: string;
  /** Where the hub keeps its key, so that peers keep their ids when it restarts. */
  dataDir?: string;
  /** A folder to serve over HTTP, such as a built game. */
  files?: string;
  limits?: Partial<HubLimits>;
}

export interface Hub {
  readonly url: string;
  readonly stats: HubStats;
  close(): Promise<void>;
}
