// The movement that `playmesh train` is pointed at: recordings, folders of them, and modules that simulate it.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { areInputs } from '../motion/learned/file.js';
import { MAX_INPUTS } from '../motion/learned/situation.js';
import { checkObservation } from '../motion/reporter.js';
import type { Track } from '../motion/training/tracks.js';
import type { Observation } from '../motion/types.js';
import { exportsOf } from '../platform/node/user-module.js';
import { readRecording } from './recordings.js';
import { textOf } from './text-file.js';

// Hours of play, and about as much as fits in Node's usual heap once it is made into lessons.
const MAX_OBSERVATIONS = 1_000_000;

export interface Movement {
  readonly inputs: readonly string[];
  readonly tracks: readonly Track[];
  readonly unusedColumns: readonly string[];
}

interface Simulation {
  readonly inputs?: unknown;
  readonly tracks?: Iterable<unknown> | (() => Iterable<unknown> | AsyncIterable<unknown> | Promise<Iterable<unknown>>);
}

/** Without `named` inputs, they are those of the first module, or none. */
export async function readMovement(paths: readonly string[], named?: readonly string[]): Promise<Movement> {
  const files = (await Promise.all(paths.map(filesAt))).flat();
  const simulations = new Map<string, Simulation>();
  for (const file of files.filter((each) => /\.[cm]?[jt]s$/i.test(each))) simulations.set(file, await load(file));
  const inputs = named ?? [...simulations.values()][0]?.inputs ?? [];
  if (!areInputs(inputs)) {
    throw new PlaymeshError('bad-option', `The inputs must be a list of at most ${MAX_INPUTS} different names.`);
  }

  const tracks: Track[] = [];
  const unusedColumns = new Set<string>();
  let room = MAX_OBSERVATIONS;
  for (const file of files) {
    const simulation = simulations.get(file);
    const recording = simulation ? undefined : readRecording(file, await textOf(file), inputs);
    for (const name of recording?.unusedColumns ?? []) unusedColumns.add(name);
    for await (const track of recording?.tracks ?? simulate(file, simulation!, inputs)) {
      if ((room -= track.length + 1) < 0) throw tooMuch(file);
      tracks.push(track);
    }
  }
  return { inputs, tracks, unusedColumns: [...unusedColumns] };
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path).catch(unreadable(path))).isDirectory()) return [path];
  const names = (await readdir(path).catch(unreadable(path))).filter((name) => /^[^.].*\.[ct]sv$/i.test(name));
  if (names.length === 0) throw new PlaymeshError('bad-file', `${path} holds no .csv file.`);
  return names.sort().map((name) => join(path, name));
}

async function load(file: string): Promise<Simulation> {
  const simulation: Simulation = await exportsOf(file);
  if (simulation.tracks) return simulation;
  throw new PlaymeshError(
    'bad-option',
    `${file} must export \`tracks\`, a function that yields lists of observations.`,
  );
}

async function* simulate(file: string, simulation: Simulation, inputs: readonly string[]): AsyncGenerator<Track> {
  const { tracks = [], inputs: own = [] } = simulation;
  if (String(own) !== String(inputs)) {
    throw new PlaymeshError(
      'bad-option',
      `${file} has the inputs [${String(own)}], but [${String(inputs)}] are needed.`,
    );
  }
  let count = 1;
  let track: Observation[] = [];
  try {
    for await (const observations of typeof tracks === 'function' ? await tracks() : tracks) {
      for (const observation of observations as Iterable<Observation>) {
        checkObservation(observation, inputs);
        if (observation.atMs < (track.at(-1)?.atMs ?? -Infinity)) throw new Error('Its time goes back.');
        // A simulation may well yield one object again and again.
        const { atMs, x, y, inputs: values, impact } = observation;
        if (track.push({ atMs, x, y, inputs: values?.slice(), impact: impact && { ...impact } }) > MAX_OBSERVATIONS)
          break;
      }
      yield track;
      [count, track] = [count + 1, []];
    }
  } catch (cause) {
    throw wrapThrown('bad-option', `${file}, track ${count}, observation ${track.length + 1}`, cause);
  }
}

function unreadable(path: string): (cause: unknown) => never {
  return (cause) => {
    throw wrapThrown('bad-file', `${path} cannot be read`, cause);
  };
}

function tooMuch(file: string): PlaymeshError {
  return new PlaymeshError('bad-file', `With ${file} there are over ${MAX_OBSERVATIONS} observations. Train on fewer.`);
}
