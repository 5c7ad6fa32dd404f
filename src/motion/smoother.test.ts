import { describe, expect, it } from 'vitest';
import { Smoother } from './smoother.js';

const TICK_MS = 1000 / 60;
const create = () => new Smoother({ fields: ['x', 'y'], angles: ['heading'], snapDistance: 100 });
const pose = (x: number, y = 0, heading = 0) => ({ x, y, heading });

/** Draws for a second. `path` gives a tick's pose as it is believed to be at some time. */
function film(fps: number, path: (tick: number, nowMs: number) => ReturnType<typeof pose>) {
  const smoother = create();
  return Array.from({ length: fps + 1 }, (_, frame) => {
    const nowMs = (1000 * frame) / fps + 1;
    const ticks = Math.floor(nowMs / TICK_MS);
    const alpha = nowMs / TICK_MS - ticks;
    const [from, to] = [path(ticks - 1, nowMs), path(ticks, nowMs)];
    smoother.beginFrame({ ticks, alpha }, 1000 / fps);
    const drawn = { ...smoother.place('ship', from, to) };
    return { ...drawn, nowMs, error: drawn.x - (from.x + alpha * (to.x - from.x)) };
  });
}

describe.each([20, 30, 60, 144, 240])('at %i frames a second', (fps) => {
  it('adds no lag to motion that speeds up, bounces and stops', () => {
    const frames = film(fps, (tick) => pose(tick < 20 ? 0.1 * (tick + 1) ** 2 : Math.max(0, 40 - 4 * (tick - 19))));
    // A turn inside the missed ticks of a slow display cannot be told from a small correction.
    for (const { error } of frames) expect(Math.abs(error)).toBeLessThan(fps >= 60 ? 1e-9 : 0.5);
  });

  it('hides a correction and then halves it every 50 ms', () => {
    const frames = film(fps, (tick, nowMs) => pose(3 * tick + (nowMs > 510 ? 40 : 0)));
    const corrected = frames.filter(({ nowMs }) => nowMs > 510);
    for (const { nowMs, error } of corrected)
      expect(error).toBeCloseTo(-40 * 0.5 ** ((nowMs - corrected[0]!.nowMs) / 50));
  });

  it('shows a teleport, or a correction as long as one, at once in every field', () => {
    const teleport = film(fps, (tick) => (tick < 31 ? pose(0) : pose(5, 500)));
    const correction = film(fps, (_, nowMs) => (nowMs < 510 ? pose(0) : pose(5, 500)));
    for (const frames of [teleport, correction]) {
      expect([...new Set(frames.map(({ x, y }) => `${x},${y}`))]).toEqual(['0,0', '5,500']);
    }
  });

  it('turns the short way round', () => {
    const spinning = film(fps, (tick) => pose(0, 0, Math.atan2(Math.sin(tick / 2), Math.cos(tick / 2))));
    for (const { heading, nowMs } of spinning) expect(Math.cos(heading - (nowMs / TICK_MS - 1) / 2)).toBeCloseTo(1, 9);
    const corrected = film(fps, (_, nowMs) => pose(0, 0, nowMs < 510 ? 3 : -3));
    for (const { heading } of corrected) expect(Math.cos(heading)).toBeLessThan(-0.98);
    expect(corrected.at(-1)!.heading).toBeCloseTo(-3);
  });

  it('recovers from NaN', () => {
    expect(film(fps, (tick) => pose(tick === 30 ? NaN : 7, 0, tick === 30 ? NaN : 1)).at(-1)).toMatchObject(
      pose(7, 0, 1),
    );
  });
});

it('keeps entities apart, and starts afresh with one that is new or was not drawn', () => {
  const smoother = create();
  const place = (id: number, x: number) => smoother.place(id, pose(x), pose(x)).x;
  smoother.beginFrame({ ticks: 1, alpha: 0 }, 16);
  expect([place(1, 0), place(2, 50), place(3, 0)]).toEqual([0, 50, 0]);
  smoother.beginFrame({ ticks: 2, alpha: 0 }, 16);
  expect([place(1, 10), place(1, 10), smoother.place(2, undefined, pose(60)).x]).toEqual([0, 0, 60]);
  smoother.beginFrame({ ticks: 3, alpha: 0 }, 50);
  expect([place(1, 10), place(3, 10)]).toEqual([5, 10]);
  smoother.beginFrame({ ticks: 300, alpha: 0 }, 16);
  expect(place(1, 20)).toBe(20);
});

it('says what is wrong with its options', () => {
  expect(() => new Smoother({ fields: ['x'] } as never)).toThrow(/snapDistance must be/);
  expect(() => new Smoother({ fields: 'x', snapDistance: 1 } as never)).toThrow(/fields must be an array/);
});
