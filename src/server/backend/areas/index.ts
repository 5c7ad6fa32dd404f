// The code of every route. The compiler checks it against the API's declarations.
import type { Api } from '../../../social/api/index.js';
import type { Handlers } from '../context.js';
import { accounts } from './accounts.js';
import { admin } from './admin.js';
import { clans } from './clans.js';
import { shop, trades, wallet } from './economy.js';
import { friends } from './friends.js';
import { ladders } from './ladders.js';
import { lobbies } from './lobbies.js';
import { matches } from './matches.js';
import { mods } from './mods.js';
import { reputation } from './reputation.js';
import { tournaments } from './tournaments.js';

export const HANDLERS: { readonly [Area in keyof Api]: Handlers<Api[Area]> } = {
  accounts,
  friends,
  clans,
  lobbies,
  ladders,
  matches,
  reputation,
  tournaments,
  wallet,
  shop,
  trades,
  mods,
  admin,
};
