// Noticing that another peer's state differs, and holding one inquiry at a time into why.
import { type Checkpoint, CHECKPOINT_TICKS } from './input-packet.js';
import { Inquiry, type Testimony } from './inquiry.js';
import type { Opponent } from './opponent.js';
import type { Table } from './table.js';

/** Lets everyone finish, and bounds the cost of a game that drifts apart all the time. */
const REST_TICKS = 120;

export class Desyncs {
  readonly #table: Table;
  /** Checkpoints from peers that have confirmed more than this one. */
  readonly #early = new Map<Opponent, Checkpoint>();
  /** Each may ask for the state once after an inquiry. */
  #mayAsk = new Set<Opponent>();
  #inquiry: Inquiry | undefined;
  #toldEnd = false;
  #sentTicks = 0;
  #lastSuspectTicks = -1;
  #restsUntilTicks = 0;

  constructor(table: Table) {
    this.#table = table;
  }

  /** Whether everyone's end has been compared with this peer's, and any difference named. */
  get isDone(): boolean {
    return this.#toldEnd && !this.#inquiry && this.#table.present.every(({ ending }) => ending?.checked);
  }

  /** The newest checkpoint, unless it has been taken or is in doubt. */
  takeCheckpoint(): Checkpoint | undefined {
    const { history } = this.#table.venue.stage.timeline;
    const ticks = history.ticks - (history.ticks % CHECKPOINT_TICKS);
    const hash = history.hashAt(ticks);
    if (ticks === this.#sentTicks || hash === undefined || this.#inquiry) return undefined;
    this.#sentTicks = ticks;
    return { ticks, hash };
  }

  compare(from: Opponent, checkpoint: Checkpoint): void {
    const { history } = this.#table.venue.stage.timeline;
    const { ticks, hash } = checkpoint;
    if (this.#inquiry || ticks < this.#restsUntilTicks) return;
    if (ticks <= history.ticks) {
      if ((history.hashAt(ticks) ?? hash) !== hash) this.#open(ticks);
    } else if (ticks < (this.#early.get(from)?.ticks ?? Infinity)) this.#early.set(from, checkpoint);
  }

  receive(from: Opponent, testimony: Testimony): void {
    if (testimony.type === 'hashes' && testimony.suspectTicks > this.#lastSuspectTicks) {
      this.#inquiry ??= this.#open(testimony.suspectTicks);
      this.#inquiry.suspectTicks = Math.max(this.#inquiry.suspectTicks, testimony.suspectTicks);
    }
    this.#inquiry?.receive(from, testimony);
  }

  sendState(to: Opponent): void {
    const { stage } = this.#table.venue;
    if (!this.#mayAsk.delete(to)) return;
    const { ticks, hash, snapshot } = stage.timeline.history.newest;
    const state = stage.pack(snapshot);
    if (state) to.tell({ type: 'state', ticks, hash, state });
  }

  /** May recompute, so the timeline must be advanced afterwards. */
  update(nowMs: number): void {
    const { confirmedTicks } = this.#table.venue.stage.timeline;
    for (const [from, checkpoint] of this.#early) {
      if (checkpoint.ticks > confirmedTicks && !from.gone) continue;
      this.#early.delete(from);
      if (!from.gone) this.compare(from, checkpoint);
    }
    this.#compareEnds();
    if (!this.#inquiry?.proceed(nowMs)) return;
    this.#lastSuspectTicks = Math.min(this.#inquiry.suspectTicks, confirmedTicks);
    this.#restsUntilTicks = confirmedTicks + REST_TICKS;
    this.#inquiry = undefined;
  }

  /** An end need not fall on a checkpoint, and it is where a difference matters most. */
  #compareEnds(): void {
    const { present, venue } = this.#table;
    const { ended, history } = venue.stage.timeline;
    if (ended && !this.#toldEnd) {
      this.#toldEnd = true;
      for (const opponent of present) opponent.tell({ type: 'ended', ticks: history.ticks, hash: history.newest.hash });
    }
    for (const { ending } of present) {
      if (ending === undefined || ending.checked || (ending.ticks > history.ticks && !ended)) continue;
      ending.checked = true;
      const hash = history.hashAt(ending.ticks);
      if (hash === undefined || this.#inquiry) continue;
      if (hash !== ending.hash) this.#open(ending.ticks);
      else if (!ended || ending.ticks < history.ticks)
        venue.stage.announcer.raise('desync', { tick: ending.ticks - 1, paths: ['end()'] });
    }
  }

  #open(suspectTicks: number): Inquiry {
    this.#early.clear();
    this.#mayAsk = new Set(this.#table.present);
    return (this.#inquiry = new Inquiry(this.#table, suspectTicks));
  }
}
