// A run is all that decides what happens in the lab. This file keeps it in the page's address.
import { CHESTS, PLAYERS_PER_MATCH, SCENE_NAMES, type SceneName, SCENES, type Setting } from './catalog.js';

export const MAX_SEED = 999_999_999;
export const LONGEST_RUN_MS = 3_600_000;
const MAX_QUOTED_LENGTH = 24;

export interface Crash {
  readonly peer: number;
  readonly atMs: number;
}

export interface Run {
  readonly scene: SceneName;
  readonly seed: number;
  readonly settings: Readonly<Record<string, number>>;
  /** In order of time, and at most one for each peer. */
  readonly crashes: readonly Crash[];
}

export interface Address {
  readonly run: Run;
  /** The peer or chest that the picture singles out. */
  readonly focus: number;
  /** The moment at which the run is paused. */
  readonly pausedAtMs: number | undefined;
}

export function writeAddress({ run, focus, pausedAtMs }: Address): string {
  const { scene, seed, settings, crashes } = run;
  const pairs = Object.entries({ scene, seed, ...settings }).map(([name, value]) => `${name}=${value}`);
  if (crashes.length > 0) pairs.push(`crash=${crashes.map(({ peer, atMs }) => `${peer + 1}@${atMs / 1000}`).join()}`);
  if (focus > 0) pairs.push(`focus=${focus + 1}`);
  if (pausedAtMs !== undefined) pairs.push(`at=${pausedAtMs / 1000}`);
  return `?${pairs.join('&')}`;
}

/** Whatever is wrong gets its default, and a sentence in `problems`. */
export function readAddress(search: string): Address & { problems: string[] } {
  const parameters = new URLSearchParams(search);
  const problems: string[] = [];
  const take = (name: string): string | undefined => {
    const [text, ...more] = parameters.getAll(name);
    if (more.length > 0) problems.push(`The link gives ${name} more than once. Using the first.`);
    parameters.delete(name);
    return text;
  };
  const takeNumber = (name: string, { min, max, usual }: Omit<Setting, 'label' | 'unit'>): number => {
    const text = take(name) ?? String(usual);
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    problems.push(
      `The ${name} in the link must be a whole number from ${min} to ${max}, not ${quote(text)}. Using ${usual}.`,
    );
    return usual;
  };

  const wanted = take('scene') ?? 'models';
  const scene = SCENE_NAMES.find((name) => name === wanted) ?? 'models';
  if (scene !== wanted)
    problems.push(`There is no scene ${quote(wanted)}, only ${SCENE_NAMES.join(', ')}. Showing ${scene}.`);
  const { stepMs, settings: known } = SCENES[scene];
  const seed = takeNumber('seed', { min: 0, max: MAX_SEED, usual: 1 });
  const settings = Object.fromEntries(
    Object.entries(known).map(([name, setting]) => [name, takeNumber(name, setting)]),
  );
  const crashes = readCrashes(take('crash') ?? '', settings.peers ?? PLAYERS_PER_MATCH, stepMs, problems);

  const choices = scene === 'store' ? CHESTS.length : (settings.peers ?? 1);
  const focus = takeNumber('focus', { min: 1, max: choices, usual: 1 }) - 1;
  const moment = take('at');
  const pausedAtMs = readMoment(moment ?? '', stepMs);
  if (moment !== undefined && pausedAtMs === undefined)
    problems.push(
      `The at in the link must be from 0 to ${LONGEST_RUN_MS / 1000} seconds, not ${quote(moment)}. Playing from the start.`,
    );
  const unknown = [...new Set(parameters.keys())];
  if (unknown.length > 0) problems.push(`This scene has no setting ${quote(unknown.join(', '))}. Ignoring it.`);
  return { run: { scene, seed, settings, crashes }, focus, pausedAtMs, problems };
}

/** A peer crashes once, at the earliest of its times. */
export function withCrash(crashes: readonly Crash[], crash: Crash): Crash[] {
  const all = [...crashes, crash].sort((a, b) => a.atMs - b.atMs);
  return all.filter(({ peer }, index) => all.findIndex((other) => other.peer === peer) === index);
}

function readCrashes(list: string, peers: number, stepMs: number, problems: string[]): Crash[] {
  let crashes: Crash[] = [];
  const refused = [];
  for (const text of list.split(',').filter(Boolean)) {
    const [, number = '0', moment = ''] = /^(\d+)@(.*)$/.exec(text) ?? [];
    const [peer, atMs] = [Number(number) - 1, readMoment(moment, stepMs)];
    if (peer >= 0 && peer < peers && atMs !== undefined) crashes = withCrash(crashes, { peer, atMs });
    else refused.push(text);
  }
  if (refused.length > 0)
    problems.push(
      `A crash is a peer from 1 to ${peers} and a time in seconds, such as 2@7.5. Leaving out ${quote(refused.join())}.`,
    );
  return crashes;
}

/** From seconds to the nearest step. */
function readMoment(text: string, stepMs: number): number | undefined {
  const atMs = Math.round((Number(text) * 1000) / stepMs) * stepMs;
  return /^\d+(\.\d+)?$/.test(text) && atMs <= LONGEST_RUN_MS ? atMs : undefined;
}

function quote(text: string): string {
  return `“${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}”`;
}
