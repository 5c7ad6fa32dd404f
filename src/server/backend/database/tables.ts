// The hub's tables as the code sees them. Times are milliseconds since 1970, flags are 0 or 1, and JSON is text.
import type { Kysely } from 'kysely';

type Flag = number;
type Json = string;

export interface AccountRow {
  id: string;
  /** Null for a guest. */
  name: string | null;
  nameKey: string | null;
  password: string | null;
  status: string;
  isLicensed: Flag;
  bannedUntilMs: number | null;
  banReason: string;
  createdAtMs: number;
}

export interface LobbyRow {
  id: string;
  game: string;
  name: string;
  nameKey: string;
  owner: string;
  isPublic: Flag;
  plays: 'match' | 'room';
  capacity: number;
  size: number;
  settings: Json;
  mods: Json;
  start: Json | null;
  revision: number;
  createdAtMs: number;
}

export interface StandingRow {
  season: string;
  account: string;
  mu: number;
  sigma: number;
  rating: number;
  wins: number;
  losses: number;
  draws: number;
}

export interface MatchRow {
  id: string;
  game: string;
  state: 'open' | 'agreed' | 'judged' | 'void';
  startedAtMs: number;
  /** Null once it is decided. */
  dueAtMs: number | null;
  verdict: Json;
}

export interface SeatRow {
  match: string;
  seat: number;
  player: string;
  account: string;
  /** An outcome, or "null" from one who left. */
  report: Json | null;
  replay: Uint8Array | null;
  /** While it has yet to answer a roll call. */
  calledAtMs: number | null;
  missedRoll: Flag;
}

export interface TournamentRow {
  id: string;
  name: string;
  game: string;
  format: 'single-elimination' | 'double-elimination' | 'round-robin';
  state: 'open' | 'running' | 'finished';
  organiser: string | null;
  capacity: number;
  noShowMs: number;
  /** Null until it starts. */
  bracket: Json | null;
  createdAtMs: number;
}

/** A bout that is ready to be played. */
export interface BoutRow {
  code: string;
  tournament: string;
  number: number;
  first: string;
  second: string;
  /** Who checked in first. */
  present: string | null;
  match: string | null;
  dueAtMs: number;
}

export interface TradeRow {
  id: string;
  key: string;
  proposer: string;
  partner: string;
  gives: Json;
  takes: Json;
  state: 'open' | 'accepted' | 'cancelled';
  atMs: number;
}

export interface PaymentRow {
  id: string;
  /** Null while only its refund has come. */
  account: string | null;
  sku: string | null;
  paidUntilMs: number | null;
  paidAtMs: number | null;
  isRefunded: Flag;
}

export type Incident = 'reported' | 'upheld' | 'dismissed' | 'abandoned' | 'split' | 'lied' | 'cheated';

export interface Tables {
  format: { version: number };
  shelf: { name: string; entry: string; line: string };
  accounts: AccountRow;
  /** `guest` is the account that the device has when it is signed out. */
  devices: { player: string; account: string; guest: string; label: string; sinceMs: number };
  progress: { account: string; data: Json; version: number };
  identities: { issuer: string; subject: string; account: string };
  signIns: { player: string; provider: string; state: string; nonce: string; verifier: string; untilMs: number };
  guesses: { account: string; address: string; count: number; sinceMs: number };
  productKeys: { hash: string; batch: string; account: string | null };
  relations: { account: string; other: string; kind: 'asked' | 'friend' | 'blocked' };
  /** To a lobby or a clan. Without an inviter, it bars one who was kicked. */
  invitations: { place: string; account: string; inviter: string | null; atMs: number };
  messages: { place: string; number: number; account: string; text: string; atMs: number };
  clans: { id: string; name: string; nameKey: string; isOpen: Flag };
  clanMembers: { account: string; clan: string; role: 'leader' | 'officer' | 'member'; sinceMs: number };
  lobbies: LobbyRow;
  lobbyTags: { lobby: string; name: string; value: string };
  lobbyMembers: {
    account: string;
    lobby: string;
    peer: string;
    isReady: Flag;
    place: number;
    absentSinceMs: number | null;
  };
  seasons: { id: string; game: string; number: number; startedAtMs: number; endedAtMs: number | null };
  standings: StandingRow;
  /** So that a rank is a sum over ratings, of which there are few, and not a count of players. */
  ratingCounts: { season: string; rating: number; players: number };
  matches: MatchRow;
  seats: SeatRow;
  incidents: {
    id: string;
    account: string;
    kind: Incident;
    reporter: string | null;
    note: string;
    isOpen: Flag;
    atMs: number;
  };
  tournaments: TournamentRow;
  entrants: { tournament: string; account: string; rank: number | null };
  bouts: BoutRow;
  transfers: { id: string; key: string; request: string; kind: string; memo: string; atMs: number };
  postings: { transfer: string; holder: string; asset: string; amount: number; atMs: number };
  /** Of players only. The house's are sums of postings, so that no row is part of every transfer. */
  balances: { holder: string; asset: string; amount: number };
  trades: TradeRow;
  payments: PaymentRow;
  cancellations: { account: string; sku: string; atMs: number; endsAtMs: number };
  usage: { dayMs: number; player: string; requests: number; relayedBytes: number };
  mods: {
    id: string;
    name: string;
    version: string;
    account: string;
    publisher: string;
    dependencies: Json;
    bytes: number;
    storedBytes: number;
    isWhole: Flag;
    atMs: number;
  };
  modChunks: { mod: string; hash: string };
  /** Chunks and manifests, by their SHA-256. */
  blobs: { hash: string; bytes: Uint8Array };
}

export type Db = Kysely<Tables>;
