// One inquiry into a desync, held by all players while play goes on.
//
// 1. Each sends its hashes, and so all learn the first tick that differs.
// 2. Each sends its state at that tick, recomputes from an earlier one, and votes with the hash that this gives.
// 3. Each names the paths. Recomputing has cured a passing fault; whoever is still outvoted takes the majority's state.
import { differingPaths } from '../game/diff.js';
import type { Snapshot } from '../game/state.js';
import { type DesyncRecord, recordDesync } from '../sync/desync-report.js';
import { LOG_REACH_TICKS } from '../sync/limits.js';
import type { Stint } from '../sync/stint.js';
import type { Message } from '../wire/hub-protocol.js';
import { MAX_PATHS, type Notice } from './notices.js';
import type { Opponent } from './opponent.js';
import type { Table } from './table.js';

type Hashes = Message<Notice, 'hashes'>;
type Evidence = Message<Notice, 'evidence'>;
export type Testimony = Hashes | Evidence | Message<Notice, 'state'>;

/** For each step. Whoever has not answered by then is left out. */
const PATIENCE_MS = 5000;

interface Witness {
  readonly stint: Stint;
  /** Undefined for this peer. */
  readonly opponent: Opponent | undefined;
  hashes?: Hashes;
  evidence?: Evidence;
  state?: Message<Notice, 'state'>;
}

const hashOf = ({ hashes }: Witness, ticks: number): number | undefined => hashes?.hashes[ticks - hashes.firstTicks];

export class Inquiry {
  suspectTicks: number;
  readonly #table: Table;
  readonly #self: Witness;
  readonly #witnesses: Witness[];
  #record: DesyncRecord | undefined;
  #donor: Witness | undefined;
  #deadlineMs = Infinity;

