// playmesh/social
import { checkOption } from '../base/check.js';
import type { Peer } from '../peer/types.js';
import { openBrowserDisk } from '../platform/browser/disk.js';
import { web } from '../platform/browser/web.js';
import { type Caller, clientOf } from '../social/client.js';
import { openSocialOn } from '../social/social.js';
import type { Admin, Social, SocialOptions } from '../social/types.js';
import { socketUrlOf } from './connect-options.js';

export type { Account } from '../social/api/accounts.js';
export type { Goods, Offer, Trade, Wallet } from '../social/api/economy.js';
export type { ChatMessage, Invitation, Person } from '../social/api/fields.js';
export type { Clan, Friend } from '../social/api/friends.js';
export type { Standing, Verdict } from '../social/api/ladders.js';
export type { Lobby, LobbyListing, LobbyStart } from '../social/api/lobbies.js';
export type { ModVersion } from '../social/api/mods.js';
export type { Bout, Tournament, TournamentListing } from '../social/api/tournaments.js';
export type { FetchModsOptions, Mod, ModProgress, ModSource, SocialEvents } from '../social/types.js';
export type { Admin, Social, SocialOptions };

/** Accounts, lobbies, friends, ladders, a shop and mods, on the hub that this peer is connected to. */
export function openSocial(peer: Peer, options: SocialOptions = {}): Promise<Social> {
  return openSocialOn({ web, openDisk: openBrowserDisk }, peer, options);
}

/** The operator's routes. Keep the token out of what players download. */
export function openAdmin(hub: string, token: string): Admin {
  const socket = socketUrlOf(hub);
  checkOption.that(
    typeof token === 'string' && /^[!-~]+$/.test(token),
    "The admin's token",
    'printable ASCII',
    typeof token,
  );
  const call: Caller = (route, input) => web.post(socket, route, token, input);
  const areas = {
    tournaments: { value: clientOf('tournaments', call) },
    ladders: { value: clientOf('ladders', call) },
  };
  return Object.defineProperties(clientOf('admin', call), areas) as unknown as Admin;
}
