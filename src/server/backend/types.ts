// The hub in Node, as its operator sees it.
import type { CoreHub, CoreHubOptions } from '../../hub/types.js';
import type { Queue } from '../../matchmaking/types.js';
import type { Goods, Offer } from '../../social/api/economy.js';

export interface OpenIdProvider {
  /** What games pass to `startOpenId`. */
  name: string;
  issuer: string;
  clientId: string;
  clientSecret?: string;
  /** The game's page that calls `finishOpenId`, as it is registered with the provider. */
  redirectUri: string;
}

export interface BackendOptions {
  /** PostgreSQL, in place of the file in the data folder. Default: DATABASE_URL. '' ignores that. */
  databaseUrl?: string;
  /** Joins the hubs that share a database into a cluster. Default: REDIS_URL. '' ignores that. */
  redisUrl?: string;
  /** In place of the one that is made at the first start. */
  adminToken?: string;
  /** The only sites whose pages may use this hub, beside its own. Default: any. */
  origins?: readonly string[];
  /** The addresses or networks of proxies whose X-Forwarded-For is believed. Default: this machine. */
  trustProxy?: readonly string[];
  /** Of the JSON lines on standard error. Default 'warn'. */
  log?: 'silent' | 'error' | 'warn' | 'info' | 'debug';
  /** Nobody plays until their account has redeemed a key. */
  requireProductKey?: boolean;
  openId?: readonly OpenIdProvider[];
  /** Modules that export games. Then only these have ladders, and the hub judges their disputes. */
  games?: readonly string[];
  /** For each replay. Default 30,000 and 256. */
  judge?: { timeMs?: number; memoryMb?: number };
  /** How long the hub waits for a silent player's report (60,000), and for a lobby's member to reconnect (10,000). */
  patience?: { reportMs?: number; lobbyMs?: number };
  /** All other goods are items. Default ['coins']. */
  currencies?: readonly string[];
  shop?: readonly Offer[];
  /** For signing up, and for each of a day's first ten ranked wins. */
  rewards?: { signUp?: Goods; win?: Goods };
  /** Turns on the payment webhook. */
  paymentSecret?: string;
  /** Default 2 GiB and 256 MiB. */
  modStorage?: { bytes?: number; bytesPerAccount?: number };
}

export interface HubOptions extends CoreHubOptions, BackendOptions {
  /** The only queues that may run on this hub. Without it, clients define them. */
  queues?: readonly Queue[];
  /** A MaxMind-format file of cities, from which seekers learn roughly where they are. */
  locationFile?: string;
}

export interface Hub extends CoreHub {
  /** For the admin page and `openAdmin`. */
  readonly adminToken: string;
  /** Says that it is not ready, sends its peers elsewhere over `ms` (default 2,000), and closes. */
  drain(ms?: number): Promise<void>;
}
