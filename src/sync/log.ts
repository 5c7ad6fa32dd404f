// The log of a match: every stint's inputs and commands, and the changes of seats that follow from them.
import type { InputSchema } from '../game/input.js';
import { type Command, NONE } from '../game/runner.js';
import { decode, list, struct, type ValueOf, varint } from '../wire/codec.js';
import { type Applicant, Entry, ENTRY_NAME, MAX_BUCKET_TICKS } from './entries.js';
import { Epochs, type Seats } from './epochs.js';
import { LOG_REACH_TICKS, MAX_LAG_TICKS } from './limits.js';
import { newStint, Stint, StintRecord } from './stint.js';

/** Each seat has a few at most, since old ones are forgotten. */
export const MAX_STINTS = 256;

const Buckets = struct({ fromTick: varint(), ticks: varint(MAX_BUCKET_TICKS) });
export type Buckets = ValueOf<typeof Buckets>;
export const FIRST_BUCKETS: Buckets = { fromTick: 0, ticks: 2 };

/** All that a log needs in order to go on from `tick`. */
export const LogRecord = struct({ tick: varint(), stints: list(StintRecord, MAX_STINTS), buckets: Buckets });
export type LogRecord = ValueOf<typeof LogRecord>;

/** Over a century of play, and far from where numbers stop counting. */
const MAX_TICK = 2 ** 40;

/** Whether an untrusted record could be of a real log. A stint in the far future would make `settle` count up to it. */
export function isSoundRecord({ tick, stints, buckets }: LogRecord, seatCount: number): boolean {
  const isSound = ({ seats, knownFrom, startTick, endTick }: StintRecord): boolean =>
    seats.length > 0 &&
    seats.every(({ seat }) => seat < seatCount) &&
    knownFrom <= Math.min(startTick, tick + 1) &&
    startTick <= knownFrom + MAX_LAG_TICKS &&
    (endTick === undefined || (endTick >= startTick && endTick <= tick));
  return tick < MAX_TICK && buckets.ticks > 0 && stints.every(isSound);
}

export interface SeatRules {
  readonly seatCount: number;
  readonly holdTicks: number;
  readonly lateJoin: boolean;
}

export type Vacancy = { seats: readonly number[]; resumes: boolean } | 'playing' | 'started' | 'full';

export class Log {
  readonly schema: InputSchema;
  /** In order of admission. Replaced, never changed. */
  stints: readonly Stint[];
  /** Everything is known of the ticks below this, as of the last `settle`. */
  completeTicks: number;
  readonly #rules: SeatRules;
  readonly #epochs: Epochs;
  #buckets: Buckets[];
  #forgottenTicks: number;

  constructor(schema: InputSchema, rules: SeatRules, { tick, stints, buckets }: LogRecord) {
    this.schema = schema;
    this.#rules = rules;
    this.stints = stints.map((record) => new Stint(record, schema, tick));
    this.completeTicks = this.#forgottenTicks = tick;
    this.#buckets = [buckets];
    this.#epochs = new Epochs(() => this.stints, rules.holdTicks);
  }

  stint(id: number): Stint | undefined {
    return this.stints.find((stint) => stint.id === id);
  }

  /** Past the complete ticks this is a guess: that no stint ends and none is admitted. */
  seatsAt(tick: number): Seats {
    return this.#epochs.at(tick);
  }

  /** The stint in the lowest seat that is present. */
  leaderAt(tick: number): Stint | undefined {
    return this.seatsAt(tick).holders.find((stint) => stint?.covers(tick));
  }

  bucketsAt(tick: number): Buckets {
    return this.#buckets.findLast(({ fromTick }) => fromTick <= tick) ?? this.#buckets[0]!;
  }

  /** The game's commands, as far as they are known. */
  commandsAt(tick: number): readonly Command[] {
    let commands: readonly Command[] = NONE;
    for (const stint of this.stints) {
      if (!stint.covers(tick) || tick >= stint.complete) continue;
      for (const log of stint.logs) {
        const own = log.commandsIn(tick, tick + 1);
        if (own.length > 0) commands = [...commands, ...own.filter(({ name }) => name !== ENTRY_NAME)];
      }
    }
    return commands.length > 1 ? [...commands].sort((a, b) => a.seat - b.seat) : commands;
  }

  /** Moves `completeTicks` as far as it can go, and applies the entries that it passes. */
  settle(): void {
    for (let tick = this.completeTicks; this.#isComplete(tick); this.completeTicks = ++tick) {
      for (const stint of this.stints) {
        if (!stint.covers(tick)) continue;
        for (const { name, data } of stint.logs[0]!.commandsIn(tick, tick + 1)) {
          if (name === ENTRY_NAME) this.#apply(decode(Entry, data), stint, tick);
        }
      }
    }
  }

