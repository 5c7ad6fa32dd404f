// The operator's routes.
import type { Api } from '../../../social/api/index.js';
import { DONE, type Handlers } from '../context.js';
import { found } from '../refusal.js';
import { ban, unban } from './bans.js';
import { wordsOf } from './economy.js';
import { audit, HOUSE, transfer } from './ledger.js';
import { removeMod } from './mods.js';
import { accountOf, nameKeyOf, peopleOf, personOf } from './people.js';
import { issueKeys } from './product-keys.js';
import { startSeason } from './ratings.js';
import { reputationOf } from './reputation.js';
import { statementOf, usageOf } from './statements.js';
import { cancelTournament, createTournament, decideBout, startTournament } from './tournaments.js';

const LAST_CHARACTER = '\u{10ffff}';

export const admin: Handlers<Api['admin']> = {
  stats: {
    inSteps({ backend: { core, usage } }) {
      const { dropped, ...stats } = core.stats;
      const allDropped = Object.values(dropped).reduce((sum, count) => sum + count, 0);
      return Promise.resolve({
        ...stats,
        requests: usage.requests,
        dropped: allDropped,
        residentBytes: process.memoryUsage.rss(),
      });
    },
  },

  async players(work, { search, banned, limit }) {
    const { db } = work;
    const key = nameKeyOf(search);
    let query = db.selectFrom('accounts').selectAll();
    if (banned) query = query.where('bannedUntilMs', '>', work.nowMs);
    if (key) {
      const start = key.replace(/^guest /, '');
      query = query.where((eb) =>
        eb.or([
          eb.between('nameKey', key, key + LAST_CHARACTER),
          eb.and([eb.lit(/^[0-9a-f]{6,}$/.test(start)), eb.between('id', start, start + LAST_CHARACTER)]),
          eb('id', 'in', eb.selectFrom('devices').select('account').where('player', '=', key)),
        ]),
      );
    }
    const records = [];
    for (const account of await query.orderBy('createdAtMs', 'desc').limit(limit).execute()) {
      const devices = await db.selectFrom('devices').select('player').where('account', '=', account.id).execute();
      records.push({
        ...account,
        ...personOf(account),
        reputation: await reputationOf(work, account.id),
        devices: devices.map(({ player }) => player),
      });
    }
    return records;
  },

  ban: (work, { account, reason, forMs }) => ban(work, account, reason, forMs).then(() => DONE),
  unban: { inSteps: ({ backend }, { account }) => unban(backend, account).then(() => DONE) },

  async reports(work, { limit }) {
    const rows = await work.db
      .selectFrom('incidents')
      .selectAll()
      .where('isOpen', '=', 1)
      .orderBy('atMs')
      .limit(limit)
      .execute();
    const personFor = await peopleOf(
      work,
      rows.flatMap(({ account, reporter }) => [account, reporter ?? account]),
    );
    return rows.map((row) => ({
      ...row,
      about: personFor(row.account),
      from: row.reporter === null ? null : personFor(row.reporter),
    }));
  },

  async review({ db }, { report, upheld }) {
    const { kind } = found(
      await db.selectFrom('incidents').select('kind').where('id', '=', report).executeTakeFirst(),
      'such report',
      'report',
    );
    const kindIfUpheld = kind === 'reported' || kind === 'dismissed' ? 'upheld' : kind;
    await db
      .updateTable('incidents')
      .set({ isOpen: 0, kind: upheld ? kindIfUpheld : 'dismissed' })
      .where('id', '=', report)
      .execute();
    return DONE;
  },

  issueKeys: (work, { batch, count }) => issueKeys(work, batch, count),

  batches: ({ db }) =>
    db
      .selectFrom('productKeys')
      .select((eb) => ['batch', eb.fn.countAll<number>().as('issued'), eb.fn.count<number>('account').as('redeemed')])
      .groupBy('batch')
      .orderBy('batch')
      .execute(),

  startSeason: (work, { game }) => startSeason(work, game),
  createTournament: (work, terms) => createTournament(work, terms),
  startTournament,
  decideBout,
  cancelTournament,

  async grant(work, { account, goods, key, memo }) {
    await accountOf(work, account);
    const moves = [{ from: HOUSE.mint, to: account, goods }];
    return transfer(work, {
      key: `admin/${key}`,
      request: `grant ${account} ${wordsOf(goods)}`,
      kind: 'grant',
      memo,
      moves,
    });
  },

  async transfers({ db }, { account, limit }) {
    const transfers = await db
      .selectFrom('transfers')
      .selectAll()
      .$if(account !== undefined, (query) =>
        query.where('id', 'in', db.selectFrom('postings').select('transfer').where('holder', '=', account!)),
      )
      .orderBy('atMs', 'desc')
      .limit(limit)
      .execute();
    const postings = await db
      .selectFrom('postings')
      .selectAll()
      .where('transfer', 'in', ['', ...transfers.map(({ id }) => id)])
      .execute();
    return transfers.map((each) => ({ ...each, postings: postings.filter((posting) => posting.transfer === each.id) }));
  },

  audit,
  ledger: (work, period) => statementOf(work, period),

  usage: {
    async inSteps(visit, period) {
      await visit.backend.usage.flush();
      return visit.transact((work) => usageOf(work, period));
    },
  },

  removeMod: (work, { id }) => removeMod(work, id).then(() => DONE),
};
