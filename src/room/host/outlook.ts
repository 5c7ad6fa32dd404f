// What each seat may see of a snapshot. Whatever does not pass through here never leaves the host.
import { add, type Bitset, bitsetFor, forEach, remove } from '../replication/bitset.js';
import { type Bundle, bundlesOf } from '../replication/bundle.js';
import { sameBytes } from '../replication/delta.js';
import { Codebook } from '../replication/row-coder.js';
import type { SheetView } from '../replication/sheet-view.js';
import type { Sheet } from '../replication/sheets.js';
import { Senses } from './senses.js';
import type { Simulation } from './simulation.js';

export interface Viewer {
  readonly seat: number;
  readonly predicts: boolean;
}

/** A bundle as those who see the same fields get it. */
export interface Packed {
  readonly snapshot: number;
  readonly bytes: Uint8Array;
  readonly deltas: Map<Uint8Array, Uint8Array>;
}

interface Scratch {
  readonly seen: Bitset;
  readonly near: Bitset;
  readonly isSensed: boolean;
}

/** So that a row that hardly matters still goes now and then. */
const WEIGHTS = { least: 1 / 8, most: 32 };

export class Outlook {
  readonly codebooks: readonly Codebook[];
  readonly #simulation: Simulation;
  readonly #senses: Senses | undefined;
  readonly #scratch: readonly Scratch[];
  readonly #bundles: readonly Bundle[];
  readonly #packed = new Map<string, Packed>();

  constructor(simulation: Simulation) {
    const { game, histories } = simulation;
    this.#simulation = simulation;
    const hasAura = Object.values(game.interest?.senses ?? {}).some(({ aura }) => aura !== undefined);
    this.codebooks = histories.map((history) => new Codebook(history, hasAura || game.visible !== undefined));
    this.#senses = game.interest && new Senses(simulation, game.interest);
    this.#scratch = histories.map(({ sheet }) => ({
      seen: bitsetFor(sheet.capacity),
      near: bitsetFor(sheet.capacity),
      isSensed: sheet.kind === 'table' && this.#senses?.covers(sheet.field) === true,
    }));
    this.#bundles = bundlesOf(game.state);
  }

  /** Once for each snapshot, before any viewer. */
  update(): void {
    this.#senses?.update();
    for (const [key, { snapshot }] of this.#packed)
      if (snapshot < this.#simulation.snapshot - 2) this.#packed.delete(key);
  }

  /** Brings a viewer's sheets up to date. With `allDue`, far rows go as well as near ones. */
  show(viewer: Viewer, views: readonly SheetView[], allDue: boolean): void {
    this.#senses?.lookFrom(viewer.seat);
    allDue ||= this.#simulation.game.interest?.near === 1;
    for (let place = 0; place < views.length; place++)
      this.#showSheet(viewer, views[place]!, this.#scratch[place]!, allDue);
  }

  /** For the viewer that was last shown. */
  weight(seat: number, { kind, field }: Sheet, id: number): number {
    if (kind !== 'table') return Infinity;
    const { game, state } = this.#simulation;
    const importance = game.importance?.(state.values, seat, field, id) ?? 1;
    return Math.min(WEIGHTS.most, Math.max(WEIGHTS.least, importance || 0)) * (this.#senses?.nearness(field, id) ?? 2);
  }

  /** Undefined for a bundle without fields. Its bytes are the same object for as long as they do not change. */
  bundleFor(seat: number, index: number): Packed | undefined {
    const { game, state, snapshot } = this.#simulation;
    const bundle = this.#bundles[index]!;
    if (bundle.fields.length === 0) return undefined;
    const shown = bundle.fields.map((field) => !game.visible || game.visible(state.values, seat, field, -1));
    const key = `${index} ${shown.map((each) => (each ? 1 : 0)).join('')}`;
    const last = this.#packed.get(key);
    if (last?.snapshot === snapshot) return last;
    const fresh = bundle.constant && last ? last.bytes : bundle.pack(state, shown);
    const packed = { snapshot, bytes: last && sameBytes(last.bytes, fresh) ? last.bytes : fresh, deltas: new Map() };
    this.#packed.set(key, packed);
    return packed;
  }

  #showSheet({ seat, predicts }: Viewer, view: SheetView, { seen, near, isSensed }: Scratch, allDue: boolean): void {
    const { game, snapshot, ownership } = this.#simulation;
    const { sheet, present } = view.history;
    const { kind, field } = sheet;
    if (kind === 'own' ? !predicts : kind === 'random' && (!predicts || game.visible !== undefined)) return view.skip();
    const isSameAsBefore = !game.visible && !isSensed && (!game.owner || sheet.constant);
    if (isSameAsBefore && view.rest(snapshot)) return;
    if (kind === 'own' || isSensed) seen.fill(0);
    else seen.set(present);
    if (isSensed) this.#senses!.query(field, seen, allDue ? undefined : near.fill(0));
    for (const id of ownership.rowsOf(seat, field)) {
      // A predicting client gets its own rows exact, and a thin one gets them like any near row.
      if ((kind === 'own') === predicts) add(seen, id);
      else remove(seen, id);
      add(near, id);
    }
    if (game.visible) this.#hideSecrets(seat, sheet, seen);
    view.update(snapshot, seen, isSensed && !allDue ? near : undefined);
  }

  #hideSecrets(seat: number, { kind, field }: Sheet, seen: Bitset): void {
    const { game, state } = this.#simulation;
    forEach(seen, (id) => game.visible!(state.values, seat, field, kind === 'scalar' ? -1 : id) || remove(seen, id));
  }
}
