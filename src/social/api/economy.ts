// The routes of wallets, the shop and trades.
import { z } from 'zod';
import { byAccount, id, idempotencyKey, nothing, Person, slug, timeMs } from './fields.js';
import { operation } from './operation.js';

export const MAX_AMOUNT = 1e12;

/** Whole amounts of currencies and items, by name. */
export const Goods = z
  .record(slug, z.int().min(1).max(MAX_AMOUNT))
  .refine((goods) => Object.keys(goods).length <= 16, 'must name at most 16');
export type Goods = z.output<typeof Goods>;

const amounts = z.record(z.string(), z.int());

export const Wallet = z.object({
  /** Below zero only after a refund of what had been spent. */
  balances: amounts,
  inventory: amounts,
  subscriptions: z.array(z.object({ sku: z.string(), untilMs: timeMs })),
});
export type Wallet = z.output<typeof Wallet>;

export const Offer = z.strictObject({
  sku: slug,
  name: z.string().max(100),
  /** Without it, the offer is sold only for real money, through the payment webhook. */
  price: Goods.optional(),
  grants: Goods.default({}),
  /** Not sold to those who have what it grants. */
  unique: z.boolean().default(false),
});
export type Offer = z.input<typeof Offer>;

export const Receipt = z.object({ transfer: id, repeated: z.boolean() });
export type Receipt = z.output<typeof Receipt>;

/** From `fromMs` up to, but not including, `toMs`. */
export const period = z.strictObject({ fromMs: timeMs.default(0), toMs: timeMs.default(Number.MAX_SAFE_INTEGER) });
const key = idempotencyKey;

export const wallet = {
  get: operation('player', "The caller's currencies, items and subscriptions", nothing, Wallet),
  give: operation('member', 'Gives goods to another', byAccount.extend({ goods: Goods, key }), Receipt),
  statement: operation('player', "The caller's postings", period, 'csv'),
};

export const shop = {
  list: operation('anyone', 'What is for sale', nothing, z.array(Offer)),
  buy: operation(
    'player',
    'Pays the price and gets the goods, or neither',
    z.strictObject({ sku: slug, key }),
    Receipt,
  ),
};

export const Trade = z.object({
  id,
  from: Person,
  to: Person,
  gives: amounts,
  takes: amounts,
  state: z.enum(['open', 'accepted', 'cancelled']),
});
export type Trade = z.output<typeof Trade>;

const byTrade = z.strictObject({ trade: id });

export const trades = {
  list: operation('member', 'The open trades from and to the caller', nothing, z.array(Trade)),
  propose: operation(
    'member',
    'Offers a trade. Nothing moves yet',
    byAccount.extend({ gives: Goods, takes: Goods, key }),
    Trade,
  ),
  accept: operation('member', 'Moves both sides of a trade, or neither', byTrade, Trade),
  cancel: operation('member', 'Withdraws or declines a trade', byTrade, Trade),
};
