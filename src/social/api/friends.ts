// The routes of friends and clans.
import { z } from 'zod';
import { byAccount, ChatMessage, id, Invitation, limit, name, nothing, Person, text, utterance } from './fields.js';
import { operation } from './operation.js';

export const Friend = Person.extend({ online: z.boolean(), status: z.string() });
export type Friend = z.output<typeof Friend>;

const people = z.array(Person);

export const friends = {
  list: operation(
    'player',
    'Friends, requests in both directions, and who is blocked',
    nothing,
    z.object({ friends: z.array(Friend), incoming: people, outgoing: people, blocked: people }),
  ),
  request: operation('member', "Asks for friendship, or accepts the other's request", byAccount, nothing),
  accept: operation('member', 'Accepts a request', byAccount, nothing),
  remove: operation('member', 'Ends a friendship, or declines or withdraws a request', byAccount, nothing),
  block: operation('player', "Stops another's requests, invitations, trades and chat", byAccount, nothing),
  unblock: operation('player', 'Ends a block', byAccount, nothing),
  setStatus: operation('member', 'What friends see beside the name', z.strictObject({ status: text(100) }), nothing),
};

const ClanRole = z.enum(['leader', 'officer', 'member']);
export type ClanRole = z.output<typeof ClanRole>;

const summary = { id, name: z.string(), open: z.boolean() };
export const Clan = z.object({ ...summary, members: z.array(Person.extend({ role: ClanRole })) });
export type Clan = z.output<typeof Clan>;

const byClan = z.strictObject({ clan: id });

export const clans = {
  list: operation(
    'player',
    'Clans in order of name, from `from` on',
    z.strictObject({ from: text(32).default(''), limit }),
    z.array(z.object({ ...summary, size: z.int() })),
  ),
  get: operation('player', 'A clan and its members', byClan, Clan),
  mine: operation('member', "The caller's clan", nothing, Clan.nullable()),
  create: operation(
    'member',
    'Founds a clan. Anyone may join an open one',
    z.strictObject({ name, open: z.boolean().default(false) }),
    Clan,
  ),
  invite: operation('member', 'Invites a member. For the leader and officers', byAccount, nothing),
  invitations: operation('member', 'The clans that have invited the caller', nothing, z.array(Invitation)),
  join: operation('member', 'Joins a clan that is open, or has invited the caller', byClan, Clan),
  leave: operation('member', 'Leaves. The longest-serving of the highest role succeeds a leader', nothing, nothing),
  kick: operation('member', 'Puts out a member of a lower role', byAccount, nothing),
  setRole: operation(
    'member',
    'For the leader, who becomes an officer by naming another leader',
    byAccount.extend({ role: ClanRole }),
    Clan,
  ),
  say: operation('member', 'Sends a message to the clan', utterance, ChatMessage),
  chat: operation('member', 'The last hundred messages', nothing, z.array(ChatMessage)),
};
