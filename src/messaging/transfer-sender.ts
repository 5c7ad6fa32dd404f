// The sending end of a transfer: it draws on its source no faster than the other end reads.
import { Checker } from '../base/check.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { decode, encode } from '../wire/codec.js';
import { type Call, ToCallee } from './call.js';
import type { Lane } from './line.js';
import { CHUNK_BYTES, ReadBytes, WINDOW_BYTES } from './transfer-format.js';

/** Enough to keep the lane busy. More would only be more to send in vain after a cancellation. */
const MAX_UNSENT_BYTES = 4 * CHUNK_BYTES;
const checkSource = new Checker('bad-message');

export type TransferSource = Uint8Array | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
type Pieces = Iterator<unknown, unknown> | AsyncIterator<unknown, unknown>;

interface NodeStream {
  on?(name: 'error', listener: () => void): void;
  destroy?(): void;
}

export function piecesOf(source: TransferSource): Pieces {
  if (source instanceof Uint8Array) return [source].values();
  checkSource.object('The source', Array.isArray(source) ? {} : source);
  // Not every browser can iterate over a stream.
  if ('getReader' in source) {
    const reader = source.getReader();
    return { next: () => reader.read(), return: async () => ({ done: true, value: await reader.cancel() }) };
  }
  if (Symbol.asyncIterator in source) {
    const pieces = source[Symbol.asyncIterator]();
    const stream = source as NodeStream;
    // The iterator of a Node stream minds it only once it has been read from. Until then an error would end the process.
    stream.on?.('error', () => undefined);
    const close = async (): Promise<IteratorResult<unknown>> => {
      stream.destroy?.();
      return (await pieces.return?.()) ?? { done: true, value: undefined };
    };
    return { next: () => pieces.next(), return: close };
  }
  checkSource.that(Symbol.iterator in source, 'The source', 'a Uint8Array, or a stream or iterable of them', source);
  return source[Symbol.iterator]();
}

export interface Sending {
  readonly pieces: Pieces;
  readonly size: number | undefined;
  readonly timeoutMs: number;
  openLane(): Lane;
  progress(readBytes: number): void;
}

export class TransferSender {
  readonly #call: Call;
  readonly #sending: Sending;
  #sentBytes = 0;
  /** Undefined until the offer is accepted. */
  #readBytes: number | undefined;
  #wake: (() => void) | undefined;

  constructor(call: Call, sending: Sending) {
    this.#call = call;
    this.#sending = sending;
    call.expireIn(sending.timeoutMs);
    call.onMore = (body) => this.#hear(decode(ReadBytes, body));
    call.onEnd(() => this.#wake?.());
  }

  #hear(readBytes: number | undefined): boolean {
    if (readBytes === undefined || readBytes > this.#sentBytes || readBytes <= (this.#readBytes ?? -1)) return false;
    if (this.#readBytes === undefined) {
      this.#pump().catch((cause: unknown) => {
        this.#call.end(cause instanceof PlaymeshError ? cause : wrapThrown('source-threw', 'The source threw', cause));
      });
    }
    this.#readBytes = readBytes;
    this.#call.expireIn(this.#sending.timeoutMs);
    this.#wake?.();
    this.#sending.progress(readBytes);
    return true;
  }

  async #pump(): Promise<void> {
    const { pieces, size } = this.#sending;
    // A lane of its own, so that the link shares itself out between transfers, and none waits behind another.
    const lane = this.#sending.openLane();
    lane.onProgress = () => this.#wake?.();
    this.#call.onEnd(() => lane.close());
    for (let next = await pieces.next(); !next.done; next = await pieces.next()) {
      const piece = next.value as Uint8Array;
      checkSource.that(piece instanceof Uint8Array, 'Each piece of the source', 'a Uint8Array', piece);
      const total = this.#sentBytes + piece.length;
      checkSource.that(total <= (size ?? Infinity), 'size', `the length of the source, ${total} or more`, size);
      for (let offset = 0; offset < piece.length && !this.#call.outcome; offset += CHUNK_BYTES) {
        await this.#send(lane, piece.subarray(offset, offset + CHUNK_BYTES));
      }
      if (this.#call.outcome) return;
    }
    const total = this.#sentBytes;
    checkSource.that(total === (size ?? total), 'size', `the length of the source, ${total}`, size);
    await this.#send(lane, new Uint8Array());
  }

  async #send(lane: Lane, body: Uint8Array): Promise<void> {
    while (!this.#call.outcome) {
      const unreadBytes = this.#sentBytes + body.length - (this.#readBytes ?? 0);
      if (unreadBytes <= WINDOW_BYTES && lane.unsentBytes < MAX_UNSENT_BYTES) {
        this.#sentBytes += body.length;
        return lane.push(encode(ToCallee, { type: 'more', id: this.#call.id, body }));
      }
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }
}
