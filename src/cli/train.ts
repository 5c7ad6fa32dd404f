// `playmesh train`
import { access, constants, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { wrapThrown } from '../base/errors.js';
import { constantTurn, firstOrder, secondOrder } from '../motion/classic.js';
import { readModel } from '../motion/learned/file.js';
import { loadModel } from '../motion/learned/model.js';
import { errorsOf, type Trial, withoutImpacts } from '../motion/training/errors.js';
import type { Track } from '../motion/training/tracks.js';
import { DEFAULT_STEPS, MIN_LESSONS, train } from '../motion/training/train.js';
import { wholeFrom } from './flags.js';
import { readMovement } from './movement.js';
import { printable } from './untrusted.js';

/** One track in this many is held out. */
const HELD_OUT_EVERY = 4;

interface Options {
  out: string;
  inputs?: string[];
  test?: string[];
  ahead: number;
  steps: number;
  seed: number;
}

export function trainCommand(): Command {
  return new Command('train')
    .description('learn how things move in a game, for dead reckoning')
    .argument(
      '<movement...>',
      'CSV files with the columns t, x and y, folders of them, or a module that exports tracks',
    )
    .option('-o, --out <file>', 'where to write the model', 'motion.json')
    .option('--inputs <names>', 'further columns to learn from, such as heading,steer', parseNames)
    .option('--test <movement...>', 'measure on this, rather than hold out a quarter')
    .option('--ahead <ms>', 'how far ahead to measure the error', wholeFrom(1), 300)
    .option('--steps <count>', 'batches to train each network on', wholeFrom(1), DEFAULT_STEPS)
    .option('--seed <number>', 'for the first weights and the order of batches', wholeFrom(0), 1)
    .action(run);
}

async function run(paths: readonly string[], options: Options): Promise<void> {
  const { out, ahead, steps, seed } = options;
  const unwritable = (cause: unknown): never => {
    throw wrapThrown('bad-file', `${out} cannot be written`, cause);
  };
  // Better said now than after the training.
  await access(dirname(out), constants.W_OK).catch(unwritable);

  const { inputs, tracks, unusedColumns } = await readMovement(paths, options.inputs);
  const [training, heldOut] = options.test
    ? [tracks, (await readMovement(options.test, inputs)).tracks]
    : split(tracks);
  console.log(`Training on ${describe(training)}; holding out ${describe(heldOut)}.`);
  console.log(printable(`Inputs: ${['position', ...inputs].join(', ')}.`));
  if (unusedColumns.length > 0) console.log(printable(`Not used (see --inputs): ${unusedColumns.join(', ')}.`));

  const file = train(training, { inputs, steps, seed, onProgress: showProgress });
  await writeFile(out, `${file}\n`).catch(unwritable);
  console.log(
    ['', ...report(file, heldOut, ahead), '', `Wrote ${out} (${Math.ceil(file.length / 1024)} KB).`].join('\n'),
  );
}

/** Whole tracks if there are enough, since moments that lie close together are much alike. Otherwise the end of each. */
function split(tracks: readonly Track[]): [training: Track[], heldOut: Track[]] {
  if (tracks.length >= HELD_OUT_EVERY) {
    const isHeldOut = (index: number): boolean => (index + 1) % HELD_OUT_EVERY === 0;
    return [tracks.filter((_, index) => !isHeldOut(index)), tracks.filter((_, index) => isHeldOut(index))];
  }
  const cut = (track: Track): number => Math.ceil(track.length * (1 - 1 / HELD_OUT_EVERY));
  return [tracks.map((track) => track.slice(0, cut(track))), tracks.map((track) => track.slice(cut(track)))];
}

function report(file: string, heldOut: readonly Track[], aheadMs: number): string[] {
  const model = loadModel(file);
  const hasCollisions = readModel(file).networks.collision !== undefined;
  const measure = (name: string, trial: Trial) => ({ name, ...errorsOf(trial, heldOut, aheadMs) }) as const;
  const classics = [firstOrder, secondOrder, constantTurn].map((each) =>
    measure(each.id, { model: each, isNear: true }),
  );
  const near = measure('learned, near', { model, isNear: true });
  if (Number.isNaN(near.mean)) return [`No held-out track lasts ${aheadMs} ms, so the error is unknown.`];
  const rows = [...classics, measure('learned, far', { model, isNear: false }), near];
  if (hasCollisions)
    rows.push(measure('  without the collision network', { model, isNear: true, shows: withoutImpacts }));

  const columns = Number.isNaN(near.afterImpact) ? 2 : 3;
  const line = (name: string, cells: string[]): string =>
    cells.slice(0, columns).reduce((text, cell) => text + cell.padStart(17), name.padEnd(32));
  const best = classics.reduce((a, b) => (b.mean < a.mean ? b : a));
  const lines = [
    line(`Held-out error, ${aheadMs} ms ahead`, ['mean', '99th percentile', 'after an impact']),
    ...rows.map(({ name, mean, p99, afterImpact }) => line(name, [mean, p99, afterImpact].map(figure))),
    '',
    near.mean < best.mean
      ? `The near network's error is ${percent(1 - near.mean / best.mean)} below that of ${best.name}, the best classic model.`
      : `Learning did not beat ${best.name}. Use that model, or train on more movement or more inputs.`,
  ];
  if (!hasCollisions)
    lines.push(`There is no collision network: it needs ${MIN_LESSONS} observations after an impact.`);
  return lines;
}

/** A terminal gets one line for each network, and a log four. */
function showProgress(network: string, done: number, loss: number): void {
  const text = `${network.padEnd(10)}${percent(done).padStart(4)}   error ${percent(loss)} of a straight line's`;
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}${done === 1 ? '\n' : ''}`);
  else if (Math.round(20 * done) % 5 === 0) console.error(text);
}

function describe(tracks: readonly Track[]): string {
  const observations = tracks.reduce((sum, track) => sum + track.length, 0);
  const ms = tracks.reduce((sum, track) => sum + (track.at(-1)?.atMs ?? 0) - (track[0]?.atMs ?? 0), 0);
  const count = `${tracks.length} ${tracks.length === 1 ? 'track' : 'tracks'}`;
  return `${count} (${observations} observations, ${Math.round(ms / 1000)} s)`;
}

function figure(value: number): string {
  return value < 1000 ? value.toPrecision(3) : value.toFixed(0);
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

function parseNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  // Columns are found in any case, and this is the one name that means something.
  return names.filter((name) => name !== '').map((name) => name.replace(/^heading$/i, 'heading'));
}
