// The hub's backend as a game sees it.
import type { Emitter } from '../base/emitter.js';
import type { Api } from './api/index.js';
import type { Verdict } from './api/ladders.js';
import type { ModVersion } from './api/mods.js';
import type { Client } from './client.js';
import type { HubEvents } from './events.js';

export interface SocialEvents extends HubEvents {
  /** The hub was out of reach, and events may have been missed. Read again what is on screen. */
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  reconnect: void;
}

export interface SocialOptions {
  /** With false, this peer does not pass the mods that it has to others. */
  sharesMods?: boolean;
  signal?: AbortSignal;
}

export interface Social extends Emitter<SocialEvents> {
  readonly accounts: Client<Api['accounts']>;
  readonly friends: Client<Api['friends']>;
  readonly clans: Client<Api['clans']>;
  readonly lobbies: Client<Api['lobbies']>;
  readonly ladders: Client<Api['ladders']>;
  readonly reputation: Omit<Client<Api['reputation']>, 'prove'>;
  readonly tournaments: Client<Api['tournaments']>;
  readonly wallet: Client<Api['wallet']>;
  readonly shop: Client<Api['shop']>;
  readonly trades: Client<Api['trades']>;
  readonly mods: Mods;
  /** Call it as soon as `joinMatch` has resolved with `ranked: true`. Resolves when the hub has decided. */
  rank(match: { readonly confirmedTicks: number }): Promise<Verdict>;
  /** Hands the hub a proof from `findCheating`. */
  proveCheating(proof: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

export interface Admin extends Client<Api['admin']> {
  readonly tournaments: Pick<Client<Api['tournaments']>, 'list' | 'get'>;
  readonly ladders: Pick<Client<Api['ladders']>, 'seasons' | 'page'>;
}

/** By name, each with a range of versions as npm writes them; or exact versions, such as a lobby's `mods`. */
export type WantedMods = Readonly<Record<string, string>> | readonly ModVersion[];

export interface ModProgress {
  readonly doneBytes: number;
  readonly totalBytes: number;
  /** What has been downloaded, manifests included. The rest of `doneBytes` was here already. */
  readonly fromPeersBytes: number;
  readonly fromHubBytes: number;
}

export interface FetchModsOptions {
  /** Refuses a mod that none of these players has signed. */
  publishers?: readonly string[];
  onProgress?: (progress: ModProgress) => void;
  /** What has arrived is kept, so a later fetch resumes. */
  signal?: AbortSignal;
}

export interface Mod extends ModVersion {
  /** By relative path, with `/` between folders. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

export interface ModSource {
  name: string;
  version: string;
  dependencies?: Readonly<Record<string, string>>;
  files: Readonly<Record<string, Uint8Array>> | ReadonlyMap<string, Uint8Array>;
}

export interface Mods extends Pick<Client<Api['mods']>, 'list'> {
  /** Signs with this player's key, and uploads what the hub lacks. A name belongs to the account that first used it. */
  publish(mod: ModSource): Promise<ModVersion>;
  /** The mods and all that they depend on, dependencies first. */
  fetch(wanted: WantedMods, options?: FetchModsOptions): Promise<Mod[]>;
  /** Like `fetch`, but slowly, and only into the cache. It gives way while a `fetch` is under way. */
  prefetch(wanted: WantedMods, options?: FetchModsOptions): Promise<void>;
}
