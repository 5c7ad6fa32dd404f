// The receiving end of a transfer. It holds at most a window of bytes, and each read makes room for more.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import type { PeerId } from '../peer/types.js';
import { ByteWriter } from '../wire/bytes.js';
import { encode } from '../wire/codec.js';
import { type Call, ToCaller } from './call.js';
import { ReadBytes, type TransferProgress, WINDOW_BYTES } from './transfer-format.js';

const DEFAULT_MAX_BYTES = 64 * 1024 * 1024;

export interface ReadOptions {
  /** A longer transfer fails with 'too-large'. Default 64 MiB. */
  maxBytes?: number;
  onProgress?: (progress: TransferProgress) => void;
}

/** An offer. Reading accepts it, with `for await` or with `bytes()`. */
export interface IncomingTransfer<Meta> extends AsyncIterable<Uint8Array> {
  readonly from: PeerId;
  readonly meta: Meta;
  /** Undefined if the sender did not say. Otherwise reading gives exactly this many bytes, or throws. */
  readonly size: number | undefined;
  /** Fires when the transfer fails or expires. */
  readonly signal: AbortSignal;
  /** All of it at once. */
  bytes(options?: ReadOptions): Promise<Uint8Array>;
  cancel(): void;
}

export class TransferReader<Meta> implements IncomingTransfer<Meta> {
  readonly from: PeerId;
  readonly meta: Meta;
  readonly size: number | undefined;
  readonly signal: AbortSignal;
  readonly #call: Call;
  readonly #timeoutMs: number;
  /** One buffer, so that many tiny chunks take no more room than one large one. */
  #unread = new ByteWriter();
  #readBytes = 0;
  #accepted = false;
  #sawEnd = false;
  #wake: (() => void) | undefined;

  constructor(call: Call, meta: Meta, size: number | undefined, timeoutMs: number) {
    this.from = call.line.peer;
    this.meta = meta;
    this.size = size;
    this.signal = call.signal;
    this.#call = call;
    this.#timeoutMs = timeoutMs;
    call.expireIn(timeoutMs);
    call.onMore = (chunk) => this.#take(chunk);
    call.onEnd(() => {
      this.#unread = new ByteWriter();
      this.#wake?.();
    });
  }

  /** Whether every byte has been read. Where the size is known, a reader need not wait to be told of the end. */
  get complete(): boolean {
    const isDrained = this.#sawEnd && this.#unread.length === 0;
    return this.#accepted && (isDrained || this.#readBytes === this.size);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    if (this.#accepted) throw new PlaymeshError('bad-option', 'A transfer can be read only once. Keep what you read.');
    if (this.#isOver()) throw this.#whyOver();
    this.#accepted = true;
    const release = this.#call.line.hold();
    this.#call.onEnd(() => release?.());
    this.#report();
    while (!this.#isOver()) {
      if (this.#unread.length > 0) {
        const chunk = this.#unread.copy();
        this.#unread.length = 0;
        this.#readBytes += chunk.length;
        this.#report();
        yield chunk;
      } else if (this.#sawEnd) return;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    throw this.#whyOver();
  }

  // These two are bound, so that a handler can take them out of the transfer.
  readonly bytes = async (options: ReadOptions = {}): Promise<Uint8Array> => {
    checkOption.object('The options of bytes', options, ['maxBytes', 'onProgress']);
    const { maxBytes = DEFAULT_MAX_BYTES, onProgress = () => undefined } = options;
    checkOption.number('maxBytes', maxBytes, 0, Infinity);
    checkOption.callback('onProgress', onProgress);
    const limit = (bytes: number): void => {
      if (bytes <= maxBytes) return;
      const advice = 'Raise maxBytes, or read it with `for await`';
      this.#call.end(new PlaymeshError('too-large', `${this.#call.what} has over ${maxBytes} bytes. ${advice}.`));
      throw this.#whyOver();
    };
    limit(this.size ?? 0);
    // It grows with what arrives, since a size costs nothing to claim.
    const whole = new ByteWriter();
    for await (const chunk of this) {
      limit(this.#readBytes);
      whole.raw(chunk);
      onProgress({ bytes: this.#readBytes, size: this.size });
    }
    return whole.copy();
  };

  readonly cancel = (): void => this.#call.end(new PlaymeshError('aborted', `${this.#call.what} was cancelled.`));

  #isOver(): boolean {
    return this.#call.outcome !== undefined;
  }

  #whyOver(): PlaymeshError {
    const { outcome, what } = this.#call;
    return outcome instanceof PlaymeshError ? outcome : new PlaymeshError('closed', `${what} ended with its handler.`);
  }

  #report(): void {
    const { id, lane } = this.#call;
    lane.push(encode(ToCaller, { type: 'more', id, body: encode(ReadBytes, this.#readBytes) }));
    this.#call.expireIn(this.#timeoutMs);
  }

  #take(chunk: Uint8Array): boolean {
    const unreadBytes = this.#unread.length + chunk.length;
    const total = this.#readBytes + unreadBytes;
    const size = this.size ?? total;
    if (!this.#accepted || this.#sawEnd || unreadBytes > WINDOW_BYTES) return false;
    if (chunk.length === 0 ? total !== size : total > size) return false;
    this.#sawEnd = chunk.length === 0;
    this.#unread.raw(chunk);
    this.#wake?.();
    return true;
  }
}
