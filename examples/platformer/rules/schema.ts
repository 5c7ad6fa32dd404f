// The game's input and state. All that changes is scalars and one table, so a rollback is one copy of flat memory.
import { t, type Values } from 'playmesh';
import { buildLevel, type Level } from './level.js';
import { LEVEL_PLANS } from './levels.js';

export const MAX_PLAYERS = 4;
export const TICK_RATE = 60;

export const Phase = { countdown: 0, race: 1, results: 2, podium: 3 } as const;

export const input = { move: t.int(-1, 1), jump: t.bool };

/** All that movement reads and writes. The bot copies these to try out its moves. */
const body = {
  /** The middle of the feet, in tiles. */
  x: t.f64,
  y: t.f64,
  /** In tiles a tick. */
  vx: t.f64,
  vy: t.f64,
  facing: t.i8,
  grounded: t.bool,
  /** One more than the index of the platform underfoot, or 0. */
  riding: t.u8,
  jumpHeld: t.bool,
  /** Whether letting go of jump would cut this flight short. */
  jumping: t.bool,
  coyoteTicks: t.u8,
  bufferTicks: t.u8,
  stunTicks: t.u8,
};

const jelly = {
  ...body,
  checkpointX: t.f64,
  checkpointY: t.f64,
  respawnTicks: t.u8,
  /** While these last, others pass through. */
  ghostTicks: t.u8,
  /** From 1, or 0 until the goal is reached. */
  place: t.u8,
  score: t.u16,
  roundScore: t.u8,
  wins: t.u16,
  isAway: t.bool,
  wantsRematch: t.bool,
};

export const state = {
  levels: t.constant(t.plain(() => LEVEL_PLANS.map(buildLevel))),
  /** By seat. */
  jellies: t.table(MAX_PLAYERS, jelly),
  phase: t.u8,
  /** Ticks until the phase ends, or on the podium until a rematch can be asked for. */
  ticksLeft: t.u16,
  round: t.u16,
  /** Ticks since the round began. It drives platforms and saws. */
  clock: t.u32,
  finishers: t.u8,
  /** One bit for each gem of the level. */
  gemsTaken: t.u8,
  /** The seat on top of the podium. */
  winner: t.u8,
};

export type Input = Values<typeof input>;
export type Body = Values<typeof body>;
export type Jelly = Values<typeof jelly>;
export type State = Values<typeof state>;

export const IDLE: Input = { move: 0, jump: false };

export type EffectName = 'jump' | 'land' | 'spring' | 'stomp' | 'pop' | 'gem' | 'checkpoint' | 'finish';
export interface EffectData {
  readonly seat: number;
}

/** Tie-break rounds start over from the first level. */
export function levelIndex({ round, levels }: State): number {
  return round % levels.length;
}

export function levelOf(state: State): Level {
  return state.levels[levelIndex(state)]!;
}
