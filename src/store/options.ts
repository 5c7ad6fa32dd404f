// Checks what `openStore` is given, and works out how many copies that calls for.
import { checkOption } from '../base/check.js';
import type { Point } from '../game/types.js';
import type { StoreOptions } from './types.js';

const MIB = 1024 * 1024;
const MAX_NAME_LENGTH = 56;
/** The overlay copies must lie within one leaf set. */
export const MAX_COPIES = 15;
export const MAX_CAPACITY = 2 ** 50;
/** Squares of distances must stay finite. */
const FARTHEST = 1e15;
const USUAL_COPIES = { group: 6, overlay: 9 };
/** From a crash until its copies have been made anew. */
const REPAIR_MS = 6000;

export type Settings = Required<Omit<StoreOptions, 'signal' | 'expect' | 'copies' | 'validate'>> & {
  readonly copies: typeof USUAL_COPIES;
  readonly validate: StoreOptions['validate'];
};

export function checkedPoint(name: string, point: Point): Point {
  checkOption.object(name, point);
  checkOption.number(`${name}.x`, point.x, -FARTHEST, FARTHEST);
  checkOption.number(`${name}.y`, point.y, -FARTHEST, FARTHEST);
  return { x: point.x, y: point.y };
}

export function settle(options: StoreOptions): Settings {
  const known = 'name at signal copies expect capacity quota light keeper validate grouping whenEmpty';
  checkOption.object('The options of openStore', options, known.split(' '));
  const { name, at = { x: 0, y: 0 }, copies = {}, expect, light = false, keeper = false, validate } = options;
  const { capacity = keeper ? MAX_CAPACITY : 64 * MIB, quota = 16 * MIB } = options;
  const { grouping = 'voronoi', whenEmpty = 'doubt' } = options;
  checkOption.text('name', name, MAX_NAME_LENGTH);
  checkOption.signal('signal', options.signal);
  checkOption.integer('capacity', capacity, 1, MAX_CAPACITY);
  checkOption.integer('quota', quota, 0, MAX_CAPACITY);
  checkOption.oneOf('light', light, [true, false]);
  checkOption.oneOf('keeper', keeper, light ? [false] : [true, false]);
  checkOption.oneOf('grouping', grouping, ['voronoi', 'affinity']);
  checkOption.oneOf('whenEmpty', whenEmpty, ['doubt', 'trust']);
  if (validate !== undefined) checkOption.callback('validate', validate);
  checkOption.object('copies', copies, ['group', 'overlay']);
  const derived = expect === undefined ? USUAL_COPIES : copiesFor(expect);
  const { group = derived.group, overlay = derived.overlay } = copies;
  checkOption.integer('copies.group', group, 0, MAX_COPIES);
  checkOption.integer('copies.overlay', overlay, 1, MAX_COPIES);
  const choices = { capacity, quota, light, keeper, validate, grouping, whenEmpty };
  return { name, at: checkedPoint('at', at), copies: { group, overlay }, ...choices };
}

/**
 * The fewest copies such that, within one repair, a group has no honest copy left once in 40 times, the overlay has none
 * once in 200, and crashes take the overlay's majority once in 10,000.
 */
export function copiesFor(expect: NonNullable<StoreOptions['expect']>): typeof USUAL_COPIES {
  checkOption.object('expect', expect, ['lifetimeMs', 'liars']);
  const { lifetimeMs = 1_800_000, liars = 0 } = expect;
  checkOption.number('expect.lifetimeMs', lifetimeMs, 1, Infinity);
  checkOption.number('expect.liars', liars, 0, 1);
  const gone = REPAIR_MS / (REPAIR_MS + lifetimeMs);
  const useless = 1 - (1 - gone) * (1 - liars);
  let [group, overlay] = [2, 3];
  while (group < MAX_COPIES && chanceOfAtLeast(group, group, useless) > 1 / 40) group++;
  const isTooFew = (count: number): boolean =>
    chanceOfAtLeast(count, count, useless) > 1 / 200 || chanceOfAtLeast((count + 1) / 2, count, gone) > 1 / 10_000;
  while (overlay < MAX_COPIES && isTooFew(overlay)) overlay += 2;
  return { group, overlay };
}

function chanceOfAtLeast(hits: number, trials: number, chance: number): number {
  if (hits <= 0 || hits > trials) return hits <= 0 ? 1 : 0;
  return (
    chance * chanceOfAtLeast(hits - 1, trials - 1, chance) + (1 - chance) * chanceOfAtLeast(hits, trials - 1, chance)
  );
}
