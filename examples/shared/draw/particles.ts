// Dust, splashes and confetti. They are no part of the game's state, so they may use any randomness they like.
import type { Point } from 'playmesh';
import { FLAVORS } from '../flavors.js';
import { type Brush, oval, TURN } from './brush.js';

export interface Burst {
  readonly count: number;
  /** In tiles a second. */
  readonly speed: number;
  readonly seconds: number;
  readonly colors: readonly string[];
}

interface Particle extends Point {
  vx: number;
  vy: number;
  age: number;
  readonly seconds: number;
  readonly color: string;
}

export const DUST: Burst = { count: 5, speed: 3, seconds: 0.3, colors: ['#ffffffcc'] };
export const SPARKS: Burst = { count: 10, speed: 6, seconds: 0.45, colors: ['#ffe27a', '#ffffff'] };
export const CONFETTI: Burst = { count: 60, speed: 11, seconds: 1.5, colors: FLAVORS.map(({ color }) => color) };

/** A hidden tab draws nothing, so nothing dies away there. */
const MAX_PARTICLES = 400;
const GRAVITY = 12;

export class Particles {
  #particles: Particle[] = [];

  burst({ x, y }: Point, { count, speed, seconds, colors }: Burst): void {
    for (let index = 0; index < count && this.#particles.length < MAX_PARTICLES; index++) {
      const angle = (-Math.random() * TURN) / 2;
      const pace = speed * (0.4 + 0.6 * Math.random());
      const [vx, vy] = [pace * Math.cos(angle), pace * Math.sin(angle)];
      this.#particles.push({ x, y, vx, vy, age: 0, seconds, color: colors[index % colors.length]! });
    }
  }

  draw(brush: Brush, elapsedSeconds: number): void {
    this.#particles = this.#particles.filter((particle) => (particle.age += elapsedSeconds) < particle.seconds);
    for (const particle of this.#particles) {
      particle.vy += GRAVITY * elapsedSeconds;
      particle.x += particle.vx * elapsedSeconds;
      particle.y += particle.vy * elapsedSeconds;
      oval(brush, particle.color, particle.x, particle.y, 0.14 * Math.sqrt(1 - particle.age / particle.seconds));
    }
  }
}
