// What the math test runs inside each engine.
import { mathDigests } from '../support/math-digest.js';

export const ofPlaymesh = () => mathDigests();
export const ofEngine = () => mathDigests(Math);