  constructor(table: Table, suspectTicks: number) {
    this.#table = table;
    this.suspectTicks = suspectTicks;
    this.#self = { stint: table.own, opponent: undefined };
    const everyone = [this.#self, ...table.present.map((opponent) => ({ stint: opponent.stint, opponent }))];
    this.#witnesses = everyone.sort((a, b) => a.stint.seats[0]! - b.stint.seats[0]!);
  }

  receive(from: Opponent, testimony: Testimony): void {
    const witness = this.#witnesses.find(({ opponent }) => opponent === from);
    if (witness === undefined) return;
    if (testimony.type === 'hashes') witness.hashes ??= testimony;
    else if (testimony.type === 'evidence') witness.evidence ??= testimony;
    else if (witness === this.#donor) witness.state ??= testimony;
  }

  /** Returns true when it is over. */
  proceed(nowMs: number): boolean {
    const { confirmedTicks } = this.#table.venue.stage.timeline;
    const self = this.#self;
    const awaits = (step: 'hashes' | 'evidence' | 'state', among = this.#witnesses): boolean =>
      nowMs < this.#deadlineMs && among.some((witness) => witness[step] === undefined && !witness.opponent?.gone);
    if (this.#deadlineMs === Infinity) this.#deadlineMs = nowMs + PATIENCE_MS;

    if (this.#donor) {
      const { state } = this.#donor;
      if (state ? state.ticks > confirmedTicks && nowMs < this.#deadlineMs : awaits('state', [this.#donor]))
        return false;
      if (state) this.#takeState(state);
      return true;
    }
    if (self.hashes === undefined) {
      if (confirmedTicks < this.suspectTicks) return nowMs >= this.#deadlineMs;
      self.hashes = this.#broadcast(this.#hashes());
    } else if (self.evidence === undefined) {
      if (awaits('hashes')) return false;
      const tick = this.#firstDifferingTick();
      if (tick === undefined) return true;
      self.evidence = this.#broadcast(this.#recompute(tick));
    } else {
      if (awaits('evidence')) return false;
      this.#announce(self.evidence);
      this.#donor = this.#outvoter(self.evidence);
      if (this.#donor === undefined) return true;
      this.#donor.opponent!.tell({ type: 'wantState' });
    }
    this.#deadlineMs = nowMs + PATIENCE_MS;
    return false;
  }

  #broadcast<Word extends Notice>(notice: Word): Word {
    for (const opponent of this.#table.present) opponent.tell(notice);
    return notice;
  }

  #hashes(): Hashes {
    const { history } = this.#table.venue.stage.timeline;
    const firstTicks = Math.max(history.firstTicks, history.ticks - LOG_REACH_TICKS);
    const hashes = Array.from({ length: history.ticks + 1 - firstTicks }, (_, offset) =>
      history.hashAt(firstTicks + offset)!,
    );
    return { type: 'hashes', suspectTicks: this.suspectTicks, firstTicks, hashes };
  }

  #firstDifferingTick(): number | undefined {
    const { firstTicks, hashes } = this.#self.hashes!;
    const offset = hashes.findIndex((_, offset) => {
      return new Set(this.#witnesses.flatMap((witness) => hashOf(witness, firstTicks + offset) ?? [])).size > 1;
    });
    // Hashes that differ before the first tick come from `setup`.
    return offset < 0 ? undefined : Math.max(0, firstTicks + offset - 1);
  }

  #recompute(tick: number): Evidence {
    const { stage } = this.#table.venue;
    const { timeline, runner, log } = stage;
    const { history } = timeline;
    const { state } = runner;
    const encoded = (snapshot: Snapshot | undefined): Uint8Array | undefined => snapshot && stage.pack(snapshot);
    const anchor = history.anchorBefore(tick);
    const latest = history.newest;
    let stateThen = encoded(history.stateAt(tick + 1));
    const isOriginal = stateThen !== undefined;
    this.#record = recordDesync(stage, anchor, tick);
    const latestBytes = isOriginal ? undefined : encoded(latest.snapshot);
    timeline.recomputeFrom(anchor, (ticks, snapshot) => {
      if (ticks === tick + 1) stateThen ??= encoded(snapshot);
    });
    // Where the state of that tick is gone and the fault did not come again, its traces are in the latest state.
    const paths = latestBytes ? differingPaths(state, state.decode(latestBytes)!, history.newest.snapshot) : [];
    // Another's hashes can point to a tick that the log has forgotten by now.
    const isInReach = tick >= history.ticks - LOG_REACH_TICKS;
    const inputs = log.stints.filter((stint) => isInReach && stint.covers(tick) && tick >= stint.firstTick);
    const commonTicks = Math.min(
      ...this.#witnesses.map(({ hashes }) => (hashes ? hashes.firstTicks + hashes.hashes.length - 1 : Infinity)),
    );
    return {
      type: 'evidence',
      tick,
      state: stateThen ?? new Uint8Array(),
      inputs: inputs.map((stint) => ({ stint: stint.id, digest: stint.digestAt(tick) >>> 0 })),
      paths,
      vote: history.hashAt(commonTicks),
    };
  }

  #announce(own: Evidence): void {
    const { venue, present } = this.#table;
    const { state } = venue.stage.runner;
    const { tick } = own;
    const heard = this.#witnesses.filter(({ evidence }) => evidence?.tick === tick);
    const mine = state.decode(own.state);
    const paths = new Set<string>();
    let otherSeat: number | undefined;
    for (const { evidence, stint: witness } of heard) {
      for (const { stint, digest } of evidence!.inputs) {
        if ((own.inputs.find((each) => each.stint === stint)?.digest ?? digest) === digest) continue;
        paths.add(`inputs[${venue.stage.log.stint(stint)?.seats[0] ?? ''}]`);
        // It has told different things to different players, or the witness lies. Unsigned inputs cannot show which.
        for (const opponent of present) if (opponent.stint.id === stint) this.#table.expel(opponent);
      }
      const theirs = mine && evidence !== own ? state.decode(evidence!.state) : undefined;
      const differing = theirs ? differingPaths(state, mine!, theirs) : [];
      for (const path of [...differing, ...evidence!.paths]) paths.add(path);
      if (differing.length > 0 && this.#record) [this.#record.theirs, otherSeat] = [evidence!.state, witness.seats[0]];
    }
    const named = [...paths].slice(0, MAX_PATHS);
    if (this.#record) venue.lastDesync = { ...this.#record, mine: own.state, paths: named, otherSeat };
    venue.stage.announcer.raise('desync', { tick, paths: named });
  }

  /** Whose state this peer must take, if anyone's. */
  #outvoter(own: Evidence): Witness | undefined {
    const heard = this.#witnesses.filter(({ evidence }) => evidence?.tick === own.tick);
    // The witnesses are in order of seat, so a tie goes to the lowest.
    const voters = heard.filter(({ evidence, opponent }) => evidence!.vote !== undefined && !opponent?.gone);
    const support = ({ evidence }: Witness): number =>
      voters.filter((other) => other.evidence!.vote === evidence!.vote).length;
    const winner = voters.reduce<Witness | undefined>(
      (best, each) => (best && support(best) >= support(each) ? best : each),
      undefined,
    );
    const { stage, rules } = this.#table.venue;
    const isFinal = stage.timeline.ended || rules.ranked;
    if (isFinal || winner === undefined || own.vote === undefined || winner.evidence!.vote === own.vote)
      return undefined;
    const seated = ({ inputs }: Evidence): string => inputs.map(({ stint }) => stint).join();
    // No state can mend a log that seats other players.
    if (seated(own) === seated(winner.evidence!) || own.inputs.length === 0) return winner;
    this.#table.startOver();
    return undefined;
  }

  #takeState({ ticks, hash, state }: Message<Notice, 'state'>): void {
    const { timeline, runner, log } = this.#table.venue.stage;
    const isInReach = ticks <= timeline.confirmedTicks && ticks > timeline.confirmedTicks - LOG_REACH_TICKS;
    const isInLog = log.stints.every(({ firstTick, startTick }) => firstTick === startTick || firstTick <= ticks);
    const snapshot = isInReach && isInLog ? runner.state.decode(state) : undefined;
    if (snapshot) timeline.recomputeFrom({ ticks, snapshot, hash });
  }
}
