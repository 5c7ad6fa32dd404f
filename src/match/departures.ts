// Agreeing on the last tick of a seat that has gone, with no leader and no hub.
//
// Whoever gives up on a seat stops listening to it, and reports to the rest all that it has of that seat. Whoever gets
// a report does the same. When everyone who is left has reported the same seats, all hold the longest log that any of
// them had, and nobody can come by a longer one: that is where the seat ends. If another goes meanwhile, the set grows
// and all report again. Reports cover every seat that ever went, so one peer's decision reaches those who missed it.
import type { Log } from '../sync/log.js';
import { readInputs, writeInputs } from '../sync/input-coding.js';
import type { SeatLog } from '../sync/seat-log.js';
import { BitReader, BitWriter } from '../wire/bits.js';
import type { Message } from '../wire/hub-protocol.js';
import type { Notice, Tail } from './messages.js';
import type { Opponent } from './opponent.js';

export interface Table {
  readonly log: Log;
  readonly own: SeatLog;
  readonly opponents: readonly Opponent[];
  readonly confirmedTicks: number;
  /** Whether the log has room for inputs up to this tick. */
  hasRoomFor(tick: number): boolean;
}

export class Departures {
  readonly #table: Table;
  /** How many gone seats each opponent last reported. Its set is always part of this peer's, so the size tells. */
  readonly #reported = new Map<Opponent, number>();

  constructor(table: Table) {
    this.#table = table;
  }

  /** Those whose report is needed to settle a departure. */
  get awaited(): Opponent[] {
    const { opponents } = this.#table;
    const gone = opponents.filter((opponent) => opponent.gone);
    if (gone.every(({ log }) => log.endTick < Infinity)) return [];
    return opponents.filter((opponent) => !opponent.gone && this.#reported.get(opponent) !== gone.length);
  }

  giveUpOn(leavers: readonly Opponent[]): void {
    const { opponents, log } = this.#table;
    const listening = opponents.filter((opponent) => !opponent.gone);
    const fresh = listening.filter((opponent) => leavers.includes(opponent));
    if (fresh.length > 0) {
      for (const opponent of fresh) opponent.log.dropIncomplete();
      const gone = opponents.filter((opponent) => opponent.gone || fresh.includes(opponent)).map(({ log }) => log);
      for (const opponent of listening) this.#report(opponent, gone, fresh.includes(opponent) ? [] : gone);
      for (const opponent of fresh) opponent.part();
    }
    if (this.awaited.length > 0) return;
    for (const opponent of opponents) if (opponent.gone && opponent.log.endTick === Infinity) log.end(opponent.log);
  }

  /** Hands on every seat's log, since the others may need it to reach an end that this peer has seen. */
  leave(): void {
    const { opponents, own, log } = this.#table;
    const gone = [own, ...opponents.filter((opponent) => opponent.gone).map(({ log }) => log)];
    for (const opponent of opponents.filter((opponent) => !opponent.gone)) {
      this.#report(
        opponent,
        gone,
        log.seats.filter((seat) => seat !== opponent.log),
      );
      opponent.part();
    }
  }

  /** Returns false for a report that makes no sense. */
  receive(from: Opponent, { gone, tails }: Message<Notice, 'report'>): boolean {
    const { opponents, own } = this.#table;
    // One who has given up on this peer may be deaf to everyone, so its word on the others counts for nothing.
    if (gone.includes(own.seat)) {
      this.giveUpOn([from]);
      return true;
    }
    const wellFormed = tails.every((tail) => this.#merge(tail));
    const leavers = wellFormed ? opponents.filter(({ seat }) => gone.includes(seat)) : [from];
    this.#reported.set(from, leavers.length);
    this.giveUpOn(leavers);
    return wellFormed;
  }

  #report(to: Opponent, gone: readonly SeatLog[], handedOn: readonly SeatLog[]): void {
    const { log, own, confirmedTicks } = this.#table;
    const tails = handedOn.map((seat): Tail => {
      const from = log.retainedFrom(seat, confirmedTicks);
      // This peer's own commands went down the same lane long ago.
      const lastCommand = seat === own ? 0 : seat.at(seat.complete - 1).commandCount;
      for (let index = seat.at(from - 1).commandCount; index < lastCommand; index++) {
        to.tell({ type: 'command', index, ...seat.command(index) });
      }
      const writer = new BitWriter();
      writeInputs(writer, log.schema, seat, from, seat.complete, log.schema.neutral);
      return { seat: seat.seat, from, count: seat.complete - from, inputs: writer.finish() };
    });
    to.tell({ type: 'report', gone: gone.map(({ seat }) => seat), tails });
  }

  #merge({ seat, from, count, inputs }: Tail): boolean {
    const { log, own } = this.#table;
    const known = log.of(seat);
    if (known === undefined || known === own) return false;
    if (known.endTick < Infinity || from + count <= known.received) return true;
    if (from > known.received || !this.#table.hasRoomFor(from + count)) return false;
    const reader = new BitReader(inputs);
    const fresh = readInputs(reader, log.schema, log.schema.neutral, count, known.received - from);
    if (!reader.finish() || fresh[0]!.commandCount < known.at(known.received - 1).commandCount) return false;
    for (const input of fresh) known.append(input);
    return true;
  }
}
