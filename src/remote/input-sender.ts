// A guest's changes of input. Each packet repeats those that have no receipt, so a loss costs no round trip.
import type { Input, InputSchema } from '../game/input.js';
import { writeInputs } from '../sync/input-coding.js';
import { BitWriter } from '../wire/bits.js';
import { type Changes, MAX_UNACKED_CHANGES } from './protocol.js';

/** Several may be lost before the streamer takes the guest for silent. */
const HEARTBEAT_MS = 80;

export class InputSender {
  readonly #schema: InputSchema;
  /** Always ends with the present input, which a heartbeat repeats. */
  readonly #changes: Input[];
  #first = 0;
  #received = 0;
  #sentAtMs = -Infinity;

  constructor(schema: InputSchema) {
    this.#schema = schema;
    this.#changes = [schema.neutral];
  }

  /** Takes whatever the input function returned, and tells whether it is a change. */
  sample(given: unknown): boolean {
    const previous = this.#changes.at(-1)!;
    const input = this.#schema.sample(given, 0, previous);
    if (input === previous) return false;
    this.#changes.push(input);
    this.#trim();
    return true;
  }

  acknowledge(received: number): void {
    this.#received = Math.max(this.#received, Math.min(received, this.#made));
    this.#trim();
  }

  /** Undefined while there is nothing to say. */
  packet(nowMs: number): Omit<Changes, 'visit'> | undefined {
    if (this.#received === this.#made && nowMs - this.#sentAtMs < HEARTBEAT_MS) return undefined;
    this.#sentAtMs = nowMs;
    const changes = this.#changes;
    const writer = new BitWriter();
    writeInputs(writer, this.#schema, { at: (index) => changes[index]! }, 0, changes.length, this.#schema.neutral);
    return { first: this.#first, count: changes.length, inputs: writer.finish() };
  }

  get #made(): number {
    return this.#first + this.#changes.length;
  }

  #trim(): void {
    const first = Math.max(this.#first, Math.min(this.#received, this.#made - 1), this.#made - MAX_UNACKED_CHANGES);
    this.#changes.splice(0, first - this.#first);
    this.#first = first;
  }
}
