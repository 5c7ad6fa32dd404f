// A room's truth: the game, who sits where, and the recent snapshots. It knows no clock and no network, so a host, its
// standby and a mirror each run one, and turns alone keep them equal.
import { PlaymeshError } from '../../base/errors.js';
import { tickRateOf } from '../../game/define.js';
import { type Input, InputSchema } from '../../game/input.js';
import { type Outcome, Runner } from '../../game/runner.js';
import type { GameState, Snapshot } from '../../game/state.js';
import type { FieldType } from '../../game/t.js';
import type { Game } from '../../game/types.js';
import { MAX_STATE_BYTES } from '../../sync/limits.js';
import { bytes, type Codec, decode, encode, list, struct, text, u32, varint } from '../../wire/codec.js';
import { type Charter, LAG_PARTS, MAX_SEATS, type SeatChange, type Seated, seated, tick } from '../protocol.js';
import { KEPT_SNAPSHOTS } from '../replication/format.js';
import { History } from '../replication/history.js';
import { partsOf, sheetsOf } from '../replication/sheets.js';
import { Roster } from '../roster.js';
import { Ownership } from './ownership.js';
import { type Kept, Rewinder } from './rewinder.js';
import { inputCodec, type Turn } from './turn.js';

/** With the game, it gives the same state after `setup` everywhere. Clients are not told the seed. */
export interface Genesis {
  readonly charter: Charter;
  readonly seed: number;
  /** Those that `setup` is told of. */
  readonly seats: readonly number[];
}

export interface TickReport {
  readonly tick: number;
  readonly changes: readonly SeatChange[];
  readonly outcome: Outcome;
}

interface Checkpoint {
  state: Uint8Array;
  ticks: number;
  constantsHash: number;
  seatTables: readonly string[];
  roster: readonly (Seated & { input: Input; lag: number; commandsPlayed: number })[];
}

export class Simulation {
  readonly game: Game;
  readonly genesis: Genesis;
  readonly tickMs: number;
  readonly inputSchema: InputSchema;
  readonly histories: readonly History[];
  readonly ownership: Ownership;
  /** How many ticks have been computed. */
  ticks = 0;
  /** The newest. Snapshot n shows the state after n strides of ticks. */
  snapshot = 0;
  roster = new Roster();
  /** For each seat, the number of its next command. */
  readonly commandsPlayed: number[];
  /** Whether `seenBy` has looked at a time before the last restore, of which this simulation knows nothing certain. */
  hasGuessed = false;
  /** Where a room is one region of a world, this runs each step, and moves rows in and out around it. */
  aroundStep: (step: () => Outcome) => Outcome = (step) => step();
  readonly #runner: Runner;
  readonly #inputs: Input[];
  readonly #lags: number[];
  readonly #rewinders = new Map<unknown, { field: string; rewinder: Rewinder }>();
  readonly #keptSnapshots: number;
  readonly #checkpoint: Codec<Checkpoint>;
  #firstSnapshot = Infinity;
  #saved: Snapshot | undefined;

  /** Runs the game's `setup`, and throws what that throws. */
  constructor(game: Game, genesis: Genesis) {
    const { settings, stride, maxRewindMs } = genesis.charter;
    this.game = game;
    this.genesis = genesis;
    this.tickMs = 1000 / tickRateOf(game);
    this.inputSchema = new InputSchema(game.input);
    this.#runner = new Runner(game, { ...genesis, settings });
    this.#runner.seenBy = (seat, table) => this.#seenBy(seat, table) as typeof table;
    this.#inputs = Array<Input>(game.maxPlayers).fill(this.inputSchema.neutral);
    this.#lags = Array<number>(game.maxPlayers).fill(0);
    this.commandsPlayed = this.#lags.slice();
    const sheets = sheetsOf(game.state);
    this.#keptSnapshots = Math.max(KEPT_SNAPSHOTS, Math.ceil(maxRewindMs / (stride * this.tickMs)) + 3);
    this.histories = sheets.map((sheet) => new History(sheet, partsOf(sheet, this.state), this.#keptSnapshots));
    this.ownership = new Ownership(game, this.state, sheets);
    for (const history of this.histories.filter(({ sheet }) => sheet.kind === 'table' && !sheet.constant)) {
      const { field } = history.sheet;
      const { columns } = game.state[field] as Extract<FieldType, { label: 'table' }>;
      this.#rewinders.set(this.state.values[field], { field, rewinder: new Rewinder(history, columns) });
    }
    const member = struct({ ...seated, input: inputCodec(this.inputSchema), lag: varint(), commandsPlayed: varint() });
    // The state comes first, so that it stays in its place from one checkpoint to the next.
    this.#checkpoint = struct({
      state: bytes(MAX_STATE_BYTES),
      ticks: tick,
      constantsHash: u32,
      seatTables: list(text(1024), Infinity),
      roster: list(member, MAX_SEATS),
    });
  }

  get state(): GameState {
    return this.#runner.state;
  }

