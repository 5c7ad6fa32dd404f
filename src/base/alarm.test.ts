// The alarm, on a clock that the test moves by hand.
import { expect, test } from 'vitest';
import { Alarm } from './alarm.js';

function setUp() {
  const timers = new Set<{ atMs: number; run(): void }>();
  const clock = {
    timeMs: 0,
    nowMs: () => clock.timeMs,
    soon: undefined,
    after(delayMs, run) {
      const timer = { atMs: clock.timeMs + delayMs, run };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  const rings = [];
  return { clock, timers, rings, alarm: new Alarm(clock, (lateMs) => rings.push(lateMs)) };
}

test('keeps one timer, at the soonest deadline', () => {
  const { alarm, timers } = setUp();
  for (const dueMs of [50, 20, 30, Infinity]) alarm.by(dueMs);
  expect([...timers].map(({ atMs }) => atMs)).toEqual([20]);
  alarm.stop();
  expect(timers.size).toBe(0);
});

test('tells how late it is, even if it was asked for again while overdue', () => {
  const { alarm, clock, timers, rings } = setUp();
  alarm.by(100);
  clock.timeMs = 5100;
  alarm.by(50);
  for (const { run } of timers) run();
  expect(rings).toEqual([5000]);
});
