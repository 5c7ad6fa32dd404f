// The words over the pitch: the teams and their goals, the clock, and the result.
import { clockOf, type HudView, type Line, recordOf, type Results } from '../shared/hud.js';
import type { FootballSession } from './game.js';
import { teamOf } from './rules/arena.js';
import { leaderOf } from './rules/referee.js';
import { Phase } from './rules/schema.js';
import { TICK_RATE } from './rules/world.js';

const URGENT_SECONDS = 15;

export function describeMatch(session: FootballSession): HudView {
  const { phase, ticksLeft, playTicksLeft } = session.match.state;
  const seconds = Math.ceil(playTicksLeft / TICK_RATE);
  const count = phase === Phase.countdown ? String(Math.ceil(ticksLeft / TICK_RATE)) : '';
  return {
    scores: [0, 1].map((team) => lineOf(session, team)),
    status: phase === Phase.over ? 'Full time' : seconds > 0 ? clockOf(seconds) : 'Next goal wins',
    isUrgent: phase !== Phase.over && seconds <= URGENT_SECONDS,
    callout: phase === Phase.goal ? 'Goal!' : count,
    results: phase === Phase.over ? results(session) : undefined,
  };
}

function results(session: FootballSession): Results {
  const { state } = session.match;
  const winner = leaderOf(state) ?? 0;
  const winners = membersOf(session, winner);
  const verdict = `${lineOf(session, winner).name} ${winners.length > 1 ? 'win' : 'wins'}!`;
  return {
    heading: winners.some((seat) => session.isYou(seat)) ? 'You win!' : verdict,
    lines: [winner, 1 - winner].map((team) => {
      const wantsRematch = membersOf(session, team).every((seat) => state.players.row(seat).wantsRematch);
      return { ...lineOf(session, team), remark: recordOf({ wins: state.teams.wins[team]!, wantsRematch }) };
    }),
    rematch: session.rematch(state.players, 'Rematch (or jump)'),
  };
}

/** A team has the colour of its first seat. */
function lineOf(session: FootballSession, team: number): Line {
  const { teams, players } = session.match.state;
  const members = membersOf(session, team);
  return {
    seat: team,
    name: members.map((seat) => session.nameOf(seat)).join(' & ') || 'Nobody',
    score: teams.goals[team]!,
    isOwn: members.some((seat) => session.ownSeats.includes(seat)),
    isAway: members.length > 0 && members.every((seat) => players.row(seat).isAway),
  };
}

function membersOf(session: FootballSession, team: number): number[] {
  return [...session.match.state.players.ids()].filter((seat) => teamOf(seat) === team);
}
