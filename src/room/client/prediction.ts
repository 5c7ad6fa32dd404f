// Client-side prediction. From each snapshot, the game's own `step` is run over the inputs that the host had not yet
// played. Other seats read as neutral, since only this seat's rows are taken from the result.
import type { PlaymeshError } from '../../base/errors.js';
import type { Input } from '../../game/input.js';
import { type Command, Runner } from '../../game/runner.js';
import type { GameState } from '../../game/state.js';
import type { FieldType } from '../../game/t.js';
import type { FlatTable } from '../../game/table.js';
import type { Issued } from '../commands.js';
import type { RoomPlay } from '../play.js';
import type { Message } from '../../wire/hub-protocol.js';
import { MAX_SEATS, type SeatChange, type ToClient } from '../protocol.js';
import { type Bundle, bundlesOf } from '../replication/bundle.js';
import type { BundleReceiver, Version } from '../replication/bundle-stream.js';
import type { Replica } from '../replication/replica.js';
import { Roster } from '../roster.js';
import { OwnRows } from './own-rows.js';
import { Painter } from './painter.js';
import { Sightings } from './sightings.js';

/** Every seat joining, going away, coming back and leaving. Beyond it, the oldest change is applied early. */
const MAX_WAITING_CHANGES = 4 * MAX_SEATS;

/** What prediction works from. */
export interface Known {
  readonly welcome: Message<ToClient, 'welcome'>;
  readonly tickMs: number;
  readonly replica: Replica;
  readonly bundles: readonly BundleReceiver[];
  /** Effects of the ticks below this have been settled by the host. */
  readonly confirmedTicks: number;
  inputAt(tick: number): Input | undefined;
}

export class Prediction {
  readonly ownRows: OwnRows;
  corrections = 0;
  readonly #play: RoomPlay;
  readonly #known: Known;
  readonly #runner: Runner;
  readonly #painter: Painter;
  readonly #bundles: readonly Bundle[];
  readonly #inputs: Input[];
  readonly #roster: Roster;
  /** By the predicted table. */
  readonly #sightings = new Map<unknown, Sightings>();
  /** Those that the last snapshot does not show yet. */
  #changes: { tick: number; change: SeatChange }[] = [];
  #constants: Version | undefined;
  #base: (() => void) | undefined;
  #ticks = 0;
  #isBroken = false;
  #hasComplained = false;

  constructor(play: RoomPlay, known: Known) {
    const { game, screen, inputSchema } = play;
    const { charter, seat = -1, roster } = known.welcome;
    this.#play = play;
    this.#known = known;
    this.#runner = new Runner(game, { seed: 0, seats: [], settings: charter.settings, blank: true });
    this.#painter = new Painter(known.replica, this.state, () => true);
    this.#bundles = bundlesOf(game.state);
    this.#inputs = Array<Input>(game.maxPlayers).fill(inputSchema.neutral);
    this.#roster = new Roster(roster);
    this.ownRows = new OwnRows(game, seat, known.tickMs, known.replica, this.state, screen.state);
    // A shot is tested against what is on the screen, as the host will test it.
    for (const { kind, constant, field, capacity } of known.replica.sheets) {
      if (kind !== 'table' || constant) continue;
      const { columns } = game.state[field] as Extract<FieldType, { label: 'table' }>;
      const shown = screen.state.values[field] as FlatTable;
      this.#sightings.set(this.state.values[field], new Sightings(field, capacity, columns, shown));
    }
    this.#runner.seenBy = (viewer, table) => {
      const seen: unknown = viewer === seat ? this.#sightings.get(table)?.at(this.#ticks - 1) : undefined;
      return (seen ?? table) as typeof table;
    };
  }

  get state(): GameState {
    return this.#runner.state;
  }

  reseat(tick: number, change: SeatChange): void {
    if (this.#changes.push({ tick, change }) > MAX_WAITING_CHANGES) this.#roster.change(this.#changes.shift()!.change);
  }

  /** Starts again from a snapshot, and computes up to `ticks`. `unplayed` are the commands that it does not show. */
  rebase(snapshot: number, ticks: number, unplayed: readonly Issued[]): void {
    const from = snapshot * this.#known.welcome.charter.stride;
    const wasAt = this.#isBroken ? undefined : this.#ticks;
    this.#roster.apply(this.#changes.filter(({ tick }) => tick < from).map(({ change }) => change));
    this.#changes = this.#changes.filter(({ tick }) => tick >= from);
    for (const sightings of this.#sightings.values()) sightings.forgetBefore(from);
    this.#base = () => this.#load(snapshot);
    this.#base();
    this.#isBroken = false;
    for (this.#ticks = from; this.#ticks < ticks;) {
      this.#step(unplayed.filter(({ tick }) => Math.max(from, tick!) === this.#ticks));
    }
    const isCorrection = this.ownRows.corrected() && wasAt === this.#ticks;
    if (isCorrection) this.corrections++;
    this.#play.onRebase?.(from, ticks, isCorrection);
  }

  /** Computes one new tick. After a jump of the clock, the next snapshot has to bring the state along first. */
  advance(tick: number, commands: readonly Issued[]): void {
    if (tick === this.#ticks) this.#step(commands);
    this.ownRows.stepped();
  }

  dispose(): void {
    this.state.dispose();
  }

  #load(snapshot: number): void {
    const [constants, changing] = this.#known.bundles.map((receiver) => receiver.at(snapshot));
    this.#painter.paint(snapshot, false, ({ constant }) => constant);
    if (constants !== this.#constants) this.#bundles[0]!.unpack(constants!.bytes, this.state);
    this.#constants = constants;
    this.#bundles[1]!.unpack(changing!.bytes, this.state);
  }

  #step(issued: readonly Issued[]): void {
    const { effects, inputSchema } = this.#play;
    const { seat = -1 } = this.#known.welcome;
    const tick = this.#ticks++;
    if (this.#isBroken) return;
    this.#inputs[seat] = this.#known.inputAt(tick) ?? inputSchema.neutral;
    const commands = issued.map(({ name, data }): Command => ({ seat, name, data }));
    try {
      const outcome = this.#runner.step(tick, this.#roster.seating, this.#inputs, commands);
      if (tick >= this.#known.confirmedTicks) effects.computed(tick, outcome.effects);
    } catch (error) {
      // A client sees only part of the state, so this need not happen on the host. Its word is shown meanwhile.
      if (!this.#hasComplained) this.#play.peer.report(error as PlaymeshError);
      this.#isBroken = this.#hasComplained = true;
      this.#base?.();
    }
  }
}
