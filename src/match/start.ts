// Choosing the moment of the first tick, so that all founders begin together.
import type { Table } from './table.js';

/** How long to wait for direct paths. The match can begin on the relay, and moves over when one opens. */
const DIAL_PATIENCE_MS = 2500;

export class StartingLine {
  readonly #table: Table;
  readonly #patienceEndsMs: number;
  #readyAtMs: number | undefined;

  constructor(table: Table, nowMs: number) {
    this.#table = table;
    this.#patienceEndsMs = nowMs + DIAL_PATIENCE_MS;
  }

  /** Undefined until everyone is ready. Then it is the time by which everyone will have heard so. */
  startMs(nowMs: number): number | undefined {
    const founders = this.#table.present.filter(({ stint }) => stint.knownFrom === 0);
    const rttMs = Math.min(60_000, Math.max(0, ...founders.map(({ expectedTrip }) => expectedTrip.meanMs)));
    if (this.#readyAtMs === undefined) {
      if (nowMs < this.#patienceEndsMs && !founders.every(({ connection }) => connection.settled)) return undefined;
      this.#readyAtMs = nowMs;
      for (const founder of founders) founder.tell({ type: 'ready', rttMs: Math.round(rttMs) });
    }
    const lastReadyMs = Math.max(this.#readyAtMs, ...founders.map(({ readyAtMs }) => readyAtMs ?? Infinity));
    return lastReadyMs < Infinity ? lastReadyMs + rttMs / 2 : undefined;
  }
}
