// Turns the game's effects into sounds and particles. The match raises each once, however often it rolls back.
import type { Effect } from 'playmesh';
import { FLAVORS } from './branding.js';
import type { Burst } from './draw/particles.js';
import type { Stage } from './draw/stage.js';
import type { PlatformerMatch } from './game.js';
import type { EffectData, EffectName } from './rules/schema.js';
import type { Sound } from './sound.js';

const DUST: Burst = { count: 5, speed: 3, seconds: 0.3, colors: ['#ffffffcc'] };
const SPARKS: Burst = { count: 10, speed: 6, seconds: 0.45, colors: ['#ffe27a', '#ffffff'] };

/** Without colours, a burst has those of the jelly. */
const BURSTS: Record<EffectName, Burst> = {
  jump: DUST,
  land: DUST,
  spring: SPARKS,
  stomp: SPARKS,
  pop: { count: 24, speed: 9, seconds: 0.8, colors: [] },
  gem: { count: 14, speed: 6, seconds: 0.6, colors: ['#35e0b0', '#a6ffe4'] },
  checkpoint: { ...SPARKS, colors: [] },
  finish: { count: 60, speed: 11, seconds: 1.5, colors: FLAVORS.map(({ color }) => color) },
};

export function showEffect({ name, data }: Effect, match: PlatformerMatch, stage: Stage, sound: Sound): void {
  if (!(name in BURSTS)) return sound.play(name, 1);
  const { seat } = data as EffectData;
  sound.play(name, seat === match.seat ? 1 : 0.4);
  const burst = BURSTS[name as EffectName];
  const colors = burst.colors.length > 0 ? burst.colors : [FLAVORS[seat]!.color];
  stage.particles.burst(match.state.jellies.row(seat), { ...burst, colors });
  if (name === 'land') stage.squash(seat);
}
