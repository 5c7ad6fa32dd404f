// Draws a world: every peer's own idea of its cell, and one peer's nimbus and links.
import { type Brush, oval, polygon } from '../../shared/draw/brush.js';
import { nameOf } from '../catalog.js';
import type { Walker } from '../scenes/world.js';
import {
  BLUEBERRY,
  CHERRY,
  circle,
  jellyKey,
  jellyPxFor,
  line,
  lineKey,
  MANGO,
  MINT,
  fitMap,
  peerAt,
  type Pen,
  PLAIN,
  type Projection,
} from './marks.js';
import type { View } from './view.js';

const PENS = {
  cell: { color: '#ffffff50' },
  nimbus: { color: MANGO.color, width: 1.5 },
  enclosing: { color: MINT.color, width: 2 },
  link: { color: BLUEBERRY.color, width: 1.5 },
  relayed: { color: BLUEBERRY.color, width: 1.5, dash: [4, 4] },
} satisfies Record<string, Pen>;

export const worldView: View<Walker[]> = {
  tab: 'World',
  title: 'A world with no server',
  lesson:
    'Each peer works out its own Voronoi cell, and links only to those nearby and those whose cells touch it. ' +
    'Cells overlap where peers disagree, and a crash leaves a hole until they notice.',
  legend: {
    Followed: jellyKey(CHERRY),
    'Sensed by it': jellyKey(MANGO),
    Nimbus: (brush, place) => circle(brush, PENS.nimbus, place, 9),
    Cell: lineKey(PENS.cell),
    'Link next door': lineKey(PENS.enclosing),
    'Other link': lineKey(PENS.link),
    'Passed on': lineKey(PENS.relayed),
    Crashed: jellyKey(PLAIN, true),
  },
  focus: { label: 'Follow', choices: ({ peers = 0 }) => Array.from({ length: peers }, (_, peer) => nameOf(peer)) },

  draw(brush, size, walkers, focus) {
    const projection = fitMap(size, 8);
    const { place } = projection;
    const followed = walkers[focus]!;
    for (const [peer, { cell, isCrashed }] of walkers.entries()) {
      if (isCrashed) continue;
      const corners = cell.map(place);
      // A crashed peer's cell is filled by nobody, and so shows as a hole.
      polygon(brush, peer === focus ? `${CHERRY.color}60` : '#8f7fe048', ...corners.map(({ x, y }) => [x, y] as const));
      line(brush, PENS.cell, ...corners, ...corners.slice(0, 1));
    }
    if (!followed.isCrashed) drawSenses(brush, projection, followed);
    return walkers.map((walker, peer) => {
      const isSensed = !followed.isCrashed && followed.sensed.includes(peer);
      const [flavor, role] = peer === focus ? [CHERRY, 'followed'] : isSensed ? [MANGO, 'sensed'] : [PLAIN, ''];
      return peerAt(brush, place(walker), jellyPxFor(size), flavor, peer, walker.isCrashed, role);
    });
  },

  figures(walkers, focus) {
    const living = walkers.filter(({ isCrashed }) => !isCrashed);
    const { isCrashed, sensed, links } = walkers[focus]!;
    return {
      World: {
        'Peers alive': `${living.length} of ${walkers.length}`,
        'Mean links': living.reduce((sum, walker) => sum + walker.links / living.length, 0).toFixed(1),
        'Most links': Math.max(0, ...living.map((walker) => walker.links)),
        [`${nameOf(focus)} links`]: isCrashed ? 'crashed' : links,
        [`${nameOf(focus)} senses`]: isCrashed ? 'crashed' : sensed.length,
      },
    };
  },
};

/** Each line ends where the peer believes the other to be. */
function drawSenses(brush: Brush, { place, scale }: Projection, walker: Walker): void {
  const centre = place(walker);
  oval(brush, `${MANGO.color}1c`, centre.x, centre.y, walker.nimbus * scale);
  circle(brush, PENS.nimbus, centre, walker.nimbus * scale);
  for (const contact of walker.contacts) {
    line(
      brush,
      contact.hops > 0 ? PENS.relayed : contact.enclosing ? PENS.enclosing : PENS.link,
      centre,
      place(contact),
    );
  }
}
