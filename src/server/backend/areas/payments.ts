// Real money, as the payment webhook tells of it. Events may come twice and in any order, and the books end the same.
import { z } from 'zod';
import { MAX_AMOUNT } from '../../../social/api/economy.js';
import { id, slug, text, timeMs } from '../../../social/api/fields.js';
import type { Work } from '../context.js';
import { found, Refusal } from '../refusal.js';
import { HOUSE, type Move, transfer } from './ledger.js';
import { accountOf } from './people.js';

const payment = text(200).min(1);
const eventOf = <Type extends string, Data extends z.ZodRawShape>(
  type: Type,
  data: Data,
): z.ZodObject<{ type: z.ZodLiteral<Type>; timestamp: z.ZodISODateTime; data: z.ZodObject<Data> }> =>
  z.object({ type: z.literal(type), timestamp: z.iso.datetime({ offset: true }), data: z.object(data) });

export const PaymentEvent = z.discriminatedUnion('type', [
  eventOf('payment.succeeded', {
    payment,
    account: id,
    sku: slug,
    /** In the currency's smallest unit. */
    amount: z.int().min(0).max(MAX_AMOUNT),
    currency: z.string().regex(/^[A-Za-z]{3}$/),
    /** Makes it one period of a subscription. */
    paidUntilMs: timeMs.optional(),
  }),
  eventOf('payment.refunded', { payment }),
  eventOf('subscription.cancelled', { account: id, sku: slug, endsAtMs: timeMs }),
]);
export type PaymentEvent = z.output<typeof PaymentEvent>;

export async function applyPayment(work: Work, event: PaymentEvent): Promise<void> {
  const { db } = work;
  const atMs = Date.parse(event.timestamp);
  if (event.type === 'subscription.cancelled') {
    await accountOf(work, event.data.account);
    await db
      .insertInto('cancellations')
      .values({ ...event.data, atMs })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return work.tell([event.data.account], 'wallet', { account: event.data.account });
  }
  const { payment: id } = event.data;
  const unknown = { id, account: null, sku: null, paidUntilMs: null, paidAtMs: null, isRefunded: 0 };
  const row = (await db.selectFrom('payments').selectAll().where('id', '=', id).executeTakeFirst()) ?? unknown;
  if (event.type === 'payment.refunded') row.isRefunded = 1;
  else if (row.account === null) {
    const { account, sku, amount, currency, paidUntilMs = null } = event.data;
    await accountOf(work, account);
    const { name, grants } = found(
      work.backend.settings.shop.find((offer) => offer.sku === sku),
      'such offer',
      'data.sku',
    );
    const moves = [
      { from: HOUSE.provider, to: HOUSE.revenue, goods: { [currency.toUpperCase()]: amount } },
      { from: HOUSE.mint, to: account, goods: grants },
    ];
    await transfer(work, { key: `payment/${id}`, kind: 'payment', memo: name, moves });
    Object.assign(row, { account, sku, paidUntilMs, paidAtMs: atMs });
  } else if (row.account !== event.data.account || row.sku !== event.data.sku) {
    throw new Refusal('key-reused', 'That payment was for another account or offer.', 'data.payment');
  }
  await db
    .insertInto('payments')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
  if (row.account === null) return;
  if (row.isRefunded) await reverse(work, id);
  work.tell([row.account], 'wallet', { account: row.account });
}

/** Undoes what was posted then, whatever the offer grants by now. */
async function reverse(work: Work, payment: string): Promise<void> {
  const joined = work.db.selectFrom('transfers').innerJoin('postings', 'postings.transfer', 'transfers.id');
  const postings = await joined
    .select(['holder', 'asset', 'amount', 'memo'])
    .where('key', '=', `payment/${payment}`)
    .where('amount', '>', 0)
    .execute();
  const moves = postings.map(({ holder, asset, amount }): Move => ({
    from: holder,
    to: holder === HOUSE.revenue ? HOUSE.provider : HOUSE.mint,
    goods: { [asset]: amount },
  }));
  await transfer(work, {
    key: `refund/${payment}`,
    kind: 'refund',
    memo: postings[0]?.memo ?? '',
    moves,
    mayOverdraw: true,
  });
}

/** A cancellation cuts short the periods that were paid before it, and leaves a later renewal alone. */
export async function subscriptionsOf(
  { db, nowMs }: Work,
  account: string,
): Promise<{ sku: string; untilMs: number }[]> {
  const paid = await db
    .selectFrom('payments')
    .selectAll()
    .where('account', '=', account)
    .where('isRefunded', '=', 0)
    .where('paidUntilMs', '>', nowMs)
    .execute();
  const cancellations =
    paid.length > 0 ? await db.selectFrom('cancellations').selectAll().where('account', '=', account).execute() : [];
  const ends = new Map<string, number>();
  for (const { sku, paidAtMs, paidUntilMs } of paid) {
    const cuts = cancellations
      .filter((each) => each.sku === sku && each.atMs >= paidAtMs!)
      .map(({ endsAtMs }) => endsAtMs);
    ends.set(sku!, Math.max(ends.get(sku!) ?? 0, Math.min(paidUntilMs!, ...cuts)));
  }
  return [...ends].flatMap(([sku, untilMs]) => (untilMs > nowMs ? { sku, untilMs } : []));
}
