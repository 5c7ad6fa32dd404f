// What a page of a ladder and "around me" cost among 100,000 players and among a million, on both databases.
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { connect } from 'playmesh';
import { openSocial } from 'playmesh/social';
import { Random } from '../src/base/random.js';
import { startSeason } from '../src/server/backend/areas/ratings.js';
import type { Work } from '../src/server/backend/context.js';
import { runHub } from '../src/server/backend/running-hub.js';
import type { HubOptions } from '../src/server/backend/types.js';
import { startPostgres } from '../test/support/servers.js';
import { Workshop } from './support/hubs.js';
import { quantile } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const ASKERS = 20;
const ROUNDS = 15;
const game = 'duel';

/** Ratings form a bell round 1,400, but a fifth of the players have had one match, and so one of two ratings. */
async function fill(work: Work, count: number, askers: readonly string[]): Promise<void> {
  const { db } = work;
  const isPostgres = work.backend.settings.databaseUrl !== undefined;
  const { id: season } = await startSeason(work, game);
  const numbers = sql`with recursive numbers(n) as (select cast(1 as bigint) union all select n + 1 from numbers where n < ${sql.lit(count)})`;
  const scattered = sql`(n * 2654435761) % 4294967296`;
  const id = isPostgres
    ? sql`rpad(lpad(to_hex(${scattered}), 8, '0'), 24, '0')`
    : sql`printf('%08x0000000000000000', ${scattered})`;
  const rating = sql`case when n % 5 = 0 then 950 + 175 * (n % 2) else 500 + (n * 7919) % 601 + (n * 104729) % 599 + (n * n) % 607 end`;
  await sql`${numbers} insert into accounts select ${id}, 'player ' || n, 'player ' || n, null, '', 0, null, '', n from numbers`.execute(
    db,
  );
  await sql`${numbers} insert into standings select ${season}, ${id}, 25, 3, ${rating}, 1, 1, 0 from numbers`.execute(
    db,
  );
  const ratings = [950, 1125, ...askers.map((_, number) => 600 + 80 * number)];
  await db
    .insertInto('standings')
    .values(
      askers.map((account, number) => ({
        season,
        account,
        mu: 25,
        sigma: 3,
        rating: ratings[number]!,
        wins: 1,
        losses: 0,
        draws: 0,
      })),
    )
    .execute();
  await sql`insert into "ratingCounts" select season, rating, count(*) from standings group by season, rating`.execute(
    db,
  );
  // Its autovacuum would have done this long before a ladder had grown so.
  if (isPostgres) await sql`analyze`.execute(db);
}

async function compare(
  name: string,
  place: (workshop: Workshop) => Promise<HubOptions>,
  sizes: readonly number[],
  progress: Setting['progress'],
): Promise<Figure[]> {
  return Workshop.run(async (workshop) => {
    const ladders = [];
    for (const size of sizes) {
      progress(`filling ${name}`, size, sizes.at(-1)!);
      const { hub, backend } = await runHub({ databaseUrl: '', redisUrl: '', ...(await place(workshop)) }, 0);
      workshop.keep(hub);
      const askers = await Promise.all(
        Array.from({ length: ASKERS }, async () => openSocial(workshop.keep(await connect(hub.url)))),
      );
      const ids = await Promise.all(askers.map(async ({ accounts }) => (await accounts.me()).id));
      await backend.transact((work) => fill(work, size, ids));
      ladders.push({ askers, page: [] as number[], around: [] as number[] });
    }
    // Filling has held up this process, and with it the timers that retire idle connections.
    await sleep(1000);
    const random = new Random().seed(1);
    const timed = async (times: number[], expected: number, request: () => Promise<unknown[]>): Promise<void> => {
      const startMs = performance.now();
      if ((await request()).length !== expected) throw new Error('The ladder gave too few entries.');
      times.push(performance.now() - startMs);
    };
    for (let turn = 0; turn < ROUNDS * ASKERS; turn++) {
      const after = { rating: 900 + random.below(1300), id: random.uint32().toString(16).padEnd(24, '0') };
      for (const { askers, page, around } of ladders) {
        const asker = askers[turn % ASKERS]!.ladders;
        await timed(page, 50, () => asker.page({ game, after }));
        await timed(around, 11, () => asker.aroundMe({ game }));
      }
    }
    const [small, large] = ladders;
    return (['page', 'around'] as const).flatMap((kind) => {
      const what = `${name}: ${kind === 'page' ? 'a page' : '"around me"'}`;
      const [few, many] = [quantile(small![kind], 0.5), quantile(large![kind], 0.5)];
      return [
        { name: `${what} among ${sizes[0]!}`, value: few, unit: 'ms' },
        { name: `${what} among ${sizes[1]!}`, value: many, unit: 'ms' },
        { name: `${what}, ratio`, value: many / few, unit: 'times', atMost: 3 },
      ];
    });
  });
}

export async function ladder({ peers = 1_000_000, progress }: Setting): Promise<Report> {
  const sizes = [Math.floor(peers / 10), peers];
  const embedded = await compare(
    'embedded',
    (workshop) => Promise.resolve({ dataDir: workshop.folder() }),
    sizes,
    progress,
  );
  const shared = await compare(
    'PostgreSQL',
    async (workshop) => ({ databaseUrl: await workshop.keep(await startPostgres()).database() }),
    sizes,
    progress,
  );
  return {
    figures: [...embedded, ...shared],
    notes: ['Medians of whole requests, with the two sizes taking turns. Pages start anywhere in the ladder.'],
  };
}
