// The routes of lobbies.
import { z } from 'zod';
import {
  byAccount,
  ChatMessage,
  gameName,
  hex,
  id,
  Invitation,
  json,
  limit,
  line,
  nothing,
  Person,
  slug,
  text,
  utterance,
} from './fields.js';
import { ModRanges, ModVersion } from './mods.js';
import { operation } from './operation.js';

const peerId = hex(16);
const tags = z.record(slug, text(32)).refine((given) => Object.keys(given).length <= 8, 'must be at most 8');
const plays = z.enum(['match', 'room']);

export const LobbyStart = z.object({
  lobby: id,
  plays,
  code: z.string(),
  /** In order of seats. */
  peers: z.array(peerId),
  /** The owner's peer, which hosts a room. */
  host: peerId,
  settings: json,
});
export type LobbyStart = z.output<typeof LobbyStart>;

export const LobbyListing = z.object({
  id,
  game: z.string(),
  name: z.string(),
  owner: Person,
  public: z.boolean(),
  plays,
  capacity: z.int(),
  size: z.int(),
  tags,
  /** Exactly what every member needs. */
  mods: z.array(ModVersion),
});
export type LobbyListing = z.output<typeof LobbyListing>;

export const Lobby = LobbyListing.extend({
  /** Grows with each change, so that of two copies the newer can be told. */
  revision: z.int(),
  members: z.array(Person.extend({ peer: peerId, ready: z.boolean() })),
  settings: json,
  /** From the start until somebody is ready for the next. */
  start: LobbyStart.nullable(),
});
export type Lobby = z.output<typeof Lobby>;

const terms = {
  name: line(48),
  public: z.boolean(),
  capacity: z.int().min(1).max(200),
  tags,
  mods: ModRanges,
  settings: json,
};

export const lobbies = {
  list: operation(
    'player',
    'Public lobbies of a game that have all these tags, newest first',
    z.strictObject({
      game: gameName,
      tags: tags.default({}),
      name: text(48).default(''),
      hasRoom: z.boolean().default(false),
      limit,
    }),
    z.array(LobbyListing),
  ),
  mine: operation('player', "The caller's lobby", nothing, Lobby.nullable()),
  create: operation(
    'player',
    'Opens a lobby, and leaves any other. By default it is public, and for a match of 4',
    z
      .strictObject(terms)
      .partial()
      .extend({ game: gameName, name: terms.name, plays: plays.default('match') }),
    Lobby,
  ),
  update: operation('player', 'For the owner. Nobody is ready afterwards', z.strictObject(terms).partial(), Lobby),
  invite: operation('player', 'Invites another to the lobby', byAccount, nothing),
  invitations: operation('player', 'The lobbies that have invited the caller', nothing, z.array(Invitation)),
  join: operation(
    'player',
    'Joins a lobby that is public or has invited the caller, and leaves any other',
    z.strictObject({ lobby: id }),
    Lobby,
  ),
  leave: operation('player', 'Leaves. Whoever has been there longest succeeds the owner', nothing, nothing),
  setReady: operation('player', 'Says whether the caller is ready', z.strictObject({ ready: z.boolean() }), Lobby),
  kick: operation('player', 'For the owner. That player stays out until the owner invites them', byAccount, Lobby),
  start: operation('player', 'For the owner, once all others are ready', nothing, LobbyStart),
  say: operation('player', 'Sends a message to the lobby', utterance, ChatMessage),
  chat: operation('player', 'The last hundred messages', nothing, z.array(ChatMessage)),
};
