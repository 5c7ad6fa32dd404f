// A predictor that learns one player's habits in one input field: how long a button is held, and what follows what.
//
// It remembers recent runs of equal values. A *precedent* is an earlier run of the present value that lasted at least
// as long as the present one has. Each votes for what came next in its day, and weighs more the more alike the runs
// before it were. Values are only ever compared for equality, so masks, booleans, sticks and floats are all the same.
//
// Two guards keep it from doing worse than repeating: a change must win the vote by more than chance would, and the
// changes that it proposed so far ahead must lately have been right at least as often as repeating was.
import type { CreatePredictor, Predictor } from './predictor.js';

// Several minutes of buttons, or a minute or two of a stick.
const MAX_RUNS = 2048;
// Bounds the time of a guess. Shares among this many votes are good to a few percent.
const MAX_PRECEDENTS = 128;
// A combo is a press, a release and a press. Longer contexts seldom recur.
const CONTEXT_RUNS = 3;
// How much more a precedent weighs for each run before it that is just like the present's.
const LIKENESS_WEIGHT = 4;
// Half a second at 60 Hz. Further ahead a player has seen new things and reacted to them.
const MAX_TICKS_AHEAD = 32;
// So that a record, good or bad, is outlived after this many guesses that go the other way.
const MAX_CREDIT = 16;

interface Run {
  readonly value: number;
  ticks: number;
  /** The number of the last run before it with the same value, or -1. */
  readonly earlier: number;
}

interface Precedent {
  readonly run: number;
  readonly ticks: number;
  readonly weight: number;
}

interface Votes {
  readonly value: number;
  sum: number;
  sumOfSquares: number;
}

/** A guess that differs from repeating, to be scored when its tick is known. */
interface Bet {
  readonly ticksAhead: number;
  readonly guess: number;
  readonly repeat: number;
}

/** Learns during play, from nothing, in bounded memory. It repeats the last value wherever it knows no better. */
export const learnHabits: CreatePredictor = () => new Habits();

class Habits implements Predictor {
  readonly #history = new History();
  #ticks = 0;
  /** By the tick that settles them. */
  readonly #bets = new Map<number, Bet[]>();
  /** For each distance ahead, bets won less bets that repeating won. */
  readonly #credit = new Int8Array(MAX_TICKS_AHEAD + 1);

  observe(value: number): void {
    this.#history.add(value);
    const bets = this.#bets.get(++this.#ticks);
    if (bets === undefined) return;
    this.#bets.delete(this.#ticks);
    for (const { ticksAhead, guess, repeat } of bets) {
      const credit = this.#credit[ticksAhead]! + Number(value === guess) - Number(value === repeat);
      this.#credit[ticksAhead] = Math.max(-MAX_CREDIT, Math.min(MAX_CREDIT, credit));
    }
  }

  predict(ticksAhead: number): number {
    const repeat = this.#history.lastValue;
    if (!(ticksAhead >= 1 && ticksAhead <= MAX_TICKS_AHEAD)) return repeat;
    const guess = this.#history.vote(ticksAhead);
    if (guess === repeat) return repeat;
    // A bet is scored even when it is not followed, or lost credit could never be earned back.
    const bets = this.#bets.get(this.#ticks + ticksAhead) ?? [];
    if (!bets.some((bet) => bet.ticksAhead === ticksAhead)) bets.push({ ticksAhead, guess, repeat });
    this.#bets.set(this.#ticks + ticksAhead, bets);
    return this.#credit[ticksAhead]! >= 0 ? guess : repeat;
  }
}

class History {
  /** A ring. Runs are numbered from 0 for ever. */
  readonly #runs: Run[] = [];
  readonly #latestByValue = new Map<number, number>();
  #present = -1;
  /** Found when first needed in a run. */
  #precedents: Precedent[] | undefined;

  get lastValue(): number {
    return this.#present < 0 ? 0 : this.#run(this.#present).value;
  }

  add(value: number): void {
    if (this.#present >= 0 && value === this.lastValue) {
      this.#run(this.#present).ticks++;
      return;
    }
    const number = ++this.#present;
    const forgotten = this.#runs[number % MAX_RUNS];
    if (forgotten !== undefined && this.#latestByValue.get(forgotten.value) === number - MAX_RUNS) {
      this.#latestByValue.delete(forgotten.value);
    }
    this.#runs[number % MAX_RUNS] = { value, ticks: 1, earlier: this.#latestByValue.get(value) ?? -1 };
    this.#latestByValue.set(value, number);
    this.#precedents = undefined;
  }

  /** The value that beats the present one by the most, after a standard error is taken off its lead. */
  vote(ticksAhead: number): number {
    if (this.#present < 0) return this.lastValue;
    const present = this.#run(this.#present);
    const stay: Votes = { value: present.value, sum: 0, sumOfSquares: 0 };
    const tally = [stay];
    for (const { run, ticks, weight } of (this.#precedents ??= this.#findPrecedents())) {
      if (ticks < present.ticks) continue;
      const offset = present.ticks + ticksAhead;
      const value = offset <= ticks ? present.value : this.#valueAt(run, offset);
      if (value === undefined) continue;
      let votes = value === present.value ? stay : tally.find((other) => other.value === value);
      if (votes === undefined) tally.push((votes = { value, sum: 0, sumOfSquares: 0 }));
      votes.sum += weight;
      votes.sumOfSquares += weight * weight;
    }
    let winner = stay;
    let bestLead = 0;
    for (const votes of tally) {
      const lead = votes.sum - stay.sum - Math.sqrt(votes.sumOfSquares + stay.sumOfSquares);
      if (lead > bestLead) [winner, bestLead] = [votes, lead];
    }
    return winner.value;
  }

  #findPrecedents(): Precedent[] {
    const precedents: Precedent[] = [];
    let run = this.#run(this.#present).earlier;
    for (; this.#remembers(run) && precedents.length < MAX_PRECEDENTS; run = this.#run(run).earlier) {
      precedents.push({ run, ticks: this.#run(run).ticks, weight: this.#likeness(run) });
    }
    return precedents;
  }

  #likeness(run: number): number {
    let weight = 1;
    for (let back = 1; back <= CONTEXT_RUNS && this.#remembers(run - back); back++) {
      const then = this.#run(run - back);
      const now = this.#run(this.#present - back);
      if (then.value !== now.value) break;
      // People time things to within a share of their length, so lengths are compared as a ratio.
      weight *= 1 + (LIKENESS_WEIGHT * Math.min(then.ticks, now.ticks)) / Math.max(then.ticks, now.ticks);
    }
    return weight;
  }

  /** The value at the `offset`th tick from the start of a run, or undefined if that is still to come. */
  #valueAt(run: number, offset: number): number | undefined {
    for (; run <= this.#present; run++) {
      const { value, ticks } = this.#run(run);
      if (offset <= ticks) return value;
      offset -= ticks;
    }
    return undefined;
  }

  #remembers(run: number): boolean {
    return run >= 0 && run > this.#present - MAX_RUNS;
  }

  #run(number: number): Run {
    return this.#runs[number % MAX_RUNS]!;
  }
}
