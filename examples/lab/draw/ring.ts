// Draws a queue: the crowd in a circle, and within it those who serve in the ring, with the tickets on their desks.
import type { Point } from 'playmesh';
import { box, type Brush } from '../../shared/draw/brush.js';
import { seconds } from '../catalog.js';
import type { RingPicture } from '../scenes/ring.js';
import {
  BLUEBERRY,
  CHERRY,
  crown,
  crownKey,
  FAINT_TEXT,
  jellyKey,
  jellyPxFor,
  label,
  line,
  lineKey,
  MANGO,
  MINT,
  peerAt,
  type Pen,
  PLAIN,
} from './marks.js';
import type { View } from './view.js';

const PENS = {
  ring: { color: BLUEBERRY.color, width: 3 },
  recruit: { color: '#fff', width: 1.5, dash: [4, 4] },
  match: { color: MINT.color, width: 2 },
} satisfies Record<string, Pen>;
const MARGIN_PX = 28;
const MAX_TICKETS_DRAWN = 8;
/** The circle fills a board that is not square, up to this ratio. */
const MAX_STRETCH = 1.6;

export const ringView: View<RingPicture> = {
  tab: 'Matchmaking',
  title: 'A queue that runs itself',
  lesson:
    'A few of those who look for a duel step into a ring, hold the others’ tickets and pair them up. ' +
    'Watch it grow in a rush and shrink after. If the coordinator crashes, the next oldest takes over.',
  legend: {
    Coordinator: crownKey(BLUEBERRY),
    Member: jellyKey(BLUEBERRY),
    Searching: jellyKey(MANGO),
    Resting: jellyKey(PLAIN),
    Ticket: drawTicket,
    Ring: lineKey(PENS.ring),
    Recruiting: lineKey(PENS.recruit),
    Match: lineKey(PENS.match),
    Crashed: jellyKey(PLAIN, true),
  },

  draw(brush, size, { peers, pairs, rush }) {
    const [across, down] = [size.width / 2 - MARGIN_PX, size.height / 2 - MARGIN_PX];
    const places = peers.map(({ x, y }) => ({
      x: size.width / 2 + x * Math.min(across, MAX_STRETCH * down),
      y: size.height / 2 + y * Math.min(down, MAX_STRETCH * across),
    }));
    const px = jellyPxFor(size);
    label(brush, rush.isOn ? CHERRY.color : FAINT_TEXT, rush.isOn ? 'Rush!' : 'Calm', { x: 14, y: 20 }, 16, 'left');
    label(brush, FAINT_TEXT, `for ${Math.ceil(rush.changesInMs / 1000)} s`, { x: 14, y: 38 }, 11, 'left');

    for (const pair of pairs) {
      brush.globalAlpha = 0.8 * (1 - pair.age);
      line(brush, PENS.match, ...pair.peers.map((peer) => places[peer]!));
    }
    brush.globalAlpha = 1;
    peers.forEach(({ isCrashed, watches, recruit }, peer) => {
      if (!isCrashed && watches !== undefined) line(brush, PENS.ring, places[peer]!, places[watches]!);
      if (!isCrashed && recruit !== undefined) line(brush, PENS.recruit, places[peer]!, places[recruit]!);
    });
    return peers.map(({ role, isSearching, isCrashed, tickets }, peer) => {
      const { x, y } = places[peer]!;
      const serves = role !== 'none' && !isCrashed;
      const [flavor, ownPx] = serves ? [BLUEBERRY, 1.3 * px] : [isSearching ? MANGO : PLAIN, px];
      const spot = peerAt(brush, { x, y }, ownPx, flavor, peer, isCrashed, serves ? role : '');
      if (serves && role === 'coordinator') crown(brush, { x, y }, ownPx);
      const pile = { x: x + ownPx / 2 + 11, y: y + ownPx / 2 - 3 };
      const drawn = serves ? Math.min(tickets, MAX_TICKETS_DRAWN) : 0;
      for (let ticket = 0; ticket < drawn; ticket++) drawTicket(brush, { x: pile.x, y: pile.y - 6 * ticket });
      if (drawn > 0) label(brush, MANGO.color, String(tickets), { x: pile.x, y: pile.y - 6 * drawn - 4 });
      return spot;
    });
  },

  figures({ peers, matches, meanWaitMs }) {
    const living = peers.filter(({ isCrashed }) => !isCrashed);
    return {
      Queue: {
        'Peers alive': `${living.length} of ${peers.length}`,
        'In the ring': living.filter(({ role }) => role !== 'none').length,
        Searching: living.filter(({ isSearching }) => isSearching).length,
        'Tickets held': living.reduce((sum, { tickets }) => sum + tickets, 0),
        Matches: matches,
        'Mean wait': meanWaitMs === undefined ? '–' : seconds(meanWaitMs),
      },
    };
  },
};

function drawTicket(brush: Brush, { x, y }: Point): void {
  box(brush, MANGO.color, [x - 7, y - 2, 14, 4.5], 1.5);
}
