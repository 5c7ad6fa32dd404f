// What the hub sells and gives away. The prices are the hub's to enforce, so `npm start` passes these to it.
import type { Offer } from 'playmesh/social';

export const HAT = 'top-hat';

export const SHOP: readonly Offer[] = [
  { sku: HAT, name: 'Top hat', price: { coins: 60 }, grants: { [HAT]: 1 }, unique: true },
];

/** The hat takes signing up and one win. */
export const REWARDS = { signUp: { coins: 50 }, win: { coins: 10 } };
