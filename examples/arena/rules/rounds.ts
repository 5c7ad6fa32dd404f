// Who is in the garden, the clock of a round, and where a jelly comes back.
import type { Point, StepContext } from 'playmesh';
import { distance, SPAWNS } from './map.js';
import { FULL_HEALTH, MAX_PLAYERS, ROUND_TICKS, type Settings, type State, TICK_RATE } from './schema.js';

const BREAK_TICKS = 7 * TICK_RATE;
const SHIELD_TICKS = 2 * TICK_RATE;

/** A player takes the place of a bot and starts afresh, and so does the bot when the player leaves. */
export function seatPlayers(state: State, { tick, seats, away, joined, left, settings }: StepContext): void {
  const { fighters, scores, secrets } = state;
  const { bots = true } = (settings ?? {}) as Settings;
  for (let id = 0; id < MAX_PLAYERS; id++) {
    if (tick === 0 || joined.includes(id) || left.includes(id)) {
      for (const table of [fighters, scores, secrets]) if (table.has(id)) table.despawn(id);
      if (!bots && !seats.includes(id)) continue;
      secrets.spawn(id);
      scores.row(scores.spawn(id)).isBot = !seats.includes(id);
      spawn(state, id);
    }
    if (scores.has(id)) scores.row(id).isAway = away.includes(id);
  }
}

export function keepTime(state: State, { emit }: StepContext): void {
  const { jams, scores, secrets } = state;
  for (const id of jams.ids()) if (jams.row(id).growTicks > 0) jams.row(id).growTicks--;
  if (--state.ticksLeft > 0) return;
  state.isBreak = !state.isBreak;
  state.ticksLeft = state.isBreak ? BREAK_TICKS : ROUND_TICKS;
  emit(state.isBreak ? 'finish' : 'go');
  if (state.isBreak) return;
  for (const id of secrets.ids()) {
    Object.assign(scores.row(id), { zaps: 0, splats: 0 });
    spawn(state, id);
  }
}

export function respawn(state: State, id: number): void {
  if (state.fighters.row(id).health === 0 && --state.secrets.row(id).downTicks === 0) spawn(state, id);
}

/** Far from everyone. The row is a new one, so that no client draws the jelly gliding there. */
function spawn({ fighters }: State, id: number): void {
  if (fighters.has(id)) fighters.despawn(id);
  const others = [...fighters.ids()].map((other) => fighters.row(other));
  const safety = (spot: Point): number => Math.min(...others.map((other) => distance(spot, other)));
  const { x, y } = SPAWNS.reduce((best, spot) => (safety(spot) > safety(best) ? spot : best));
  Object.assign(fighters.row(fighters.spawn(id)), { x, y, health: FULL_HEALTH, shieldTicks: SHIELD_TICKS });
}
