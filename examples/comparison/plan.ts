// The design of the comparison: its three settings, and an order that hides them and favours none.
import { learnHabits } from 'playmesh/match';

export const SETTINGS = {
  delay: { label: 'Wait for every input', options: { sync: 'lockstep' } },
  repeat: { label: 'Guess the last input', options: { sync: 'rollback' } },
  learned: { label: 'Guess from habits', options: { sync: 'rollback', predict: learnHabits } },
} as const;

export type Setting = keyof typeof SETTINGS;
export const SETTING_NAMES = Object.keys(SETTINGS) as Setting[];

export interface Round {
  readonly setting: Setting;
  readonly level: number;
}

/**
 * Each block has every setting once, on one level. Up to three blocks form a random Latin square, so that no setting
 * gains from always coming after the level has been learned.
 */
export function planRounds(blocks: number, random: () => number): Round[] {
  const unused = [...SETTING_NAMES];
  const order = SETTING_NAMES.flatMap(() => unused.splice(Math.floor(random() * unused.length), 1));
  const shift = random() < 0.5 ? 1 : 2;
  return Array.from({ length: blocks }, (_, level) =>
    order.map((_, place) => ({ level, setting: order[(place + level * shift) % order.length]! })),
  ).flat();
}
