// The two groupings on flocking and on scattered players. The engine's rules for splitting, merging and moving are
// applied once a second, without a network, so that only the grouping differs.
import type { Point } from 'playmesh';
import { Random } from '../src/base/random.js';
import { squaredDistance } from '../src/overlay/boards.js';
import { type Grouping, WORTH_MOVING, WORTH_RECENTRING } from '../src/store/groups/grouping.js';
import { GROUP_SIZE } from '../src/store/groups/protocol.js';
import { GROUPINGS } from '../src/store/groups/super-peer.js';
import { mean } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const PLAYERS = 900;
const SIDE = 3000;
const SPEED = 5;
const SECONDS = 600;
const FLOCK = { size: 20, radius: 60 };
/** How far from itself a player wants objects. */
const REACH = 50;
const RECENTRE_EVERY_SECONDS = 10;

interface Group {
  centre: Point;
  members: Point[];
}

/** Moves towards random waypoints within a square round the origin. */
function walker(random: Random, side: number, speed: number): { at: Point; step(): void } {
  const draw = (): Point => ({ x: side * (random.next() - 0.5), y: side * (random.next() - 0.5) });
  const at = draw();
  let goal = draw();
  const step = (): void => {
    const gap = Math.sqrt(squaredDistance(at, goal));
    if (gap < speed) goal = draw();
    else Object.assign(at, { x: at.x + (speed * (goal.x - at.x)) / gap, y: at.y + (speed * (goal.y - at.y)) / gap });
  };
  return { at, step };
}

function play(grouping: Grouping, flockSize: number, random: Random): { local: number; changes: number; size: number } {
  const leaders = Array.from({ length: PLAYERS / flockSize }, () => walker(random, SIDE, SPEED));
  const strays = Array.from({ length: PLAYERS }, () =>
    walker(random, flockSize > 1 ? 2 * FLOCK.radius : 0, flockSize > 1 ? 1 : 0.1),
  );
  const players = strays.map(() => ({ x: 0, y: 0 }));
  let groups: Group[] = [];
  const nearest = (at: Point, among = groups): Group =>
    among.reduce((best, each) => (squaredDistance(each.centre, at) < squaredDistance(best.centre, at) ? each : best));
  const groupOf = (members: Point[]): Group => ({ members, centre: { ...grouping.centreOf(members) } });
  const splitLarge = (): void => {
    groups = groups.flatMap((group) =>
      group.members.length > GROUP_SIZE.most
        ? grouping.split(group.members).map((part) => groupOf(part.map((index) => group.members[index]!)))
        : group,
    );
  };
  const locals: number[] = [];
  const sizes: number[] = [];
  let changes = 0;
  for (let second = 0; second <= SECONDS; second++) {
    for (const each of [...leaders, ...strays]) each.step();
    players.forEach((player, index) => {
      const [leader, offset] = [leaders[Math.floor(index / flockSize)]!.at, strays[index]!.at];
      Object.assign(player, { x: leader.x + offset.x, y: leader.y + offset.y });
      if (second > 0) return;
      if (index === 0) groups.push(groupOf([player]));
      else nearest(player).members.push(player);
      splitLarge();
    });
    for (const [index, group] of groups.entries()) {
      const isMerging = group.members.length < GROUP_SIZE.least;
      const others = groups.filter((other) => other !== group && other.members.length > 0);
      for (const player of [...group.members]) {
        const better = nearest(player, others);
        if (
          !isMerging &&
          squaredDistance(better.centre, player) >= WORTH_MOVING * squaredDistance(group.centre, player)
        )
          continue;
        better.members.push(...group.members.splice(group.members.indexOf(player), 1));
        changes++;
      }
      if (group.members.length === 0 || (second + index) % RECENTRE_EVERY_SECONDS > 0) continue;
      const { centre } = groupOf(group.members);
      const spread = mean(group.members.map((player) => squaredDistance(player, centre)));
      if (squaredDistance(centre, group.centre) > WORTH_RECENTRING * spread) group.centre = centre;
    }
    groups = groups.filter(({ members }) => members.length > 0);
    splitLarge();
    sizes.push(PLAYERS / groups.length);
    for (const group of groups) {
      for (const { x, y } of group.members) {
        const wanted = { x: x + random.between(-REACH, REACH), y: y + random.between(-REACH, REACH) };
        locals.push(Number(nearest(wanted) === group));
      }
    }
  }
  return { local: 100 * mean(locals), changes: (60 * changes) / SECONDS / PLAYERS, size: mean(sizes) };
}

export function storeGroups({ seeds = 3 }: Setting): Report {
  const figures: Figure[] = [];
  for (const [crowd, flockSize] of Object.entries({ flocking: FLOCK.size, scattered: 1 })) {
    for (const [name, grouping] of Object.entries(GROUPINGS)) {
      const runs = Array.from({ length: seeds }, (_, seed) => play(grouping, flockSize, new Random().seed(seed)));
      figures.push(
        {
          name: `${crowd}, ${name}: requests within the group`,
          value: mean(runs.map(({ local }) => local)),
          unit: '%',
        },
        {
          name: `${crowd}, ${name}: changes of group`,
          value: mean(runs.map(({ changes }) => changes)),
          unit: 'a minute',
        },
        { name: `${crowd}, ${name}: size of a group`, value: mean(runs.map(({ size }) => size)), unit: 'players' },
      );
    }
  }
  return {
    figures,
    notes: [`${PLAYERS} players for ${SECONDS} s, who ask for objects within ${REACH} units; ${seeds} seeds.`],
  };
}
