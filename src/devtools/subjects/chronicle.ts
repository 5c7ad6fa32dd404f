// The recent past of a match or a room: how far each tick was predicted, what was rolled back, and what else happened.
import type { Emitter } from '../../base/emitter.js';
import type { PlayEvents } from '../../sync/types.js';

/** Five seconds at 60 Hz, and about a pixel each on a phone. */
export const KEPT_TICKS = 300;
const KEPT_EVENTS = 50;
const SEAT_NEWS = { join: 'joined', away: 'is away', back: 'is back', leave: 'left' } as const;

export type Figure = readonly [name: string, value: string];

/** The moment at which one tick was first computed. All are counts of ticks. */
export interface Column {
  readonly tick: number;
  readonly predicted: number;
  undone: number;
  stalled: number;
}

export class Chronicle {
  readonly columns: Column[] = [];
  /** Newest first. */
  readonly events: { readonly tick: number; readonly text: string }[] = [];
  /** The subject's own counts, as they are now. */
  readonly figures: () => readonly Figure[];
  #ticks: number;

  constructor(ticks: number, figures: () => readonly Figure[]) {
    this.#ticks = ticks;
    this.figures = figures;
  }

  /** Adds the ticks up to `ticks`, which were computed when those below `confirmedTicks` were certain. */
  reach(ticks: number, confirmedTicks: number): void {
    const { columns } = this;
    // After a resync or a change of host, the same ticks come again.
    while (columns.length > 0 && columns.at(-1)!.tick >= ticks) columns.pop();
    for (let tick = Math.max(this.#ticks, ticks - KEPT_TICKS); tick < ticks; tick++) {
      const column = { tick, predicted: Math.max(0, tick + 1 - confirmedTicks), undone: 0, stalled: 0 };
      if (columns.push(column) > KEPT_TICKS) columns.shift();
    }
    this.#ticks = ticks;
  }

  rolledBack(toTick: number, depth: number, text: string): void {
    const column = this.columns.at(-1);
    if (column) column.undone = Math.max(column.undone, depth);
    this.note(toTick, text);
  }

  stalled(ticks: number): void {
    const column = this.columns.at(-1);
    if (column) column.stalled += ticks;
  }

  note(tick: number, text: string): void {
    if (this.events.unshift({ tick, text }) > KEPT_EVENTS) this.events.pop();
  }

  /** Notes who comes and goes. Returns the functions that end this. */
  follow(play: Emitter<PlayEvents>, nameOf: (seat: number) => string): (() => void)[] {
    return Object.entries(SEAT_NEWS).map(([name, news]) =>
      play.on(name as keyof typeof SEAT_NEWS, ({ seat, tick }) => this.note(tick, `${nameOf(seat)} ${news}`)),
    );
  }
}
