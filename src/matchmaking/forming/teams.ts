// Seats units in teams, keeping each whole, so that the teams' ratings add up as evenly as they can.
import type { Unit } from './units.js';

/** Enough to try every way for two teams of eight. With more teams, the best found by then stands. */
const BALANCING_STEPS = 30_000;
const FITTING_STEPS = 500;

export function fits(units: readonly Unit[], seats: readonly number[]): boolean {
  return search(units, seats, FITTING_STEPS, Infinity) !== undefined;
}

/** The team of each unit, given each team's free seats. Undefined if they do not fit. */
export function balance(units: readonly Unit[], seats: readonly number[]): number[] | undefined {
  return search(units, seats, BALANCING_STEPS, 0);
}

/** Depth first. Large and strong units go first, each to the weakest team, so that the first answer is already good. */
function search(
  units: readonly Unit[],
  seats: readonly number[],
  steps: number,
  goodEnough: number,
): number[] | undefined {
  const order = [...units].sort((a, b) => b.tickets.length - a.tickets.length || b.rating - a.rating);
  const teams = seats.map((free, index) => ({ index, free, strength: 0 }));
  const chosen: number[] = [];
  let best: { spread: number; chosen: number[] } | undefined;
  const place = (depth: number): void => {
    const unit = order[depth];
    if (unit === undefined) {
      const strengths = teams.map(({ strength }) => strength);
      const spread = Math.max(...strengths) - Math.min(...strengths);
      if (!best || spread < best.spread) best = { spread, chosen: [...chosen] };
      return;
    }
    const size = unit.tickets.length;
    const open = teams.filter(({ free }) => free >= size).sort((a, b) => a.strength - b.strength);
    for (const [rank, team] of open.entries()) {
      const { free, strength } = team;
      const isLikeLast = free === open[rank - 1]?.free && strength === open[rank - 1]?.strength;
      if (isLikeLast || steps-- <= 0 || (best && best.spread <= goodEnough)) continue;
      chosen[depth] = team.index;
      team.free -= size;
      // Counted from the weakest unit, so that a team grows stronger with each player even if ratings are negative.
      team.strength += size * (unit.rating - weakest);
      place(depth + 1);
      team.free = free;
      team.strength = strength;
    }
  };
  const weakest = Math.min(...units.map(({ rating }) => rating));
  place(0);
  return best && units.map((unit) => best!.chosen[order.indexOf(unit)]!);
}