  /** The snapshots that the histories hold. */
  get kept(): Kept {
    return { oldest: Math.max(this.#firstSnapshot, this.snapshot - this.#keptSnapshots + 1), newest: this.snapshot };
  }

  hash(): number {
    return this.#save().hash(0) >>> 0;
  }

  /** Computes one tick, and throws what the game throws. The turn may be another peer's. */
  advance(turn: Turn): TickReport {
    const { neutral } = this.inputSchema;
    const changes = turn.changes.filter(({ seat }) => seat < this.game.maxPlayers);
    const seating = this.roster.apply(changes);
    for (const { type, seat } of changes) {
      if (type !== 'back') [this.#inputs[seat], this.#lags[seat]] = [neutral, 0];
      if (type === 'join') this.commandsPlayed[seat] = 0;
    }
    for (const { seat, input, lag } of turn.moves) {
      if (this.roster.at(seat)?.away === false) [this.#inputs[seat], this.#lags[seat]] = [input, lag];
    }
    const commands = turn.commands.filter(({ seat }) => this.roster.at(seat));
    for (const { seat, number } of commands) this.commandsPlayed[seat] = number + 1;
    const tick = this.ticks;
    const step = (): Outcome => this.#runner.step(tick, seating, this.#inputs, commands);
    const outcome = this.aroundStep(() => this.ownership.watch(seating.joined, step));
    for (const { rewinder } of this.#rewinders.values()) rewinder.endTick();
    if (++this.ticks % this.genesis.charter.stride === 0) this.capture();
    return { tick, changes, outcome };
  }

  /** Between two ticks, seats or unseats a player who crosses a border, which is no joining or leaving to the game. */
  transfer(change: SeatChange, commandsPlayed = 0): void {
    const { seat } = change;
    this.roster.apply([change]);
    [this.#inputs[seat], this.#lags[seat], this.commandsPlayed[seat]] = [this.inputSchema.neutral, 0, commandsPlayed];
  }

  /** Takes the next snapshot. After the last tick, its host goes on with this until every client has the last state. */
  capture(): void {
    this.#firstSnapshot = Math.min(this.#firstSnapshot, ++this.snapshot);
    for (const { rewinder } of this.#rewinders.values()) rewinder.forget();
    this.ownership.update(this.roster.seating.seats);
    for (const history of this.histories) {
      const { kind, field } = history.sheet;
      history.capture(this.snapshot, kind === 'own' ? this.ownership.ownedIn(field) : history.parts.live);
    }
  }

  /** Leaves `seenBy` as little to look at as it has after `restore`. */
  forgetPast(): void {
    this.#firstSnapshot = Infinity;
  }

  /** All that a simulation of the same genesis needs to go on from here, but for the past that `seenBy` looks at. */
  checkpoint(): Uint8Array {
    const state = this.state.encode(this.#save());
    if (state.length > MAX_STATE_BYTES) {
      throw new PlaymeshError('too-large', `The room's state has over ${MAX_STATE_BYTES} bytes. Keep less in it.`);
    }
    const roster = this.roster.members.map((member) => {
      const { seat } = member;
      return {
        ...member,
        input: this.#inputs[seat]!,
        lag: this.#lags[seat]!,
        commandsPlayed: this.commandsPlayed[seat]!,
      };
    });
    const { ticks, ownership } = this;
    const constantsHash = this.#runner.baseHash >>> 0;
    return encode(this.#checkpoint, { state, ticks, constantsHash, seatTables: ownership.seatTables, roster });
  }

  /** Undefined for a state that is too large to send. */
  tryCheckpoint(): Uint8Array | undefined {
    try {
      return this.checkpoint();
    } catch (error) {
      if (error instanceof PlaymeshError && error.code === 'too-large') return undefined;
      throw error;
    }
  }

  /** Reads untrusted bytes. Returns false, having changed nothing, unless they are a checkpoint of this genesis. */
  restore(bytes: Uint8Array): boolean {
    const checkpoint = decode(this.#checkpoint, bytes);
    const saved = checkpoint?.constantsHash === this.#runner.baseHash >>> 0 && this.state.decode(checkpoint.state);
    if (!saved || checkpoint.roster.some(({ seat }) => seat >= this.game.maxPlayers)) return false;
    this.state.restore(saved);
    for (const history of this.histories) history.restart();
    this.#firstSnapshot = Infinity;
    this.hasGuessed = false;
    this.ticks = checkpoint.ticks;
    this.snapshot = Math.floor(this.ticks / this.genesis.charter.stride);
    this.ownership.seatTables = checkpoint.seatTables;
    this.roster = new Roster(
      checkpoint.roster.map(({ seat, peer, profile, away }) => ({ seat, peer, profile: profile.slice(), away })),
    );
    this.#inputs.fill(this.inputSchema.neutral);
    this.#lags.fill(0);
    for (const { seat, input, lag, commandsPlayed } of checkpoint.roster) {
      [this.#inputs[seat], this.#lags[seat], this.commandsPlayed[seat]] = [input, lag, commandsPlayed];
    }
    return true;
  }

  #save(): Snapshot {
    this.state.save((this.#saved ??= this.state.createSnapshot()));
    return this.#saved;
  }

  #seenBy(seat: number, table: unknown): unknown {
    const { stride, maxRewindMs } = this.genesis.charter;
    const lagTicks = Math.min((this.#lags[seat] ?? 0) / LAG_PARTS, maxRewindMs / this.tickMs);
    const known = this.#rewinders.get(table);
    if (!known || lagTicks === 0) return table;
    const time = (this.ticks - lagTicks) / stride;
    this.hasGuessed ||= time < this.#firstSnapshot + 1;
    if (this.snapshot < this.#firstSnapshot) return table;
    return known.rewinder.seenBy(seat, time, this.kept, this.ownership.rowsOf(seat, known.field));
  }
}
