// One region of a world. Around each step it takes in what has arrived, hands over what has left, and shows its
// neighbours' rows near the border.
import { PlaymeshError } from '../../base/errors.js';
import type { Outcome } from '../../game/runner.js';
import { FlatTable } from '../../game/table.js';
import type { PeerId } from '../../peer/types.js';
import type { Hosting, TickWatcher } from '../../room/host/hosting.js';
import type { TickReport } from '../../room/host/simulation.js';
import type { Turn } from '../../room/host/turn.js';
import { type Bitset, forEach, remove } from '../../room/replication/bitset.js';
import { Neighbour } from './neighbour.js';
import type { Parcel, Row } from './protocol.js';
import { putRow, takeRow, Territory } from './territory.js';
import { Travellers } from './travellers.js';
import type { Partition } from './types.js';

/** The rest go with the next tick. */
const MAX_ROWS_PER_PARCEL = 2000;
/** Only a game that spawns at ids of its own choice can make more rows than its table holds. */
const MAX_HOMELESS_ROWS = 4096;

type Draft = { -readonly [Key in Exclude<keyof Parcel, 'serial'>]: Parcel[Key][number][] } & {
  arrivals: (() => void)[];
};

export class Region implements TickWatcher {
  readonly territories: readonly Territory[];
  readonly neighbours = new Map<number, Neighbour>();
  readonly #hosting: Hosting;
  readonly #partition: Partition;
  readonly #number: number;
  readonly #count: number;
  readonly #travellers: Travellers;
  readonly #drafts = new Map<Neighbour, Draft>();
  /** Rows that have arrived at a full table. */
  #homeless: Row[] = [];
  #hasLostRows = false;
  #comers = new Map<Neighbour, PeerId[]>();
  #sentSnapshot = 0;

