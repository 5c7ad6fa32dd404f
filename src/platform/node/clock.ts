// Node's clock and randomness, for peers and the hub alike.
import { randomFillSync } from 'node:crypto';
import type { Clock, Env } from '../../base/env.js';

export const nodeClock: Clock & Pick<Env, 'randomBytes'> = {
  nowMs: () => performance.now(),
  soon: (run) => queueMicrotask(run),
  after(delayMs, run) {
    const timeout = setTimeout(run, Math.ceil(delayMs));
    return () => clearTimeout(timeout);
  },
  randomBytes: (length) => randomFillSync(new Uint8Array(length)),
};
