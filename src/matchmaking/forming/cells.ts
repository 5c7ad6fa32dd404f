// Cuts a long queue into cells of similar units, as a k-d tree does. Only within a cell is each compared with each.
import type { Random } from '../../base/random.js';
import { AXES } from '../../latency/coordinate.js';
import type { Rules } from '../protocol.js';
import type { Unit } from './units.js';

export const CELL_SIZE = 64;
/** The first rating window counts as this far, since crossing it costs a wait and not only a worse match. */
const WINDOW_WIDTH_MS = 60;
/** How many units are looked at to choose a cut. */
const SAMPLES = 15;

/** The cuts are random, so two units that one pass has kept apart meet in another. */
export function cellsOf(rules: Rules, units: readonly Unit[], random: Random): (readonly Unit[])[] {
  const ratingScale = WINDOW_WIDTH_MS / Math.max(1e-6, rules.initialWindow);
  const along = ({ rating, tickets }: Unit, axis: number): number =>
    axis === AXES ? rating * ratingScale : tickets[0]!.coordinate.position[axis]!;
  const cut = (part: readonly Unit[]): (readonly Unit[])[] => {
    if (part.length <= CELL_SIZE) return [part];
    const samples = Array.from({ length: SAMPLES }, () => part[random.below(part.length)]!);
    const spans = Array.from({ length: AXES + 1 }, (_, axis) =>
      samples.map((unit) => along(unit, axis)).sort((a, b) => a - b),
    );
    const widths = spans.map((values) => values.at(-2)! - values[1]!);
    const axis = widths.indexOf(Math.max(...widths));
    const middle = spans[axis]![SAMPLES >> 1]!;
    const low: Unit[] = [];
    const high: Unit[] = [];
    for (const unit of part) ((along(unit, axis) - middle || random.next() - 0.5) < 0 ? low : high).push(unit);
    return [...cut(low), ...cut(high)];
  };
  return cut(units);
}

/** Those who ask for exactly the same attributes. A short queue is left whole. */
export function kindsOf(units: readonly Unit[]): (readonly Unit[])[] {
  if (units.length <= CELL_SIZE) return [units];
  const kinds = new Map<string, Unit[]>();
  for (const unit of units) {
    let name = '';
    for (const attribute of unit.tickets[0]!.attributes) name += `${attribute.name}=${attribute.values.join()};`;
    if (!kinds.get(name)?.push(unit)) kinds.set(name, [unit]);
  }
  return [...kinds.values()];
}