  /** `servers` has every region's peer. Each has run the same `setup`, and keeps only its own rows of that. */
  constructor(hosting: Hosting, partition: Partition, number: number, servers: readonly PeerId[]) {
    const { simulation, play } = hosting;
    const { state } = simulation;
    const isHome = (id: number): boolean => id % servers.length === number;
    this.#hosting = hosting;
    this.#partition = partition;
    this.#number = number;
    this.#count = servers.length;
    this.#travellers = new Travellers(hosting, isHome);
    this.territories = partition.tables.map((field) => new Territory(field, this.#table(field), isHome));
    const histories = partition.tables.map((name) =>
      simulation.histories.find(({ sheet }) => sheet.field === name && sheet.kind === 'table')!,
    );
    const world = { peer: play.peer, code: play.code, region: number, simulation, histories };
    servers.forEach(
      (peer, region) => region === number || this.neighbours.set(region, new Neighbour(world, region, peer)),
    );
    for (const territory of this.territories) {
      forEach(territory.resident, (id) => {
        if (this.#regionOf(territory.field, id, id % this.#count) !== number) territory.emigrate(id, -Infinity);
      });
    }
    state.random.seed(simulation.genesis.seed, number + 1);
    simulation.aroundStep = (step) => this.#aroundStep(step);
    hosting.rank = () => hosting.host.freeSeats.length;
    hosting.watchers.add(this);
  }

  /** Seats change only here, between two ticks, with the rows of those who cross. */
  ticked(_: Turn, { changes }: TickReport): void {
    const { simulation } = this.#hosting;
    const hasSnapshot = simulation.snapshot > this.#sentSnapshot;
    this.#sentSnapshot = simulation.snapshot;
    for (const { type, seat } of changes)
      if (type === 'leave') this.#draftFor(seat % this.#count)?.freedSeats.push(seat);
    if (hasSnapshot)
      for (const neighbour of this.neighbours.values()) neighbour.sendGhosts((table) => this.#seenIn(neighbour, table));
    this.#hideGhosts();
    this.#handOver(hasSnapshot);
    for (const [neighbour, { arrivals, ...parcel }] of this.#drafts)
      neighbour.send(parcel, () => arrivals.forEach((arrived) => arrived()));
    this.#drafts.clear();
    this.#homeless = this.#homeless.filter((row) => !this.#settle(row));
    for (const neighbour of this.neighbours.values()) {
      const hadPost = neighbour.arrived.length > 0;
      for (let parcel = neighbour.arrived.shift(); parcel; parcel = neighbour.arrived.shift()) this.#unpack(parcel);
      if (hasSnapshot || hadPost) neighbour.sendReceipt(this.#comers.get(neighbour) ?? []);
    }
    this.#showGhosts();
  }

  closed(): void {
    this.#travellers.close();
    for (const neighbour of this.neighbours.values()) neighbour.close();
  }

  #aroundStep(step: () => Outcome): Outcome {
    if (!this.#partition.stepsGhosts) this.#hideGhosts();
    const outcome = step();
    this.#hideGhosts();
    for (const territory of this.territories) {
      for (const freed of territory.takeCensus()) this.#draftFor(freed.id % this.#count)?.freedRows.push(freed);
    }
    this.#showGhosts();
    return outcome;
  }

  #handOver(findsComers: boolean): void {
    const { simulation, play, host } = this.#hosting;
    const { ownership, roster, state } = simulation;
    const seatOf = new Map<string, number>();
    ownership.update(roster.seating.seats);
    if (findsComers) this.#comers = new Map();
    for (const { seat, peer, leaving } of host.places) {
      const field = this.#partition.tables.find((each) => ownership.rowsOf(seat, each).length > 0);
      if (field === undefined || leaving) continue;
      const id = ownership.rowsOf(seat, field)[0]!;
      seatOf.set(`${id} ${field}`, seat);
      for (const neighbour of findsComers ? this.neighbours.values() : []) {
        if (!this.#partition.visibleIn?.(state.values, field, id, neighbour.region)) continue;
        this.#comers.set(neighbour, [...(this.#comers.get(neighbour) ?? []), peer]);
      }
    }
    const nowMs = play.peer.env.nowMs();
    for (const territory of this.territories) {
      forEach(territory.resident, (id) => {
        const region = this.#regionOf(territory.field, id, this.#number);
        const neighbour = this.neighbours.get(region);
        const draft = neighbour?.takesRows ? this.#draftFor(region) : undefined;
        if (!draft || draft.rows.length >= MAX_ROWS_PER_PARCEL) return;
        const seat = seatOf.get(`${id} ${territory.field}`);
        if (seat !== undefined) this.#sendPlayer(seat, neighbour!.peer, draft);
        draft.rows.push(territory.emigrate(id, nowMs));
      });
    }
  }

  /** With them go their own rows in the tables that are not partitioned, such as an inventory. */
  #sendPlayer(seat: number, to: PeerId, draft: Draft): void {
    const { ownership, state } = this.#hosting.simulation;
    for (const field of Object.keys(state.schema).filter((each) => !this.#partition.tables.includes(each))) {
      for (const id of ownership.rowsOf(seat, field)) draft.rows.push(takeRow(field, this.#table(field), id));
    }
    const { traveller, arrived } = this.#travellers.depart(seat, to);
    draft.travellers.push(traveller);
    draft.arrivals.push(arrived);
    draft.seatTables = ownership.seatTables;
  }

  #unpack({ rows, travellers, seatTables, freedRows, freedSeats }: Parcel): void {
    const { ownership } = this.#hosting.simulation;
    for (const { field, id, generation } of freedRows) this.#territory(field)?.free(id, generation);
    for (const seat of freedSeats) this.#travellers.free(seat);
    for (const row of rows) if (!this.#settle(row)) this.#shelter(row);
    if (travellers.length > 0) ownership.seatTables = [...ownership.seatTables, ...seatTables];
    for (const traveller of travellers) this.#travellers.arrive(traveller);
  }

  #settle(row: Row): boolean {
    const table = this.#hosting.simulation.state.values[row.field];
    return this.#territory(row.field)?.immigrate(row) ?? (!(table instanceof FlatTable) || putRow(table, row) >= 0);
  }

  #shelter(row: Row): void {
    if (this.#homeless.length < MAX_HOMELESS_ROWS) return void this.#homeless.push(row);
    if (this.#hasLostRows) return;
    this.#hasLostRows = true;
    const what = `${MAX_HOMELESS_ROWS} rows wait for room in region ${this.#number}, so more for ${row.field} are lost`;
    this.#hosting.play.peer.report(new PlaymeshError('backlog-full', `${what}. Let spawn() choose their ids.`));
  }

  #hideGhosts(): void {
    for (const territory of this.territories) territory.hideGhosts();
  }

  #showGhosts(): void {
    const shown = [...this.neighbours.values()].filter((neighbour) => neighbour.paintGhosts());
    for (const territory of this.territories) {
      const sources = shown.map(({ ghosts }) => FlatTable.partsOf(ghosts.values[territory.field] as FlatTable));
      territory.showGhosts(sources, this.#hosting.play.peer.env.nowMs());
    }
  }

  #seenIn({ region }: Neighbour, table: number): Bitset {
    const { field, resident } = this.territories[table]!;
    const { values } = this.#hosting.simulation.state;
    const seen = resident.slice();
    forEach(seen, (id) => this.#partition.visibleIn?.(values, field, id, region) === true || remove(seen, id));
    return seen;
  }

  #regionOf(field: string, id: number, current: number): number {
    const region = this.#partition.regionOf(this.#hosting.simulation.state.values, field, id, current);
    if (Number.isInteger(region) && region >= 0 && region < this.#count) return region;
    throw new PlaymeshError(
      'bad-option',
      `regionOf gave ${region} for ${field}[${id}], but the regions are 0 to ${this.#count - 1}.`,
    );
  }

  /** Undefined for this region itself. */
  #draftFor(region: number): Draft | undefined {
    const neighbour = this.neighbours.get(region);
    if (neighbour && !this.#drafts.has(neighbour)) {
      this.#drafts.set(neighbour, {
        rows: [],
        travellers: [],
        seatTables: [],
        freedRows: [],
        freedSeats: [],
        arrivals: [],
      });
    }
    return neighbour && this.#drafts.get(neighbour);
  }

  #table(field: string): FlatTable {
    return this.#hosting.simulation.state.values[field] as FlatTable;
  }

  #territory(field: string): Territory | undefined {
    return this.territories.find((territory) => territory.field === field);
  }
}
