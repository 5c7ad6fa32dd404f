// What the stage is to show: a match, or the picture behind the menu.
import type { Smoother } from 'playmesh';
import type { JellyView } from '../../shared/draw/jelly.js';
import { THEMES } from '../../shared/draw/themes.js';
import { FLAVORS } from '../../shared/flavors.js';
import type { PlatformerSession } from '../game.js';
import { buildLevel } from '../rules/level.js';
import { LEVEL_PLANS } from '../rules/levels.js';
import { bodyAt } from '../rules/movement.js';
import { standings } from '../rules/rounds.js';
import { levelIndex, levelOf, type State } from '../rules/schema.js';
import type { Scene } from './stage.js';

export function matchScene(session: PlatformerSession, smoother: Smoother<'x' | 'y'>): Scene {
  const { state, previous, alpha } = session.shown;
  const level = levelOf(state);
  const leader = leaderOf(state);
  const jellies = [...state.jellies.ids()].flatMap((seat): JellyView[] => {
    const jelly = state.jellies.row(seat);
    if (jelly.respawnTicks > 0) return [];
    return [
      {
        ...jelly,
        ...smoother.place(seat, previous.jellies.has(seat) ? previous.jellies.row(seat) : undefined, jelly),
        seat,
        name: session.tagOf(seat),
        isOwn: session.ownSeats.includes(seat),
        isGhost: jelly.ghostTicks > 0 && jelly.place === 0,
        isStunned: jelly.stunTicks > 0,
        hasCrown: seat === leader,
        hasHat: hasHat(session.shown.roster.find((member) => member.seat === seat)?.profile),
      },
    ];
  });
  // A spectator's view follows the leader.
  const followed = session.ownSeats[0] ?? leader ?? jellies[0]?.seat ?? 0;
  const { checkpointX, checkpointY } = state.jellies.row(followed);
  const checkpoint = { x: checkpointX, y: checkpointY, color: FLAVORS[followed]!.color };
  return {
    level,
    theme: THEMES[levelIndex(state) % THEMES.length]!,
    clock: Math.max(0, state.clock - 1 + alpha),
    gemsTaken: state.gemsTaken,
    checkpoint,
    jellies,
    focus: jellies.find(({ seat }) => seat === followed) ?? checkpoint,
  };
}

/** On the player's own word, since a hat wins no race. */
function hasHat(profile: unknown): boolean {
  return (Object(profile) as Record<string, unknown>).hasHat === true;
}

function leaderOf(state: State): number | undefined {
  const [first, second] = standings(state, [...state.jellies.ids()]);
  const { score } = state.jellies;
  return first !== undefined && second !== undefined && score[first]! > score[second]! ? first : undefined;
}

const MENU_LEVEL = buildLevel(LEVEL_PLANS[0]!);

export function menuScene(clock: number): Scene {
  const { start } = MENU_LEVEL;
  const jellies = FLAVORS.slice(0, 4).map((_, seat): JellyView => {
    const hop = Math.max(0, Math.sin(clock * 0.07 - seat * 0.9));
    const body = bodyAt({ x: start.x + seat * 1.3, y: start.y - hop });
    return { ...body, grounded: hop === 0, seat };
  });
  return { level: MENU_LEVEL, theme: THEMES[0]!, clock, gemsTaken: 0, checkpoint: undefined, jellies, focus: start };
}
