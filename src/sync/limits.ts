// The limits of a log and of the timeline that plays it.

const MIB = 1024 * 1024;

export const MAX_SEATS = 16;
export const MAX_WINDOW_TICKS = 60;
export const MAX_INPUT_DELAY_TICKS = 30;

/** Each seat's inputs lie in a ring: half for those not yet played, and half for recomputing and for peers that lag. */
export const LOG_TICKS = 1024;
export const LOG_REACH_TICKS = LOG_TICKS / 2 - 1;
/** No player's confirmed tick is this far behind another's: it is more than a window and a delay. */
export const MAX_LAG_TICKS = 128;

export const MAX_COMMAND_NAME_LENGTH = 64;
export const MAX_COMMAND_BYTES = 4 * MIB;
/** What a player's commands may take in their own log. The others lag, and so allow them three times as much. */
export const COMMAND_BUDGET_BYTES = 8 * MIB;
export const MAX_STATE_BYTES = 15 * MIB;
