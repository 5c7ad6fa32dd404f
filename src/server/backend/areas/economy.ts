// Wallets, the shop and trades, all on the ledger.
import type { Goods, Trade } from '../../../social/api/economy.js';
import type { Api } from '../../../social/api/index.js';
import { type Call, countOf, type Handlers, newId, type Work } from '../context.js';
import type { TradeRow } from '../database/tables.js';
import { checkRoom, found, Refusal } from '../refusal.js';
import { findReceipt, HOUSE, transfer } from './ledger.js';
import { subscriptionsOf } from './payments.js';
import { accountOf, approach, checkNotBanned, peopleOf } from './people.js';
import { statementOf } from './statements.js';

const MAX_OPEN_TRADES = 100;

/** The same for the same goods in any order. */
export const wordsOf = (goods: Goods): string =>
  JSON.stringify(Object.fromEntries(Object.entries(goods).sort(([a], [b]) => (a < b ? -1 : 1))));

export const wallet: Handlers<Api['wallet']> = {
  async get(call) {
    const { currencies } = call.backend.settings;
    const held = await holdingsOf(call);
    return {
      balances: Object.fromEntries(currencies.map((asset) => [asset, held.get(asset) ?? 0])),
      inventory: Object.fromEntries([...held].filter(([asset, amount]) => !currencies.includes(asset) && amount !== 0)),
      subscriptions: await subscriptionsOf(call, call.me.id),
    };
  },

  async give(call, { account, goods, key }) {
    if (Object.keys(goods).length === 0) throw new Refusal('bad-request', 'goods must name something.', 'goods');
    const asked = { key: `player/${call.me.id}/${key}`, request: `give ${account} ${wordsOf(goods)}` };
    const earlier = await findReceipt(call, asked.key, asked.request);
    if (earlier) return earlier;
    const { name } = await approach(call, account, { needsName: true });
    return transfer(call, {
      ...asked,
      kind: 'gift',
      memo: `${call.me.name!} to ${name!}`,
      moves: [{ from: call.me.id, to: account, goods }],
    });
  },

  statement: (call, period) => statementOf(call, period, call.me.id),
};

export const shop: Handlers<Api['shop']> = {
  list: ({ backend }) => Promise.resolve(backend.settings.shop),

  async buy(call, { sku, key }) {
    const { id } = call.me;
    const asked = { key: `player/${id}/${key}`, request: `buy ${sku}` };
    const earlier = await findReceipt(call, asked.key, asked.request);
    if (earlier) return earlier;
    const { name, price, grants, unique } = found(
      call.backend.settings.shop.find((offer) => offer.sku === sku),
      'such offer',
      'sku',
    );
    if (!price) throw new Refusal('conflict', 'That is sold only for real money.', 'sku');
    const held = await holdingsOf(call);
    if (unique && Object.keys(grants).some((asset) => (held.get(asset) ?? 0) > 0))
      throw new Refusal('conflict', 'You have that already.', 'sku');
    checkHas(held, price);
    const moves = [
      { from: id, to: HOUSE.shop, goods: price },
      { from: HOUSE.mint, to: id, goods: grants },
    ];
    return transfer(call, { ...asked, kind: 'purchase', memo: name, moves });
  },
};

export const trades: Handlers<Api['trades']> = {
  async list(call) {
    const { id } = call.me;
    const open = call.db.selectFrom('trades').selectAll().where('state', '=', 'open');
    return describe(
      call,
      await open
        .where((eb) => eb.or([eb('proposer', '=', id), eb('partner', '=', id)]))
        .orderBy('atMs')
        .execute(),
    );
  },

  async propose(call, { account, gives, takes, key }) {
    const { db, me } = call;
    const terms = { partner: account, gives: wordsOf(gives), takes: wordsOf(takes) };
    const earlier = await db
      .selectFrom('trades')
      .selectAll()
      .where('proposer', '=', me.id)
      .where('key', '=', key)
      .executeTakeFirst();
    if (earlier && (earlier.partner !== account || earlier.gives !== terms.gives || earlier.takes !== terms.takes)) {
      throw new Refusal('key-reused', 'That key was used for another trade. Make a new one.', 'key');
    }
    if (earlier) return (await describe(call, [earlier]))[0]!;
    await approach(call, account, { needsName: true });
    checkHas(await holdingsOf(call), gives);
    for (const [side, party] of [
      ['proposer', me.id],
      ['partner', account],
    ] as const) {
      checkRoom(
        await countOf(db.selectFrom('trades').where(side, '=', party).where('state', '=', 'open')),
        MAX_OPEN_TRADES,
        'open trades from or to one player',
      );
    }
    const row = { id: newId(), key, proposer: me.id, ...terms, state: 'open' as const, atMs: call.nowMs };
    await db.insertInto('trades').values(row).execute();
    return announce(call, row);
  },

  async accept(call, { trade }) {
    const row = await ownTrade(call, trade);
    const { proposer, partner } = row;
    if (partner !== call.me.id) throw new Refusal('forbidden', 'Only the other player can accept your trade.');
    if (row.state === 'open') checkNotBanned(call, await accountOf(call, proposer));
    const closed = await close(call, row, 'accepted');
    const moves = [
      { from: proposer, to: partner, goods: closed.gives },
      { from: partner, to: proposer, goods: closed.takes },
    ];
    await transfer(call, {
      key: `trade/${trade}`,
      kind: 'trade',
      memo: `${closed.from.name} with ${closed.to.name}`,
      moves,
    });
    return closed;
  },

  cancel: async (call, { trade }) => close(call, await ownTrade(call, trade), 'cancelled'),
};

async function holdingsOf({ db, me }: Call): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom('balances')
    .select(['asset', 'amount'])
    .where('holder', '=', me.id)
    .orderBy('asset')
    .execute();
  return new Map(rows.map(({ asset, amount }) => [asset, amount]));
}

/** The ledger checks only what is left after netting, which would let a price be paid from what it buys. */
function checkHas(held: ReadonlyMap<string, number>, goods: Goods): void {
  const [short] = Object.entries(goods).find(([asset, amount]) => (held.get(asset) ?? 0) < amount) ?? [];
  if (short !== undefined) throw new Refusal('insufficient-funds', `You do not have enough of "${short}".`);
}

async function ownTrade({ db, me }: Call, id: string): Promise<TradeRow> {
  const row = await db.selectFrom('trades').selectAll().where('id', '=', id).executeTakeFirst();
  return found(row?.proposer === me.id || row?.partner === me.id ? row : undefined, 'such trade of yours', 'trade');
}

async function close(work: Work, row: TradeRow, state: TradeRow['state']): Promise<Trade> {
  if (row.state === state) return (await describe(work, [row]))[0]!;
  if (row.state !== 'open') throw new Refusal('conflict', `That trade has been ${row.state}.`, 'trade');
  await work.db.updateTable('trades').set({ state }).where('id', '=', row.id).execute();
  return announce(work, { ...row, state });
}

async function announce(work: Work, row: TradeRow): Promise<Trade> {
  const trade = (await describe(work, [row]))[0]!;
  work.tell([row.proposer, row.partner], 'trade', trade);
  return trade;
}

async function describe(work: Work, rows: readonly TradeRow[]): Promise<Trade[]> {
  const personFor = await peopleOf(
    work,
    rows.flatMap(({ proposer, partner }) => [proposer, partner]),
  );
  return rows.map(({ id, proposer, partner, gives, takes, state }) => ({
    id,
    from: personFor(proposer),
    to: personFor(partner),
    gives: JSON.parse(gives) as Goods,
    takes: JSON.parse(takes) as Goods,
    state,
  }));
}
