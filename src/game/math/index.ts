// Functions of `Math` that engines compute differently, rebuilt from the operations that they must all round alike.
//
// Peers compare states bit for bit. Reordering any sum in this folder changes results, and so breaks saved replays.
import { exp, log, pow } from './exponential.js';
import { acos, asin, atan, atan2 } from './inverse-trig.js';
import { cbrt, hypot } from './roots.js';
import { cos, sin, tan } from './trig.js';

/** Bit-identical on every JavaScript engine, which `Math` is not. Within one unit in the last place of the truth. */
export const math: Pick<
  Math,
  'sin' | 'cos' | 'tan' | 'asin' | 'acos' | 'atan' | 'atan2' | 'exp' | 'log' | 'pow' | 'hypot' | 'cbrt'
> = /* @__PURE__ */ Object.freeze({ sin, cos, tan, asin, acos, atan, atan2, exp, log, pow, hypot, cbrt });
