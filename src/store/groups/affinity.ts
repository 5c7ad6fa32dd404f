// Affinity propagation (Frey and Dueck, 2007): points trade evidence until some stand out as exemplars for the rest.
import type { Point } from '../../game/types.js';
import { squaredDistance } from '../../overlay/boards.js';
import type { Grouping } from './grouping.js';

const ROUNDS = 60;
const DAMPING = 0.7;
const MAX_BISECTIONS = 8;

/** The indices of the exemplars. The lower the `preference`, which is a negative squared distance, the fewer. */
export function exemplarsOf(points: readonly Point[], preference: number): number[] {
  const count = points.length;
  // A slight tilt breaks the ties on which the messages would swing for ever.
  const similarity = Float64Array.from({ length: count * count }, (_, cell) => {
    const [row, column] = [Math.floor(cell / count), cell % count];
    return (row === column ? preference : -squaredDistance(points[row]!, points[column]!)) + 1e-9 * preference * column;
  });
  const responsibility = new Float64Array(count * count);
  const availability = new Float64Array(count * count);
  const damp = (messages: Float64Array, cell: number, value: number): void => {
    messages[cell] = DAMPING * messages[cell]! + (1 - DAMPING) * value;
  };
  for (let round = 0; round < ROUNDS; round++) {
    // Each point tells each candidate how much better it suits than the best other.
    for (let start = 0; start < count * count; start += count) {
      let [best, second] = [-Infinity, -Infinity];
      for (let cell = start; cell < start + count; cell++) {
        const appeal = availability[cell]! + similarity[cell]!;
        second = Math.max(second, Math.min(best, appeal));
        best = Math.max(best, appeal);
      }
      for (let cell = start; cell < start + count; cell++) {
        const isBest = availability[cell]! + similarity[cell]! === best;
        damp(responsibility, cell, similarity[cell]! - (isBest ? second : best));
      }
    }
    // Each candidate tells each point how much support it has from the others.
    for (let candidate = 0; candidate < count; candidate++) {
      const own = candidate * (count + 1);
      let support = 0;
      for (let cell = candidate; cell < count * count; cell += count) {
        if (cell !== own) support += Math.max(0, responsibility[cell]!);
      }
      for (let cell = candidate; cell < count * count; cell += count) {
        const fromOthers = responsibility[own]! + support - Math.max(0, responsibility[cell]!);
        damp(availability, cell, cell === own ? support : Math.min(0, fromOthers));
      }
    }
  }
  return [...points.keys()].filter(
    (index) => availability[index * (count + 1)]! + responsibility[index * (count + 1)]! > 0,
  );
}

const spreadRound = (centre: Point, points: readonly Point[]): number =>
  points.reduce((sum, point) => sum + squaredDistance(point, centre), 0);

/** The one exemplar of a single cluster. */
function centreOf(points: readonly Point[]): Point {
  const spreads = points.map((point) => spreadRound(point, points));
  return points[spreads.indexOf(Math.min(...spreads))]!;
}

/** Searches for a preference that gives two exemplars. A crowd with no such structure is cut in half as it stands. */
function split(points: readonly Point[]): number[][] {
  const indices = [...points.keys()];
  let [low, high] = [-spreadRound(centreOf(points), points), 0];
  for (let bisection = 0; bisection < MAX_BISECTIONS && low < high; bisection++) {
    const preference = (low + 2 * high) / 3;
    const exemplars = exemplarsOf(points, preference).map((index) => points[index]!);
    if (exemplars.length === 2) {
      const isFirst = (index: number): boolean =>
        squaredDistance(points[index]!, exemplars[0]!) <= squaredDistance(points[index]!, exemplars[1]!);
      const clusters = [indices.filter(isFirst), indices.filter((index) => !isFirst(index))];
      if (clusters[1]!.length > 0) return clusters;
    }
    if (exemplars.length < 2) low = preference;
    else high = preference;
  }
  return [indices.slice(0, points.length >> 1), indices.slice(points.length >> 1)];
}

export const affinityPropagation: Grouping = { centreOf, split };
