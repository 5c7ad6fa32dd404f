// A stage that is fed from a file, and can be moved to any of its ticks.
import { PlaymeshError, show } from '../../base/errors.js';
import { identityOf } from '../../game/define.js';
import type { ScalarType } from '../../game/scalars.js';
import type { Game } from '../../game/types.js';
import { rosterOf } from '../announcer.js';
import { type Keyframe, Stage } from '../stage.js';
import { absorbExcerpt } from '../tail.js';
import { gamePart, senseless } from './file.js';
import { altered } from './frames.js';
import { lengthOf, type ReplayFile } from './parts.js';
import { firstRecordOf } from './walk.js';

/** When either is exceeded, every other bookmark goes. The first always stays. */
const MAX_BOOKMARKS = 512;
const MAX_BOOKMARK_BYTES = 32 * 1024 * 1024;

/** The moment before a block. */
interface Bookmark {
  readonly block: number;
  readonly keyframe: Keyframe;
}

export class Playhead {
  readonly stage: Stage;
  readonly length: number;
  readonly #file: ReplayFile;
  #bookmarks: Bookmark[] = [];
  #blocksPerBookmark = 1;
  #nextBlock = 0;
  /** The log has been filled up to here. */
  #loadedTicks = 0;

  constructor(game: Game, file: ReplayFile, report: (error: PlaymeshError) => void) {
    checkGame(game, file);
    const { premise, start } = file;
    this.#file = file;
    this.length = lengthOf(file);
    this.stage = new Stage(game, premise, start.type === 'founding' ? firstRecordOf(file).stints : [], report);
    try {
      const { constantsHash } = start.type === 'founding' ? start : start.keyframe;
      if (constantsHash !== this.stage.runner.baseHash >>> 0) throw otherGame('other constant state');
      if (start.type === 'founding') return;
      this.#bookmarks = [{ block: 0, keyframe: start.keyframe }];
      this.#jumpTo(this.#bookmarks[0]!);
    } catch (error) {
      this.stage.dispose();
      throw error;
    }
  }

  get ticks(): number {
    return this.stage.timeline.ticks;
  }

  get hash(): number {
    return this.stage.timeline.history.hashAt(this.ticks)!;
  }

  /** Plays forward, with events. Throws what the game throws, or if it does not go as recorded. */
  advanceTo(ticks: number): void {
    const { stage } = this;
    const { blocks, end } = this.#file;
    while (this.ticks < ticks) {
      if (this.ticks === this.#loadedTicks) this.#load();
      const { to, hash } = blocks[this.#nextBlock - 1]!;
      stage.advance(Math.min(ticks, to));
      const { ended } = stage.timeline;
      const endsRight = this.ticks < this.length ? !ended : end === undefined || ended === (end.reason === 'ended');
      if (!endsRight || (this.ticks === to && (hash ?? this.hash) !== this.hash)) throw goesOtherwise(this.ticks);
    }
  }

  /** Goes either way, with no events. */
  seek(ticks: number): void {
    const { announcer } = this.stage;
    const bookmark = this.#bookmarks.findLast(({ keyframe }) => keyframe.log.tick <= ticks);
    if (bookmark === undefined && ticks < this.ticks) {
      throw new PlaymeshError('too-large', 'The state is too large to go back to. Play the replay again.');
    }
    announcer.silentBefore = Infinity;
    if (bookmark && (ticks < this.ticks || bookmark.keyframe.log.tick > this.ticks)) this.#jumpTo(bookmark);
    this.advanceTo(ticks);
    announcer.silentBefore = 0;
  }

  #load(): void {
    this.#bookmark();
    const block = this.#file.blocks[this.#nextBlock++]!;
    if (!absorbExcerpt(this.stage.log, block, this.ticks)) throw senseless(this.ticks);
    this.#loadedTicks = block.to;
  }

  #bookmark(): void {
    const block = this.#nextBlock;
    const isDue = block % this.#blocksPerBookmark === 0 && block > (this.#bookmarks.at(-1)?.block ?? -1);
    const keyframe = isDue ? this.stage.keyframe() : undefined;
    if (keyframe === undefined) return;
    this.#bookmarks.push({ block, keyframe: { ...keyframe, state: keyframe.state.slice() } });
    const bytes = this.#bookmarks.reduce((sum, each) => sum + each.keyframe.state.length, 0);
    if (this.#bookmarks.length <= MAX_BOOKMARKS && bytes <= MAX_BOOKMARK_BYTES) return;
    this.#blocksPerBookmark *= 2;
    this.#bookmarks = this.#bookmarks.filter((each) => each.block % this.#blocksPerBookmark === 0);
  }

  #jumpTo({ block, keyframe }: Bookmark): void {
    const { stage } = this;
    const moment = stage.read(keyframe);
    if (moment === undefined) throw altered('the state that it starts from makes no sense');
    stage.adopt(keyframe.log, moment, false);
    stage.timeline.ended = false;
    // Nobody has joined before the first tick, but a match shows its founders then.
    if (moment.ticks === 0) stage.announcer.roster = rosterOf(stage.log.seatsAt(0));
    this.#nextBlock = block;
    this.#loadedTicks = moment.ticks;
  }
}

function goesOtherwise(ticks: number): PlaymeshError {
  const causes = 'the game has changed since, or is not deterministic, or the file was altered';
  return new PlaymeshError('replay-differs', `By tick ${ticks - 1} this replay does not go as recorded: ${causes}.`);
}

function checkGame(game: Game, { charter }: ReplayFile): void {
  for (const [part, value] of Object.entries(identityOf(game))) {
    const recorded = gamePart(charter, part);
    if (recorded === value) continue;
    throw otherGame(part.endsWith('schema') ? `another ${part}` : `the ${part} ${show(recorded)}, not ${show(value)}`);
  }
  // What the signatures are checked against must be what is played.
  const fields = Object.entries(game.input).map(([name, type]) => ({ name, label: (type as ScalarType).label }));
  if (JSON.stringify(fields) !== JSON.stringify(charter.fields)) throw otherGame('another input schema');
}

function otherGame(difference: string): PlaymeshError {
  return new PlaymeshError('game-differs', `This replay is of a game with ${difference}. Use the build that made it.`);
}
