// Aura and nimbus: which rows a seat senses. A senses B when, for some sense, B is within A's nimbus and A within B's aura.
import { checkSchema } from '../../game/t.js';
import type { Column } from '../../game/scalars.js';
import type { Game, Interest, Point, Sense } from '../../game/types.js';
import type { Bitset } from '../replication/bitset.js';
import type { History } from '../replication/history.js';
import { Grid, type Reach } from './grid.js';
import type { Simulation } from './simulation.js';

const USUAL_NEAR = 0.5;

interface Field {
  readonly history: History;
  readonly x: Column;
  readonly y: Column;
  readonly grid: Grid;
  /** For each sense that has an aura, that of each row. */
  readonly auras: (Float64Array | undefined)[];
}

export function checkInterest({ interest, state }: Game): void {
  if (interest === undefined) return;
  checkSchema.object('interest', interest, ['tables', 'senses', 'eye', 'near']);
  const { tables, senses, near = USUAL_NEAR, ...hooks } = interest;
  checkSchema.that(Array.isArray(tables), 'interest.tables', 'an array of names', tables);
  for (const field of tables) {
    const { columns = {} } = (state[field] ?? {}) as { columns?: object };
    checkSchema.that('x' in columns && 'y' in columns, 'Each of interest.tables', 'a table with x and y', field);
  }
  checkSchema.number('interest.near', near, 0, 1);
  for (const hook of Object.values(hooks)) checkSchema.callback('interest.eye', hook);
  checkSchema.object('interest.senses', senses);
  for (const [name, sense] of Object.entries(senses)) {
    checkSchema.object(`The sense "${name}"`, sense, ['nimbus', 'aura', 'shape']);
    const { nimbus, aura = Infinity, shape = 'circle' } = sense;
    if (typeof nimbus !== 'function') checkSchema.number(`The nimbus of "${name}"`, nimbus, 0, Infinity);
    if (typeof aura !== 'function') checkSchema.number(`The aura of "${name}"`, aura, 0, Infinity);
    checkSchema.oneOf(`The shape of "${name}"`, shape, ['circle', 'square']);
  }
}

export class Senses {
  readonly #simulation: Simulation;
  readonly #interest: Interest;
  readonly #senses: readonly Sense[];
  readonly #fields = new Map<string, Field>();
  /** Of the seat that was last looked from. */
  #eye: Point | undefined;
  readonly #nimbi: number[] = [];
  #widest = 0;

  constructor(simulation: Simulation, interest: Interest) {
    this.#simulation = simulation;
    this.#interest = interest;
    this.#senses = Object.values(interest.senses);
    for (const field of interest.tables) {
      const history = simulation.histories.find(({ sheet }) => sheet.field === field && sheet.kind === 'table')!;
      const { x, y } = simulation.state.values[field] as { x: Column; y: Column };
      const { capacity } = history.sheet;
      const auras = this.#senses.map(({ aura }) => (aura === undefined ? undefined : new Float64Array(capacity)));
      this.#fields.set(field, { history, x, y, grid: new Grid(), auras });
    }
  }

  covers(field: string): boolean {
    return this.#fields.has(field);
  }

  /** Once for each snapshot. */
  update(): void {
    const { values } = this.#simulation.state;
    for (const [field, { history, x, y, grid, auras }] of this.#fields) {
      const { ids, count } = history;
      grid.fill(ids, count, x, y);
      this.#senses.forEach(({ aura }, sense) => {
        if (aura === undefined) return;
        for (const id of ids.subarray(0, count))
          auras[sense]![id] = typeof aura === 'number' ? aura : aura(values, field, id);
      });
    }
  }

  lookFrom(seat: number): void {
    const { values } = this.#simulation.state;
    this.#eye = this.#interest.eye ? this.#interest.eye(values, seat) : this.#ownPosition(seat);
    for (let sense = 0; sense < this.#senses.length && this.#eye; sense++) {
      const { nimbus } = this.#senses[sense]!;
      this.#nimbi[sense] = typeof nimbus === 'number' ? nimbus : nimbus(values, seat);
    }
    this.#widest = Math.max(...this.#nimbi);
  }

  /** Adds what the seat senses, and what of that is near. */
  query(field: string, sensed: Bitset, nearby: Bitset | undefined): void {
    if (this.#eye === undefined) return;
    const { x, y } = this.#eye;
    const { grid, auras } = this.#fields.get(field)!;
    for (let sense = 0; sense < this.#senses.length; sense++) {
      const nimbus = this.#nimbi[sense]!;
      const near = nimbus === Infinity ? nimbus : nimbus * (this.#interest.near ?? USUAL_NEAR);
      const reach: Reach = {
        x,
        y,
        nimbus,
        near,
        isSquare: this.#senses[sense]!.shape === 'square',
        auras: auras[sense],
      };
      if (nimbus > 0) grid.query(reach, sensed, nearby);
    }
  }

  /** From 4 beside the eye to 1 at the edge of the widest nimbus. */
  nearness(field: string, id: number): number {
    const eye = this.#eye;
    const rows = this.#fields.get(field);
    if (!eye || !rows) return 2;
    const distance = Math.max(Math.abs(rows.x[id]! - eye.x), Math.abs(rows.y[id]! - eye.y));
    return 4 - 3 * Math.min(1, distance / this.#widest || 0);
  }

  #ownPosition(seat: number): Point | undefined {
    for (const [field, { x, y }] of this.#fields) {
      const [id] = this.#simulation.ownership.rowsOf(seat, field);
      if (id !== undefined) return { x: x[id]!, y: y[id]! };
    }
    return undefined;
  }
}
