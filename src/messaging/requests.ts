// Request and reply, in plain data.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import { coreOf } from '../peer/peer.js';
import type { Peer, PeerId } from '../peer/types.js';
import { encodeWithin } from '../wire/within.js';
import { MAX_BODY_BYTES } from './call.js';
import { type CallKind, Calls, MAX_TIMEOUT_MS } from './calls.js';
import { parserOf, type Validator } from './validate.js';

const REQUEST: CallKind = { noun: 'request', prefixes: ['?', '!'], maxPerPeer: 64, maxIncoming: 1024 };
const DEFAULT_TIMEOUT_MS = 10_000;

export interface RequestsOptions<Data, Reply> {
  /** A request that it refuses never reaches the handler. */
  validate?: Validator<Data>;
  validateReply?: Validator<Reply>;
  /** As a channel's. Default 0. */
  priority?: number;
}

export interface IncomingRequest<Data> {
  readonly from: PeerId;
  readonly data: Data;
  /** Fires when nobody waits for the reply any more. */
  readonly signal: AbortSignal;
}

export interface Requests<Data, Reply> {
  /** `timeoutMs` defaults to 10 s. After a timeout, an abort or a lost link, the handler may or may not have run. */
  request(to: PeerId, data: Data, options?: { timeoutMs?: number; signal?: AbortSignal }): Promise<Reply>;
  /** Sets the one handler, and returns a function that removes it. */
  handle(handler: (request: IncomingRequest<Data>) => Reply | Promise<Reply>): () => void;
  /** Fails what is under way, and frees the name. */
  close(): void;
}

/** Questions to other peers that get an answer. Both ends open the same name. */
export function openRequests<Data = unknown, Reply = unknown>(
  peer: Peer,
  name: string,
  options: RequestsOptions<Data, Reply> = {},
): Requests<Data, Reply> {
  const core = coreOf(peer);
  checkOption.object('The options of openRequests', options, ['validate', 'validateReply', 'priority']);
  const { priority = 0 } = options;
  checkOption.that(Number.isFinite(priority), 'priority', 'a finite number', priority);
  const parseRequest = parserOf(core, 'validate', options.validate);
  const parseReply = parserOf(core, 'validateReply', options.validateReply);
  const calls = new Calls(core, REQUEST, name, priority);

  return {
    async request(to, data, requestOptions = {}) {
      checkOption.object("A request's options", requestOptions, ['timeoutMs', 'signal']);
      const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = requestOptions;
      checkOption.number('timeoutMs', timeoutMs, 1, MAX_TIMEOUT_MS);
      const call = calls.start(to, bodyOf(data, 'data'), signal);
      call.expireIn(timeoutMs);
      const reply = parseReply(await call.reply());
      if (reply) return reply.value;
      throw new PlaymeshError('invalid-data', `${call.what} got an invalid reply. Check that both run one version.`);
    },
    handle(handler) {
      checkOption.callback('The handler', handler);
      return calls.handle(async ({ line, signal }, body) => {
        const request = parseRequest(body);
        return request ? bodyOf(await handler({ from: line.peer, data: request.value, signal }), 'reply') : 'invalid';
      });
    },
    close: () => calls.close(),
  };
}

function bodyOf(value: unknown, name: string): Uint8Array {
  return encodeWithin(value, name, MAX_BODY_BYTES, 'Use openTransfers for it');
}
