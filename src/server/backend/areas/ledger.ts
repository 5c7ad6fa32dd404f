// The double-entry ledger. Goods only ever move from one holder to another, so the postings of each asset sum to zero.
import type { Goods, Receipt } from '../../../social/api/economy.js';
import { countOf, newId, type Work } from '../context.js';
import { Refusal } from '../refusal.js';

/** The holders that are no player's. They may go below zero: the mint's debt is all that exists. */
export const HOUSE = {
  mint: 'house:mint',
  shop: 'house:shop',
  provider: 'house:provider',
  revenue: 'house:revenue',
} as const;
/** Well below 2^53, so that sums stay exact. */
const MAX_BALANCE = 1e15;

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly goods: Goods;
}

export interface Transfer {
  /** Whoever chooses part of it has a prefix of their own. */
  readonly key: string;
  /** What was asked for, where a key could be used again for something else. */
  readonly request?: string;
  readonly kind: string;
  readonly memo: string;
  readonly moves: readonly Move[];
  /** For taking back what may have been spent. */
  readonly mayOverdraw?: boolean;
}

const isPlayer = (holder: string): boolean => !holder.startsWith('house:');

export async function findReceipt({ db }: Work, key: string, request = ''): Promise<Receipt | undefined> {
  const earlier = await db.selectFrom('transfers').select(['id', 'request']).where('key', '=', key).executeTakeFirst();
  if (earlier && earlier.request !== request)
    throw new Refusal('key-reused', 'That key was used for another request. Make a new one.', 'key');
  return earlier && { transfer: earlier.id, repeated: true };
}

/** All moves or none, and once for each key. */
export async function transfer(
  work: Work,
  { key, request = '', kind, memo, moves, mayOverdraw = false }: Transfer,
): Promise<Receipt> {
  const { db, nowMs: atMs } = work;
  const earlier = await findReceipt(work, key, request);
  if (earlier) return earlier;
  const id = newId();
  const postings = postingsOf(moves);
  for (const { holder, asset, amount } of postings.filter(({ holder }) => isPlayer(holder))) {
    const balance = await db
      .insertInto('balances')
      .values({ holder, asset, amount })
      .onConflict((conflict) =>
        conflict.columns(['holder', 'asset']).doUpdateSet((eb) => ({ amount: eb('balances.amount', '+', amount) })),
      )
      .returning('amount')
      .executeTakeFirstOrThrow();
    if (amount < 0 && balance.amount < 0 && !mayOverdraw)
      throw new Refusal('insufficient-funds', `There is not enough of "${asset}" for that.`);
    if (balance.amount > MAX_BALANCE)
      throw new Refusal('limit-reached', `Nobody can hold over ${MAX_BALANCE} of "${asset}".`);
  }
  await db.insertInto('transfers').values({ id, key, request, kind, memo, atMs }).execute();
  if (postings.length > 0)
    await db
      .insertInto('postings')
      .values(postings.map((posting) => ({ transfer: id, ...posting, atMs })))
      .execute();
  for (const account of new Set(postings.map(({ holder }) => holder).filter(isPlayer)))
    work.tell([account], 'wallet', { account });
  return { transfer: id, repeated: false };
}

/** Netted, and in one order for all transfers, so that two of them never wait for each other's rows. */
function postingsOf(moves: readonly Move[]): { holder: string; asset: string; amount: number }[] {
  const sums = new Map<string, { holder: string; asset: string; amount: number }>();
  const post = (holder: string, asset: string, amount: number): void =>
    void sums.set(`${holder} ${asset}`, {
      holder,
      asset,
      amount: (sums.get(`${holder} ${asset}`)?.amount ?? 0) + amount,
    });
  for (const { from, to, goods } of moves) {
    for (const [asset, amount] of Object.entries(goods)) {
      post(from, asset, -amount);
      post(to, asset, amount);
    }
  }
  return [...sums].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, posting]) => (posting.amount === 0 ? [] : posting));
}

export async function audit({
  db,
}: Work): Promise<{ transfers: number; unbalancedTransfers: number; wrongBalances: number }> {
  const unbalanced = db
    .selectFrom('postings')
    .select('transfer')
    .groupBy(['transfer', 'asset'])
    .having((eb) => eb.fn.sum('amount'), '!=', 0);
  const postedLessHeld = db
    .selectFrom('postings')
    .select(['holder', 'asset', 'amount'])
    .where('holder', 'not in', Object.values(HOUSE))
    .unionAll(db.selectFrom('balances').select((eb) => ['holder', 'asset', eb.neg('amount').as('amount')]));
  const wrong = db
    .selectFrom(postedLessHeld.as('both'))
    .select('holder')
    .groupBy(['holder', 'asset'])
    .having((eb) => eb.fn.sum('amount'), '!=', 0);
  return {
    transfers: await countOf(db.selectFrom('transfers')),
    unbalancedTransfers: await countOf(db.selectFrom(unbalanced.as('unbalanced'))),
    wrongBalances: await countOf(db.selectFrom(wrong.as('wrong'))),
  };
}
