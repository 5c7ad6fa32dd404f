// A clock that a user lends, such as a simulation's, for play that needs no peer.
import { checkOption } from './check.js';
import type { Clock } from './env.js';

export interface ClockSource {
  readonly nowMs: number;
  sleep(ms: number): Promise<void>;
}

export function clockOf(source: ClockSource): Clock {
  const isClock = typeof (source as ClockSource | null)?.nowMs === 'number' && typeof source.sleep === 'function';
  checkOption.that(isClock, 'clock', 'a Sim, or an object like one', source);
  const after: Clock['after'] = (delayMs, run) => {
    let due: (() => void) | undefined = run;
    // A microsecond more, so that rounding never wakes it before its time.
    void source.sleep(delayMs + 0.001).then(() => due?.());
    return () => (due = undefined);
  };
  return { nowMs: () => source.nowMs, after, soon: (run) => void after(0, run) };
}
