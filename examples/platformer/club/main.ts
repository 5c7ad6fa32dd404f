// The club: all of Jelly Dash that needs the hub's backend. It is downloaded when a player first opens it.
import { openSocial } from 'playmesh/social';
import { element } from '../../shared/dom.js';
import { showAccount } from './account.js';
import { Club, type PlatformerHost } from './club.js';
import { showFriends } from './friends.js';
import { showLadder } from './ladder.js';
import { playLobby, showLobbies } from './lobbies.js';
import { showShop } from './shop.js';
import { showTournaments } from './tournaments.js';

const STYLES = new URL('club.css', import.meta.url);
const TABS = {
  Lobbies: showLobbies,
  Friends: showFriends,
  Ladder: showLadder,
  Tournaments: showTournaments,
  Shop: showShop,
  Account: showAccount,
};

export async function openClub(host: PlatformerHost): Promise<void> {
  document.head.append(element('link', { rel: 'stylesheet', href: STYLES.href }));
  const social = await openSocial(host.peer);
  const club = new Club(host, social, await social.accounts.me(), TABS);
  social.on('lobbyStart', (start) => club.attempt(() => playLobby(club, start)));
  social.on('invitation', ({ from, name, to }) => {
    if (to === 'lobby') club.tell(`${from.name} invites you to “${name}”. See Lobbies.`);
  });
  social.on('bout', () => club.tell('Your next bout is ready. See Tournaments.'));
  social.on('account', () => club.attempt(() => club.reloadAccount()));
  host.peer.on('error', (error) => club.complain(error));
  club.open(club.me.guest ? 'Account' : 'Lobbies');
}
