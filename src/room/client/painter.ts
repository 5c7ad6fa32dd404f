// Writes a replica's rows into a state: as they were at one snapshot, or at a moment between two.
import type { GameState } from '../../game/state.js';
import type { TableParts } from '../../game/table.js';
import { firstOrder } from '../../motion/classic.js';
import { add, has } from '../replication/bitset.js';
import { type ColumnLayout, settle, stepOf, unpack } from '../replication/layout.js';
import { Pace } from '../replication/pace.js';
import type { Replica } from '../replication/replica.js';
import { partsOf, type Sheet } from '../replication/sheets.js';
import type { Track } from '../replication/track.js';

/** Through a longer loss a row stands still, since a guess would be as likely wrong as right. */
export const MAX_EXTRAPOLATED_SNAPSHOTS = 3;

interface Target {
  readonly sheet: Sheet;
  readonly tracks: Map<number, Track>;
  readonly parts: TableParts;
  readonly paces: readonly Pace[];
  readonly index: number;
  paintedAt: number;
}

export class Painter {
  /** The rounded sheets first, so that a row's exact values go over them. */
  readonly #targets: Target[];
  readonly #replica: Replica;
  #fadedAt = 0;

  /** `picks` says which sheets to write. */
  constructor(replica: Replica, state: GameState, picks: (sheet: Sheet) => boolean) {
    this.#replica = replica;
    this.#targets = replica.sheets
      .map((sheet, place) => ({
        sheet,
        index: place,
        paintedAt: -Infinity,
        tracks: replica.tracks[place]!,
        parts: partsOf(sheet, state),
        paces: sheet.layout.columns.map(() => new Pace()),
      }))
      .filter(({ sheet }) => picks(sheet))
      .reverse();
  }

  /**
   * `time` is in snapshots. Without `moves`, each row is as it was last told.
   * `isIntact` says of a sheet that nothing else has written to it, so that it can be left alone while it rests.
   */
  paint(time: number, moves: boolean, isIntact: (sheet: Sheet) => boolean): void {
    const fades = Math.floor(time) > this.#fadedAt;
    this.#fadedAt = Math.floor(time);
    for (const target of this.#targets) {
      const { sheet, tracks, parts, paces } = target;
      if (target.paintedAt > this.#replica.toldAt[target.index]! + MAX_EXTRAPOLATED_SNAPSHOTS && isIntact(sheet))
        continue;
      target.paintedAt = time;
      if (sheet.kind === 'table') clear(parts);
      else if (sheet.kind === 'scalar') parts.columns[0]![0] = sheet.layout.columns[0]!.type.neutral;
      if (fades) for (const pace of paces) pace.fade();
      for (const [id, newest] of tracks) {
        let track: Track | undefined = newest;
        while (track && track.snapshotOf(track.oldest) > time && track.oldest === 0) track = track.earlier;
        if (track && time < track.goneAt) this.#paintRow(target, id, track, time, moves);
      }
    }
  }

  #paintRow({ sheet, parts, paces }: Target, id: number, track: Track, time: number, moves: boolean): void {
    const sample = Math.max(track.oldest, track.sampleAt(time));
    const at = track.offsetOf(sample);
    const { columns } = sheet.layout;
    place(parts, id, track.generation);
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index]!;
      const value = unpack(column, track.words, at);
      const isStill = !moves || column.motion === 'none';
      parts.columns[index]![id] = isStill ? value : valueBetween(column, paces[index]!, track, sample, value, time);
    }
  }
}

export function clear({ live, count }: TableParts): void {
  live.fill(0);
  count[0] = 0;
}

export function place({ live, count, generations }: TableParts, id: number, generation: number): void {
  if (!has(live, id)) count[0]!++;
  add(live, id);
  generations[id] = generation;
}

/** From a sample towards the next, or on from the last. A teleport is shown when its time comes, and not before. */
function valueBetween(
  column: ColumnLayout,
  pace: Pace,
  track: Track,
  sample: number,
  value: number,
  time: number,
): number {
  const elapsed = Math.max(0, time - track.snapshotOf(sample));
  if (elapsed === 0) return value;
  const before = speedAfter(column, track, sample - 1);
  if (sample === track.count - 1) {
    const isSteady = before !== 0 && !pace.isJump(before, Math.abs(speedAfter(column, track, sample - 2)));
    return isSteady ? settle(column, reckon(value, before, elapsed)) : value;
  }
  const speed = speedAfter(column, track, sample);
  if (speed === 0) return value;
  pace.observe(before, speed);
  const isJump =
    pace.isJump(speed, Math.abs(before)) && pace.isJump(speed, Math.abs(speedAfter(column, track, sample + 1)));
  return isJump ? value : settle(column, value + speed * elapsed);
}

/** Dead reckoning of one column, in which a snapshot counts as a second. */
function reckon(value: number, speed: number, elapsed: number): number {
  const reckoned = { x: 0, y: 0, vx: 0, vy: 0 };
  const atMs = 1000 * Math.min(elapsed, MAX_EXTRAPOLATED_SNAPSHOTS);
  firstOrder.predict({ atMs: 0, x: value, y: 0, terms: [speed, 0] }, atMs, reckoned);
  return reckoned.x;
}

/** For each snapshot, from a sample to the next; 0 if either is unknown. */
function speedAfter(column: ColumnLayout, track: Track, sample: number): number {
  if (sample < track.oldest || sample + 1 >= track.count) return 0;
  const from = unpack(column, track.words, track.offsetOf(sample));
  const step = stepOf(column, from, unpack(column, track.words, track.offsetOf(sample + 1)));
  return step / (track.snapshotOf(sample + 1) - track.snapshotOf(sample)) || 0;
}
