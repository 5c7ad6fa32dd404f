// Reads a square matrix of round trips from CSV, with or without names along its top and its left side.
import Papa from 'papaparse';
import { PlaymeshError, show } from '../../base/errors.js';

/** The comma is last, since it may be a decimal mark beside any of the others. */
const SEPARATORS = ['\t', ';', '|', ','];
const NUMBER = /^\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?(\s*ms)?$/i;
/** "1,250" is a millisecond and a quarter in one country, and over a second in another. */
const TWO_WAYS = /^[1-9],\d{3}(?!\d)/;
/** Beside decimal commas, "1.250" is as unclear. */
const POINT_OR_THOUSANDS = /^[1-9]0?\.\d{3}(?!\d)/;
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
  const { top, rows, skip } = all.length < 2 ? { top: [], rows: all, skip: 0 } : layoutOf(all);
  if (rows.length < 2) refuse('', 'a latency matrix needs at least two rows');
  const columns = columnsOf(top.slice(-rows.length), rows, skip);
  const hasDecimalCommas = rows.some(({ cells }) =>
    cells.some((cell) => NUMBER.test(cell) && cell.includes(',') && !TWO_WAYS.test(cell)),
  );

  return rows.map(({ line, cells }, from) => {
    const refuseAt = (column: number, problem: string): never =>
      refuse(`, line ${line}, column ${column + skip + 1}`, problem);
    const count = cells.length - skip;
    const lacksOnlyItsOwn = count === rows.length - 1 && columns[from] === count;
    if (count !== rows.length && !lacksOnlyItsOwn) {
      const problem = `there are ${rows.length} rows, so each needs ${rows.length} round trips, and this has ${count}`;
      refuseAt(Math.min(count, rows.length), problem);
    }
    return columns.map((column, to) => {
      const cell = cells[column + skip] ?? '';
      if (from === to && isBlank(cell)) return 0;
      if (TWO_WAYS.test(cell) && !hasDecimalCommas)
        refuseAt(column, `${show(cell)} can be read in two ways; leave out the comma, or make it a point`);
      if (POINT_OR_THOUSANDS.test(cell) && hasDecimalCommas)
        refuseAt(column, `${show(cell)} can be read in two ways; leave out the point, or make it a comma`);
      const ms = msIn(cell);
      return ms <= MAX_RTT_MS ? ms : refuseAt(column, `${show(cell)} is not a round trip from 0 to ${MAX_RTT_MS} ms`);
    });
  });
}

/** `top` is the names above the rows, and `skip` is 1 if each row begins with its own. */
function layoutOf(all: readonly Row[]): { top: readonly string[]; rows: readonly Row[]; skip: number } {
  const [first, ...rest] = all as [Row, Row, ...Row[]];
  // Of the second row, since the first may be names, and the last may end in its own blank cell.
  const width = Math.max(rest[0].cells.length, rest.length === 1 ? first.cells.length : 0);
  // Names may be numbers. They then count up, or leave zeros on the diagonal. Otherwise a row or a column is missing.
  const hasZeroDiagonal = (rows: readonly Row[], skip: number): boolean =>
    rows.every(({ cells }, at) => isBlank(cells[at + skip]) || msIn(cells[at + skip]!) === 0);
  const hasTop =
    first.cells.slice(1).every(isName) ||
    (rest.length === width && (countsUp(first.cells) || hasZeroDiagonal(rest, 0))) ||
    (rest.length > 1 && countsUp(first.cells.slice(1)) && countsUp(leftOf(rest)));
  const rows = hasTop ? rest : all;
  const hasLeft =
    leftOf(rows).every(isName) || (width === rows.length + 1 && (countsUp(leftOf(rows)) || hasZeroDiagonal(rows, 1)));
  return { top: hasTop ? first.cells : [], rows, skip: Number(hasLeft) };
}

/** For each row, the column of the same site. A spreadsheet may have sorted the rows and not the columns. */
function columnsOf(top: readonly string[], rows: readonly Row[], skip: number): number[] {
  const named = skip > 0 ? leftOf(rows).map((name) => top.indexOf(name)) : [];
  return !named.includes(-1) && new Set(named).size === rows.length ? named : rows.map((_, at) => at);
}

function rowsOf(text: string): Row[] {
  const lines = text
    .split(/\r\n|\r|\n/)
    .map((words, at) => ({ line: at + 1, words }))
    .filter(({ words }) => !/^(#|```|sep=.$|[\s,;|]*$)/.test(words));
  const delimiter = SEPARATORS.find((each) => lines.at(-1)?.words.trim().includes(each));
  const rows = lines.map(({ line, words }) => {
    const cells = (delimiter ? Papa.parse<string[]>(words, { delimiter }).data[0]! : words.trim().split(/\s+/)).map(
      (cell) => cell.trim(),
    );
    while (cells.at(-1) === '') cells.pop();
    return { line, cells };
  });
  // Titles fill one cell each.
  const start = rows.findIndex(({ cells }) => cells.length > 1 || !isName(cells[0]));
  return start < 0 ? [] : rows.slice(start);
}

function leftOf(rows: readonly Row[]): string[] {
  return rows.map(({ cells }) => cells[0] ?? '');
}

function countsUp(names: readonly string[]): boolean {
  return [0, 1].some((start) => names.every((name, at) => name === String(start + at)));
}

function isBlank(cell = ''): boolean {
  return cell === '' || cell === '-';
}

function isName(cell = ''): boolean {
  return !isBlank(cell) && !NUMBER.test(cell);
}

function msIn(cell: string): number {
  return NUMBER.test(cell) ? parseFloat(cell.replace(',', '.')) : NaN;
}
