// What there is to draw, as plain data: from the world, or made up for the menu.
import type { PeerId, Point } from 'playmesh';
import type { WorldInfo, WorldObject } from 'playmesh/world';
import { FLAVORS } from '../../shared/flavors.js';
import type { Passerby } from '../realm.js';
import type { Resident } from '../resident.js';
import { Body } from '../rules/body.js';
import { PLAZA } from '../rules/map.js';
import { placeWithin, Wanderer } from '../rules/wanderer.js';
import type { Paths } from '../truth.js';

const SPEECH_LASTS_MS = 5000;
const MENU_RANGE = 24;
/** Below this speed, in metres a second, a velocity says little of which way a kart points. */
const CRAWL = 1;

export interface Figure extends Readonly<Point> {
  readonly vx: number;
  readonly vy: number;
  readonly heading: number;
  readonly flavor: number;
  readonly isDriving: boolean;
  readonly name?: string;
  readonly speech?: string;
  readonly isOwn?: boolean;
  readonly isCloaked?: boolean;
}

export interface Mesh {
  readonly info: WorldInfo;
  readonly paths: readonly Paths[];
}

export interface Scene {
  readonly focus: Point;
  /** How far one sees, if that has a limit. */
  readonly sight?: number;
  readonly figures: readonly Figure[];
  /** Those who are heard but not seen. */
  readonly rustles: readonly Point[];
  readonly things?: readonly WorldObject[];
  /** Where the next block would go. */
  readonly aim?: Point;
  readonly mesh?: Mesh;
}

export function sceneOf(resident: Resident, neighbors: readonly Passerby[], showsMesh: boolean): Scene {
  const { body, flavor, isCloaked, talk, truth, world } = resident;
  const speechOf = (id: PeerId | undefined): string | undefined =>
    talk.lines.findLast(({ from, atMs }) => from === id && performance.now() - atMs < SPEECH_LASTS_MS)?.text;
  const seen = neighbors.filter(({ senses }) => senses.includes('sight'));
  const others = seen.map(({ id, x, y, vx, vy, avatar }): Figure => {
    const heading = Math.hypot(vx, vy) > CRAWL ? Math.atan2(vy, vx) : avatar.heading;
    const [name, speech] = [talk.nameOf(id), speechOf(id)];
    return { x, y, vx, vy, heading, flavor: avatar.flavor, isDriving: Boolean(avatar.kart), name, speech };
  });
  const own = { ...figureOf(body, flavor), name: 'You', speech: speechOf(undefined), isOwn: true, isCloaked };
  return {
    focus: body,
    sight: world.nimbus,
    figures: [...others, own],
    rustles: neighbors.filter((neighbor) => !seen.includes(neighbor)),
    mesh: showsMesh ? { info: world.inspect(), paths: truth.compare(seen) } : undefined,
  };
}

/** Some jellies stroll about the plaza, with no network. */
export function menuScenes(): (elapsedSeconds: number) => Scene {
  const bodies = Array.from({ length: 2 * FLAVORS.length }, () => new Body(placeWithin(MENU_RANGE, Math.random)));
  const wanderers = bodies.map((body) => new Wanderer(body, MENU_RANGE, Math.random));
  return (elapsedSeconds) => {
    for (const wanderer of wanderers) wanderer.advance(elapsedSeconds);
    return { focus: PLAZA, figures: bodies.map((body, index) => figureOf(body, index % FLAVORS.length)), rustles: [] };
  };
}

function figureOf({ x, y, vx, vy, heading, isDriving }: Body, flavor: number): Figure {
  return { x, y, vx, vy, heading, isDriving, flavor };
}
