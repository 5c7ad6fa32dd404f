// Reads recorded movement from CSV, as programs write it and as spreadsheets save it.
import Papa from 'papaparse';
import { PlaymeshError, show } from '../base/errors.js';
import type { Track } from '../motion/training/tracks.js';
import type { Observation } from '../motion/types.js';

const SEPARATORS = [',', ';', '\t', '|', ' '];
/** A title or some notes may stand above the header. */
const MAX_HEADER_ROW = 30;
/** Names are compared without case, spaces or punctuation, so "Time (ms)" is `timems`. */
const SECONDS = ['t', 'time', 'seconds', 'ts', 'times'];
const MILLISECONDS = ['ms', 'atms', 'tms', 'timems', 'milliseconds'];
const MOVER = ['id', 'track', 'player'];
/** Above any clock in milliseconds, and far from overflowing. */
const MAX_NUMBER = 1e15;
/** With a space, unlike a spreadsheet's #N/A. */
const COMMENT = /^#+(\s|$)/;
const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;

interface Row {
  readonly line: number;
  readonly cells: readonly string[];
  readonly hasBadQuotes: boolean;
}

export interface Recording {
  /** One for each mover. */
  readonly tracks: Track[];
  readonly unusedColumns: string[];
}

/** `file` is the name to give in errors. */
export function readRecording(file: string, text: string, inputs: readonly string[]): Recording {
  const table = new Table(file, text);
  const milliseconds = table.find(MILLISECONDS);
  const time = milliseconds ?? table.require(SECONDS, '"t" (in seconds) or "ms"');
  const [x, y] = [table.require(['x']), table.require(['y'])];
  const mover = table.find(MOVER);
  const inputColumns = inputs.map((name) => table.require([plain(name)]));
  const hasImpacts = (table.find(['impactx']) ?? table.find(['impacty'])) !== undefined;
  const impactColumns = hasImpacts ? [table.require(['impactx']), table.require(['impacty'])] : [];

  const tracks = new Map<string, Observation[]>();
  for (const row of table.rows()) {
    const name = mover === undefined ? '' : (row.cells[mover] ?? '');
    const track = tracks.get(name) ?? tracks.set(name, []).get(name)!;
    const atMs = table.number(row, time) * (milliseconds === undefined ? 1000 : 1);
    if (atMs < (track.at(-1)?.atMs ?? atMs)) {
      throw table.error(row, time, 'time goes back. Sort by time, and tell movers apart in a column "id"');
    }
    const [impactX = 0, impactY = 0] = impactColumns.map((at) => (row.cells[at] ? table.number(row, at) : 0));
    track.push({
      atMs,
      x: table.number(row, x),
      y: table.number(row, y),
      inputs: inputColumns.map((column) => table.number(row, column)),
      impact: impactX === 0 && impactY === 0 ? undefined : { x: impactX, y: impactY },
    });
  }
  if (tracks.size === 0) throw new PlaymeshError('bad-file', `${file} has no rows under its header.`);
  return { tracks: [...tracks.values()], unusedColumns: table.unusedColumns() };
}

class Table {
  readonly #file: string;
  readonly #header: Row;
  readonly #rows: Row[];
  readonly #used = new Set<number>();
  /** The first number with a decimal mark, which all others must then share. */
  #marked: { mark: string; line: number } | undefined;

  constructor(file: string, text: string) {
    this.#file = file;
    const lines = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    // Counting separators is misled by decimal commas. The right one is that which finds a header.
    const separator = SEPARATORS.find((each) => split(lines, each, MAX_HEADER_ROW).some(isHeader));
    if (separator === undefined) {
      const problem = `${file}, line 1: no header names the columns "x" and "y"`;
      throw new PlaymeshError('bad-file', `${problem}. Begin with a line such as "t,x,y", and save as CSV in UTF-8.`);
    }
    const rows = split(lines, separator);
    const headerAt = rows.findIndex(isHeader);
    this.#header = rows[headerAt]!;
    this.#rows = rows.slice(headerAt + 1);
  }

