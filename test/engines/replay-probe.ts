// Runs in each engine's shell: plays a platformer replay to its end, back to the middle, and to its end again.
import { playReplay } from 'playmesh/replay';
import { platformer } from '../../examples/platformer/game.js';

export function endOfReplay(bytes: number[]) {
  Array.prototype.findLast ??= function (this: unknown[], holds) {
    return [...this].reverse().find(holds);
  };
  const clock = { nowMs: 0, sleep: () => new Promise<void>(() => undefined) };
  const replay = playReplay(platformer, new Uint8Array(bytes), { paused: true, clock });
  const errors: string[] = [];
  replay.on('error', ({ message }) => errors.push(message));
  replay.runToEnd();
  const { ticks, hash } = replay;
  if (errors.length === 0) {
    replay.seek(ticks / 2);
    replay.runToEnd();
  }
  return { ticks, hashes: [hash, replay.hash], errors };
}
