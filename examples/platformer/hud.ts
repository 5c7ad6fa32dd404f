// The words over the race: scores, the round and its clock, the countdown, results and the podium.
import { type HudView, type Line, recordOf, type Results } from '../shared/hud.js';
import type { PlatformerSession } from './game.js';
import { CHASE_TICKS } from './rules/race.js';
import { COUNTDOWN_TICKS, standings } from './rules/rounds.js';
import { levelOf, Phase, TICK_RATE } from './rules/schema.js';

const GO_TICKS = 40;

export function describeRace(session: PlatformerSession): HudView {
  const { state } = session.match;
  const { phase, round, levels, ticksLeft, jellies, clock } = state;
  const seconds = Math.ceil(ticksLeft / TICK_RATE);
  const title = round < levels.length ? `${round + 1}/${levels.length}` : 'Tie-break';
  const isGo = phase === Phase.race && clock < COUNTDOWN_TICKS + GO_TICKS;
  const ranked = standings(state, [...jellies.ids()]);
  return {
    scores: [...jellies.ids()].map((seat) => lineOf(session, seat)),
    // The clock comes first, since a narrow screen cuts off the end.
    status: `${phase === Phase.race ? `${seconds} s · ` : ''}${title} · ${levelOf(state).name}`,
    isUrgent: phase === Phase.race && ticksLeft <= CHASE_TICKS,
    callout: phase === Phase.countdown && seconds > 0 ? String(seconds) : isGo ? 'Go!' : '',
    results:
      phase === Phase.results ? results(session, ranked) : phase === Phase.podium ? podium(session, ranked) : undefined,
  };
}

function results(session: PlatformerSession, ranked: readonly number[]): Results {
  const { place, roundScore } = session.match.state.jellies;
  const first = ranked.find((seat) => place[seat] === 1);
  return {
    heading: first === undefined ? 'Time is up' : `${session.nameOf(first)} got there first`,
    lines: ranked.map((seat) => lineOf(session, seat, `+${roundScore[seat]!}`)),
  };
}

function podium(session: PlatformerSession, ranked: readonly number[]): Results {
  const { winner, jellies } = session.match.state;
  return {
    heading: session.isYou(winner) ? 'You win!' : `${session.nameOf(winner)} wins!`,
    lines: ranked.map((seat) => lineOf(session, seat, recordOf(jellies.row(seat)))),
    rematch: session.rematch(jellies, 'Rematch (or jump)'),
  };
}

function lineOf(session: PlatformerSession, seat: number, remark?: string): Line {
  const { score, isAway } = session.match.state.jellies.row(seat);
  return { seat, name: session.nameOf(seat), score, remark, isAway, isOwn: session.ownSeats.includes(seat) };
}
