// Runs a scenario in virtual time.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import { DAY_MS } from '../base/time.js';
import { Scheduler } from './scheduler.js';
import type { Sim, SimOptions } from './types.js';
import { SimWorld } from './world.js';

/** The host gets a turn this often, so that a page still draws and a test runner's timeout still fires. */
const EVENTS_PER_TURN = 20_000;
/** With nothing left to simulate, a scenario may still be waiting for something real, such as a file. */
const IDLE_PATIENCE_MS = 2000;

/** Runs the real engine in virtual time. The same seed gives the same run. Ends when `scenario` settles. */
export async function simulate<Result>(options: SimOptions, scenario: (sim: Sim) => Promise<Result>): Promise<Result> {
  checkOption.object('The options of simulate', options, [
    'seed',
    'network',
    'hubNetwork',
    'timeLimitMs',
    'realCrypto',
  ]);
  checkOption.integer('seed', options.seed, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  const { timeLimitMs = DAY_MS } = options;
  checkOption.number('timeLimitMs', timeLimitMs, 0, Infinity);
  checkOption.callback('The scenario', scenario);

  const scheduler = new Scheduler();
  const result = Promise.resolve(scenario(new SimWorld(scheduler, options)));
  const run = { settled: false };
  const settle = (): void => void (run.settled = true);
  result.then(settle, settle);

  const microtasks = microtaskDrain();
  try {
    let idleSinceMs: number | undefined;
    // Any event may settle a promise, the user's own included, and whoever awaits it must resume before time moves on.
    for (let events = 1; await microtasks.drained(), !run.settled; events++) {
      if (scheduler.pauses.length > 0) {
        await Promise.allSettled(scheduler.pauses.splice(0));
        continue;
      }
      if (scheduler.nowMs > timeLimitMs)
        throw hang(`is still running after ${timeLimitMs} ms; raise timeLimitMs if it should`);
      const ran = scheduler.runNext();
      idleSinceMs = ran ? undefined : (idleSinceMs ?? Date.now());
      if (idleSinceMs !== undefined && Date.now() - idleSinceMs > IDLE_PATIENCE_MS) {
        throw hang('awaits something that nothing in the simulation can settle, such as a call on a crashed peer');
      }
      if (!ran || events % EVENTS_PER_TURN === 0) await new Promise((resolve) => setTimeout(resolve));
    }
  } finally {
    microtasks.close();
  }
  return result;
}

function hang(why: string): PlaymeshError {
  return new PlaymeshError('scenario-hangs', `The scenario ${why}.`);
}

function microtaskDrain(): { drained(): Promise<unknown>; close(): void } {
  // Node runs a tick that was queued by a microtask after all other microtasks, at a fraction of the cost of a task.
  const node = (globalThis as { process?: Partial<NodeJS.Process> }).process;
  if (node?.versions?.node !== undefined) {
    const settled = Promise.resolve();
    const queueTick = (resolve: (value: unknown) => void): void => void settled.then(() => process.nextTick(resolve));
    return { drained: () => new Promise(queueTick), close: () => undefined };
  }
  const { port1, port2 } = new MessageChannel();
  return {
    drained: () =>
      new Promise((resolve) => {
        port1.onmessage = resolve;
        port2.postMessage(0);
      }),
    close: () => port1.close(),
  };
}
