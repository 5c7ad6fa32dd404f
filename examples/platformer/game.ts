// Jelly Dash, a race for two to four. This file and rules/ are the whole game: no page, no clock and no network.
import { defineGame } from 'playmesh';
import type { Match } from 'playmesh/match';
import type { Session } from '../shared/session.js';
import { stepCourse } from './rules/race.js';
import { seatPlayers, startRound, stepRounds } from './rules/rounds.js';
import { input, MAX_PLAYERS, state, TICK_RATE } from './rules/schema.js';

export const platformer = defineGame({
  name: 'jelly-dash',
  version: 2,
  tickRate: TICK_RATE,
  maxPlayers: MAX_PLAYERS,
  input,
  state,
  step(state, inputs, context) {
    seatPlayers(state, context);
    if (context.tick === 0) startRound(state, 0, context.seats);
    state.clock++;
    stepCourse(state, inputs, context);
    stepRounds(state, inputs, context);
  },
});

export type PlatformerMatch = Match<typeof input, typeof state>;
export type PlatformerSession = Session<typeof input, typeof state>;
