// One guest's input at the streamer. A tick reads the newest, unless that would skip a tap: then the tap goes first.
import type { Input, InputSchema } from '../game/input.js';
import type { ScalarType } from '../game/scalars.js';
import { readInputs } from '../sync/input-coding.js';
import { BitReader } from '../wire/bits.js';
import type { Changes } from './protocol.js';

/** After this, a character had better stop than run on. */
const SILENCE_MS = 500;
/** Sixteen taps between two ticks. */
const MAX_WAITING = 32;
/** A tap this old was made while no game was reading, since the slowest ticks once a second. */
const STALE_MS = 2000;
/** A field this narrow is a button or a choice, and not a position. */
const NARROW_BITS = 4;

export class InputBuffer {
  /** How many changes have come, or been given up by their sender. */
  received = 0;

  readonly #schema: InputSchema;
  readonly #waiting: { input: Input; atMs: number }[] = [];
  #current: Input;
  #heardAtMs = -Infinity;

  constructor(schema: InputSchema) {
    this.#schema = schema;
    this.#current = schema.neutral;
  }

  /** Returns false if the packet makes no sense. */
  take({ first, count, inputs }: Omit<Changes, 'visit'>, nowMs: number): boolean {
    const reader = new BitReader(inputs);
    const fresh = readInputs(reader, this.#schema, this.#schema.neutral, count, Math.max(0, this.received - first));
    if (!reader.finish() || count === 0 || !Number.isSafeInteger(first + count)) return false;
    for (const input of fresh) this.#add(input, nowMs);
    this.received = Math.max(this.received, first + count);
    this.#heardAtMs = nowMs;
    return true;
  }

  read(nowMs: number): Input {
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      this.#current = next.input;
      if (nowMs - next.atMs <= STALE_MS) return next.input;
    }
    return nowMs - this.#heardAtMs > SILENCE_MS ? this.#schema.neutral : this.#current;
  }

  #add(input: Input, atMs: number): void {
    const waiting = this.#waiting;
    const last = waiting.at(-1)?.input;
    const before = waiting.at(-2)?.input ?? this.#current;
    const isNeeded = (type: ScalarType, field: number): boolean =>
      isTap(type, before.codes[field]!, last!.codes[field]!, input.codes[field]!);
    if (last && !this.#schema.types.some(isNeeded)) waiting.pop();
    if (waiting.length === MAX_WAITING) this.#current = waiting.shift()!.input;
    waiting.push({ input, atMs });
  }
}

/** Whether a game would miss something if a field went straight from `before` to `after`. */
function isTap(type: ScalarType, before: number, between: number, after: number): boolean {
  if (between === before || between === after) return false;
  if (type.bits <= NARROW_BITS) return true;
  // In a mask of buttons, a press raises the number and a release lowers it.
  const turnsBack = between > before === between > after;
  const isAnalogue = [Float32Array, Float64Array].some((Column) => type.Column === Column);
  // A held stick trembles, and to play each tremor would keep the game behind for good.
  return turnsBack && (!isAnalogue || [before, between, after].includes(type.toCode(type.neutral)));
}
