// What the stage is to show: a match, blended between its last two ticks, or the picture behind the menu.
import { FLAVORS } from '../branding.js';
import type { PlatformerMatch } from '../game.js';
import { buildLevel } from '../rules/level.js';
import { LEVEL_PLANS } from '../rules/levels.js';
import { bodyAt } from '../rules/movement.js';
import { standings } from '../rules/rounds.js';
import { levelIndex, levelOf, type State } from '../rules/schema.js';
import type { JellyView } from './jelly.js';
import type { Scene } from './stage.js';
import { THEMES } from './themes.js';

/** Further than anything moves in a tick. A respawn is shown as a cut, not as a streak. */
const MAX_BLEND_TILES = 2;

export function matchScene(match: PlatformerMatch, nameOf: (seat: number) => string): Scene {
  const { state, previous, alpha } = match;
  const level = levelOf(state);
  const leader = leaderOf(state);
  const jellies = [...state.jellies.ids()].flatMap((seat): JellyView[] => {
    const now = state.jellies.row(seat);
    if (now.respawnTicks > 0) return [];
    const before = previous.jellies.has(seat) ? previous.jellies.row(seat) : now;
    const blend = Math.hypot(now.x - before.x, now.y - before.y) > MAX_BLEND_TILES ? 1 : alpha;
    const isOwn = seat === match.seat;
    return [
      {
        ...now,
        x: before.x + (now.x - before.x) * blend,
        y: before.y + (now.y - before.y) * blend,
        seat,
        name: isOwn ? 'You' : nameOf(seat),
        isOwn,
        isGhost: now.ghostTicks > 0 && now.place === 0,
        hasCrown: seat === leader,
      },
    ];
  });
  const own = state.jellies.row(match.seat);
  const checkpoint = { x: own.checkpointX, y: own.checkpointY, color: FLAVORS[match.seat]!.color };
  return {
    level,
    theme: THEMES[levelIndex(state) % THEMES.length]!,
    clock: Math.max(0, state.clock - 1 + alpha),
    gemsTaken: state.gemsTaken,
    checkpoint,
    jellies,
    focus: jellies.find(({ isOwn }) => isOwn) ?? checkpoint,
  };
}

function leaderOf(state: State): number | undefined {
  const [first, second] = standings(state, [...state.jellies.ids()]);
  const { score } = state.jellies;
  return first !== undefined && second !== undefined && score[first]! > score[second]! ? first : undefined;
}

const MENU_LEVEL = buildLevel(LEVEL_PLANS[0]!);

export function menuScene(clock: number): Scene {
  const { start } = MENU_LEVEL;
  const jellies = FLAVORS.map((_, seat): JellyView => {
    const hop = Math.max(0, Math.sin(clock * 0.07 - seat * 0.9));
    const body = bodyAt({ x: start.x + seat * 1.3, y: start.y - hop });
    return { ...body, grounded: hop === 0, seat, name: '', isOwn: false, isGhost: false, hasCrown: false };
  });
  return { level: MENU_LEVEL, theme: THEMES[0]!, clock, gemsTaken: 0, checkpoint: undefined, jellies, focus: start };
}
