// The game's input and state. Rapier owns the bodies; a table mirrors them, so that nothing else needs to know Rapier.
import { t, type Values } from 'playmesh';
import { KICK_OFF, MAX_PLAYERS } from './arena.js';
import { worldHooks } from './world.js';

export const Phase = { countdown: 0, play: 1, goal: 2, over: 3 } as const;

export const input = { move: t.int(-1, 1), jump: t.bool, kick: t.bool };

const player = {
  facing: t.i8,
  grounded: t.bool,
  jumpHeld: t.bool,
  kickHeld: t.bool,
  /** Until the next kick is allowed. */
  kickTicks: t.u8,
  isAway: t.bool,
  wantsRematch: t.bool,
};

export const state = {
  world: t.custom(worldHooks),
  bodies: t.table(KICK_OFF.length, { x: t.f32, y: t.f32, vx: t.f32, vy: t.f32, angle: t.f32 }),
  /** By seat. */
  players: t.table(MAX_PLAYERS, player),
  teams: t.table(2, { goals: t.u8, wins: t.u16 }),
  phase: t.u8,
  /** Ticks until the phase ends, or after the match until a rematch can be asked for. */
  ticksLeft: t.u16,
  /** Ticks of play that remain. At 0 with the scores level, the next goal wins. */
  playTicksLeft: t.u16,
  /** The team that scored last. */
  scorer: t.u8,
};

export type Input = Values<typeof input>;
export type Player = Values<typeof player>;
export type State = Values<typeof state>;

export const IDLE: Input = { move: 0, jump: false, kick: false };

/** An effect names the body that it happens to, and no position: a correction must not make it a second sound. */
export interface EffectData {
  readonly body: number;
}
