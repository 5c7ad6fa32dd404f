// This peer's players: it reads their inputs, and places their commands in the log.
import { checkOption } from '../base/check.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import type { Input } from '../game/input.js';
import type { Command } from '../game/runner.js';
import { encode } from '../wire/codec.js';
import { decodeValue, encodeValue } from '../wire/value.js';
import { Entry, ENTRY_NAME } from './entries.js';
import { COMMAND_BUDGET_BYTES, MAX_COMMAND_BYTES, MAX_COMMAND_NAME_LENGTH } from './limits.js';
import type { Log } from './log.js';
import { chargeOf, type SeatLog } from './seat-log.js';
import type { Stint } from './stint.js';

const MAX_WAITING_BYTES = 4 * COMMAND_BUDGET_BYTES;
/** Some thousands of commands: more than a player issues while a seat is held. */
const MAX_REMEMBERED_BYTES = 1024 * 1024;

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

/** `player` counts the local players from 0, since their seats may change. */
interface Issued {
  readonly player: number;
  readonly name: string;
  readonly data: Uint8Array;
}

export class LocalSeats {
  stint: Stint | undefined;
  readonly #sources: readonly ((tick: number) => unknown)[];
  #waiting = new Queue<Issued>();
  #waitingBytes = 0;
  /** The latest commands of this stint, in case it turns out to be on a timeline that does not survive. */
  readonly #logged = new Queue<Issued & { index: number }>();
  #loggedBytes = 0;

  constructor(sources: readonly ((tick: number) => unknown)[]) {
    this.#sources = sources;
  }

  get count(): number {
    return this.#sources.length;
  }

  get seats(): number[] {
    return this.stint?.seats ?? [];
  }

  /** Starts a stint in `log`. Commands of the last one that this log never got are issued again. */
  begin(stint: Stint, log: Log): void {
    const survivor = this.stint && log.stint(this.stint.id);
    const waiting = new Queue<Issued>();
    for (let next = this.#logged.shift(); next; next = this.#logged.shift()) {
      if (next.index < (survivor?.logs[next.player]?.last.commandCount ?? 0)) continue;
      waiting.push(next);
      this.#waitingBytes += chargeOf(next);
    }
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) waiting.push(next);
    this.#waiting = waiting;
    this.#loggedBytes = 0;
    this.stint = stint;
  }

  command(name: string, value: unknown, seat: number | undefined): void {
    checkOption.text("A command's name", name, MAX_COMMAND_NAME_LENGTH);
    if (seat !== undefined) checkOption.oneOf("A command's seat", seat, this.seats);
    const data = encodeValue(value, `the data of "${name}"`);
    if (data.length > MAX_COMMAND_BYTES) {
      const sizes = `at most ${MAX_COMMAND_BYTES} bytes, and "${name}" has ${data.length}`;
      throw new PlaymeshError('too-large', `A command holds ${sizes}. Send it in parts.`);
    }
    if (this.#waitingBytes + chargeOf({ data }) > MAX_WAITING_BYTES) {
      throw new PlaymeshError('backlog-full', 'Commands are issued faster than they can be sent. Issue fewer.');
    }
    this.#issue({ player: seat === undefined ? 0 : this.seats.indexOf(seat), name, data });
  }

  enter(entry: Entry): void {
    this.#issue({ player: 0, name: ENTRY_NAME, data: encode(Entry, entry) });
  }

  pending(ticks: number): Pending<Input['values']> {
    const logs = this.stint?.logs ?? [];
    const from = Math.max(ticks, this.stint?.startTick ?? 0);
    const logged = logs.flatMap((log) =>
      log.commands(log.at(Math.min(from, log.received) - 1).commandCount, log.commandCount),
    );
    const waiting = Array.from({ length: this.#waiting.length }, (_, place) => this.#waiting.at(place)!);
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
    try {
      inputs = stint.logs.map(({ last }, player) =>
        schema.sample(this.#sources[player]?.(tick), last.commandCount, last),
      );
    } catch (cause) {
      throw wrapThrown('input-threw', `The input function threw for tick ${tick}`, cause);
    }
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
    try {
      this.sample(log, undefined);
    } catch {
      // The input function may be why this peer leaves.
      for (const seat of this.stint!.logs) seat.append({ ...log.schema.neutral, commandCount: seat.commandCount });
    }
  }

  #issue(issued: Issued): void {
    this.#waiting.push(issued);
    this.#waitingBytes += chargeOf(issued);
  }

  #commandOf({ player, name, data }: Issued): Command {
    return { seat: this.#logOf(player).seat, name, data };
  }

  #logOf(player: number): SeatLog {
    return this.stint!.logs[player] ?? this.stint!.logs[0]!;
  }

  #logWaiting(audience: Audience | undefined): void {
    for (let next = this.#waiting.at(0); next; next = this.#waiting.at(0)) {
      if (this.stint!.commandBytes + chargeOf(next) > COMMAND_BUDGET_BYTES) return;
      this.#waiting.shift();
      this.#waitingBytes -= chargeOf(next);
      const log = this.#logOf(next.player);
      const command = this.#commandOf(next);
      audience?.send(command, log.commandCount);
      if (next.name !== ENTRY_NAME) this.#remember({ ...next, index: log.commandCount });
      log.addCommand(command);
    }
  }

  #remember(logged: Issued & { index: number }): void {
    this.#logged.push(logged);
    this.#loggedBytes += chargeOf(logged);
    while (this.#loggedBytes > MAX_REMEMBERED_BYTES && this.#logged.length > 1)
      this.#loggedBytes -= chargeOf(this.#logged.shift()!);
  }
}

function hasUnplaced(log: SeatLog): boolean {
  return log.commandCount > log.last.commandCount;
}
