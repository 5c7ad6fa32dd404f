// Saving and restoring ordinary objects, against structuredClone.
import { t } from 'playmesh';
import { GameState } from '../src/game/state.js';
import { race, timeMs } from './support/measure.js';
import type { Figure, Report } from './support/report.js';
import { createEntities, type Entity, moveEntity } from './support/swarm.js';

const COUNT = 1000;

interface Layout<World> {
  readonly create: () => World;
  readonly move: (world: World) => void;
}

/** A frame saves, moves every entity, and restores. Then it moves them again, so that the swarm goes on. */
function compare<World>({ create, move }: Layout<World>): Record<'playmesh' | 'clone', number> {
  const state = new GameState({ world: t.plain(create) });
  state.sealConstants();
  const snapshot = state.createSnapshot();
  let world = create();
  let saved = world;
  const frame = (save: () => void, restore: () => void, live: () => World) => (): number => {
    const saveMs = timeMs(save);
    move(live());
    const restoreMs = timeMs(restore);
    move(live());
    return saveMs + restoreMs;
  };
  return race({
    playmesh: frame(
      () => state.save(snapshot),
      () => state.restore(snapshot),
      () => state.values.world as World,
    ),
    clone: frame(
      () => (saved = structuredClone(world)),
      () => (world = structuredClone(saved)),
      () => world,
    ),
  });
}

export function plain(): Report {
  const swarm = compare({ create: () => createEntities(COUNT), move: (entities) => entities.forEach(moveEntity) });
  const inMap = compare({
    create: () => new Map<number, Entity>(createEntities(COUNT).entries()),
    move: (entities) => entities.forEach(moveEntity),
  });
  const nested = compare({
    create: () => createEntities(COUNT).map((body, id) => ({ name: `unit ${id}`, alive: true, body })),
    move: (units) => units.forEach(({ body }) => moveEntity(body)),
  });
  const figures: Figure[] = [
    { name: 'playmesh saves and restores', value: swarm.playmesh, unit: 'µs' },
    { name: 'structuredClone', value: swarm.clone, unit: 'µs' },
    { name: 'speed against structuredClone', value: swarm.clone / swarm.playmesh, unit: 'times', atLeast: 12 },
    { name: 'the same entities in a Map', value: inMap.clone / inMap.playmesh, unit: 'times' },
    { name: 'each inside another object, with a name', value: nested.clone / nested.playmesh, unit: 'times' },
  ];
  return { figures, notes: [`${COUNT} swarm entities in an array. Every one moves between the save and the restore.`] };
}
