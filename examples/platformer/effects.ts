// Turns the game's effects into sounds and particles. The match raises each once, however often it rolls back.
import type { Effect } from 'playmesh';
import { type Burst, CONFETTI, DUST, SPARKS } from '../shared/draw/particles.js';
import { FLAVORS } from '../shared/flavors.js';
import type { Sound } from '../shared/sound.js';
import type { Stage } from './draw/stage.js';
import type { PlatformerSession } from './game.js';
import type { EffectData, EffectName } from './rules/schema.js';

/** Without colours, a burst has those of the jelly. */
const BURSTS: Record<EffectName, Burst> = {
  jump: DUST,
  land: DUST,
  spring: SPARKS,
  stomp: SPARKS,
  pop: { count: 24, speed: 9, seconds: 0.8, colors: [] },
  gem: { count: 14, speed: 6, seconds: 0.6, colors: ['#35e0b0', '#a6ffe4'] },
  checkpoint: { ...SPARKS, colors: [] },
  finish: CONFETTI,
};

export function showEffect({ name, data }: Effect, session: PlatformerSession, stage: Stage, sound: Sound): void {
  if (!(name in BURSTS)) return sound.play(name);
  const { seat } = data as EffectData;
  sound.play(name, session.ownSeats.includes(seat) ? 1 : 0.4);
  const burst = BURSTS[name as EffectName];
  const colors = burst.colors.length > 0 ? burst.colors : [FLAVORS[seat]!.color];
  stage.particles.burst(session.match.state.jellies.row(seat), { ...burst, colors });
  if (name === 'land') stage.jellies.squash(seat);
}
