// Recorded play: a row of numbers for each tick at 60 Hz. Without the public data, generated play stands in.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Scalar, t } from 'playmesh';
import { Random } from '../../src/base/random.js';

export type Row = Record<string, number>;

export interface TraceSet {
  readonly name: string;
  readonly input: Record<string, Scalar<number, unknown>>;
  readonly traces: readonly (readonly Row[])[];
  /** Where the traces come from. */
  readonly credit: string;
}

const stick = t.int(-80, 80);
const KINDS = [
  {
    name: 'platformer',
    folder: 'platformer-sonic',
    makers: 'OpenAI (openai/retro-movies)',
    input: { buttons: t.int(0, 0xfff) },
  },
  {
    name: 'fighting',
    folder: 'fighting-melee',
    makers: 'contributors to hohav/peppi and project-slippi/slippi-js',
    input: {
      buttons: t.int(0, 0x1fff),
      stick_x: stick,
      stick_y: stick,
      cstick_x: stick,
      cstick_y: stick,
      trigger: t.int(0, 140),
    },
  },
] as const;

export function traceSets(data: string | undefined): TraceSet[] {
  return KINDS.map(({ name, folder, makers, input }) => {
    if (data === undefined) {
      const traces = Array.from({ length: 8 }, (_, seed) => generate(Object.keys(input), new Random().seed(seed)));
      return { name, input, traces, credit: `The ${name} traces are generated; pass --data for recorded play.` };
    }
    const path = join(data, 'inputs', folder);
    const files = readdirSync(path).filter((file) => file.endsWith('.csv'));
    if (files.length === 0) throw new Error(`${path} holds no .csv file.`);
    const traces = files.sort().map((file) => read(join(path, file), Object.keys(input)));
    return { name, input, traces, credit: `The ${traces.length} ${name} traces were recorded by ${makers}.` };
  });
}

function read(file: string, columns: readonly string[]): Row[] {
  const [header = '', ...lines] = readFileSync(file, 'utf8').trim().split(/\r?\n/);
  if (header !== columns.join()) throw new Error(`${file} must begin with the line "${columns.join()}".`);
  return lines.map((line, index) => {
    if (!/^-?\d+(,-?\d+)*$/.test(line) || line.split(',').length !== columns.length) {
      throw new Error(`${file}, line ${index + 2}: expected ${columns.length} whole numbers between commas.`);
    }
    return Object.fromEntries(line.split(',').map((cell, column) => [columns[column]!, Number(cell)]));
  });
}

/** Buttons are tapped and held for their own usual times, and the first stick sweeps towards changing aims. */
function generate(columns: readonly string[], random: Random): Row[] {
  const releaseAt = [0, 0, 0, 0];
  const row: Row = Object.fromEntries(columns.map((column) => [column, 0]));
  const aim: Row = { stick_x: 0, stick_y: 0 };
  return Array.from({ length: 7200 }, (_, tick) => {
    row.buttons = 0;
    releaseAt.forEach((at, button) => {
      if (tick > at && random.next() < 0.008) releaseAt[button] = tick + (4 << button) + random.below(2 << button);
      if (tick < releaseAt[button]!) row.buttons! |= 1 << (2 * button);
    });
    for (const axis of columns.filter((column) => column in aim)) {
      if (random.next() < 0.04) aim[axis] = random.next() < 0.4 ? 0 : random.below(161) - 80;
      row[axis]! += Math.trunc(0.7 * (aim[axis]! - row[axis]!));
    }
    return { ...row };
  });
}
