// Agreeing on the last tick of a stint that has gone, with no leader and no hub.
//
// Whoever gives up on a stint stops listening to it, and reports to the rest all that it has of it. Whoever gets a
// report does the same. When everyone who is left has reported it, all hold the longest log that any of them had, and
// nobody can come by a longer one: that is where the stint ends. If another goes meanwhile, all report again. Reports
// also cover the stints that ended lately, so one peer's decision reaches those who missed it.
//
// A newcomer could spoil this, since some may decide without knowing of it. So everyone greets a newcomer with a
// report, and a newcomer that sees anyone go before all have greeted it starts over, having told nothing.
import { MAX_LAG_TICKS } from '../sync/limits.js';
import { MAX_STINTS } from '../sync/log.js';
import type { Stint } from '../sync/stint.js';
import { absorbTail, type Tail, tailOf } from '../sync/tail.js';
import type { Message } from '../wire/hub-protocol.js';
import type { Notice } from './notices.js';
import type { Opponent } from './opponent.js';
import type { Table } from './table.js';

type Word = Message<Notice, 'tail' | 'report'>;

interface Witness {
  greeted: boolean;
  reported: readonly number[];
  /** What names a stint that this peer's log has not admitted yet. */
  early: Word[];
}

export class Departures {
  readonly #table: Table;
  readonly #witnesses = new WeakMap<Opponent, Witness>();
  /** Gone, and not yet ended. */
  #unsettled: Stint[] = [];
  /** Tails of stints that are still here. Nobody speaks for those, so they count only once their stint is gone. */
  readonly #hearsay = new WeakMap<Stint, Map<Opponent, Tail>>();

  constructor(table: Table) {
    this.#table = table;
  }

  /** Those whose report is needed to settle a departure. */
  get awaited(): Opponent[] {
    if (this.#unsettled.length === 0) return [];
    return this.#table.present.filter((opponent) => {
      const { reported, early } = this.#witness(opponent);
      return early.length > 0 || !this.#unsettled.every(({ id }) => reported.includes(id));
    });
  }

  /** Whether everyone who was in play before this peer knows that it is. */
  get isGreeted(): boolean {
    const { own, present, venue } = this.#table;
    const { stints } = venue.stage.log;
    const isEarlier = ({ stint }: Opponent): boolean => stints.indexOf(stint) < stints.indexOf(own);
    return own.knownFrom === 0 || present.every((opponent) => !isEarlier(opponent) || this.#witness(opponent).greeted);
  }

  greet(opponent: Opponent): void {
    this.#report(opponent, this.#lately, this.#lately);
  }

  giveUpOn(leavers: readonly Opponent[]): void {
    const { present } = this.#table;
    const fresh = present.filter((opponent) => leavers.includes(opponent));
    if (fresh.length > 0) {
      if (!this.isGreeted) return this.#table.startOver();
      const doubted: Opponent[] = [];
      for (const { stint } of fresh) {
        stint.dropIncomplete();
        for (const [from, tail] of this.#hearsay.get(stint) ?? []) if (!this.#absorb(stint, tail)) doubted.push(from);
        this.#hearsay.delete(stint);
      }
      this.#unsettled.push(...fresh.map(({ stint }) => stint));
      const gone = this.#lately;
      for (const opponent of present) this.#report(opponent, gone, fresh.includes(opponent) ? [] : gone);
      for (const opponent of fresh) opponent.part();
      this.giveUpOn(doubted);
    }
    this.#settle();
  }

  /** With `handsOn`, the others get every stint's tail, which they may need to reach an end that this peer has seen. */
  leave(handsOn: boolean): void {
    const { own, present } = this.#table;
    const trusted = handsOn && this.isGreeted;
    const gone = trusted ? [own, ...this.#lately] : [own];
    for (const opponent of present) {
      const others = trusted ? present.filter((other) => other !== opponent).map(({ stint }) => stint) : [];
      this.#report(opponent, gone, [...gone, ...others]);
    }
    for (const opponent of present) opponent.part();
  }

  receive(from: Opponent, word: Word): void {
    const witness = this.#witness(from);
    if (witness.early.length >= MAX_STINTS) return this.giveUpOn([from]);
    if (word.type === 'tail' ? !this.#takeTail(from, word) : !this.#takeReport(from, word)) witness.early.push(word);
    this.#settle();
  }

  /** Must be called when the log has admitted a stint, and that has been greeted. */
  admitted(): void {
    for (const opponent of this.#table.present) {
      for (const word of this.#witness(opponent).early.splice(0)) if (!opponent.gone) this.receive(opponent, word);
    }
  }

  /** Gone stints that some peer may not have ended yet. */
  get #lately(): Stint[] {
    const { log, timeline } = this.#table.venue.stage;
    const isRecent = ({ ended, endTick }: Stint): boolean => ended && endTick > timeline.confirmedTicks - MAX_LAG_TICKS;
    return log.stints.filter((stint) => isRecent(stint) || this.#unsettled.includes(stint));
  }

  #witness(opponent: Opponent): Witness {
    const witness = this.#witnesses.get(opponent) ?? { greeted: false, reported: [], early: [] };
    this.#witnesses.set(opponent, witness);
    return witness;
  }

  #report(to: Opponent, gone: readonly Stint[], handedOn: readonly Stint[]): void {
    const { log, timeline } = this.#table.venue.stage;
    for (const stint of handedOn) {
      const from = Math.min(timeline.confirmedTicks, stint.complete) - MAX_LAG_TICKS;
      to.tell({ type: 'tail', tail: tailOf(log, stint, from, Infinity) });
    }
    to.tell({ type: 'report', gone: gone.map(({ id }) => id) });
  }

  /** Returns false if it must wait. */
  #takeTail(from: Opponent, { tail }: Message<Word, 'tail'>): boolean {
    const stint = this.#table.venue.stage.log.stint(tail.stint);
    if (stint === undefined) return false;
    if (stint.ended || this.#unsettled.includes(stint)) {
      if (!this.#absorb(stint, tail)) this.giveUpOn([from]);
    } else this.#hearsay.set(stint, (this.#hearsay.get(stint) ?? new Map<Opponent, Tail>()).set(from, tail));
    return true;
  }

  /** Two peers that end a stint at different ticks are on different timelines, and must part in order to merge. */
  #absorb(stint: Stint, tail: Tail): boolean {
    const { log, timeline } = this.#table.venue.stage;
    return (
      absorbTail(log, stint, tail, timeline.confirmedTicks) && (!tail.ends || stint.complete === tail.from + tail.count)
    );
  }

  /** Returns false if part of it must wait. */
  #takeReport(from: Opponent, { gone }: Message<Word, 'report'>): boolean {
    const { own, present, venue } = this.#table;
    // One who has given up on this peer may be deaf to everyone, so its word on the others counts for nothing.
    const leavers = gone.includes(own.id) ? [from] : present.filter(({ stint }) => gone.includes(stint.id));
    const witness = this.#witness(from);
    witness.reported = [...new Set([...gone, ...witness.reported])].slice(0, MAX_STINTS);
    this.giveUpOn(leavers);
    witness.greeted = true;
    return gone.every((id) => venue.stage.log.stint(id));
  }

  #settle(): void {
    if (this.#unsettled.length === 0 || this.awaited.length > 0) return;
    for (const stint of this.#unsettled) this.#table.venue.stage.log.end(stint);
    this.#unsettled = [];
  }
}
