// Checking a queue's definition, and the rules that follow from it, which peers compare.
import { Checker } from '../base/check.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { MAX_NAME_LENGTH, MAX_PLAYERS, MAX_RATING, MAX_CONFIRM_MS, type Rules, UNLIMITED } from './protocol.js';
import type { Queue, Score } from './types.js';

const check = new Checker('bad-queue');
const KEYS = [
  'name',
  'players',
  'runsOn',
  'ladder',
  'teams',
  'plays',
  'backfill',
  'ratingWindow',
  'maxRttMs',
  'confirmMs',
  'score',
];

/** A function cannot be sent, so a hub may have the rules and lack `score`. It then goes by the seekers' findings. */
export interface Rulebook extends Rules {
  readonly score?: Score | undefined;
}

/** Checks a queue, and gives it back. */
export function defineQueue(queue: Queue): Queue {
  rulesOf(queue);
  return queue;
}

export function rulesOf(queue: Queue): Rules {
  check.object('A queue', queue, KEYS);
  const { name, players, runsOn = 'peers', teams = 1, plays = 'match', backfill = false, score } = queue;
  const { ratingWindow = {}, maxRttMs = Infinity, confirmMs = 15_000 } = queue;
  check.text("A queue's name", name, MAX_NAME_LENGTH);
  check.integer('players', players, 2, MAX_PLAYERS);
  check.oneOf('runsOn', runsOn, ['peers', 'hub']);
  if (queue.ladder !== undefined) {
    check.text('ladder', queue.ladder, MAX_NAME_LENGTH);
    check.oneOf('With a ladder, runsOn', runsOn, ['hub']);
  }
  check.integer('teams', teams, 1, players);
  check.that(players % teams === 0, 'teams', `a number that divides ${players} players evenly`, teams);
  check.oneOf('plays', plays, ['match', 'room']);
  check.oneOf('backfill', backfill, [true, false]);
  check.object('ratingWindow', ratingWindow, ['initial', 'perSecond', 'max']);
  const { max = Infinity, perSecond = 50, initial = Math.min(100, max) } = ratingWindow;
  check.number('ratingWindow.max', max, 0, Infinity);
  check.number('ratingWindow.initial', initial, 0, max);
  check.number('ratingWindow.perSecond', perSecond, 0, MAX_RATING);
  check.number('maxRttMs', maxRttMs, 1, Infinity);
  check.integer('confirmMs', confirmMs, 1, MAX_CONFIRM_MS);
  if (score !== undefined) check.callback('score', score);
  return {
    name,
    players,
    teams,
    plays,
    backfill,
    initialWindow: Math.min(UNLIMITED, initial),
    windowPerSecond: perSecond,
    maxWindow: Math.min(UNLIMITED, max),
    maxRttMs: Math.min(UNLIMITED, maxRttMs),
    confirmMs,
    isScored: score !== undefined,
    ladder: queue.ladder,
  };
}

/** A score that fails keeps that pair apart, and is reported once. */
export function rulebookOf(queue: Queue, report: (error: PlaymeshError) => void): Rulebook {
  const rules = rulesOf(queue);
  const { score } = queue;
  let hasFailed = false;
  const guarded: Score = (a, b) => {
    try {
      const points: unknown = score?.(a, b);
      if (typeof points === 'number' && !Number.isNaN(points)) return Math.min(points, MAX_RATING);
      throw new Error(`it must return a number, but gave ${show(points)}.`);
    } catch (cause) {
      if (!hasFailed) report(wrapThrown('score-threw', `The score of the queue ${show(rules.name)} failed`, cause));
      hasFailed = true;
      return -Infinity;
    }
  };
  return { ...rules, score: score && guarded };
}

const OPTION_OF: Record<Exclude<keyof Rules, 'name'>, string> = {
  players: 'players',
  teams: 'teams',
  plays: 'plays',
  backfill: 'backfill',
  initialWindow: 'ratingWindow.initial',
  windowPerSecond: 'ratingWindow.perSecond',
  maxWindow: 'ratingWindow.max',
  maxRttMs: 'maxRttMs',
  confirmMs: 'confirmMs',
  isScored: 'score',
  ladder: 'ladder',
};

export function differingRule(a: Rules, b: Rules): keyof typeof OPTION_OF | undefined {
  return (Object.keys(OPTION_OF) as (keyof typeof OPTION_OF)[]).find((rule) => a[rule] !== b[rule]);
}

export function differsError(own: Rules, theirs: Rules): PlaymeshError {
  const rule = differingRule(own, theirs) ?? 'players';
  const [here, there] = [own, theirs].map((rules) => show(rules[rule] === UNLIMITED ? Infinity : rules[rule]));
  const what = `The queue ${show(own.name)} is running with ${OPTION_OF[rule]} ${there!}, and is defined here with ${here!}.`;
  return new PlaymeshError('queue-differs', `${what} Define it alike everywhere, or give the new one another name.`);
}
