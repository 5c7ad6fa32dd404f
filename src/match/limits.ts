// The limits of a match.

/** Keeps the 8-bit tick of an input packet unambiguous. Two windows and two delays are less. */
export const MAX_UNACKED_TICKS = 200;

/** Above any channel that a user is likely to open. Inputs go before notices, and those before snapshots. */
export const PRIORITY = { inputs: 3e9, notices: 2e9, door: 1e9 };