  /** The column with the earliest of these names. */
  find(names: readonly string[]): number | undefined {
    const header = this.#header.cells.map(plain);
    const name = names.find((each) => header.includes(each));
    if (name === undefined) return undefined;
    const [first, last] = [header.indexOf(name), header.lastIndexOf(name)];
    if (first !== last) throw this.error(this.#header, last, `column ${first + 1} has this name too. Rename one`);
    this.#used.add(first);
    return first;
  }

  require(names: readonly string[], description = show(names[0])): number {
    const column = this.find(names);
    if (column !== undefined) return column;
    const { line, cells } = this.#header;
    const problem = `no column is named ${description}. There are ${cells.map(show).join(', ')}`;
    throw new PlaymeshError('bad-file', `${this.#file}, line ${line}: ${problem}.`);
  }

  unusedColumns(): string[] {
    return this.#header.cells.filter((name, column) => name !== '' && !this.#used.has(column));
  }

  *rows(): Generator<Row> {
    const width = this.#header.cells.findLastIndex((name) => name !== '') + 1;
    for (const row of this.#rows) {
      if (row.hasBadQuotes) throw this.error(row, row.cells.length - 1, 'a quotation mark is not closed properly');
      const extra = row.cells.findIndex((cell, column) => column >= width && cell !== '');
      if (extra >= 0) {
        throw this.error(row, extra, 'the header has fewer columns. With decimal commas, separate columns with ";"');
      }
      yield row;
    }
  }

  number(row: Row, column: number): number {
    const cell = row.cells[column] ?? '';
    const text = cell.replace('\u2212', '-');
    if (/^(true|false)$/i.test(text)) return Number(/^t/i.test(text));
    const value = NUMBER.test(text) ? Number(text.replace(',', '.')) : NaN;
    if (cell === '') throw this.error(row, column, 'a number is missing');
    if (Math.abs(value) > MAX_NUMBER) throw this.error(row, column, `${show(cell)} is too large`);
    if (Number.isNaN(value)) {
      throw this.error(row, column, `${show(cell)} is not a number. Write it with no unit or thousands separator`);
    }
    const mark = /[.,]/.exec(text)?.[0];
    if (mark && mark !== (this.#marked ??= { mark, line: row.line }).mark) {
      const { mark: other, line } = this.#marked;
      const problem = `${show(cell)} has "${mark}", but a number on line ${line} has "${other}"`;
      throw this.error(row, column, `${problem}. Use one decimal mark, and no thousands separator`);
    }
    return value;
  }

  error({ line }: Row, column: number, problem: string): PlaymeshError {
    const name = this.#header.cells[column];
    const place = `line ${line}, column ${column + 1}${name ? ` (${show(name)})` : ''}`;
    return new PlaymeshError('bad-file', `${this.#file}, ${place}: ${problem}.`);
  }
}

/** Without blank rows and comments. A `limit` of 0 is none. */
function split(text: string, separator: string, limit = 0): Row[] {
  const rows: Row[] = [];
  let line = 1;
  Papa.parse<string[]>(text, {
    delimiter: separator,
    newline: '\n',
    preview: limit,
    step({ data, errors }) {
      // Columns that are lined up with spaces have many between them.
      const cells = data.map((cell) => cell.trim()).filter((cell) => separator !== ' ' || cell !== '');
      const row = { line, cells, hasBadQuotes: errors.length > 0 };
      if (cells.some((cell) => cell !== '') && (!COMMENT.test(cells[0]!) || isHeader(row))) rows.push(row);
      line += data.join('').split('\n').length;
    },
  });
  return rows;
}

function isHeader({ cells }: Row): boolean {
  const names = cells.map(plain);
  return names.includes('x') && names.includes('y');
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}
