// Turns the game's effects into sounds and particles. The match raises each once, however often it rolls back.
import type { Effect } from 'playmesh';
import { type Burst, CONFETTI, DUST, SPARKS } from '../shared/draw/particles.js';
import type { Sound } from '../shared/sound.js';
import type { Stage } from './draw/stage.js';
import type { FootballSession } from './game.js';
import { BALL, JELLY_RADIUS } from './rules/arena.js';
import type { EffectData } from './rules/schema.js';

const BURSTS: Readonly<Record<string, Burst>> = {
  jump: DUST,
  land: DUST,
  shot: SPARKS,
  knock: { ...DUST, count: 3, colors: ['#dfa468'] },
  goal: CONFETTI,
};

export function showEffect({ name, data }: Effect, session: FootballSession, stage: Stage, sound: Sound): void {
  if (data === undefined) return sound.play(name);
  const { body } = data as EffectData;
  const isLoud = body === BALL || session.ownSeats.includes(body);
  sound.play(name === 'goal' ? 'finish' : name, isLoud ? 1 : 0.35);
  const { x, y } = session.match.state.bodies.row(body);
  const burst = BURSTS[name];
  if (burst) stage.particles.burst({ x, y: body < BALL ? y + JELLY_RADIUS : y }, burst);
  if (name === 'land' || name === 'kick') stage.jellies.squash(body);
}
