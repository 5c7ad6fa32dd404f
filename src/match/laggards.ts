// Finding a player whose machine cannot keep up. Everyone else waits for it, and it waits for nobody.
import type { Message } from '../wire/hub-protocol.js';
import type { Notice } from './notices.js';
import type { Opponent } from './opponent.js';
import type { Table } from './table.js';

const SPELL_MS = 2000;
/** In fewer ticks than this, a few lost packets would look like a slow player. */
const MIN_SPELL_TICKS = 120;
/** After this many slow spells in a row, everyone is told, the slow peer leaves, or else it is made to. */
const SPELLS_TO_TELL = 2;
const SPELLS_TO_LEAVE = 5;
const SPELLS_TO_EXPEL = 8;
/** Shares of a spell spent waiting. */
const NEVER = 0.01;
const OFTEN = 0.05;
/** The share of a spell that a machine may lose by being late. One that loses more waits only for its own doing. */
const LATE = 0.1;
const RTT_STEP_MS = 8;

type Pace = Message<Notice, 'pace'>;

export class Laggards {
  /** Whether this peer has held the others up for too long. */
  isTooSlow = false;
  readonly #table: Table;
  readonly #slowSpells = new WeakMap<object, number>();
  readonly #told = new WeakMap<Opponent, Pace>();
  #spellStartMs: number | undefined;
  #waitedMs = 0;
  #lostMs = 0;

  constructor(table: Table) {
    this.#table = table;
  }

  update(nowMs: number, waitedMs: number, lostMs: number): void {
    this.#lostMs += lostMs;
    this.#waitedMs += waitedMs;
    const spellMs = nowMs - (this.#spellStartMs ??= nowMs);
    const { present, own, venue } = this.#table;
    if (spellMs < Math.max(SPELL_MS, MIN_SPELL_TICKS * venue.tickMs)) return;
    const share = this.#lostMs / spellMs > LATE ? 0 : this.#waitedMs / spellMs;
    const rttMs = Math.min(60_000, Math.round(Math.max(0, ...present.map(({ expectedTrip }) => expectedTrip.meanMs))));
    const pace: Pace = { type: 'pace', rttMs, waits: share < NEVER ? 'never' : share > OFTEN ? 'often' : 'seldom' };
    this.#spellStartMs = nowMs;
    this.#waitedMs = this.#lostMs = 0;
    for (const opponent of present) this.#tell(opponent, pace);

    const players = [{ stint: own, pace }, ...present];
    const crawls = players.some((player) => player.pace.waits === 'often');
    for (const player of players) {
      const { stint } = player;
      const spells = crawls && player.pace.waits === 'never' ? (this.#slowSpells.get(stint) ?? 0) + 1 : 0;
      this.#slowSpells.set(stint, spells);
      if (spells === SPELLS_TO_TELL) {
        for (const seat of stint.seats) venue.stage.announcer.raise('slow', { seat, tick: venue.stage.timeline.ticks });
      }
      if (stint === own) this.isTooSlow = spells >= SPELLS_TO_LEAVE;
      else if (spells >= SPELLS_TO_EXPEL) this.#table.expel(player as Opponent);
    }
  }

  #tell(opponent: Opponent, pace: Pace): void {
    const told = this.#told.get(opponent);
    const rttMatters = this.#table.venue.rules.sync === 'bucket';
    if (told?.waits === pace.waits && !(rttMatters && Math.abs(told.rttMs - pace.rttMs) > RTT_STEP_MS)) return;
    this.#told.set(opponent, pace);
    opponent.tell(pace);
  }
}
