// One player's part in having a ranked match counted: it keeps the hub informed, reports, and testifies if need be.
import { PlaymeshError } from '../base/errors.js';
import { Recorder } from '../sync/replay/recorder.js';
import { saveRecording } from '../sync/replay/save.js';
import { StagedPlay } from '../sync/staged-play.js';
import type { Api } from './api/index.js';
import type { Verdict } from './api/ladders.js';
import { type Client, clientOf, isPassing } from './client.js';
import type { SocialLine } from './line.js';
import { MAX_JUDGED_REPLAY_BYTES, type Outcome, outcomeOf } from './outcome.js';

/** Reports that agree come within this time of each other, and then no replay is needed. */
const AGREEMENT_MS = 1000;
/** The hub writes a match down as it starts, so the first questions may come too early, by seconds if its database is busy. */
const TRIES_TO_FIND = 16;
const FIND_AGAIN_MS = 250;
/** When play stands still for this long, the hub is asked to see who is still there. */
const STALL_MS = 1000;

export class Ranking {
  readonly id: string;
  readonly #line: SocialLine;
  readonly #matches: Client<Api['matches']>;
  readonly #match: StagedPlay;
  /** Undefined while this player is in play. */
  #word: { outcome?: Outcome } | undefined;
  #hasReported = false;
  #hasTestified = false;
  #wake: (() => void) | undefined;
  #isStirred = false;
  #mustTellStall = false;

  constructor(line: SocialLine, match: unknown) {
    const recorder = match instanceof StagedPlay ? match.stage.witness : undefined;
    if (!(match instanceof StagedPlay && recorder instanceof Recorder)) throw notRanked();
    this.id = recorder.charter.match;
    this.#line = line;
    this.#matches = clientOf('matches', line.call);
    this.#match = match;
    const stays = match.roster.map(({ seat, peer }) => ({ seat, isOwn: peer === line.peer.id, untilTick: Infinity }));
    const conclude = (word: { outcome?: Outcome }): void => {
      this.#word ??= word;
      this.stir();
    };
    match.on('leave', ({ seat, tick }) => {
      for (const stay of stays) if (stay.seat === seat) stay.untilTick = tick;
      if (stays.every(({ isOwn, untilTick }) => isOwn === (untilTick === Infinity)))
        conclude({ outcome: outcomeOf(undefined, stays) });
    });
    match.on('end', ({ result }) => conclude({ outcome: outcomeOf(result, stays) }));
    match.on('close', () => conclude({}));
  }

  /** The hub may have something new to say. */
  stir(): void {
    this.#isStirred = true;
    this.#wake?.();
  }

  async run(): Promise<Verdict> {
    this.#watchForStalls().catch(() => undefined);
    for (let misses = 0, pauseMs = 0; ;) {
      if (!this.#isStirred) await this.#line.sleep(pauseMs, (end) => (this.#wake = end));
      this.#isStirred = false;
      pauseMs = AGREEMENT_MS;
      try {
        const { wantsReplay, patienceMs, ...verdict } = await this.#speak();
        if (verdict.state !== 'open') return verdict;
        pauseMs = Math.min(patienceMs / 4, wantsReplay && !this.#hasTestified ? AGREEMENT_MS : Infinity);
      } catch (error) {
        const isUnknown = error instanceof PlaymeshError && error.code === 'not-found';
        if (isUnknown ? ++misses >= TRIES_TO_FIND : !isPassing(error)) throw isUnknown ? notRanked() : error;
        if (isUnknown) pauseMs = FIND_AGAIN_MS;
      }
    }
  }

  async #watchForStalls(): Promise<void> {
    for (let ticks = 0, toldTicks = 0; !this.#word; ticks = this.#match.confirmedTicks) {
      await this.#line.sleep(STALL_MS);
      if (this.#match.confirmedTicks > ticks || ticks === toldTicks) continue;
      [toldTicks, this.#mustTellStall] = [ticks, true];
      this.stir();
    }
  }

  async #speak(): ReturnType<Client<Api['matches']>['get']> {
    const match = this.id;
    const isStalled = this.#mustTellStall;
    this.#mustTellStall = false;
    if (!this.#word) return this.#matches.playOn({ match, isStalled });
    const pending = await (this.#hasReported
      ? this.#matches.get({ match })
      : this.#matches.report({ match, ...this.#word }));
    const isDue = this.#hasReported && pending.wantsReplay && !this.#hasTestified;
    this.#hasReported = true;
    if (!isDue) return pending;
    const replay = await saveRecording(this.#match);
    const fits = replay.length <= MAX_JUDGED_REPLAY_BYTES;
    const answer = fits ? await this.#matches.testify({ match, replay: this.#line.web.base64(replay) }) : pending;
    this.#hasTestified = true;
    return answer;
  }
}

function notRanked(): PlaymeshError {
  const advice =
    'All players must pass `ranked: true` to joinMatch, be different accounts, and play a game that has a ladder on this hub.';
  return new PlaymeshError('not-ranked', `The hub does not rank this match. ${advice}`);
}
