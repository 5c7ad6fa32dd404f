// What the hub tells a player as it happens, over the peer's socket.
import type { Trade } from './api/economy.js';
import type { ChatMessage, Invitation } from './api/fields.js';
import type { Clan, Friend } from './api/friends.js';
import type { Verdict } from './api/ladders.js';
import type { Lobby, LobbyStart } from './api/lobbies.js';

export const SOCIAL_SERVICE = 'social';

export interface HubEvents {
  /** A device was signed in or out, or the account itself changed. */
  account: { account: string };
  /** A request came, or a friendship began or ended. */
  friends: { account: string };
  presence: Friend;
  invitation: Invitation & { to: 'lobby' | 'clan' };
  /** Null when this player is no longer in one. */
  lobby: Lobby | null;
  lobbyStart: LobbyStart;
  clan: Clan | null;
  chat: ChatMessage & { in: 'lobby' | 'clan' };
  /** A ranked match is decided, or the hub wants to hear from its players. */
  verdict: Verdict;
  tournament: { tournament: string };
  /** This player's next bout is ready, and `tournaments.checkIn` is due. */
  bout: { tournament: string; dueAtMs: number };
  wallet: { account: string };
  trade: Trade;
}

export type News = { [Name in keyof HubEvents]: { name: Name; event: HubEvents[Name] } }[keyof HubEvents];

/** As JSON. An empty message from the peer asks for a session, and for news from then on; any other ends that. */
export type FromSocial = News | { name: 'session'; event: { token: string; lifetimeMs: number } };
