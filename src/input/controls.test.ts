import { expect, onTestFinished, test, vi } from 'vitest';
import { openControls } from './controls.js';

test("a gamepad's tap between two ticks is read once, and closing ends the asking", () => {
  const button = { pressed: false };
  vi.useFakeTimers();
  vi.stubGlobal('addEventListener', () => undefined);
  vi.stubGlobal('navigator', { getGamepads: () => [null, { buttons: [button], axes: [] }] });
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const controls = openControls({ jump: { padButtons: [0] } });

  expect(controls.read().jump).toBe(false);
  for (const pressed of [true, false]) {
    button.pressed = pressed;
    vi.advanceTimersByTime(30);
  }
  expect([controls.read().jump, controls.read().jump]).toEqual([true, false]);
  controls.close();
  vi.advanceTimersByTime(30);
  expect(vi.getTimerCount()).toBe(0);
});
