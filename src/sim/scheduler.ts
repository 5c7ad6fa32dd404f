// Virtual time: one heap of events, run in order of time and then of scheduling.
import { Queue } from '../base/queue.js';

export interface Event {
  readonly atMs: number;
  readonly order: number;
  /** Cleared to cancel the event. */
  run: (() => void) | undefined;
}

const isBefore = (a: Event, b: Event): boolean => a.atMs < b.atMs || (a.atMs === b.atMs && a.order < b.order);

export class Scheduler {
  nowMs = 0;
  /** Real work that must settle before the next event runs. */
  readonly pauses: unknown[] = [];
  readonly #heap: Event[] = [];
  /** Half of all events are due at once, and so come in order without the heap. */
  readonly #immediate = new Queue<Event>();
  #scheduled = 0;

  after(delayMs: number, run: () => void): Event {
    const heap = this.#heap;
    const event = { atMs: this.nowMs + Math.max(0, delayMs), order: this.#scheduled++, run };
    if (delayMs <= 0) {
      this.#immediate.push(event);
      return event;
    }
    let place = heap.length;
    for (let parent = (place - 1) >> 1; place > 0 && isBefore(event, heap[parent]!); parent = (place - 1) >> 1) {
      heap[place] = heap[parent]!;
      place = parent;
    }
    heap[place] = event;
    return event;
  }

  /** Returns false if nothing is scheduled. */
  runNext(): boolean {
    for (let event = this.#pop(); event !== undefined; event = this.#pop()) {
      if (event.run === undefined) continue;
      this.nowMs = event.atMs;
      event.run();
      return true;
    }
    return false;
  }

  #pop(): Event | undefined {
    const heap = this.#heap;
    const first = heap[0];
    const immediate = this.#immediate.at(0);
    if (immediate && (!first || isBefore(immediate, first))) return this.#immediate.shift();
    const last = heap.pop();
    if (last === first) return first;
    let place = 0;
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1]!, heap[child]!)) child++;
      if (!isBefore(heap[child]!, last!)) break;
      heap[place] = heap[child]!;
      place = child;
    }
    heap[place] = last!;
    return first;
  }
}
