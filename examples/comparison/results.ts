// The rated rounds, summed up by setting and written as CSV.
import { type Round, type Setting, SETTING_NAMES } from './plan.js';
import type { Measures } from './round.js';

export interface Result extends Round, Measures {
  readonly addedRttMs: number;
  /** From 1, the worst, to 5. */
  readonly rating: number;
}

export interface Summary {
  readonly setting: Setting;
  readonly rating: number;
  readonly inputDelay: number;
  readonly rollbacks: number;
}

/** The means for each setting, the best rated first. */
export function summarize(results: readonly Result[]): Summary[] {
  return SETTING_NAMES.map((setting) => {
    const rounds = results.filter((result) => result.setting === setting);
    const mean = (field: 'rating' | 'inputDelay' | 'rollbacks'): number =>
      rounds.reduce((sum, round) => sum + round[field], 0) / rounds.length;
    return { setting, rating: mean('rating'), inputDelay: mean('inputDelay'), rollbacks: mean('rollbacks') };
  }).sort((a, b) => b.rating - a.rating);
}

/** No cell holds anything that a person typed, so none needs quoting. */
export function toCsv(results: readonly Result[]): string {
  const rows = results.map((result, index) => ({
    round: index + 1,
    setting: result.setting,
    rating: result.rating,
    level: result.level + 1,
    added_rtt_ms: result.addedRttMs,
    ticks: result.ticks,
    input_delay_ticks: result.inputDelay.toFixed(2),
    rollbacks: result.rollbacks,
    recomputed_ticks: result.recomputedTicks,
    stalled_ticks: result.stalledTicks,
  }));
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))];
  return lines.map((cells) => `${cells.join(',')}\r\n`).join('');
}
