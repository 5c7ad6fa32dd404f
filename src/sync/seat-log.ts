// One seat's part of the log: an input for every tick, and the commands that those inputs count.
import { Queue } from '../base/queue.js';
import { type Input, sameInput } from '../game/input.js';
import { type Command, NONE } from '../game/runner.js';
import { LOG_TICKS } from './limits.js';

const COMMAND_OVERHEAD_BYTES = 256;

export function chargeOf(command: Pick<Command, 'data'>): number {
  return command.data.length + COMMAND_OVERHEAD_BYTES;
}

export class SeatLog {
  readonly seat: number;
  /** Inputs are known for the ticks below this. */
  received: number;
  /** And for the ticks below this, so are their commands, which travel apart. */
  complete: number;
  commandBytes = 0;
  readonly #before: Input;
  readonly #inputs: Input[];
  readonly #commands = new Queue<Command>();
  #firstCommand: number;

  /** `before` stands for the input before the first tick. */
  constructor(seat: number, before: Input, firstTick = 0) {
    this.seat = seat;
    this.received = this.complete = firstTick;
    this.#before = before;
    this.#firstCommand = before.commandCount;
    this.#inputs = new Array<Input>(LOG_TICKS).fill(before);
  }

  /** How many commands have ever been added. */
  get commandCount(): number {
    return this.#firstCommand + this.#commands.length;
  }

  get last(): Input {
    return this.at(this.received - 1);
  }

  /** A run of equal inputs is one object. */
  at(tick: number): Input {
    return tick < 0 ? this.#before : this.#inputs[tick % LOG_TICKS]!;
  }

  append(input: Input): void {
    const { last } = this;
    this.#inputs[this.received++ % LOG_TICKS] = sameInput(input, last) ? last : input;
    this.#advance();
  }

  addCommand(command: Command): void {
    this.#commands.push(command);
    this.commandBytes += chargeOf(command);
    this.#advance();
  }

  /** Those from number `first` up to `end`. */
  commands(first: number, end: number): readonly Command[] {
    if (end <= first) return NONE;
    return Array.from({ length: end - first }, (_, offset) => this.#commands.at(first + offset - this.#firstCommand)!);
  }

  /** Those that take effect in the ticks from `from` up to `to`. */
  commandsIn(from: number, to: number): readonly Command[] {
    return this.commands(this.at(from - 1).commandCount, this.at(to - 1).commandCount);
  }

  forgetCommandsBefore(tick: number): void {
    for (const { commandCount } = this.at(tick - 1); this.#firstCommand < commandCount; this.#firstCommand++) {
      this.commandBytes -= chargeOf(this.#commands.shift()!);
    }
  }

  truncate(ticks: number): void {
    this.received = this.complete = ticks;
  }

  #advance(): void {
    while (this.complete < this.received && this.at(this.complete).commandCount <= this.commandCount) this.complete++;
  }
}
