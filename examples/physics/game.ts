// Jelly Kick, football for two to four on Rapier. This file and rules/ are the whole game.
import { defineGame } from 'playmesh';
import type { Match } from 'playmesh/match';
import type { Session } from '../shared/session.js';
import { KICK_OFF, MAX_PLAYERS } from './rules/arena.js';
import { stepPitch } from './rules/play.js';
import { referee, seatPlayers, startMatch } from './rules/referee.js';
import { input, state } from './rules/schema.js';
import { TICK_RATE } from './rules/world.js';

export const football = defineGame({
  name: 'jelly-kick',
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: MAX_PLAYERS,
  input,
  state,
  setup(state) {
    for (const place of KICK_OFF) Object.assign(state.bodies.row(state.bodies.spawn()), place);
    for (const team of [0, 1]) state.teams.spawn(team);
    startMatch(state);
  },
  step(state, inputs, context) {
    seatPlayers(state, context);
    stepPitch(state, inputs, context);
    referee(state, context, (seat) => inputs[seat]!.jump);
  },
});

export type FootballMatch = Match<typeof input, typeof state>;
export type FootballSession = Session<typeof input, typeof state>;
