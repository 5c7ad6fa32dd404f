// The part of a browser's Env that works in Node as well, which is all that play without a network needs.
import type { Clock, Env } from '../../base/env.js';
import { browserClock } from './clock.js';

export const portableEnv: Clock & Pick<Env, 'randomBytes' | 'log'> = {
  ...browserClock,
  // Unlike `crypto.subtle`, this exists on plain HTTP too.
  randomBytes: (length) => crypto.getRandomValues(new Uint8Array(length)),
  log: (error) => console.error(error),
};
