// Matchmaking as its users see it.
import type { Location } from '../latency/location.js';
import type { PeerId, PlayerId } from '../peer/types.js';

export type { Location };

/** All who search in a queue must define it alike. */
export interface Queue {
  readonly name: string;
  readonly players: number;
  /** Default 'peers': a ring of players runs the queue. */
  readonly runsOn?: 'peers' | 'hub';
  /** On the hub: a game whose ladder gives the ratings, in place of what the seekers say. */
  readonly ladder?: string;
  /** Of equal size, and balanced by rating. Default 1: no sides. */
  readonly teams?: number;
  /** Default 'match'. */
  readonly plays?: 'match' | 'room';
  /** Whether `findPlayers` may add seekers to play that is under way. Default false. */
  readonly backfill?: boolean;
  /** How far two ratings may differ. Default: 100 at first, and 50 more for each second of waiting, without end. */
  readonly ratingWindow?: { readonly initial?: number; readonly perSecond?: number; readonly max?: number };
  /** No two players with a longer round trip are matched. Default: no limit. */
  readonly maxRttMs?: number;
  /** How long `confirm` may take. Default 15,000. */
  readonly confirmMs?: number;
  /** How much two seekers suit each other, in milliseconds of round trip that it is worth. -Infinity keeps them apart. */
  readonly score?: Score;
}

export type Score = (a: Seeker, b: Seeker) => number;

/** But for the ids, it is what that peer says of itself. */
export interface Seeker {
  readonly peer: PeerId;
  readonly player: PlayerId;
  readonly rating: number;
  readonly traits: Readonly<Record<string, number>>;
}

export interface SearchOptions {
  /** Default 0. */
  rating?: number;
  /** For each name, the values that will do. All in a match share one, and a name that is left out allows any. */
  attributes?: Readonly<Record<string, string | readonly string[]>>;
  /** Numbers for the queue's `score`. */
  traits?: Readonly<Record<string, number>>;
  /** Ids of players or of peers. */
  avoid?: readonly string[];
  /** Roughly where this player is. Other seekers learn it. */
  location?: Location;
  /** With false, this peer declines to be recruited into the queue's ring. */
  serves?: boolean;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

export interface FindMatchOptions extends SearchOptions {
  /** Peers that play on one team. Each of them searches, with the same list. */
  party?: readonly PeerId[];
  /** Asked before each match. `signal` fires when the answer is no longer wanted. Declining ends the search. */
  confirm?: (offer: Lineup, signal: AbortSignal) => boolean | Promise<boolean>;
}

export interface FindPlayersOptions extends SearchOptions {
  /** Of the match or room that has seats free. */
  code: string;
  /** How many players are wanted: a number, or one for each team. */
  vacancies: number | readonly number[];
}

export interface Progress {
  /** 'connecting' while nobody holds the ticket, and 'confirming' while the players of a match are agreeing on it. */
  readonly stage: 'connecting' | 'waiting' | 'probing' | 'confirming';
  readonly waitedMs: number;
  /** How many others wait with the same member of the ring, or at the hub. */
  readonly others: number;
  readonly ratingWindow: number;
}

export interface Lineup {
  /** In a backfill, only the newcomers. */
  readonly peers: PeerId[];
  readonly teams: PeerId[][];
  /** The peer with the shortest round trips to the rest. In a backfill, the one that asked for players. */
  readonly host: PeerId;
  /** One value for each name, that suits all. */
  readonly attributes: Record<string, string>;
  readonly backfill: boolean;
}

/** Spreading it gives only what `joinMatch`, or `hostRoom` and `joinRoom`, should be told. */
export interface FoundMatch extends Lineup {
  readonly code: string;
  readonly minPlayers: number;
}

export interface RingStatus {
  readonly role: 'coordinator' | 'member' | 'none';
  /** Oldest first. Empty unless this peer is one of them. */
  readonly members: readonly PeerId[];
  /** Whom this peer, as the coordinator, is recruiting. */
  readonly recruit: PeerId | undefined;
  /** What this peer holds, and how many matches it has proposed since it joined the ring. */
  readonly tickets: number;
  readonly proposals: number;
}