  /** Ends a stint after its last complete tick. */
  end(stint: Stint): void {
    stint.dropIncomplete();
    // A founder who was never heard is in `setup`'s seats, and so must join before going away.
    if (stint.complete === 0) for (const log of stint.logs) log.append(this.schema.neutral);
    stint.endTick = stint.complete;
    this.#epochs.invalidate();
  }

  /** Where the applicant would sit, judged only by what is final at the first tick that is not complete. */
  vacancyFor({ peer, seatCount, wantedSeat }: Applicant): Vacancy {
    const tick = this.completeTicks;
    const open = this.stints.filter(({ endTick }) => tick < endTick);
    if (open.some((stint) => stint.peer === peer)) return 'playing';
    const { holders } = this.seatsAt(tick);
    const all = Array.from({ length: this.#rules.seatCount }, (_, seat) => seat);
    const held = all.filter((seat) => holders[seat]?.peer === peer);
    if (held.length > 0) return { seats: held, resumes: true };
    const free = all.filter((seat) => holders[seat] === undefined && !open.some(({ seats }) => seats.includes(seat)));
    if (free.length < seatCount || seatCount === 0) return 'full';
    if (!this.#rules.lateJoin) return 'started';
    const start = Math.max(0, Math.min(free.indexOf(wantedSeat), free.length - seatCount));
    return { seats: free.slice(start, start + seatCount), resumes: false };
  }

  /** Seats the applicant if there is room. The stint starts `leadTicks` after the first tick that is not complete. */
  admit(applicant: Applicant, leadTicks: number): Stint | undefined {
    const vacancy = this.vacancyFor(applicant);
    if (typeof vacancy === 'string' || this.stint(applicant.id) || this.stints.length >= MAX_STINTS) return undefined;
    const { visit } = applicant;
    const { seats, resumes } = vacancy;
    const knownFrom = this.completeTicks + 1;
    const holder = this.seatsAt(this.completeTicks).holders[seats[0]!];
    const commandsBefore =
      holder?.visit === visit
        ? holder.logs.reduce((sum, { last }) => sum + last.commandCount, holder.commandsBefore)
        : 0;
    const record = newStint(applicant, seats, {
      visit,
      commandsBefore,
      knownFrom,
      startTick: knownFrom + leadTicks,
      resumes,
    });
    const stint = new Stint(record, this.schema, 0);
    this.stints = [...this.stints, stint];
    this.#epochs.invalidate();
    return stint;
  }

  /** `tick` must be within reach of the confirmed one. */
  recordAt(tick: number): LogRecord {
    const stints = this.stints.filter(({ knownFrom }) => knownFrom <= tick).map((stint) => stint.recordAt(tick));
    return { tick, stints, buckets: this.bucketsAt(tick) };
  }

  /** Lets go of what lies out of reach behind the confirmed tick. */
  forget(confirmedTicks: number): void {
    const tick = confirmedTicks - LOG_REACH_TICKS;
    if (tick <= this.#forgottenTicks) return;
    this.#forgottenTicks = tick;
    let hasSpent = false;
    for (const stint of this.stints) {
      if (tick > stint.firstTick) for (const log of stint.logs) log.forgetCommandsBefore(Math.min(tick, stint.endTick));
      hasSpent ||= stint.endTick < tick;
    }
    while (this.#buckets.length > 1 && this.#buckets[1]!.fromTick <= tick) this.#buckets.shift();
    // A replay moves in blocks, and may never land on such a tick.
    const isDue = tick % 64 === 0 || this.stints.length > MAX_STINTS / 2;
    if (hasSpent && isDue) this.#forgetStints(tick);
  }

  #forgetStints(tick: number): void {
    const { holders } = this.seatsAt(tick - 1);
    // A seat that awaits a returning peer goes back to the earlier stint's hold if that peer never plays.
    const isAwaited = holders.some((holder) => holder !== undefined && holder.startTick >= tick);
    if (!isAwaited) this.stints = this.stints.filter((stint) => stint.endTick >= tick || holders.includes(stint));
  }

  #isComplete(tick: number): boolean {
    let goesOn = false;
    for (const stint of this.stints) {
      if (stint.covers(tick) && tick >= stint.complete) return false;
      goesOn ||= tick < stint.endTick;
    }
    return goesOn;
  }

  #apply(entry: Entry | undefined, author: Stint, tick: number): void {
    if (entry?.type === 'admit') this.admit(entry.applicant, entry.leadTicks);
    else if (entry?.type === 'leave') {
      author.leaves = true;
      this.#epochs.invalidate();
    } else if (entry?.type === 'bucket' && entry.ticks > 0 && this.leaderAt(tick) === author) {
      this.#buckets = [
        ...this.#buckets.filter(({ fromTick }) => fromTick <= tick),
        { fromTick: tick + 1, ticks: entry.ticks },
      ];
    }
  }
}
