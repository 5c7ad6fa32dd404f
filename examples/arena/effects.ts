// Turns the game's effects into beams, particles, sounds and the list of who zapped whom.
import type { Effect } from 'playmesh';
import { element } from '../shared/dom.js';
import { type Burst, DUST, SPARKS } from '../shared/draw/particles.js';
import { FLAVORS } from '../shared/flavors.js';
import type { Sound } from '../shared/sound.js';
import type { Stage } from './draw/stage.js';
import type { ArenaRoom } from './game.js';
import type { Names } from './hud.js';
import { trace } from './rules/fighters.js';
import type { Effects } from './rules/schema.js';

type Handlers = { [Name in keyof Effects]?: (data: Effects[Name]) => void };

const FEED_MS = 4000;

export function showEffects(room: ArenaRoom, names: Names, stage: Stage, sound: Sound): void {
  const { fighters } = room.state;
  const play = (tune: string, ...ids: number[]): void => sound.play(tune, ids.includes(room.seat) ? 1 : 0.3);
  const burst = (id: number, kind: Burst): void => {
    if (fighters.has(id)) stage.particles.burst(fighters.row(id), kind);
  };
  const drops = (id: number, count: number): Burst => ({ ...SPARKS, count, colors: [FLAVORS[id]!.color, '#ffffff'] });

  // One's own deeds are shown as soon as they are predicted, so that the controls feel instant.
  const atOnce: Handlers = {
    shot(shot) {
      // Effects arrive a little ahead of the interpolated picture, so the beam starts where its jelly is drawn.
      const { x, y } = fighters.has(shot.id) ? fighters.row(shot.id) : shot;
      const { end } = trace(fighters, { ...shot, x, y });
      stage.addBeam(shot.id, { x, y }, end);
      stage.particles.burst(end, { ...drops(shot.id, 4), speed: 3, seconds: 0.25 });
      play('zap', shot.id);
    },
    cloak({ id }) {
      burst(id, { ...DUST, count: 14, speed: 4, seconds: 0.5 });
      play('cloak', id);
    },
    sensor: ({ id }) => play('ping', id),
    jam({ id }) {
      burst(id, SPARKS);
      play('gem', id);
    },
    go: () => sound.play('go'),
    finish: () => sound.play('finish'),
  };

  // Damage waits for the host's word: a zap that is announced and then taken back would be worse than a late one.
  const whenSure: Handlers = {
    hit({ id, by }) {
      burst(id, drops(id, 10));
      stage.jellies.squash(id);
      if (id === room.seat) stage.flinch();
      play(by === room.seat ? 'bounce' : 'stomp', id, by);
    },
    splat({ id, by }) {
      burst(id, { ...drops(id, 36), speed: 8, seconds: 0.7 });
      play(by === room.seat ? 'checkpoint' : 'pop', id, by);
      const text = `${names.of(by)} zapped ${id === room.seat ? 'you' : names.of(id)}`;
      const line = element('li', { className: [id, by].includes(room.seat) ? 'own' : '' }, text);
      document.querySelector('.feed')!.append(line);
      setTimeout(() => line.remove(), FEED_MS);
    },
  };

  room.on('effect', (effect) => dispatch(atOnce, effect));
  room.on('effectConfirmed', (effect) => dispatch(whenSure, effect));
}

function dispatch(handlers: Handlers, { name, data }: Effect): void {
  handlers[name as keyof Effects]?.(data as never);
}
