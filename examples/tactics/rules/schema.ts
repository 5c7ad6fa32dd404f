// The game's input and state. Only orders cross the network, however many jellies march.
import { t, type Values } from 'playmesh';
import { MAX_PLAYERS, SITES } from './map.js';

/** Drawing blends between ticks, so few are enough. */
export const TICK_RATE = 30;
export const MAX_ARMY = 200;
export const MAX_UNITS = MAX_PLAYERS * MAX_ARMY;
export const NOBODY = -1;

export const Phase = { countdown: 0, battle: 1, over: 2 } as const;

/** Players act through commands. The one input hands a seat to the bot, which every peer then computes alike. */
export const input = { autopilot: t.bool };

export const state = {
  /** `post` is the pot that a jelly guards or is marching on. */
  units: t.table(MAX_UNITS, { seat: t.u8, post: t.u8, x: t.f32, y: t.f32, vx: t.f32, vy: t.f32 }),
  /** In the order of `SITES`. `guard` is how many attackers a pot can still swallow. */
  pots: t.table(SITES.length, { owner: t.i8, guard: t.u8 }),
  /** By seat. */
  players: t.table(MAX_PLAYERS, { army: t.u16, wins: t.u16, isAway: t.bool, wantsRematch: t.bool }),
  phase: t.u8,
  ticksLeft: t.u16,
  /** `NOBODY` after a draw. */
  winner: t.i8,
};

export type Input = Values<typeof input>;
export type State = Values<typeof state>;
