// What the stage is to show: a match, or the picture behind the menu.
import type { Smoother } from 'playmesh';
import type { FootballSession } from '../game.js';
import { BALL, forwardOf, JELLY_RADIUS, KICK_OFF, teamOf, WIDTH } from '../rules/arena.js';
import { KICK_TICKS } from '../rules/play.js';
import { TICK_RATE } from '../rules/world.js';
import type { Pose } from './pitch.js';
import type { Scene } from './stage.js';

/** A narrow view leans towards the ball, but never so far that it loses the player. */
const MAX_LEAN = 5;

export function matchScene(session: FootballSession, smoother: Smoother<keyof Pose>): Scene {
  const { state, previous, ticks, alpha } = session.shown;
  const place = (id: number): Pose => smoother.place(id, previous.bodies.row(id), state.bodies.row(id));
  const [ball, ...crates] = [...state.bodies.ids()].slice(BALL).map(place);
  const players = [...state.players.ids()].map((seat) => {
    const { facing, grounded, isAway, kickTicks } = state.players.row(seat);
    const { vx, vy } = state.bodies.row(seat);
    const { x, y } = place(seat);
    return {
      seat,
      captain: teamOf(seat),
      x,
      y: y + JELLY_RADIUS,
      vx: vx / TICK_RATE,
      vy: vy / TICK_RATE,
      facing,
      grounded,
      isAway,
      name: session.tagOf(seat),
      isOwn: session.ownSeats.includes(seat),
      ticksSinceKick: kickTicks > 0 ? KICK_TICKS - kickTicks + alpha : Infinity,
    };
  });
  const own = players.find(({ isOwn }) => isOwn) ?? ball!;
  const lean = Math.max(-MAX_LEAN, Math.min((ball!.x - own.x) / 2, MAX_LEAN));
  return { clock: ticks + alpha, players, ball: ball!, crates, focusX: own.x + lean };
}

export function menuScene(clock: number): Scene {
  const [ball, ...crates] = KICK_OFF.slice(BALL).map((place) => ({ ...place, angle: 0 }));
  const players = KICK_OFF.slice(0, BALL).map(({ x, y }, seat) => {
    const hop = Math.max(0, Math.sin(clock * 0.07 - seat * 0.9));
    const body = { x, y: y + JELLY_RADIUS - hop, vx: 0, vy: 0, facing: forwardOf(seat), grounded: hop === 0 };
    return { ...body, seat, ticksSinceKick: Infinity };
  });
  return { clock, players, ball: ball!, crates, focusX: WIDTH / 2 };
}
