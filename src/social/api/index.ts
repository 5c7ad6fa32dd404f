// Every route under /api, by area and verb. Browsers get only the types of this folder, and so none of its code.
import { accounts } from './accounts.js';
import { admin } from './admin.js';
import { shop, trades, wallet } from './economy.js';
import { clans, friends } from './friends.js';
import { ladders, matches, reputation } from './ladders.js';
import { lobbies } from './lobbies.js';
import { mods } from './mods.js';
import { tournaments } from './tournaments.js';

export const API = {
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
export type Api = typeof API;
