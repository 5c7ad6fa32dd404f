// The words over the battle: each player's pots and jellies, the clock, and the result.
import { clockOf, type HudView, type Line, recordOf, type Results } from '../shared/hud.js';
import type { SiegeSession } from './game.js';
import { isFighting, standings } from './rules/battle.js';
import { potsHeldBy } from './rules/pots.js';
import { NOBODY, Phase, TICK_RATE } from './rules/schema.js';

const URGENT_SECONDS = 20;

export function describeBattle(session: SiegeSession): HudView {
  const { state } = session.match;
  const { phase, players } = state;
  const seconds = Math.ceil(state.ticksLeft / TICK_RATE);
  const isOut = session.ownSeats.some((seat) => !isFighting(state, seat));
  const clock = isOut ? `Next battle by ${clockOf(seconds)}` : clockOf(seconds);
  return {
    scores: [...players.ids()].map((seat) => lineOf(session, seat)),
    status: phase === Phase.battle ? clock : phase === Phase.countdown ? 'Get ready' : 'Battle over',
    isUrgent: phase === Phase.battle && seconds <= URGENT_SECONDS,
    callout: phase === Phase.countdown ? String(seconds) : '',
    results: phase === Phase.over ? results(session) : undefined,
  };
}

function results(session: SiegeSession): Results {
  const { state } = session.match;
  const { winner, players } = state;
  return {
    heading: winner === NOBODY ? 'A draw' : session.isYou(winner) ? 'You win!' : `${session.nameOf(winner)} wins!`,
    lines: standings(state).map((seat) => lineOf(session, seat, recordOf(players.row(seat)))),
    rematch: session.rematch(players, 'Rematch'),
  };
}

function lineOf(session: SiegeSession, seat: number, remark?: string): Line {
  const { state } = session.match;
  const { isAway } = state.players.row(seat);
  return {
    seat,
    name: session.nameOf(seat),
    score: potsHeldBy(state, seat),
    remark,
    isAway,
    isOwn: session.isYou(seat),
  };
}
