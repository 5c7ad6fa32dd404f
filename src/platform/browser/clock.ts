// A page's clock. A hidden tab gets one timer a second, but a worker's timers are left alone, so one is borrowed.
import type { Cancel, Clock } from '../../base/env.js';

const WORKER_SOURCE = 'onmessage = ({ data: [id, ms] }) => setTimeout(() => postMessage(id), ms)';

class WorkerTimers {
  readonly #waiting = new Map<number, () => void>();
  readonly #worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' })));
  #nextId = 0;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<number>) => this.#waiting.get(data)?.();
  }

  after(delayMs: number, run: () => void): Cancel {
    const id = this.#nextId++;
    this.#waiting.set(id, run);
    this.#worker.postMessage([id, delayMs]);
    return () => this.#waiting.delete(id);
  }
}

/** One for the page, made on first need. Null where the page may not start workers. */
let workerTimers: WorkerTimers | null | undefined;

function hiddenTimers(): WorkerTimers | undefined {
  if (typeof document === 'undefined' || !document.hidden) return undefined;
  try {
    if (workerTimers === undefined) workerTimers = new WorkerTimers();
  } catch {
    workerTimers = null;
  }
  return workerTimers ?? undefined;
}

export const browserClock: Clock = {
  nowMs: () => performance.now(),
  soon: (run) => queueMicrotask(run),
  after(delayMs, run) {
    // Timers round down, and one that fires early has to be set again.
    const wholeMs = Math.ceil(delayMs);
    const fire = (): void => {
      cancel();
      run();
    };
    // The page's own timer runs too, in case a content security policy keeps the worker from ever answering.
    const timeout = setTimeout(fire, wholeMs);
    const cancelInWorker = hiddenTimers()?.after(wholeMs, fire);
    const cancel = (): void => {
      clearTimeout(timeout);
      cancelInWorker?.();
    };
    return cancel;
  },
};
