// What a player sends and what the game remembers. Distances are in tiles, and times in ticks.
import { t, type Values } from 'playmesh';
import { HEIGHT, WIDTH } from './map.js';

export const TICK_RATE = 60;
export const MAX_PLAYERS = 6;
export const ROUND_TICKS = 120 * TICK_RATE;
export const FULL_HEALTH = 4;
export const NOBODY = -1;

export const input = {
  moveX: t.real(-1, 1, 5),
  moveY: t.real(-1, 1, 5),
  aim: t.angle(10),
  fire: t.bool,
  cloak: t.bool,
  sensor: t.bool,
};

/** Others are sent a position to a hundredth of a tile. Its owner gets it exact. */
const position = { x: t.real(0, WIDTH, 12), y: t.real(0, HEIGHT, 12) };

const fighter = {
  ...position,
  vx: t.real(-0.2, 0.2, 6),
  vy: t.real(-0.2, 0.2, 6),
  aim: t.angle(8),
  /** At 0 the jelly is a puddle. */
  health: t.u8,
  reloadTicks: t.u8,
  shieldTicks: t.u8,
  /** Each gadget is on while its first count runs down, and ready again once its second has. */
  cloakTicks: t.u16,
  cloakWaitTicks: t.u16,
  sensorTicks: t.u16,
  sensorWaitTicks: t.u16,
};

/** Row n of `fighters`, `scores` and `secrets` is seat n's, or a bot's while that seat is free. */
export const state = {
  isBreak: t.bool,
  ticksLeft: t.u16,
  fighters: t.table(MAX_PLAYERS, fighter),
  jams: t.table(8, { ...position, growTicks: t.u16 }),
  /** Everyone sees these, so they hold nothing about where a jelly is. */
  scores: t.table(MAX_PLAYERS, { zaps: t.u16, splats: t.u16, isBot: t.bool, isAway: t.bool }),
  /** No client sees these: when a jelly comes back, and what its bot has in mind. */
  secrets: t.table(MAX_PLAYERS, { downTicks: t.u8, goal: t.u8, alertTicks: t.u16, strafe: t.i8, aimError: t.f32 }),
};

export type Input = Readonly<Values<typeof input>>;
export type Fighter = Values<typeof fighter>;
export type State = Values<typeof state>;

/** With `bots: false`, free seats stay empty. */
export interface Settings {
  bots?: boolean;
}

/** What each effect carries. Only `shot` has a position; the others are shown wherever their jelly is drawn. */
export interface Effects {
  shot: { id: number; x: number; y: number; aim: number };
  hit: { id: number; by: number };
  splat: { id: number; by: number };
  cloak: { id: number };
  sensor: { id: number };
  jam: { id: number };
  go: undefined;
  finish: undefined;
}
