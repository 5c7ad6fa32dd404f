// A mover's recent past, thinned so that models see much the same whether it is observed at 10 Hz or at 1,000.
import type { Observation } from './types.js';

// Over a shorter time, a few milliseconds of jitter in the clock would swamp a velocity.
const MIN_CHORD_MS = 45;
const TRAIL_LENGTH = 5;
// Finer than a chord, so that chords are about equally long at every moment. Under a frame at 60 Hz.
const MIN_SPACING_MS = 15;
// Enough for a whole trail at the finest spacing.
const MAX_KEPT = 24;

export class Trail {
  readonly #kept: Observation[] = [];

  get last(): Observation | undefined {
    return this.#kept.at(-1);
  }

  /** An observation replaces those that are not older than it, but their impact is remembered. */
  add({ atMs, x, y, inputs, impact }: Observation): void {
    const kept = this.#kept;
    let hit = impact && { x: impact.x, y: impact.y };
    while (kept.length > 0 && (kept.at(-1)!.atMs >= atMs || this.#endsCrowded())) {
      const replaced = kept.pop()!;
      hit ??= replaced.impact;
    }
    kept.push({ atMs, x, y, inputs: inputs?.slice(), impact: hit });
    if (kept.length > MAX_KEPT) kept.shift();
  }

  clear(): void {
    this.#kept.length = 0;
  }

  /** The last observation and a few before it, oldest first. Each has the latest impact since the one before. */
  thinned(): Observation[] {
    const trail: Observation[] = [];
    for (let index = this.#kept.length - 1; index >= 0; index--) {
      const observation = this.#kept[index]!;
      const next = trail[0];
      const leadMs = next === undefined ? Infinity : next.atMs - observation.atMs;
      // A mover that has only just appeared is better served by a short chord than by none.
      const isOnlyChord = index === 0 && trail.length === 1 && leadMs >= MIN_SPACING_MS;
      if (leadMs >= MIN_CHORD_MS || isOnlyChord) {
        if (trail.length === TRAIL_LENGTH) break;
        trail.unshift(observation);
      } else if (observation.impact && next && !next.impact) {
        trail[0] = { ...next, impact: observation.impact };
      }
    }
    return trail;
  }

  #endsCrowded(): boolean {
    const kept = this.#kept;
    return kept.length > 1 && kept.at(-1)!.atMs - kept.at(-2)!.atMs < MIN_SPACING_MS;
  }
}
