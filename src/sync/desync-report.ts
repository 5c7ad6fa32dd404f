// A desync as a file: an agreed state, the log from there to the first tick that differed, and both sides' states.
import { PlaymeshError } from '../base/errors.js';
import { defineGame, identityOf } from '../game/define.js';
import { differingPaths } from '../game/diff.js';
import type { Fields, Game, Scalars } from '../game/types.js';
import { bytes, decode, encode, list, struct, text, type ValueOf, varint } from '../wire/codec.js';
import type { Moment } from './history.js';
import { MAX_STATE_BYTES } from './limits.js';
import { Keyframe, Premise, Stage } from './stage.js';
import { absorbExcerpt, Excerpt } from './tail.js';

/** "PMDR", and the version of the format. */
const SIGNATURE = [0x50, 0x4d, 0x44, 0x52];
const VERSION = 1;

const DesyncRecord = struct({
  game: list(struct({ part: text(32), value: text(128) }), 16),
  premise: Premise,
  keyframe: Keyframe,
  excerpt: Excerpt,
  tick: varint(),
  paths: list(text(1024), 32),
  mine: bytes(MAX_STATE_BYTES),
  theirs: bytes(MAX_STATE_BYTES),
});
export type DesyncRecord = ValueOf<typeof DesyncRecord>;

export interface Reproduction {
  /** The first tick that differed, and where, as the match reported it. */
  readonly tick: number;
  readonly paths: readonly string[];
  /** Where this run's state after that tick differs from that of the peer that saved the report, and the other's. */
  readonly differsFromReporter: readonly string[];
  readonly differsFromOther: readonly string[];
}

/** The states are filled in later. Undefined if this peer does not have that tick, or the state is too large. */
export function recordDesync(stage: Stage, from: Moment, tick: number): DesyncRecord | undefined {
  const keyframe = from.ticks <= tick && tick < stage.timeline.confirmedTicks ? stage.keyframe(from) : undefined;
  if (keyframe === undefined) return undefined;
  const game = Object.entries(identityOf(stage.game)).map(([part, value]) => ({ part, value }));
  const none = new Uint8Array();
  return {
    game,
    premise: stage.premise,
    keyframe,
    excerpt: stage.excerpt(from.ticks, tick + 1),
    tick,
    paths: [],
    mine: none,
    theirs: none,
  };
}

export function desyncFile(record: DesyncRecord): Uint8Array {
  const body = encode(DesyncRecord, record);
  const file = new Uint8Array(SIGNATURE.length + 1 + body.length);
  file.set([...SIGNATURE, VERSION]);
  file.set(body, SIGNATURE.length + 1);
  return file;
}

/** Runs `game` from the report's agreed state through the tick that differed. A breakpoint in `step` sees it happen. */
export function reproduceDesync<I extends Scalars, S extends Fields>(game: Game<I, S>, file: Uint8Array): Reproduction {
  const record = readFile(file);
  const identity = identityOf(defineGame(game));
  const differing = record.game.find(({ part, value }) => identity[part] !== value);
  if (differing) {
    throw new PlaymeshError(
      'game-differs',
      `The report is of a game with another ${differing.part}. Use the build that saved it.`,
    );
  }
  const stage = new Stage(game, record.premise, [], () => undefined);
  try {
    const moment = stage.read(record.keyframe);
    if (moment) stage.adopt(record.keyframe.log, moment, false);
    if (!moment || record.excerpt.to !== record.tick + 1 || !absorbExcerpt(stage.log, record.excerpt, moment.ticks))
      throw damaged();
    stage.advance(record.tick + 1);
    const { state } = stage.runner;
    const differences = (bytes: Uint8Array): string[] => {
      const snapshot = state.decode(bytes);
      return snapshot ? differingPaths(state, stage.timeline.history.newest.snapshot, snapshot) : [];
    };
    const { tick, paths, mine, theirs } = record;
    return { tick, paths, differsFromReporter: differences(mine), differsFromOther: differences(theirs) };
  } finally {
    stage.dispose();
  }
}

function readFile(file: Uint8Array): DesyncRecord {
  if (!(file instanceof Uint8Array) || !SIGNATURE.every((byte, index) => file[index] === byte)) {
    throw new PlaymeshError('bad-file', 'This is no desync report. Pass the bytes that match.desyncReport() gave.');
  }
  if ((file[SIGNATURE.length] ?? 0) > VERSION) {
    throw new PlaymeshError('newer-format', 'This report was saved by a newer playmesh. Update to read it.');
  }
  const record = decode(DesyncRecord, file.subarray(SIGNATURE.length + 1));
  if (record === undefined) throw damaged();
  return record;
}

function damaged(): PlaymeshError {
  return new PlaymeshError('bad-file', 'This desync report is cut short or damaged. Save it again, as binary.');
}
