// The usual partition: a rectangle cut into equal cells.
import { checkOption } from '../../base/check.js';
import type { Column } from '../../game/scalars.js';
import type { Fields, Values } from '../../game/types.js';
import type { GridOptions, Partition } from './types.js';

/** A row stays with its region until it is this share of a cell beyond, so that one on a border is not passed to and fro. */
const STICKINESS = 0.01;

/** Cuts a rectangle into equal cells, one for each region. */
export function gridPartition(options: GridOptions): Partition {
  checkOption.object('The options of gridPartition', options, [
    'tables',
    'width',
    'height',
    'columns',
    'rows',
    'margin',
  ]);
  const { tables, width, height, columns, rows, margin } = options;
  for (const [name, value] of Object.entries({ width, height }))
    checkOption.number(name, value, Number.MIN_VALUE, Number.MAX_VALUE);
  for (const [name, value] of Object.entries({ columns, rows })) checkOption.integer(name, value, 1, 16);
  checkOption.number('margin', margin, 0, Infinity);
  const [cellWidth, cellHeight] = [width / columns, height / rows];
  const cellAt = (value: number, size: number, count: number): number =>
    Math.min(count - 1, Math.max(0, Math.floor(value / size) || 0));
  const spans = (value: number, reach: number, size: number, count: number, cell: number): boolean =>
    cellAt(value - reach, size, count) <= cell && cell <= cellAt(value + reach, size, count);
  const columnsOf = (state: Values<Fields>, field: string): { x: Column; y: Column } =>
    state[field] as { x: Column; y: Column };

  function isWithin(state: Values<Fields>, field: string, id: number, region: number, reach: number): boolean {
    const { x, y } = columnsOf(state, field);
    return (
      spans(x[id]!, reach, cellWidth, columns, region % columns) &&
      spans(y[id]!, reach, cellHeight, rows, Math.floor(region / columns))
    );
  }

  return {
    tables,
    regionOf(state, field, id, current) {
      if (isWithin(state, field, id, current, STICKINESS * Math.min(cellWidth, cellHeight))) return current;
      const { x, y } = columnsOf(state, field);
      return cellAt(y[id]!, cellHeight, rows) * columns + cellAt(x[id]!, cellWidth, columns);
    },
    visibleIn: (state, field, id, region) => isWithin(state, field, id, region, margin),
  };
}
