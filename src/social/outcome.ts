// From what a game passed to `end` to places on a ladder. Players and the hub's judge both use it.

/** Hours of play. */
export const MAX_JUDGED_REPLAY_BYTES = 2 * 1024 * 1024;

/** For each seat, in ascending order. Place 0 is the best, and both are numbered without gaps. */
export interface Outcome {
  places: number[];
  teams: number[];
}

export interface Stay {
  readonly seat: number;
  /** The tick at which it left or dropped out; Infinity if it did neither. */
  readonly untilTick: number;
}

interface Result {
  readonly winner?: unknown;
  readonly winners?: unknown;
  readonly places?: unknown;
  readonly teams?: unknown;
}

/** A result that names no winner is a draw. Whoever went before the end comes after all who stayed. */
export function outcomeOf(result: unknown, stays: readonly Stay[]): Outcome {
  const { winner, winners, places, teams }: Result = typeof result === 'object' && result ? result : { winner: result };
  const numberAt = (list: unknown, seat: number): number | undefined => {
    const value = (list as ArrayLike<unknown> | null | undefined)?.[seat];
    return Number.isFinite(value) ? (value as number) : undefined;
  };
  const hasWon = (seat: number): boolean => seat === winner || (Array.isArray(winners) && winners.includes(seat));
  const orders = stays.map(({ seat, untilTick }) =>
    untilTick < Infinity ? [1, -untilTick] : [0, numberAt(places, seat) ?? (hasWon(seat) ? 0 : Number.MAX_VALUE)],
  );
  // One who deserts a team does not share its win.
  const sides = stays.map(({ seat, untilTick }) => {
    const team = untilTick < Infinity ? undefined : numberAt(teams, seat);
    return team === undefined ? [1, seat] : [0, team];
  });
  return { places: denseRanks(orders), teams: denseRanks(sides) };
}

/** For each key, how many different keys are less. Keys compare by their first differing number. */
export function denseRanks(keys: readonly (readonly number[])[]): number[] {
  const isLess = (a: readonly number[], b: readonly number[]): boolean => {
    const at = a.findIndex((value, place) => value !== b[place]);
    return at >= 0 && a[at]! < b[at]!;
  };
  return keys.map((key) => new Set(keys.filter((other) => isLess(other, key)).map(String)).size);
}
