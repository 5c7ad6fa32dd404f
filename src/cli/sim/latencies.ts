// Reads a square matrix of round trips from CSV, with or without names along its top and its left side.
import Papa from 'papaparse';
import { PlaymeshError, show } from '../../base/errors.js';

/** The comma is last, since it may be a decimal mark beside any of the others. */
const SEPARATORS = ['\t', ';', '|', ','];
const NUMBER = /^\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?(\s*ms)?$/i;
const MAX_RTT_MS = 10_000;

interface Row {
  readonly line: number;
  readonly cells: string[];
}

/** In milliseconds. `file` is the name to give in errors. */
export function readLatencies(file: string, text: string): number[][] {
  const refuse = (where: string, problem: string): never => {
    throw new PlaymeshError('bad-file', `${file}${where}: ${problem}.`);
  };
  const all = rowsOf(text);
  const [first, second] = all;
  if (!first || !second) return refuse('', 'a latency matrix needs at least two rows');
  const isName = (cell = ''): boolean => cell !== '' && cell !== '-' && !NUMBER.test(cell);
  // Of the second row, since the first may be names, and the last may end in its own blank cell.
  const width = Math.max(second.cells.length, all.length === 2 ? first.cells.length : 0);
  // Names may be numbers. Along one side they show by the shape, and along both by counting up from 0 or 1.
  const countsUp = (names: readonly string[]): boolean =>
    [0, 1].some((start) => names.every((name, at) => name === String(start + at)));
  const isNumbered =
    all.length > 2 && countsUp(first.cells.slice(1)) && countsUp(all.slice(1).map(({ cells }) => cells[0]!));
  const hasTop = first.cells.slice(1).every(isName) || all.length === width + 1 || isNumbered;
  const rows = hasTop ? all.slice(1) : all;
  const skip = Number(rows.every(({ cells }) => isName(cells[0])) || width === rows.length + 1);
  if (rows.length < 2) refuse('', 'a latency matrix needs at least two rows');

  return rows.map(({ line, cells }, from) => {
    const count = cells.length - skip;
    const lacksOnlyItsOwn = count === rows.length - 1 && from === count;
    if (count !== rows.length && !lacksOnlyItsOwn) {
      refuse(
        `, line ${line}, column ${Math.min(count, rows.length) + skip + 1}`,
        `there are ${rows.length} rows, so each needs ${rows.length} round trips, and this has ${count}`,
      );
    }
    return rows.map((_, to) => {
      const cell = cells[to + skip] ?? '';
      if (from === to && (cell === '' || cell === '-')) return 0;
      const ms = NUMBER.test(cell) ? parseFloat(cell.replace(',', '.')) : NaN;
      return ms <= MAX_RTT_MS
        ? ms
        : refuse(
            `, line ${line}, column ${to + skip + 1}`,
            `${show(cell)} is not a round trip from 0 to ${MAX_RTT_MS} ms`,
          );
    });
  });
}

function rowsOf(text: string): Row[] {
  const lines = text
    .split(/\r\n|\r|\n/)
    .map((words, at) => ({ line: at + 1, words }))
    .filter(({ words }) => !/^(#|sep=.$|[\s,;|]*$)/.test(words));
  const delimiter = SEPARATORS.find((each) => lines.at(-1)?.words.trim().includes(each));
  return lines.map(({ line, words }) => {
    const cells = (delimiter ? Papa.parse<string[]>(words, { delimiter }).data[0]! : words.trim().split(/\s+/)).map(
      (cell) => cell.trim(),
    );
    while (cells.at(-1) === '') cells.pop();
    return { line, cells };
  });
}
