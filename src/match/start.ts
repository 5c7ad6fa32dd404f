// Choosing the moment of the first tick, so that all players begin together.
import type { Exchange } from './exchange.js';

/** How long to wait for direct paths. The match can begin on the relay, and moves over when one opens. */
const DIAL_PATIENCE_MS = 2500;

export class StartingLine {
  readonly #exchange: Exchange;
  readonly #patienceEndsMs: number;
  #readyAtMs: number | undefined;

  constructor(exchange: Exchange, nowMs: number) {
    this.#exchange = exchange;
    this.#patienceEndsMs = nowMs + DIAL_PATIENCE_MS;
  }

  /** Undefined until everyone is ready. Then it is the time by which everyone will have heard so. */
  startMs(nowMs: number): number | undefined {
    const { present, slowestRttMs } = this.#exchange;
    if (this.#readyAtMs === undefined) {
      if (nowMs < this.#patienceEndsMs && !present.every(({ connection }) => connection.settled)) return undefined;
      this.#readyAtMs = nowMs;
      for (const opponent of present) opponent.tell({ type: 'ready' });
    }
    const lastReadyMs = Math.max(this.#readyAtMs, ...present.map(({ readyAtMs }) => readyAtMs ?? Infinity));
    return lastReadyMs < Infinity ? lastReadyMs + slowestRttMs / 2 : undefined;
  }
}
