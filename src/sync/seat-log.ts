// One seat's part of the log: an input for every tick, and the commands that those inputs count.
import { Queue } from '../base/queue.js';
import { type Input, sameInput } from '../game/input.js';
import { type Command, NONE } from '../game/runner.js';

/** Inputs are kept in a ring of this many ticks. */
export const LOG_TICKS = 512;
const COMMAND_OVERHEAD_BYTES = 256;

export function chargeOf(command: Pick<Command, 'data'>): number {
  return command.data.length + COMMAND_OVERHEAD_BYTES;
}

export class SeatLog {
  readonly seat: number;
  /** Inputs are known for the ticks below this. */
  received = 0;
  /** And for the ticks below this, so are their commands, which travel apart. */
  complete = 0;
  /** The first tick without this seat. */
  endTick = Infinity;
  commandBytes = 0;
  readonly #neutral: Input;
  readonly #inputs: Input[];
  readonly #commands = new Queue<Command>();
  #firstCommand = 0;

  constructor(seat: number, neutral: Input) {
    this.seat = seat;
    this.#neutral = neutral;
    this.#inputs = new Array<Input>(LOG_TICKS).fill(neutral);
  }

  /** How many commands have ever been added. */
  get commandCount(): number {
    return this.#firstCommand + this.#commands.length;
  }

  /** A run of equal inputs is one object. Before the first tick the input is neutral. */
  at(tick: number): Input {
    return tick < 0 ? this.#neutral : this.#inputs[tick % LOG_TICKS]!;
  }

  append(input: Input): void {
    const last = this.at(this.received - 1);
    this.#inputs[this.received++ % LOG_TICKS] = sameInput(input, last) ? last : input;
    this.#advance();
  }

  addCommand(command: Command): void {
    this.#commands.push(command);
    this.commandBytes += chargeOf(command);
    this.#advance();
  }

  command(index: number): Command {
    return this.#commands.at(index - this.#firstCommand)!;
  }

  commandsAt(tick: number): readonly Command[] {
    const first = this.at(tick - 1).commandCount;
    const length = this.at(tick).commandCount - first;
    return length === 0 ? NONE : Array.from({ length }, (_, offset) => this.command(first + offset));
  }

  forgetCommandsBefore(tick: number): void {
    for (const { commandCount } = this.at(tick - 1); this.#firstCommand < commandCount; this.#firstCommand++) {
      this.commandBytes -= chargeOf(this.#commands.shift()!);
    }
  }

  /** Drops inputs that still wait for commands, so that commands from elsewhere cannot lengthen the log unasked. */
  dropIncomplete(): void {
    this.received = this.complete;
  }

  #advance(): void {
    while (this.complete < this.received && this.at(this.complete).commandCount <= this.commandCount) this.complete++;
  }
}
