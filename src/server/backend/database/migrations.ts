// The steps from an empty database to today's. Both databases run the same ones. A released step never changes.
import { sql } from 'kysely';
import { PlaymeshError } from '../../../base/errors.js';
import type { Db } from './tables.js';

export type Dialect = 'sqlite' | 'postgres';

/** In columns, `?` allows null. Names are quoted on the way, and types put in the database's own words. */
const FIRST_TABLES: Record<string, [columns: string, key: string, ...indexes: string[]]> = {
  shelf: ['name text, entry text, line text', 'name entry'],
  accounts: [
    'id text, name text?, nameKey text?, password text?, status text, isLicensed int, bannedUntilMs int?, banReason text, createdAtMs int',
    'id',
    'unique nameKey',
    'bannedUntilMs',
    'createdAtMs',
  ],
  devices: ['player text, account text, guest text, label text, sinceMs int', 'player', 'account'],
  progress: ['account text, data text, version int', 'account'],
  identities: ['issuer text, subject text, account text', 'issuer subject'],
  signIns: ['player text, provider text, state text, nonce text, verifier text, untilMs int', 'player'],
  guesses: ['account text, address text, count int, sinceMs int', 'account address'],
  productKeys: ['hash text, batch text, account text?', 'hash'],
  relations: ['account text, other text, kind text', 'account other', 'other'],
  invitations: ['place text, account text, inviter text?, atMs int', 'place account', 'account'],
  messages: ['place text, number int, account text, text text, atMs int', 'place number'],
  clans: ['id text, name text, nameKey text, isOpen int', 'id', 'unique nameKey'],
  clanMembers: ['account text, clan text, role text, sinceMs int', 'account', 'clan'],
  lobbies: [
    'id text, game text, name text, nameKey text, owner text, isPublic int, plays text, capacity int, size int, settings text, mods text, start text?, revision int, createdAtMs int',
    'id',
    'game createdAtMs',
  ],
  lobbyTags: ['lobby text, name text, value text', 'lobby name'],
  lobbyMembers: ['account text, lobby text, peer text, isReady int, place int, absentSinceMs int?', 'account', 'lobby'],
  seasons: ['id text, game text, number int, startedAtMs int, endedAtMs int?', 'id', 'unique game number'],
  standings: [
    'season text, account text, mu real, sigma real, rating int, wins int, losses int, draws int',
    'account season',
    'season rating account',
  ],
  ratingCounts: ['season text, rating int, players int', 'season rating'],
  matches: [
    'id text, game text, state text, startedAtMs int, dueAtMs int?, verdict text',
    'id',
    'dueAtMs',
    'startedAtMs',
  ],
  seats: [
    'match text, seat int, player text, account text, report text?, replay blob?, calledAtMs int?, missedRoll int',
    'match seat',
  ],
  incidents: [
    'id text, account text, kind text, reporter text?, note text, isOpen int, atMs int',
    'id',
    'account',
    'isOpen atMs',
    'reporter',
  ],
  tournaments: [
    'id text, name text, game text, format text, state text, organiser text?, capacity int, noShowMs int, bracket text?, createdAtMs int',
    'id',
    'createdAtMs',
    'organiser',
  ],
  entrants: ['tournament text, account text, rank int?', 'tournament account'],
  bouts: [
    'code text, tournament text, number int, first text, second text, present text?, match text?, dueAtMs int',
    'code',
    'unique tournament number',
    'match dueAtMs',
  ],
  transfers: ['id text, key text, request text, kind text, memo text, atMs int', 'id', 'unique key', 'atMs'],
  postings: [
    'transfer text, holder text, asset text, amount int, atMs int',
    'transfer holder asset',
    'holder atMs',
    'atMs',
  ],
  balances: ['holder text, asset text, amount int', 'holder asset'],
  trades: [
    'id text, key text, proposer text, partner text, gives text, takes text, state text, atMs int',
    'id',
    'unique proposer key',
    'partner',
  ],
  payments: ['id text, account text?, sku text?, paidUntilMs int?, paidAtMs int?, isRefunded int', 'id', 'account'],
  cancellations: ['account text, sku text, atMs int, endsAtMs int', 'account sku atMs endsAtMs'],
  usage: ['dayMs int, player text, requests int, relayedBytes int', 'dayMs player'],
  mods: [
    'id text, name text, version text, account text, publisher text, dependencies text, bytes int, storedBytes int, isWhole int, atMs int',
    'id',
    'unique name version',
    'account',
  ],
  modChunks: ['mod text, hash text', 'mod hash', 'hash'],
  blobs: ['hash text, bytes blob', 'hash'],
};

/** "C" orders text by its bytes, as SQLite does. */
const TYPES: Record<Dialect, Record<string, string>> = {
  sqlite: { text: 'text', int: 'integer', real: 'real', blob: 'blob' },
  postgres: { text: 'text collate "C"', int: 'bigint', real: 'double precision', blob: 'bytea' },
};

async function createFirstTables(db: Db, dialect: Dialect): Promise<void> {
  const quoted = (names: readonly string[]): string => names.map((name) => `"${name}"`).join(', ');
  for (const [table, [columns, key, ...indexes]] of Object.entries(FIRST_TABLES)) {
    const definitions = columns.split(', ').map((column) => {
      const [name, type] = column.replace('?', '').split(' ');
      return `"${name!}" ${TYPES[dialect][type!]!}${column.endsWith('?') ? '' : ' not null'}`;
    });
    await sql
      .raw(`create table "${table}" (${definitions.join(', ')}, primary key (${quoted(key.split(' '))}))`)
      .execute(db);
    for (const index of indexes) {
      const names = index.split(' ').filter((word) => word !== 'unique');
      const kind = index.startsWith('unique') ? 'unique index' : 'index';
      await sql.raw(`create ${kind} "${[table, ...names].join('_')}" on "${table}" (${quoted(names)})`).execute(db);
    }
  }
}

const MIGRATIONS = [createFirstTables];

const DATABASE_VERSION = MIGRATIONS.length;

/** Call it in a transaction that keeps other hubs waiting. */
export async function migrate(db: Db, dialect: Dialect, toVersion = DATABASE_VERSION): Promise<void> {
  await sql`create table if not exists "format" ("version" integer not null)`.execute(db);
  const { version } = (await db.selectFrom('format').select('version').executeTakeFirst()) ?? { version: 0 };
  checkVersion(version, "The hub's database");
  if (version >= toVersion) return;
  for (const step of MIGRATIONS.slice(version, toVersion)) await step(db, dialect);
  await db.deleteFrom('format').execute();
  await db.insertInto('format').values({ version: toVersion }).execute();
}

export function checkVersion(version: number, what: string): void {
  if (version <= DATABASE_VERSION) return;
  const versions = `has version ${version}, and this release knows only up to ${DATABASE_VERSION}`;
  throw new PlaymeshError('newer-format', `${what} ${versions}. It was left as it is; use a newer playmesh.`);
}
