// How a jelly feels to play, and how two of them meet.
import { expect, test } from 'vitest';
import { collide } from './rules/contact.js';
import { buildLevel, COLUMNS, moverAt, ROWS } from './rules/level.js';
import { LEVEL_PLANS } from './rules/levels.js';
import { bodyAt, isHurt, move, SIZE } from './rules/movement.js';
import type { Body, Input } from './rules/schema.js';

const FLOOR_Y = 10;
const floor = { 9: 'S...........^...!..G', 10: '####################' };
const platform = { from: { x: 24, y: 12 }, to: { x: 29, y: 8 }, periodTicks: 200 };
const level = buildLevel({
  name: 'Test',
  map: Array.from({ length: ROWS }, (_, row) => (floor[row] ?? '').padEnd(COLUMNS, '.')),
  platforms: [platform],
  saws: [{ from: { x: 8, y: 2 }, to: { x: 10, y: 2 }, periodTicks: 100 }],
});

/** Plays `ticks` with the first body's input, and returns the highest that it got above the floor. */
function play(bodies: Body[], ticks: number, input: Partial<Input> = {}) {
  let height = 0;
  for (let clock = 1; clock <= ticks; clock++) {
    bodies.forEach((body, index) => move(level, clock, body, { move: 0, jump: false, ...(index === 0 && input) }));
    if (bodies.length === 2) collide(level, bodies[0], bodies[1]);
    height = Math.max(height, FLOOR_Y - bodies[0].y);
  }
  return height;
}

const standing = (x: number) => bodyAt({ x, y: FLOOR_Y });
const falling = (x: number, height: number) => ({ ...bodyAt({ x, y: FLOOR_Y - height }), grounded: false });

test.each(LEVEL_PLANS)('$name has the right shape, and room for four at the start', (plan) => {
  expect(plan.map.map((line) => line.length)).toEqual(new Array(ROWS).fill(COLUMNS));
  const built = buildLevel(plan);
  expect(built.gems.length).toBeLessThanOrEqual(8);
  const starts = [0, 1, 2, 3].map((rank) => ({ ...built.start, x: built.start.x + rank }));
  for (const point of [...starts, ...built.checkpoints, built.goal]) {
    const body = bodyAt(point);
    for (let clock = 1; clock < 300; clock++) {
      move(built, clock, body, { move: 0, jump: false });
      expect(isHurt(built, clock, body)).toBe(false);
    }
    expect(body).toMatchObject(point);
  }
});

test('running builds up speed, and a wall stops it', () => {
  const body = standing(3);
  play([body], 1, { move: -1 });
  const firstSpeed = -body.vx;
  play([body], 8, { move: -1 });
  expect(-body.vx).toBeGreaterThan(3 * firstSpeed);
  play([body], 60, { move: -1 });
  expect(body.x).toBeCloseTo(SIZE / 2);
});

test('a held jump clears three tiles but not four, and a tap is a hop', () => {
  expect(Math.floor(play([standing(3)], 60, { jump: true }))).toBe(3);
  const body = standing(3);
  play([body], 1, { jump: true });
  expect(play([body], 60)).toBeLessThan(1.5);
});

test.each([
  [3, true],
  [9, false],
])('%i ticks after running off a ledge, a jump works: %s', (lateTicks, works) => {
  const body = standing(19.5);
  while (body.grounded) play([body], 1, { move: 1 });
  play([body], lateTicks);
  play([body], 1, { jump: true });
  expect(body.vy < 0).toBe(works);
});

test.each([
  [0.1, true],
  [2, false],
])('a jump pressed %f tiles above the ground is remembered: %s', (height, works) => {
  expect(play([falling(3, height)], 60, { jump: true }) > 3).toBe(works);
});

test('a platform carries its rider all the way round', () => {
  const body = bodyAt(platform.from);
  for (let clock = 1; clock <= platform.periodTicks; clock++) {
    move(level, clock, body, { move: 0, jump: false });
    expect(body.x).toBeCloseTo(moverAt(platform, clock).x, 1);
    expect(body.y).toBe(moverAt(platform, clock).y);
  }
});

test('spikes, saws and water hurt, and a spring throws', () => {
  const isHurtAt = (x: number, y: number) => isHurt(level, 0, bodyAt({ x, y }));
  expect([isHurtAt(12.5, FLOOR_Y), isHurtAt(8, 2.4), isHurtAt(22, ROWS)]).toEqual([true, true, true]);
  expect([isHurtAt(12.5, FLOOR_Y - 1), isHurtAt(10, 2.4)]).toEqual([false, false]);
  expect(play([standing(16.5)], 60)).toBeGreaterThan(7);
});

test('one jelly pushes another, and never passes through', () => {
  const bodies = [standing(3), standing(4)];
  play(bodies, 60, { move: 1 });
  expect(bodies[1].x).toBeGreaterThan(5);
  expect(bodies[1].x - bodies[0].x).toBeCloseTo(SIZE, 1);
});

test('one stands on another, and is carried', () => {
  const [lower, upper] = [standing(3), falling(3, 3)];
  play([lower, upper], 90);
  expect(upper).toMatchObject({ grounded: true, y: FLOOR_Y - SIZE });
  play([lower, upper], 30, { move: 1 });
  expect(upper.x).toBeGreaterThan(6);
  expect(upper.y).toBe(FLOOR_Y - SIZE);
});

test('a stomp stuns, and with jump held goes higher than any jump', () => {
  const [upper, lower] = [falling(3, 3), standing(3)];
  play([upper, lower], 20, { jump: true });
  expect(lower.stunTicks).toBeGreaterThan(0);
  expect(play([upper, lower], 40, { jump: true })).toBeGreaterThan(5);
});
