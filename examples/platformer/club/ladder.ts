// Ranked duels, and the ladder that they move.
import { defineQueue, findMatch } from 'playmesh/matchmaking';
import type { Standing } from 'playmesh/social';
import { button, element } from '../../shared/dom.js';
import { platformer, type PlatformerMatch } from '../game.js';
import { describeSearch } from '../quick-match.js';
import { DECISIVE } from '../rules/rounds.js';
import type { Club } from './club.js';
import { item, list } from './widgets.js';

const LEADERS = 10;
const NEIGHBOURS = 2;
/** Long enough to see the podium. */
const PODIUM_MS = 3000;

const game = platformer.name;
const duels = defineQueue({ name: `${game} ${platformer.version!} ranked`, players: 2, runsOn: 'hub', ladder: game });

export function showLadder(club: Club): Node[] {
  const { ladders } = club.social;
  const search = (): Promise<void> =>
    playRanked(club, 'Ranked match', (show, signal) =>
      findMatch(club.host.peer, duels, { signal, onProgress: (progress) => show(describeSearch(progress)) }),
    );
  const lineOf = ({ id, rank, name, rating, wins, losses }: Standing): HTMLElement => {
    const line = item(`${rank}. ${name}`, `${wins} won · ${losses} lost`, element('b', {}, String(rating)));
    line.classList.toggle('own', id === club.me.id);
    return line;
  };
  const standings = club.live(['verdict', 'time'], async () => {
    const [top, near] = await Promise.all([
      ladders.page({ game, limit: LEADERS }),
      ladders.aroundMe({ game, reach: NEIGHBOURS }),
    ]);
    const further = near.filter(({ id }) => !top.some((leader) => leader.id === id));
    return [list([...top, ...further].map(lineOf), 'Nobody has raced this season. To leave a race is to lose it.')];
  });
  return [button('Play a ranked match', () => club.attempt(search), 'primary'), standings];
}

/** For the queue's matches and a tournament's bouts. */
export function playRanked(club: Club, title: string, find: Parameters<Club['play']>[1]): Promise<void> {
  const { lobbies } = club.social;
  return club.play(
    title,
    async (show, signal) => {
      // Or the lobby could start without this player.
      if (await lobbies.mine()) await lobbies.setReady({ ready: false });
      return { ...(await find(show, signal)), ranked: true, settings: DECISIVE };
    },
    (match) => untilDecided(club, match).catch((error: unknown) => club.complain(error)),
  );
}

async function untilDecided(club: Club, match: PlatformerMatch): Promise<void> {
  const { state, seats } = await club.social.rank(match);
  const own = seats.find(({ account }) => account === club.me.id);
  if (state === 'void' || own === undefined) {
    club.tell('That match did not count.');
  } else {
    const result = seats.every(({ place }) => place === 0) ? 'A draw' : own.place === 0 ? 'You won' : 'You lost';
    club.tell(`${result}. Your rating is ${own.rating} (${own.change < 0 ? '' : '+'}${own.change}).`);
  }
  await new Promise((resolve) => setTimeout(resolve, PODIUM_MS));
}
