// One seat that this host looks after, whether its player is here, away, or the host itself. It makes that seat's part
// of each turn.
import { type InputSchema, sameInput } from '../../game/input.js';
import type { PeerId } from '../../peer/types.js';
import type { Move } from '../moves.js';
import { type SeatChange, SILENCE_MS } from '../protocol.js';
import type { Guest } from './guest.js';
import type { Turn } from './turn.js';

/** For so long a missing input is taken to be the same as the last, and after that neutral. */
const REPEAT_MS = 250;
/** A client that has just been welcomed may have a large state to load before its first input. */
const ARRIVAL_MS = 3000;

/** Where a seat's moves and commands come from. */
export interface Controls {
  takeMove(tick: number): Move | undefined;
  takeCommand(tick: number): Omit<Turn['commands'][number], 'seat'> | undefined;
}

export const NO_CONTROLS: Controls = { takeMove: () => undefined, takeCommand: () => undefined };

/** The place of one who only looks on. */
export const NO_SEAT = -1;

export interface TurnDraft {
  readonly changes: SeatChange[];
  readonly moves: Turn['moves'][number][];
  readonly commands: Turn['commands'][number][];
}

export interface PlaceRules {
  readonly inputSchema: InputSchema;
  readonly tickMs: number;
  readonly holdSeatMs: number;
}

export class Place {
  readonly seat: number;
  readonly peer: PeerId;
  /** One of these two, unless the player is out of touch. */
  guest: Guest | undefined;
  local: Controls | undefined;
  /** Set for a newcomer, until its joining is in a turn. */
  profile: Uint8Array | undefined;
  away = false;
  /** A player who leaves has their last commands played first. */
  leaving: Controls | undefined;
  nextCommand = 0;
  heardAtMs: number;
  readonly #rules: PlaceRules;
  /** Undefined if the simulation may have another. */
  #move: Move | undefined;
  #movedAtTick = 0;

  /** Its player has `patienceMs` more than usual to be heard. */
  constructor(rules: PlaceRules, seat: number, peer: PeerId, nowMs: number, patienceMs = ARRIVAL_MS) {
    this.#rules = rules;
    this.seat = seat;
    this.peer = peer;
    this.heardAtMs = nowMs + patienceMs;
  }

  isSilent(nowMs: number): boolean {
    if (this.local) return false;
    const rttMs = Math.min(SILENCE_MS, this.guest?.connection.link.roundTrip.meanMs ?? 0);
    this.heardAtMs = Math.max(this.heardAtMs, this.guest?.heardAtMs ?? -Infinity);
    return nowMs - this.heardAtMs > SILENCE_MS + 200 + 2 * rttMs + 3 * this.#rules.tickMs;
  }

  /** Returns false once the seat is free. */
  contribute(tick: number, nowMs: number, draft: TurnDraft): boolean {
    const { seat, peer, profile } = this;
    if (seat === NO_SEAT) return this.#lookOn(tick, nowMs);
    const controls = this.local ?? this.guest;
    const isSilent = this.isSilent(nowMs);
    const commandCount = draft.commands.length;
    const take = (): ReturnType<Controls['takeCommand']> =>
      this.leaving?.takeCommand(Infinity) ?? controls?.takeCommand(tick);
    for (let next = take(); next; next = take()) {
      if (next.number < this.nextCommand) continue;
      this.nextCommand = next.number + 1;
      draft.commands.push({ seat, number: next.number, name: next.name, data: next.data });
    }
    const isOver = this.leaving !== undefined || (isSilent && nowMs - this.heardAtMs > this.#rules.holdSeatMs);
    this.profile = undefined;
    if (profile) draft.changes.push({ type: 'join', seat, peer, profile });
    else if (isOver && draft.commands.length === commandCount) {
      draft.changes.push({ type: 'leave', seat });
      return false;
    } else if (isSilent !== this.away) {
      this.away = isSilent;
      draft.changes.push({ type: isSilent ? 'away' : 'back', seat });
      this.#move = undefined;
    }
    this.#addMove(tick, controls?.takeMove(tick), draft);
    return true;
  }

  #lookOn(tick: number, nowMs: number): boolean {
    this.guest?.takeMove(tick);
    this.away = this.isSilent(nowMs);
    return !this.leaving && !(this.away && nowMs - this.heardAtMs > this.#rules.holdSeatMs);
  }

  #addMove(tick: number, given: Move | undefined, draft: TurnDraft): void {
    const { inputSchema, tickMs } = this.#rules;
    const last = this.#move;
    if (given) this.#movedAtTick = tick;
    const repeats = last && (tick - this.#movedAtTick) * tickMs <= REPEAT_MS;
    const move = given ?? (repeats ? last : { input: inputSchema.neutral, lag: 0 });
    if (last?.lag !== move.lag || !sameInput(last.input, move.input)) draft.moves.push({ seat: this.seat, ...move });
    this.#move = move;
  }
}
