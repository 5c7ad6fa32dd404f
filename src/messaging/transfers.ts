// Bytes of any amount, sent at the pace of their reader.
import { checkOption } from '../base/check.js';
import { wrapThrown } from '../base/errors.js';
import { coreOf } from '../peer/peer.js';
import type { Peer, PeerId } from '../peer/types.js';
import { decode, encode } from '../wire/codec.js';
import { encodeWithin } from '../wire/within.js';
import { type CallKind, Calls, MAX_TIMEOUT_MS } from './calls.js';
import type { Lane } from './line.js';
import { MAX_META_BYTES, Offer, type TransferProgress } from './transfer-format.js';
import { type IncomingTransfer, TransferReader } from './transfer-reader.js';
import { piecesOf, TransferSender, type TransferSource } from './transfer-sender.js';
import { parserOf, type Validator } from './validate.js';

const TRANSFER: CallKind = { noun: 'transfer', prefixes: ['>', '<'], maxPerPeer: 16, maxIncoming: 128 };
/** Long enough to ask a player whether to accept. */
const DEFAULT_TIMEOUT_MS = 60_000;

export interface TransfersOptions<Meta> {
  /** An offer whose `meta` it refuses never reaches the handler. */
  validate?: Validator<Meta>;
  /** Default -1, below a channel's. */
  priority?: number;
  /** A transfer fails when nothing of it has been read for this long. Default a minute. */
  timeoutMs?: number;
}

export interface SendOptions<Meta> {
  /** Up to 4 KiB of plain data that comes with the offer, such as a file's name. */
  meta?: Meta;
  /** The length of a stream, if it is known. */
  size?: number;
  signal?: AbortSignal;
  onProgress?: (progress: TransferProgress) => void;
}

export interface Transfers<Meta> {
  /** Resolves when the other end's handler has read everything and returned. Leave `source` alone until then. */
  send(to: PeerId, source: TransferSource, options?: SendOptions<Meta>): Promise<void>;
  /** Sets the one handler, and returns a function that removes it. What the handler leaves unread is declined. */
  handle(handler: (transfer: IncomingTransfer<Meta>) => unknown): () => void;
  /** Fails what is under way, and frees the name. */
  close(): void;
}

/** Data of any length, sent as fast as the other end reads it. Both ends open the same name. */
export function openTransfers<Meta = unknown>(
  peer: Peer,
  name: string,
  options: TransfersOptions<Meta> = {},
): Transfers<Meta> {
  const core = coreOf(peer);
  checkOption.object('The options of openTransfers', options, ['validate', 'priority', 'timeoutMs']);
  const { priority = -1, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  checkOption.that(Number.isFinite(priority), 'priority', 'a finite number', priority);
  checkOption.number('timeoutMs', timeoutMs, 1, MAX_TIMEOUT_MS);
  const parseMeta = parserOf(core, 'validate', options.validate);
  // Offers, cancellations and news of reading are small, and must not wait behind the data.
  const calls = new Calls(core, TRANSFER, name, priority + 1);

  return {
    async send(to, source, sendOptions = {}) {
      checkOption.object("A transfer's options", sendOptions, ['meta', 'size', 'signal', 'onProgress']);
      const { meta, signal, onProgress = () => undefined } = sendOptions;
      const size = sendOptions.size ?? (source instanceof Uint8Array ? source.length : undefined);
      checkOption.integer('size', size ?? 0, 0, Number.MAX_SAFE_INTEGER);
      checkOption.callback('onProgress', onProgress);
      const advice = 'Put the rest in the transfer itself';
      const offer = encode(Offer, { size, meta: encodeWithin(meta, 'meta', MAX_META_BYTES, advice) });
      const pieces = piecesOf(source);
      try {
        const call = calls.start(to, offer, signal);
        const progress = (bytes: number): void => {
          try {
            onProgress({ bytes, size });
          } catch (cause) {
            core.report(wrapThrown('listener-threw', 'onProgress threw', cause));
          }
        };
        const openLane = (): Lane => call.line.extraLane(calls.calleeLane, priority);
        new TransferSender(call, { pieces, size, timeoutMs, progress, openLane });
        await call.reply();
      } finally {
        // Not awaited, since a source that is stuck in a read closes only after it.
        (async () => pieces.return?.())().catch(() => undefined);
      }
    },
    handle(handler) {
      checkOption.callback('The handler', handler);
      return calls.handle(async (call, body) => {
        const offer = decode(Offer, body);
        if (!offer) core.drops.count('malformed');
        const meta = offer && parseMeta(offer.meta);
        if (!meta) return 'invalid';
        const reader = new TransferReader(call, meta.value, offer.size, timeoutMs);
        await handler(reader);
        return reader.complete ? new Uint8Array() : 'declined';
      });
    },
    close: () => calls.close(),
  };
}
