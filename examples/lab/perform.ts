// Performs a run in the simulator, only as far as it is told to. The worker and the tests both drive it.
import { simulate } from 'playmesh/sim';
import { type SceneName, SCENES } from './catalog.js';
import { type Crash, type Run, withCrash } from './run.js';
import { openModels } from './scenes/models.js';
import { openRing } from './scenes/ring.js';
import type { Scene, Stage } from './scenes/scene.js';
import { openStoreScene } from './scenes/store.js';
import { openWorld } from './scenes/world.js';

const OPENERS = { models: openModels, world: openWorld, store: openStoreScene, ring: openRing };
const MAX_NOTES = 30;
const JITTER_PER_RTT = 0.05;

export type PictureOf<Name extends SceneName> = ReturnType<Awaited<ReturnType<(typeof OPENERS)[Name]>>['picture']>;

export type Order = { readonly untilMs: number } | { readonly crash: number };

export interface Frame<Picture = unknown> {
  readonly atMs: number;
  readonly picture: Picture;
  /** The latest first. */
  readonly notes: readonly { serial: number; atMs: number; text: string }[];
  /** Those that have happened, and those still to come. */
  readonly crashes: readonly Crash[];
}

/** `ask` gets each frame, and virtual time stands still until it answers. No order ends the run. */
export function perform(run: Run, ask: (frame: Frame) => Promise<Order | undefined>): Promise<void> {
  const { seed, settings } = run;
  const { stepMs } = SCENES[run.scene];
  const { rtt = 0, loss = 0 } = settings;
  const network = { rttMs: rtt, jitterMs: rtt * JITTER_PER_RTT, loss: loss / 100 };

  return simulate({ seed, network }, async (sim) => {
    let { crashes } = run;
    let notes: Frame['notes'] = [];
    const crashed = new Set<number>();
    const stage = {
      sim,
      seed,
      crashed,
      atMs: 0,
      note(text: string): void {
        notes = [{ serial: (notes[0]?.serial ?? 0) + 1, atMs: stage.atMs, text }, ...notes].slice(0, MAX_NOTES);
      },
    };
    const open = OPENERS[run.scene] as (stage: Stage, settings: Run['settings']) => Promise<Scene<unknown>>;
    const scene = await open(stage, settings);

    // A click and a link's crash both take effect here, between the same two events. That is why a link repeats a run.
    for (let untilMs = 0; ;) {
      for (const { peer, atMs } of crashes) {
        if (atMs > stage.atMs || crashed.has(peer)) continue;
        crashed.add(peer);
        scene.crash(peer);
      }
      if (stage.atMs < untilMs) {
        await sim.sleep(stepMs);
        stage.atMs += stepMs;
        scene.step();
        continue;
      }
      const order = await sim.pauseFor(ask({ atMs: stage.atMs, picture: scene.picture(), notes, crashes }));
      if (order === undefined) return;
      if ('crash' in order) crashes = withCrash(crashes, { peer: order.crash, atMs: stage.atMs });
      else untilMs = order.untilMs;
    }
  });
}
