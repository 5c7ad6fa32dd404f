// Waiting on a peer's own clock, which may be a simulated one.
import type { Clock } from './env.js';

export function sleep(clock: Pick<Clock, 'after'>, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
