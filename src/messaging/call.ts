// One request or transfer as one of its ends sees it, and the messages that the two ends exchange.
import type { Cancel, Clock } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { bytes, oneOf, union, type ValueOf, varint } from '../wire/codec.js';
import type { Lane, Line } from './line.js';

/** Small enough that all the calls of one peer fit in its share of memory. Larger data is for a transfer. */
export const MAX_BODY_BYTES = 256 * 1024;

const id = varint();
const body = bytes(MAX_BODY_BYTES);

export const ToCallee = union({ call: { id, body }, more: { id, body }, cancel: { id } });
export type ToCallee = ValueOf<typeof ToCallee>;

const failure = oneOf('busy', 'invalid', 'declined', 'threw');
export type Failure = ValueOf<typeof failure>;

export const ToCaller = union({ reply: { id, body }, more: { id, body }, fail: { id, failure } });
export type ToCaller = ValueOf<typeof ToCaller>;

/** Only the kind of failure travels, so that a handler's secrets stay with it and no stranger words our errors. */
export function errorOf(kind: Failure, what: string): PlaymeshError {
  switch (kind) {
    case 'busy':
      return new PlaymeshError('peer-busy', `${what} found too many others under way there. Try again later.`);
    case 'invalid':
      return new PlaymeshError('invalid-data', `${what} failed validation there. Check that both run one version.`);
    case 'declined':
      return new PlaymeshError('declined', `${what} was declined or given up by the other end.`);
    case 'threw':
      return new PlaymeshError('handler-failed', `${what} made its handler throw. That peer's 'error' event says why.`);
  }
}

export class Call {
  readonly id: number;
  readonly line: Line;
  /** Towards the other end. */
  readonly lane: Lane;
  /** Reads like `The request "trade" to 1f…`. */
  readonly what: string;
  /** The reply, or why there will be none. Undefined while the call lasts. */
  outcome: Uint8Array | PlaymeshError | undefined;
  /** Takes what the other end sends in mid-call, which is only lent. Returns false if it made no sense. */
  onMore: ((body: Uint8Array) => boolean) | undefined;
  readonly #clock: Clock;
  readonly #endings: ((outcome: Uint8Array | PlaymeshError) => void)[] = [];
  readonly #aborter = new AbortController();
  #cancelTimer: Cancel | undefined;

  constructor(clock: Clock, id: number, line: Line, lane: Lane, what: string) {
    this.#clock = clock;
    this.id = id;
    this.line = line;
    this.lane = lane;
    this.what = what;
  }

  /** Fires when the call fails. */
  get signal(): AbortSignal {
    return this.#aborter.signal;
  }

  /** Replaces any earlier deadline. */
  expireIn(timeoutMs: number): void {
    this.#cancelTimer?.();
    if (this.outcome) return;
    this.#cancelTimer = this.#clock.after(timeoutMs, () => {
      const advice = 'Check that the other end handles that name, or raise timeoutMs';
      this.end(new PlaymeshError('timeout', `${this.what} got nowhere in ${timeoutMs} ms. ${advice}.`));
    });
  }

  onEnd(ending: (outcome: Uint8Array | PlaymeshError) => void): void {
    if (this.outcome) ending(this.outcome);
    else this.#endings.push(ending);
  }

  reply(): Promise<Uint8Array> {
    return new Promise((resolve, reject) =>
      this.onEnd((outcome) => (outcome instanceof PlaymeshError ? reject(outcome) : resolve(outcome))),
    );
  }

  /** Only the first outcome counts. */
  end(outcome: Uint8Array | PlaymeshError): void {
    if (this.outcome) return;
    this.outcome = outcome;
    this.#cancelTimer?.();
    for (const ending of this.#endings.splice(0)) ending(outcome);
    if (outcome instanceof PlaymeshError) this.#aborter.abort(outcome);
  }
}
