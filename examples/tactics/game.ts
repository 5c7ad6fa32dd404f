// Jelly Siege, a battle of swarms for two to four. This file and rules/ are the whole game.
import { defineGame } from 'playmesh';
import type { Match } from 'playmesh/match';
import type { Session } from '../shared/session.js';
import { clearField, seatPlayers, stepBattle } from './rules/battle.js';
import { MAX_PLAYERS, SITES } from './rules/map.js';
import { input, state, TICK_RATE } from './rules/schema.js';

export const siege = defineGame({
  name: 'jelly-siege',
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: MAX_PLAYERS,
  input,
  state,
  setup(state) {
    for (const pot of SITES.keys()) state.pots.spawn(pot);
    clearField(state);
  },
  step(state, inputs, context) {
    seatPlayers(state, context);
    stepBattle(state, inputs, context);
  },
});

export type SiegeMatch = Match<typeof input, typeof state>;
export type SiegeSession = Session<typeof input, typeof state>;
