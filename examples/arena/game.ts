// Jelly Zap, a shooter for up to six. This file and rules/ are the whole game, for a tab and a server alike.
import { defineGame } from 'playmesh';
import type { Room } from 'playmesh/room';
import { think } from './rules/bot.js';
import { move, shoot, takeJam, useGadgets } from './rules/fighters.js';
import { JAM_SPOTS } from './rules/map.js';
import { keepTime, respawn, seatPlayers } from './rules/rounds.js';
import { input, MAX_PLAYERS, ROUND_TICKS, state, TICK_RATE } from './rules/schema.js';
import { isUnhidden, senses } from './rules/sight.js';

export const arena = defineGame({
  name: 'jelly-zap',
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: MAX_PLAYERS,
  input,
  state,

  setup(state) {
    state.ticksLeft = ROUND_TICKS;
    for (const spot of JAM_SPOTS) Object.assign(state.jams.row(state.jams.spawn()), spot);
  },

  // A client runs this too, to predict its own jelly, but on only the rows that it is sent. It never has `secrets`, so
  // it leaves bots and respawns to the host.
  step(state, inputs, context) {
    const { fighters, scores, secrets } = state;
    seatPlayers(state, context);
    keepTime(state, context);
    if (state.isBreak) return;
    for (const id of secrets.ids()) respawn(state, id);
    for (const id of fighters.ids()) {
      if (fighters.row(id).health === 0) continue;
      const isBot = secrets.has(id) && (scores.row(id).isBot || scores.row(id).isAway);
      const input = isBot ? think(state, id, context) : inputs[id]!;
      useGadgets(state, id, input, context);
      // Before the move, so that a shot starts where the player saw their jelly.
      shoot(state, id, input, context);
      move(fighters.row(id), input);
      takeJam(state, id, context);
    }
  },

  // A row reaches a client only if it passes both of these. Six jellies are few, so all count as near.
  interest: { tables: ['fighters', 'jams'], senses, near: 1 },
  visible(state, seat, field, id) {
    if (field === 'fighters' || field === 'jams') return isUnhidden(state, seat, state[field].row(id));
    return field !== 'secrets';
  },

  // By default a seat would also predict its score, which would flicker whenever the host judged a shot otherwise.
  owner: (_state, field, id) => (field === 'fighters' ? id : -1),
});

export type ArenaRoom = Room<typeof input, typeof state>;
