// Long spans of time, for limits and lifetimes.

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;
