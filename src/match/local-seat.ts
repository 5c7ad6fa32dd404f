// This player's seat: it reads their inputs, and places their commands in the log.
import { checkOption } from '../base/check.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import type { InputSchema } from '../game/input.js';
import type { Command } from '../game/runner.js';
import { chargeOf, type SeatLog } from '../sync/seat-log.js';
import { encodeValue } from '../wire/value.js';
import { COMMAND_BUDGET_BYTES, MAX_COMMAND_BYTES, MAX_COMMAND_NAME_LENGTH } from './limits.js';
import type { Opponent } from './opponent.js';

/** A tick cannot be confirmed without its commands, so it takes none while more than this is still on its way. */
const PROMPT_BYTES = 4096;
const MAX_WAITING_BYTES = 4 * COMMAND_BUDGET_BYTES;

export class LocalSeat {
  readonly #log: SeatLog;
  readonly #schema: InputSchema;
  readonly #source: (tick: number) => unknown;
  readonly #waiting = new Queue<Command>();
  #waitingBytes = 0;

  constructor(log: SeatLog, schema: InputSchema, source: (tick: number) => unknown) {
    this.#log = log;
    this.#schema = schema;
    this.#source = source;
  }

  command(name: string, value: unknown): void {
    checkOption.text("A command's name", name, MAX_COMMAND_NAME_LENGTH);
    const command = { seat: this.#log.seat, name, data: encodeValue(value, `the data of "${name}"`) };
    if (command.data.length > MAX_COMMAND_BYTES) {
      const sizes = `at most ${MAX_COMMAND_BYTES} bytes, and "${name}" has ${command.data.length}`;
      throw new PlaymeshError('too-large', `A command holds ${sizes}. Send it in parts.`);
    }
    if (this.#waitingBytes + chargeOf(command) > MAX_WAITING_BYTES) {
      throw new PlaymeshError('backlog-full', 'Commands are issued faster than they can be sent. Issue fewer.');
    }
    this.#waiting.push(command);
    this.#waitingBytes += chargeOf(command);
  }

  /** Reads the input for the next tick of the log. */
  sample(opponents: readonly Opponent[]): void {
    const log = this.#log;
    const tick = log.received;
    const last = log.at(tick - 1);
    try {
      const given = this.#source(tick);
      // Nothing more is sent until what was sent has been placed, or a steady stream would never be.
      if (log.commandCount === last.commandCount) this.#sendCommands(opponents);
      const isPlaced = log.commandCount === last.commandCount || opponents.every(hasNearlyAll);
      log.append(this.#schema.sample(given, isPlaced ? log.commandCount : last.commandCount, last));
    } catch (cause) {
      throw wrapThrown('input-threw', `The input function threw for tick ${tick}`, cause);
    }
  }

  #sendCommands(opponents: readonly Opponent[]): void {
    const log = this.#log;
    for (let next = this.#waiting.at(0); next; next = this.#waiting.at(0)) {
      if (log.commandBytes + chargeOf(next) > COMMAND_BUDGET_BYTES) return;
      for (const opponent of opponents) opponent.tell({ type: 'command', index: log.commandCount, ...next });
      log.addCommand(next);
      this.#waiting.shift();
      this.#waitingBytes -= chargeOf(next);
    }
  }
}

function hasNearlyAll(opponent: Opponent): boolean {
  return opponent.undeliveredBytes <= PROMPT_BYTES;
}
