// What grows on a lawn.
import { type Brush, oval, TURN } from './brush.js';

/** `growth` is from 0 to 1, and picks a daisy, a tuft or nothing. */
export function drawPlant(brush: Brush, growth: number): void {
  if (growth < 0.2) {
    for (let petal = 0; petal < 5; petal++) {
      oval(brush, '#ffffff', 0.1 * Math.cos((petal * TURN) / 5), 0.1 * Math.sin((petal * TURN) / 5), 0.07);
    }
    oval(brush, '#ffc43d', 0, 0, 0.06);
  } else if (growth < 0.6) {
    for (const dx of [-0.1, 0, 0.1]) oval(brush, '#7fc672', dx, dx === 0 ? -0.04 : 0, 0.05, dx === 0 ? 0.16 : 0.11);
  }
}
