// A match with no hub and no other peer: one player, several on a couch, or bots.
import { checkOption } from '../base/check.js';
import { clockOf, type ClockSource } from '../base/clock-source.js';
import type { Clock } from '../base/env.js';
import type { PlaymeshError } from '../base/errors.js';
import { randomUint32 } from '../base/random.js';
import { defineGame } from '../game/define.js';
import type { Fields, Game, InputSource, Scalars } from '../game/types.js';
import { LocalSeats } from '../sync/local-seats.js';
import { Recorder } from '../sync/replay/recorder.js';
import { Stage } from '../sync/stage.js';
import { newStint } from '../sync/stint.js';
import { MAX_PROFILE_BYTES, MAX_SETTINGS_BYTES, PEER_ID_BYTES } from '../wire/hub-protocol.js';
import { encodeWithin } from '../wire/within.js';
import { BaseMatch } from './base-match.js';
import { sourcesOf } from './options.js';
import type { Match } from './types.js';

/** After a late timer, this much is made up at once. */
const MAX_CATCH_UP_MS = 250;
const NOBODY = '00'.repeat(PEER_ID_BYTES);
export const NO_MATCH_ID = '00'.repeat(8);

export interface LocalMatchOptions<I extends Scalars> {
  /** One function for each seat. */
  input: InputSource<I> | readonly InputSource<I>[];
  settings?: unknown;
  profile?: unknown;
  /** For the game's `random`. Default: a new one each time. */
  seed?: number;
  /** Runs the match on this clock, such as a `Sim`, and not on the real one. */
  clock?: ClockSource;
  /** Keeps the log for `saveReplay`. Nobody signs it. Default false. */
  record?: boolean;
}

export interface LocalEnv extends Clock {
  randomBytes(length: number): Uint8Array;
  log(error: PlaymeshError): void;
}

export function startLocalMatch<I extends Scalars, S extends Fields>(
  env: LocalEnv,
  game: Game<I, S>,
  options: LocalMatchOptions<I>,
): Match<I, S> {
  checkOption.object('The options of localMatch', options, ['input', 'settings', 'profile', 'seed', 'clock', 'record']);
  const sources = sourcesOf(defineGame(game), options.input);
  const { seed = randomUint32(env), record = false } = options;
  checkOption.integer('seed', seed, 0, Number.MAX_SAFE_INTEGER);
  checkOption.oneOf('record', record, [true, false]);
  const clock = options.clock === undefined ? env : clockOf(options.clock);
  const seats = sources.map((_, seat) => seat);
  const settings = encodeWithin(options.settings, 'settings', MAX_SETTINGS_BYTES);
  const own = newStint(
    { id: 0, peer: NOBODY, profile: encodeWithin(options.profile, 'profile', MAX_PROFILE_BYTES) },
    seats,
  );
  const stage = new Stage(game, { seed, seats, settings, holdTicks: 0, lateJoin: false }, [own], (error) =>
    env.log(error),
  );
  if (record) stage.witness = new Recorder(stage, NO_MATCH_ID);
  return new LocalMatch(clock, stage, new LocalSeats(sources)) as unknown as Match<I, S>;
}

class LocalMatch extends BaseMatch {
  constructor(clock: Clock, stage: Stage, locals: LocalSeats) {
    super(clock, stage, locals);
    locals.begin(stage.log.stints[0]!, 0);
    stage.announcer.effects.seats = locals.seats;
    this.pacer.nextFrameMs = clock.nowMs();
  }

  protected wake(nowMs: number): void {
    const { pacer, stage } = this;
    this.compute(() => {
      pacer.limitDebt(nowMs, MAX_CATCH_UP_MS / this.tickMs);
      // One tick at a time, so that a bot always sees the state that its input is for.
      while (pacer.nextFrameMs <= nowMs && !stage.timeline.ended && !this.closed) {
        this.locals.sample(stage.log, undefined);
        pacer.endFrame(true, 0);
        stage.advance(pacer.ticks);
      }
    });
    if (!this.closed) this.alarm.by(pacer.nextFrameMs);
    this.announce();
  }

  protected stop(): void {
    this.alarm.stop();
  }
}
