// A room as one peer has it. Its user keeps this one object, while behind it the peer may be a client or the host.
import { onAbort } from '../base/abort.js';
import { Listeners } from '../base/emitter.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import { type Input, InputSchema } from '../game/input.js';
import type { GameState } from '../game/state.js';
import type { Fields, Game, Scalars, Values } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import { Effects } from '../sync/effects.js';
import type { Member } from '../sync/types.js';
import { decodeValue } from '../wire/value.js';
import { Commands } from './commands.js';
import type { SeatChange, Seated } from './protocol.js';
import { Roster } from './roster.js';
import { ROW_EVENTS, RowWatcher } from './row-watcher.js';
import { Screen } from './screen.js';
import type { Room, RoomEvents, RoomStats } from './types.js';

type Events = RoomEvents<Fields>;

export interface Role {
  readonly seat: number;
  readonly hostPeer: PeerId;
  readonly isHostSilent: boolean;
  readonly heir: PeerId | undefined;
  readonly ticks: number;
  readonly alpha: number;
  readonly predicted: GameState | undefined;
  readonly stats: RoomStats;
  /** Both stop the role at once, and resolve when the others have been told. */
  leave(): Promise<void>;
  fail(): Promise<void>;
}

export interface Player {
  readonly input: ((tick: number) => unknown) | undefined;
  readonly profile: Uint8Array;
}

export class RoomPlay implements Room<Scalars, Fields> {
  readonly peer: PeerCore;
  readonly game: Game;
  readonly code: string;
  readonly profile: Uint8Array;
  readonly inputSchema: InputSchema;
  readonly screen: Screen;
  readonly commands = new Commands();
  readonly effects = new Effects((name, effect) => this.raise(name, effect));
  role!: Role;
  /** Follows the events, so that a listener sees it as of its own. */
  roster: readonly Member[] = [];
  standby: PeerId | undefined;
  hostSilent = false;
  closed = false;
  /** For devtools: a client has gone back to the host's state after `from` ticks, and computed up to `ticks` again. */
  onRebase: ((from: number, ticks: number, isCorrection: boolean) => void) | undefined;
  readonly #source: Player['input'];
  readonly #listeners: Listeners<Events>;
  readonly #waiting = new Queue<() => void>();
  readonly #profiles = new WeakMap<Uint8Array, unknown>();
  #seats = new Roster();
  #rows: RowWatcher | undefined;
  #lastInput: Input;
  #isRunning = false;
  #parted: Promise<void> | undefined;
  #opening: { resolve(): void; reject(error: PlaymeshError): void } | undefined;
  #hasListeners = false;
  #forgetPeer: (() => void) | undefined;

  constructor(peer: PeerCore, game: Game, code: string, player: Player, state: GameState) {
    this.peer = peer;
    this.game = game;
    this.code = code;
    this.profile = player.profile;
    this.#source = player.input;
    this.inputSchema = new InputSchema(game.input);
    this.#lastInput = this.inputSchema.neutral;
    this.screen = new Screen(state);
    this.#listeners = new Listeners((error) => peer.report(error));
  }

  get seat(): number {
    return this.role.seat;
  }

  get host(): PeerId {
    return this.role.hostPeer;
  }

  get state(): Values<Fields> {
    return this.screen.state.values;
  }

  get previous(): Values<Fields> {
    return this.closed ? this.state : this.screen.previous;
  }

  get predicted(): Values<Fields> {
    return this.role.predicted?.values ?? this.state;
  }

  get alpha(): number {
    return this.closed ? 1 : Math.min(1, Math.max(0, this.role.alpha));
  }

  get ticks(): number {
    return this.role.ticks;
  }

  get stats(): RoomStats {
    return this.role.stats;
  }

  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  command(name: string, data?: unknown): void {
    if (this.closed) throw new PlaymeshError('closed', 'This room is closed, so it takes no more commands.');
    if (this.seat < 0)
      throw new PlaymeshError('spectator', 'A host without `input` has no seat to give commands from.');
    this.commands.issue(name, data);
  }

