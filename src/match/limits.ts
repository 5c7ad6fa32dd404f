// The limits of a match.

/** A seat that has sent nothing for this long leaves. */
export const SILENCE_MS = 5000;
/** So does one that is heard but holds everyone up. Long enough for those whom it waits for to be dropped first. */
export const OBSTRUCTION_MS = 12_000;

export const MAX_INPUT_DELAY_TICKS = 30;
/** Keeps the 8-bit tick of an input packet unambiguous. Two windows and two delays are less. */
export const MAX_UNACKED_TICKS = 200;

export const MAX_COMMAND_NAME_LENGTH = 64;
export const MAX_COMMAND_BYTES = 4 * 1024 * 1024;
/** What a seat's commands may take in its own log. The others lag, and so allow it three times as much. */
export const COMMAND_BUDGET_BYTES = 8 * 1024 * 1024;

/** A guess that is older than 200 ms is too often wrong to be worth showing. */
export function windowTicksAt(tickRate: number): number {
  return Math.max(8, Math.round(tickRate / 5));
}
