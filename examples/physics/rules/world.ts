// Rapier's world, and the hooks through which the engine saves, restores and frees it.
import {
  ColliderDesc,
  init,
  type RigidBody,
  RigidBodyDesc,
  SerializationPipeline,
  World,
} from '@dimforge/rapier2d-deterministic-compat';
import {
  BALL,
  BALL_RADIUS,
  CEILING_Y,
  CRATE_SIZE,
  CROSSBAR_Y,
  FLOOR_Y,
  GOAL_DEPTH,
  JELLY_RADIUS,
  KICK_OFF,
  ROOF_Y,
  WIDTH,
} from './arena.js';

await init();

export const TICK_RATE = 60;
const GRAVITY = 30;
/** Thick enough that nothing is squeezed through. */
const WALL = 5;

export const worldHooks = {
  create: createWorld,
  // The snapshot holds contacts and the solver's warm start too, so a restored world goes on exactly as the original.
  save: (world: World): Uint8Array => world.takeSnapshot(),
  load: loadWorld,
  // A world lives in WebAssembly memory, whose size the garbage collector does not see.
  dispose: (world: World): void => world.free(),
};

/** In the order of `KICK_OFF`. Ask again on each tick: a rollback replaces the world, and its bodies with it. */
export function bodiesOf(world: World): RigidBody[] {
  return world.bodies.getAll();
}

export function placeForKickOff(body: RigidBody, id: number): void {
  body.setTranslation(KICK_OFF[id]!, true);
  body.setRotation(0, true);
  body.setLinvel({ x: 0, y: 0 }, true);
  body.setAngvel(0, true);
}

/** `World.restoreSnapshot` does the same, but leaves some 2 KB of each call to the garbage collector. */
function loadWorld(bytes: Uint8Array): World {
  const pipeline = new SerializationPipeline();
  const parts = pipeline.raw.deserializeAll(bytes);
  pipeline.free();
  // The bytes may have come from another peer.
  if (parts === undefined) throw new Error('These bytes are no snapshot of a Rapier world.');
  const world = World.fromRaw(parts);
  parts.free();
  return world;
}

function createWorld(): World {
  const world = new World({ x: 0, y: GRAVITY });
  world.timestep = 1 / TICK_RATE;
  for (const wall of walls()) world.createCollider(wall.setFriction(0.6));
  KICK_OFF.forEach(({ x, y }, id) => {
    const [body, shape] = id < BALL ? jelly() : id === BALL ? ball() : crate();
    world.createCollider(shape, world.createRigidBody(body.setTranslation(x, y)));
  });
  return world;
}

function walls(): ColliderDesc[] {
  const roof = (wallX: number, postX: number): ColliderDesc =>
    ColliderDesc.triangle({ x: wallX, y: ROOF_Y }, { x: postX, y: CROSSBAR_Y }, { x: wallX, y: CROSSBAR_Y });
  return [
    ...[CEILING_Y - WALL, FLOOR_Y + WALL].map((y) => ColliderDesc.cuboid(WIDTH, WALL).setTranslation(WIDTH / 2, y)),
    ...[-WALL, WIDTH + WALL].map((x) => ColliderDesc.cuboid(WALL, FLOOR_Y).setTranslation(x, FLOOR_Y / 2)),
    roof(0, GOAL_DEPTH),
    roof(WIDTH, WIDTH - GOAL_DEPTH),
  ];
}

type Parts = [RigidBodyDesc, ColliderDesc];

/** Out of play until somebody takes its seat. */
function jelly(): Parts {
  const body = RigidBodyDesc.dynamic().lockRotations().setGravityScale(1.4).setEnabled(false);
  return [body, ColliderDesc.ball(JELLY_RADIUS).setMass(5).setFriction(0)];
}

/** It falls slowly, which leaves time to get under it. */
function ball(): Parts {
  const body = RigidBodyDesc.dynamic().setGravityScale(0.55).setLinearDamping(0.3).setAngularDamping(0.6);
  // Rapier averages the restitution of the two that touch, and everything else has none.
  return [body, ColliderDesc.ball(BALL_RADIUS).setMass(1).setRestitution(1.4)];
}

function crate(): Parts {
  return [RigidBodyDesc.dynamic(), ColliderDesc.cuboid(CRATE_SIZE / 2, CRATE_SIZE / 2).setMass(0.35)];
}
