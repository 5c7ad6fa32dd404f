// Draws the store: each group's land and members, the chests, and who holds the copies of one of them.
import type { Point } from 'playmesh';
import { at, box, type Brush, INK, oval, polygon } from '../../shared/draw/brush.js';
import { CHESTS, COPIES } from '../catalog.js';
import type { StorePicture } from '../scenes/store.js';
import {
  BLUEBERRY,
  CHERRY,
  crown,
  crownKey,
  GRAPE,
  jellyKey,
  jellyPxFor,
  label,
  line,
  MANGO,
  MINT,
  fitMap,
  PEACH,
  peerAt,
  PLAIN,
} from './marks.js';
import type { View } from './view.js';

const GROUP_FLAVORS = [BLUEBERRY, CHERRY, MINT, GRAPE, PEACH];
const PENS = { group: { color: MANGO.color, width: 2 }, overlay: { color: '#ffffffb0', width: 1.2, dash: [4, 4] } };
/** Beyond any board. */
const FAR_PX = 10_000;

export const storeView: View<StorePicture> = {
  tab: 'Store',
  title: 'A store with no server',
  lesson:
    `A chest has ${COPIES.group} copies in the nearest group, for speed, and ${COPIES.overlay} across the overlay, to last. ` +
    'Watch the group split as peers arrive, and copies come back after a crash while reads go on.',
  legend: {
    'In a group': jellyKey(BLUEBERRY),
    'In none yet': jellyKey(PLAIN),
    'Super peer': crownKey(BLUEBERRY),
    Chest: (brush, place) => drawChest(brush, place, 20, 'A', true),
    'Group copy': drawGroupCopy,
    'Overlay copy': drawOverlayCopy,
    Crashed: jellyKey(PLAIN, true),
  },
  focus: { label: 'Show copies of', choices: () => CHESTS.map((key) => `Chest ${key}`) },

  draw(brush, size, { peers, chests }, focus) {
    const { place } = fitMap(size, 10);
    const [px, chest, centres] = [jellyPxFor(size), chests[focus]!, centresOf(peers)];
    const flavors = peers.map(({ group }) => {
      const index = centres.findIndex((centre) => group && isSame(centre, group.centre));
      return GROUP_FLAVORS[index % GROUP_FLAVORS.length] ?? PLAIN;
    });
    const sites = centres.map(place);
    sites.forEach((site, index) =>
      fillLand(brush, site, sites, `${GROUP_FLAVORS[index % GROUP_FLAVORS.length]!.color}28`),
    );
    peers.forEach(({ group, isCrashed, ...point }, peer) => {
      if (group && !isCrashed)
        line(brush, { color: `${flavors[peer]!.color}40` }, place(point), place(peers[group.superPeer]!));
    });
    for (const tier of ['overlay', 'group'] as const) {
      for (const holder of chest[tier]) line(brush, PENS[tier], place(chest), place(peers[holder]!));
    }
    for (const other of chests) {
      brush.globalAlpha = other.group.length + other.overlay.length > 0 ? 1 : 0.25;
      drawChest(brush, place(other), px + 8, other.key, other === chest);
    }
    brush.globalAlpha = 1;

    return peers.map(({ group, isCrashed, ...point }, peer) => {
      const { x, y } = place(point);
      const has = {
        'super peer': !isCrashed && group?.superPeer === peer,
        'group copy': chest.group.includes(peer),
        'overlay copy': chest.overlay.includes(peer),
      };
      const roles = Object.entries(has).flatMap(([role, isTrue]) => (isTrue ? role : []));
      const spot = peerAt(brush, { x, y }, px, flavors[peer]!, peer, isCrashed, roles.join(', '));
      if (has['super peer']) crown(brush, { x, y }, px);
      if (has['group copy']) drawGroupCopy(brush, { x: x - 0.65 * px, y: y - 0.4 * px });
      if (has['overlay copy']) drawOverlayCopy(brush, { x: x + 0.65 * px, y: y - 0.4 * px });
      return spot;
    });
  },

  figures({ peers, chests, reads }, focus) {
    const { group, overlay } = chests[focus]!;
    return {
      Store: {
        'Peers alive': `${peers.filter(({ isCrashed }) => !isCrashed).length} of ${peers.length}`,
        Groups: centresOf(peers).length,
        'Group copies': `${group.length} of ${COPIES.group}`,
        'Overlay copies': `${overlay.length} of ${COPIES.overlay}`,
        'Good reads': `${reads.good} of ${reads.good + reads.failed}`,
        'Latest read': reads.latestMs === undefined ? '–' : `${Math.round(reads.latestMs)} ms`,
      },
    };
  },
};

const isSame = (a: Point, b: Point): boolean => a.x === b.x && a.y === b.y;

/** From west to east, so that a group keeps its colour when its super peer changes. */
function centresOf(peers: StorePicture['peers']): Point[] {
  const all = peers.flatMap(({ group, isCrashed }) => (group && !isCrashed ? group.centre : []));
  return all
    .filter((centre, index) => all.findIndex((other) => isSame(centre, other)) === index)
    .sort((a, b) => a.x - b.x);
}

/** All that is nearer to this site than to any other. */
function fillLand(brush: Brush, site: Point, sites: readonly Point[], color: string): void {
  brush.save();
  for (const other of sites.filter((each) => each !== site)) {
    brush.beginPath();
    at(brush, (site.x + other.x) / 2, (site.y + other.y) / 2, () => {
      brush.rotate(Math.atan2(site.y - other.y, site.x - other.x));
      brush.rect(1, -FAR_PX, FAR_PX, 2 * FAR_PX);
    });
    brush.clip();
  }
  box(brush, color, [0, 0, FAR_PX, FAR_PX]);
  brush.restore();
}

function drawChest(brush: Brush, { x, y }: Point, px: number, key: string, isShown: boolean): void {
  const { color, shade } = isShown ? MANGO : { color: '#c9a877', shade: '#7d6238' };
  box(brush, shade, [x - px / 2, y - 0.42 * px, px, 0.84 * px], [0.3 * px, 0.3 * px, 2, 2]);
  box(brush, color, [x - px / 2 + 2, y - 0.16 * px, px - 4, 0.58 * px - 2], 1);
  label(brush, INK, key, { x, y: y + 0.13 * px }, px / 2);
}

function drawGroupCopy(brush: Brush, { x, y }: Point): void {
  oval(brush, INK, x, y, 7);
  oval(brush, MANGO.color, x, y, 5.5);
}

function drawOverlayCopy(brush: Brush, { x, y }: Point): void {
  for (const [color, reach] of [
    [INK, 8.5],
    ['#fff', 6.5],
  ] as const) {
    polygon(brush, color, [x - reach, y], [x, y - reach], [x + reach, y], [x, y + reach]);
  }
}
