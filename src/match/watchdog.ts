// Giving up on opponents who have gone silent, or who are heard but hold everyone up.
import type { Exchange } from './exchange.js';
import { MAX_UNACKED_TICKS } from './limits.js';
import type { Opponent } from './opponent.js';

/** With two round trips more, this lets a link fall back to the relay first, and keeps a crash's pause under 1.5 s. */
const SILENCE_MS = 900;
/** Long enough for those whom the obstructor itself waits for to be dropped first. */
const OBSTRUCTION_MS = 6000;
/** Nobody comes back to a ranked match, so it waits this much longer. A link lasts 15 s of silence. */
const RANKED_PATIENCE_MS = 9000;

export class Watchdog {
  readonly #exchange: Exchange;
  #flowedAtMs: number;

  constructor(exchange: Exchange, nowMs: number) {
    this.#exchange = exchange;
    // Getting under way takes its time.
    this.#flowedAtMs = nowMs + OBSTRUCTION_MS;
  }

  /** This machine slept, so the silence was its own. */
  excuse(sleptMs: number, nowMs: number): void {
    this.#flowedAtMs += sleptMs;
    for (const opponent of this.#exchange.present) {
      opponent.lastHeardMs = Math.max(opponent.lastHeardMs, Math.min(nowMs, opponent.lastHeardMs + sleptMs));
    }
  }

  /** Everyone has been heard, so a silence from now on is one like any other. */
  endPatience(nowMs: number): void {
    for (const opponent of this.#exchange.present) opponent.lastHeardMs = Math.min(opponent.lastHeardMs, nowMs);
  }

  /** `packetMs` is the longest time between two packets that means nothing. */
  check(nowMs: number, isFlowing: boolean, packetMs: number): void {
    const exchange = this.#exchange;
    const slackMs = packetMs + (exchange.venue.rules.ranked ? RANKED_PATIENCE_MS : 0);
    if (isFlowing) this.#flowedAtMs = nowMs;
    const silence = ({ lastHeardMs, rttMs }: Opponent): number =>
      (nowMs - lastHeardMs) / (SILENCE_MS + 2 * Math.min(rttMs, SILENCE_MS) + slackMs);
    if (exchange.present.some((opponent) => silence(opponent) > 1)) {
      // If this peer is the one cut off, it must give up on all at once, and not tell some that the others are gone.
      exchange.giveUpOn(exchange.present.filter((opponent) => silence(opponent) > 1 / 2));
    } else if (nowMs - this.#flowedAtMs > OBSTRUCTION_MS + slackMs) {
      this.#flowedAtMs = nowMs;
      const { awaited } = exchange.departures;
      const holdsUp = ({ stint, ackedTicks }: Opponent): boolean =>
        stint.complete <= exchange.venue.stage.log.completeTicks ||
        exchange.own.received - ackedTicks >= MAX_UNACKED_TICKS / 2;
      if (awaited.length > 0 || exchange.own.received === exchange.own.startTick) {
        exchange.giveUpOn(
          awaited.length > 0 ? awaited : exchange.present.filter(({ readyAtMs }) => readyAtMs === undefined),
        );
      } else for (const opponent of exchange.present.filter(holdsUp)) exchange.expel(opponent);
    }
  }
}