  leave(): Promise<void> {
    // A game's own functions may leave while the state is half computed.
    if (this.#isRunning && !this.closed) return Promise.resolve().then(() => this.leave());
    this.close(undefined);
    this.#flush();
    return this.#parted!;
  }

  /** Whether the room has been handed to its user. Until then, what would close it rejects `open` instead. */
  get isOpen(): boolean {
    return this.#opening === undefined;
  }

  /** `begin` gives the room its first role, which calls `opened`. What it returns is called when the wait is over. */
  async open(signal: AbortSignal | undefined, begin: () => Cancel | undefined): Promise<void> {
    const { peer, code } = this;
    const name = `room ${code}`;
    if (peer.engagements.has(name)) {
      throw new PlaymeshError(
        'already-joined',
        'This peer is in that room already. Leave it first, or connect another.',
      );
    }
    peer.engagements.add(name);
    this.#forgetPeer = peer.beforeClose(() => this.leave());
    const opened = new Promise<void>((resolve, reject) => (this.#opening = { resolve, reject }));
    const cleanUps = [begin(), onAbort(signal, 'Joining', (error) => this.close(error))];
    try {
      await opened;
    } finally {
      for (const cleanUp of cleanUps) cleanUp?.();
    }
    // Events wait until the caller has had the chance to listen.
    peer.env.after(0, () => {
      this.#hasListeners = true;
      this.#flush();
    });
  }

  /** The room is no longer left when its peer closes, since its owner sees to that. */
  detach(): void {
    this.#forgetPeer?.();
  }

  opened(): void {
    if (this.#opening === undefined) return;
    this.roster = this.#members();
    this.#opening.resolve();
    this.#opening = undefined;
  }

  hasRole(role: Role): boolean {
    return this.role === role && !this.closed;
  }

  /** Runs work that may call the game. Whatever it throws stops this room and no other. Listeners hear afterwards. */
  run(role: Role, work: () => void): void {
    if (!this.hasRole(role)) return;
    const wasRunning = this.#isRunning;
    this.#isRunning = true;
    try {
      work();
      this.#watchHost();
      if (this.#hasListeners && !wasRunning) this.#watchRows();
    } catch (error) {
      this.close(
        error instanceof PlaymeshError ? error : wrapThrown('hook-threw', "One of the game's hooks threw", error),
      );
    }
    this.#isRunning = wasRunning;
    if (!wasRunning) this.#flush();
  }

  readInput(tick: number): Input {
    try {
      return (this.#lastInput = this.inputSchema.sample(this.#source?.(tick), 0, this.#lastInput));
    } catch (cause) {
      throw wrapThrown('input-threw', `The input function threw at tick ${tick}`, cause);
    }
  }

  raise<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    this.#waiting.push(() => this.#listeners.emit(name, event));
  }

  reseat(changes: readonly SeatChange[], tick: number): void {
    for (const change of changes) this.#seats.change(change);
    if (changes.some(({ type }) => type === 'join' || type === 'leave')) {
      const roster = this.#members();
      this.#waiting.push(() => (this.roster = roster));
    }
    for (const { type, seat } of changes) this.raise(type, { seat, tick });
  }

  /** Takes a whole roster. With `isNews`, seats that differ are announced as if they had just changed. */
  jumpTo(members: readonly Seated[], tick: number, isNews: boolean): void {
    const [before, after] = [this.#seats, new Roster(members)];
    if (!isNews) {
      this.#seats = after;
      this.roster = this.#members();
      return;
    }
    const stays = ({ seat, peer }: Seated, other: Roster): boolean => other.at(seat)?.peer === peer;
    const changes: SeatChange[] = before.members.flatMap((each) =>
      stays(each, after) ? [] : [{ type: 'leave', seat: each.seat }],
    );
    for (const member of members) {
      const { seat, away } = member;
      if (!stays(member, before)) changes.push({ ...member, type: 'join' });
      if (away !== (stays(member, before) && before.at(seat)!.away))
        changes.push({ type: away ? 'away' : 'back', seat });
    }
    this.reseat(changes, tick);
  }

  end(tick: number, result: unknown): void {
    this.#watchRows();
    this.effects.abandon();
    this.raise('end', { tick, result });
    this.close(undefined);
  }

  close(error: PlaymeshError | undefined): void {
    if (this.closed) return;
    this.closed = true;
    this.peer.engagements.delete(`room ${this.code}`);
    this.#opening?.reject(error ?? new PlaymeshError('closed', 'The peer or the room closed meanwhile. Try again.'));
    this.#parted = (error ? this.role.fail() : this.role.leave()).then(() => {
      this.#forgetPeer?.();
      this.screen.dispose();
    });
    this.effects.abandon();
    this.#waiting.push(() => {
      if (error && this.#listeners.has('error')) this.#listeners.emit('error', error);
      else if (error) this.peer.report(error);
      this.#listeners.emit('close', undefined);
    });
  }

  #members(): Member[] {
    return this.#seats.members.map(({ seat, peer, profile }) => {
      if (!this.#profiles.has(profile)) this.#profiles.set(profile, decodeValue(profile)?.value);
      return { seat, peer, profile: this.#profiles.get(profile) };
    });
  }

  #watchHost(): void {
    const { heir, isHostSilent } = this.role;
    if (this.closed) return;
    if (heir !== this.standby) this.raise('standby', { peer: (this.standby = heir) });
    if (this.isOpen && isHostSilent !== this.hostSilent)
      this.raise('silence', { silent: (this.hostSilent = isHostSilent) });
  }

  #watchRows(): void {
    if (!ROW_EVENTS.some((name) => this.#listeners.has(name))) this.#rows = undefined;
    else this.#rows ??= new RowWatcher(this.screen.state, (name, event) => this.raise(name, event));
    this.#rows?.compare(this.#listeners.has('change'));
  }

  #flush(): void {
    if (this.#isRunning || !this.#hasListeners) return;
    this.#isRunning = true;
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) next();
    this.#isRunning = false;
  }
}
