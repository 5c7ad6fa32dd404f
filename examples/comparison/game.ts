// One short race of Jelly Dash, on a given level.
import { defineGame } from 'playmesh';
import { platformer } from '../platformer/game.js';
import { startRound } from '../platformer/rules/rounds.js';
import { Phase, TICK_RATE } from '../platformer/rules/schema.js';

export interface SprintSettings {
  readonly level: number;
  readonly seconds: number;
}

export const sprint = defineGame({
  ...platformer,
  name: 'jelly-dash-sprint',
  step(state, inputs, context) {
    const { level, seconds } = context.settings as SprintSettings;
    platformer.step(state, inputs, context);
    if (context.tick === 0) startRound(state, level, context.seats);
    if (state.phase === Phase.race) state.ticksLeft = Math.min(state.ticksLeft, seconds * TICK_RATE);
    if (state.phase === Phase.results) context.end();
  },
});
