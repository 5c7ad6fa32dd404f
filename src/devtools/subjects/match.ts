// Watches a match: a player's, a spectator's or a local one.
import type { Input } from '../../game/input.js';
import type { BaseMatch } from '../../match/base-match.js';
import { NO_MATCH_ID } from '../../match/local.js';
import type { OnlineMatch } from '../../match/online-match.js';
import type { MatchStats } from '../../match/types.js';
import type { Venue } from '../../match/venue.js';
import { writeReplay } from '../../sync/replay/file.js';
import { Recorder } from '../../sync/replay/recorder.js';
import { saveRecording } from '../../sync/replay/save.js';
import type { Stage } from '../../sync/stage.js';
import { count, showScalar } from '../format.js';
import { matchScales } from '../traffic/match.js';
import { Chronicle, type Figure } from './chronicle.js';
import { type Desyncs, nameIn, type NameOf, type Subject } from './subject.js';

/** Each holds three whole states. */
const KEPT_DESYNCS = 5;

export function watchMatch(match: BaseMatch, nameOf: NameOf): Subject {
  const { stage } = match;
  const { venue } = match as Partial<OnlineMatch>;
  const tape = stage.witness ? undefined : new Tape(stage, venue?.id ?? NO_MATCH_ID);
  const online = venue && watchOnline(match, venue, nameOf);
  stage.probe = {
    advanced() {
      tape?.advanced();
      online?.advanced();
    },
    restarted: () => tape?.restarted(),
  };
  return {
    peer: undefined,
    ...online?.subject,
    game: stage.game,
    state: () => match.state,
    record: async () => (tape ? tape.save() : saveRecording(match)),
    close() {
      stage.probe = undefined;
      online?.subject.close?.();
    },
  };
}

function watchOnline(match: BaseMatch, venue: Venue, nameOf: NameOf): { subject: Subject; advanced(): void } {
  const { timeline, runner, log } = match.stage;
  const chronicle = new Chronicle(timeline.ticks, () => figuresOf(match.stats));
  const desyncs: Desyncs = { state: runner.state, kept: [], count: 0 };
  const keepDesync = ({ tick, paths }: { tick: number; paths: readonly string[] }): void => {
    const record = venue.lastDesync?.tick === tick ? venue.lastDesync : undefined;
    const otherName = record?.otherSeat === undefined ? 'The other side' : nameOf(record.otherSeat);
    if (desyncs.kept.push({ tick, paths, record, otherName }) > KEPT_DESYNCS) desyncs.kept.splice(1, 1);
    desyncs.count++;
    chronicle.note(tick, `Desync in ${paths[0] ?? 'the state'}`);
  };
  if (venue.lastDesync) keepDesync(venue.lastDesync);
  const stops = [
    ...chronicle.follow(match, nameOf),
    match.on('desync', keepDesync),
    match.on('resync', ({ tick }) => chronicle.note(tick, "Took over the others' timeline")),
    match.on('slow', ({ tick, seat }) => chronicle.note(tick, `${nameOf(seat)} holds the others up`)),
  ];

  let [before, ticksBefore] = [match.stats, timeline.ticks];
  let cause: string | undefined;
  timeline.onWrongGuess = (seat, guessed, actual) => (cause = `${nameOf(seat)}: ${surprise(guessed, actual)}`);
  return {
    advanced() {
      const stats = match.stats;
      const depth = stats.rollbackDepth;
      chronicle.reach(timeline.ticks, timeline.confirmedTicks);
      chronicle.stalled(stats.stalledTicks - before.stalledTicks);
      if (stats.rollbacks > before.rollbacks)
        chronicle.rolledBack(
          ticksBefore - depth,
          depth,
          `Rollback of ${count(depth, 'tick')}${cause ? ` · ${cause}` : ''}`,
        );
      [before, ticksBefore, cause] = [stats, timeline.ticks, undefined];
    },
    subject: {
      peer: venue.peer,
      chronicle,
      desyncs,
      scaleFor: matchScales(venue.id, log.schema),
      nameOfPeer: (peer) => nameIn(match.roster, peer, nameOf),
      close() {
        timeline.onWrongGuess = undefined;
        for (const stop of stops) stop();
      },
    },
  };
}

function surprise(guessed: Input, actual: Input): string {
  const fields = Object.entries(actual.values).filter(([name, value]) => value !== guessed.values[name]);
  const changes = fields.map(([name, value]) => `${name} was ${showScalar(value)}`);
  return [...changes, ...(actual.commandCount === guessed.commandCount ? [] : ['a command'])].join(', ');
}

function figuresOf(stats: MatchStats): Figure[] {
  return [
    ['Input delay', count(stats.inputDelay, 'tick')],
    ['Predicted', count(stats.predictedTicks, 'tick')],
    ['Advantage', `${stats.advantage.toFixed(1)} ticks`],
    ['Rollbacks', String(stats.rollbacks)],
    ['Recomputed', count(stats.recomputedTicks, 'tick')],
    ['Stalled', count(stats.stalledTicks, 'tick')],
  ];
}

/** Records a match that does not record itself, from now on. Nobody signs it. */
class Tape {
  readonly #stage: Stage;
  readonly #id: string;
  #recorder: Recorder | undefined;

  constructor(stage: Stage, id: string) {
    this.#stage = stage;
    this.#id = id;
    this.advanced();
  }

  advanced(): void {
    if (this.#recorder) return this.#recorder.advanced();
    const { log, timeline } = this.#stage;
    // A newcomer whose entry is still to be confirmed would be in the first keyframe, and then be admitted again.
    if (log.stints.every(({ knownFrom }) => knownFrom <= timeline.confirmedTicks))
      this.#recorder = new Recorder(this.#stage, this.#id);
  }

  restarted(): void {
    this.#recorder?.restarted();
  }

  save(): Uint8Array {
    const draft = this.#recorder?.draft();
    if (draft === undefined) throw new Error('Nothing is recorded yet, or the state is too large to record.');
    return writeReplay(draft.file);
  }
}
