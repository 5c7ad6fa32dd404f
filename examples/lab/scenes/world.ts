// A world whose players stroll about, and the overlay as each of them sees it.
import type { Point } from 'playmesh';
import { defineWorld, joinWorld } from 'playmesh/world';
import { MAP, nameOf, SCENES, type SettingsOf, seconds } from '../catalog.js';
import { chance, connectCrowd, type Scene, spread, type Stage } from './scene.js';

/** Slow enough to be clicked on. */
const PACE_PER_STEP = (22 * SCENES.world.stepMs) / 1000;
const MARGIN = 30;
/** How far a player strolls from its home. With no homes, all would gather in the middle. */
const RANGE = 120;

const meadow = defineWorld({ name: 'meadow', ...MAP, avatar: {} });

export interface Walker extends Point {
  readonly isCrashed: boolean;
  readonly nimbus: number;
  readonly cell: Point[];
  readonly links: number;
  readonly sensed: number[];
  /** All whom it tracks, where it believes them to be. */
  readonly contacts: (Point & { hops: number; enclosing: boolean })[];
}

export async function openWorld(stage: Stage, settings: SettingsOf<'world'>): Promise<Scene<Walker[]>> {
  const { sim, seed, crashed } = stage;
  const { peers, numberOf } = await connectCrowd(sim, settings.peers);
  const homes = spread(peers.length, seed);
  // The page follows the first peer, so that one lives in the middle.
  const offCentre = ({ x, y }: Point): number => Math.abs(x - MAP.width / 2) + Math.abs(y - MAP.height / 2);
  homes.sort((a, b) => offCentre(a) - offCentre(b));
  const waypoint = (number: number, leg: number): Point => {
    const near = (home: number, length: number): number =>
      Math.max(MARGIN, Math.min(length - MARGIN, home + RANGE * (2 * chance(seed, number, leg, length) - 1)));
    return { x: near(homes[number]!.x, MAP.width), y: near(homes[number]!.y, MAP.height) };
  };
  const players = await Promise.all(
    peers.map(async (peer, number) => {
      const at = homes[number]!;
      const world = await joinWorld(peer, meadow, { at, nimbus: settings.nimbus });
      return { world, number, at, leg: 1, sensed: world.neighbors() };
    }),
  );
  /** The crashed whom somebody still senses, and when they crashed. */
  const ghosts = new Map<number, number>();
  stage.note(`${players.length} peers have joined the world.`);

  function walk(player: (typeof players)[number]): void {
    const { at, world } = player;
    const goal = waypoint(player.number, player.leg);
    const [dx, dy] = [goal.x - at.x, goal.y - at.y];
    const share = Math.min(1, PACE_PER_STEP / Math.sqrt(dx * dx + dy * dy));
    if (share === 1) player.leg++;
    player.at = { x: at.x + share * dx, y: at.y + share * dy };
    world.move(player.at);
    // Asked here, as a game does on each frame, and not for the picture: asking raises events.
    player.sensed = world.neighbors();
  }

  return {
    step() {
      const living = players.filter(({ number }) => !crashed.has(number));
      living.forEach(walk);
      for (const [ghost, atMs] of ghosts) {
        if (living.some(({ sensed }) => sensed.some(({ id }) => numberOf(id) === ghost))) continue;
        ghosts.delete(ghost);
        stage.note(`Nobody senses ${nameOf(ghost)} any more, after ${seconds(stage.atMs - atMs)}.`);
      }
    },
    crash(number) {
      sim.crash(peers[number]!);
      ghosts.set(number, stage.atMs);
      stage.note(`${nameOf(number)} crashed.`);
    },
    picture: () =>
      players.map(({ world, number, at, sensed }) => {
        const { cell, links, contacts } = world.inspect();
        return {
          ...at,
          isCrashed: crashed.has(number),
          nimbus: world.nimbus,
          cell,
          links,
          sensed: sensed.map(({ id }) => numberOf(id)),
          contacts: contacts.map(({ x, y, hops, enclosing }) => ({ x, y, hops, enclosing })),
        };
      }),
  };
}
