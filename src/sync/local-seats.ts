// This peer's players: it reads their inputs, and places their commands in the log.
import { checkOption } from '../base/check.js';
import { wrapThrown } from '../base/errors.js';
import type { Input } from '../game/input.js';
import type { Command } from '../game/runner.js';
import { encode } from '../wire/codec.js';
import { decodeValue } from '../wire/value.js';
import { backlogFull, commandData } from './command-data.js';
import { CommandQueue, type Issued } from './command-queue.js';
import { Entry, ENTRY_NAME } from './entries.js';
import { COMMAND_BUDGET_BYTES } from './limits.js';
import type { Log } from './log.js';
import { chargeOf, type SeatLog } from './seat-log.js';
import type { Stint } from './stint.js';

const MAX_WAITING_BYTES = 4 * COMMAND_BUDGET_BYTES;

/** Who else needs a command before the tick that it takes effect in can be confirmed. */
export interface Audience {
  send(command: Command, index: number): void;
  /** Whether what was sent will be there about as soon as an input that is sent now. */
  readonly isPrompt: boolean;
}

/** What the first local player has done that the state does not show yet. */
export interface Pending<Inputs> {
  /** One for each tick from `ticks` on. */
  readonly inputs: readonly Inputs[];
  readonly commands: readonly { seat: number; name: string; data: unknown }[];
}

export class LocalSeats {
  stint: Stint | undefined;
  readonly #sources: readonly ((tick: number) => unknown)[];
  readonly #commands = new CommandQueue();
  #firstTick: number | undefined;
  #isReading = false;

  constructor(sources: readonly ((tick: number) => unknown)[]) {
    this.#sources = sources;
  }

  get count(): number {
    return this.#sources.length;
  }

  get seats(): number[] {
    return this.stint?.seats ?? [];
  }

  /** Commands that this stint's timeline never got are issued again. */
  begin(stint: Stint, holdTicks: number): void {
    this.#firstTick ??= stint.startTick;
    // A log that has freed a seat has also forgotten what was played from it.
    const mayBeForgotten = !stint.resumes && stint.startTick - this.#firstTick > holdTicks;
    this.#commands.resumeAt(mayBeForgotten ? undefined : stint.commandsBefore);
    this.stint = stint;
  }

  command(name: string, value: unknown, seat: number | undefined): void {
    const data = commandData(name, value);
    if (seat !== undefined) checkOption.oneOf("A command's seat", seat, this.seats);
    if (this.#commands.waitingBytes + chargeOf({ data }) > MAX_WAITING_BYTES) throw backlogFull();
    this.#commands.push({ player: seat === undefined ? 0 : this.seats.indexOf(seat), name, data });
  }

  /** Every player has confirmed the ticks before this one. */
  forgetBefore(tick: number): void {
    const { logs, commandsBefore, startTick } = this.stint!;
    let played = commandsBefore;
    for (const log of logs) played += log.at(tick - 1).commandCount;
    if (tick >= startTick) this.#commands.forget(played);
  }

  enter(entry: Entry): void {
    this.#commands.push({ player: 0, name: ENTRY_NAME, data: encode(Entry, entry) });
  }

  pending(ticks: number): Pending<Input['values']> {
    const logs = this.stint?.logs ?? [];
    const from = Math.max(ticks, this.stint?.startTick ?? 0);
    const logged = logs.flatMap((log) =>
      log.commands(log.at(Math.min(from, log.received) - 1).commandCount, log.commandCount),
    );
    const { waiting } = this.#commands;
    const commands = [...logged, ...waiting.map((issued) => this.#commandOf(issued))].filter(
      ({ name }) => name !== ENTRY_NAME,
    );
    return {
      inputs: Array.from({ length: (logs[0]?.received ?? 0) - from }, (_, offset) => logs[0]!.at(from + offset).values),
      commands: commands.map(({ seat, name, data }) => ({ seat, name, data: decodeValue(data)?.value })),
    };
  }

  /** Reads the inputs for the stint's next tick. */
  sample({ schema }: Log, audience: Audience | undefined): void {
    const stint = this.stint!;
    const tick = stint.received;
    let inputs: Input[];
    this.#isReading = true;
    try {
      inputs = stint.logs.map(({ last }, player) =>
        schema.sample(this.#sources[player]?.(tick), last.commandCount, last),
      );
    } catch (cause) {
      throw wrapThrown('input-threw', `The input function threw for tick ${tick}`, cause);
    }
    this.#isReading = false;
    // The input function may have left the match.
    if (stint.received !== tick) return;
    // Nothing more is sent until what was sent has been placed, or a steady stream would never be.
    if (!stint.logs.some(hasUnplaced)) this.#logWaiting(audience);
    // A tick cannot be confirmed without its commands, so a large one is placed only when it has arrived.
    const places = stint.logs.some(hasUnplaced) && (audience?.isPrompt ?? true);
    stint.logs.forEach((log, player) => {
      log.append(places ? { ...inputs[player]!, commandCount: log.commandCount } : inputs[player]!);
    });
  }

  /** Adds a last tick, with the commands that still wait and word that the seats need not be held. */
  leave(log: Log): void {
    this.enter({ type: 'leave' });
    this.#logWaiting(undefined);
    const { logs, received } = this.stint!;
    try {
      // The input function may be why this peer leaves, and is never called twice for a tick.
      if (!this.#isReading) this.sample(log, undefined);
    } catch {
      // The match is closing, and the last input can as well be neutral.
    }
    if (this.stint!.received > received) return;
    for (const seat of logs) seat.append({ ...log.schema.neutral, commandCount: seat.commandCount });
  }

  #commandOf({ player, name, data }: Issued): Command {
    return { seat: this.#logOf(player).seat, name, data };
  }

  #logOf(player: number): SeatLog {
    return this.stint!.logs[player] ?? this.stint!.logs[0]!;
  }

  #logWaiting(audience: Audience | undefined): void {
    for (let next = this.#commands.next; next; next = this.#commands.next) {
      if (this.stint!.commandBytes + chargeOf(next) > COMMAND_BUDGET_BYTES) return;
      this.#commands.advance();
      const log = this.#logOf(next.player);
      const command = this.#commandOf(next);
      audience?.send(command, log.commandCount);
      log.addCommand(command);
    }
  }
}

function hasUnplaced(log: SeatLog): boolean {
  return log.commandCount > log.last.commandCount;
}
