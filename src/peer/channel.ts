// A named channel: one lane on the link to each peer that it has sent to.
import { Checker } from '../base/check.js';
import { Listeners } from '../base/emitter.js';
import { PlaymeshError } from '../base/errors.js';
import { isHex } from '../base/hex.js';
import { MAX_RELIABLE_BYTES, MAX_UNRELIABLE_BYTES } from '../link/limits.js';
import type { Outbox } from '../link/outbox.js';
import { isReliable } from '../link/packet.js';
import { copyOf } from '../wire/bytes.js';
import { PEER_ID_BYTES, type PeerId } from '../wire/hub-protocol.js';
import type { Connection } from './connection.js';
import type { Connections } from './connections.js';
import type { Channel, ChannelEvents, ChannelOptions } from './types.js';

/** `send` resolves at once while no more than this waits to be sent. */
const HIGH_WATER_BYTES = 256 * 1024;
/** A sender that ignores backpressure is refused beyond this much on one link. */
const MAX_PENDING_BYTES = 64 * 1024 * 1024;
const SENT = Promise.resolve();
const checkMessage = new Checker('bad-message');

export interface ChannelOwner {
  readonly connections: Connections;
  readonly closing: boolean;
  assertOpen(): void;
  report(error: PlaymeshError): void;
}

interface Route {
  readonly connection: Connection;
  readonly outbox: Outbox;
  /** Shared by all the sends that are waiting for the backlog to shrink. */
  drained: { promise: Promise<void>; resolve(): void; reject(error: PlaymeshError): void } | undefined;
}

export class NamedChannel implements Channel {
  readonly options: Required<ChannelOptions>;
  readonly #owner: ChannelOwner;
  /** Prefixed, so that no user's name meets one of the engine's. */
  readonly #laneName: string;
  readonly #listeners: Listeners<ChannelEvents>;
  readonly #routes = new Map<PeerId, Route>();

  constructor(owner: ChannelOwner, name: string, options: Required<ChannelOptions>) {
    this.#owner = owner;
    this.#laneName = `@${name}`;
    this.options = options;
    this.#listeners = new Listeners((error) => owner.report(error));
  }

  on<Name extends keyof ChannelEvents>(name: Name, listener: (event: ChannelEvents[Name]) => void): () => void {
    const remove = this.#listeners.on(name, listener);
    // The name opens with its first listener, so that the backlog is not delivered to nobody.
    if (name === 'message' && !this.#owner.connections.isOpen(this.#laneName)) {
      this.#owner.connections.listen(this.#laneName, (from, data) => {
        this.#listeners.emit('message', { from, data: copyOf(data) });
        return true;
      });
    }
    return remove;
  }

  send(to: PeerId, data: Uint8Array): Promise<void> {
    try {
      return this.#send(to, data);
    } catch (error) {
      if (!(error instanceof PlaymeshError)) throw error;
      // The promise may be ignored, and a refused message must not vanish without a word.
      if (error.code !== 'closed') this.#owner.report(error);
      return ignorable(Promise.reject(error));
    }
  }

  #send(to: PeerId, data: Uint8Array): Promise<void> {
    const { connections } = this.#owner;
    this.#owner.assertOpen();
    checkMessage.that(this.#routes.has(to) || isHex(to, PEER_ID_BYTES), 'The receiver', 'the id of a peer', to);
    checkMessage.that(data instanceof Uint8Array, 'A message', 'a Uint8Array', data);
    const maxBytes = isReliable(this.options.delivery) ? MAX_RELIABLE_BYTES : MAX_UNRELIABLE_BYTES;
    if (data.length > maxBytes) {
      const limit = `'${this.options.delivery}' messages hold at most ${maxBytes} bytes`;
      throw new PlaymeshError('too-large', `${limit}, and this one has ${data.length}. Send it in parts.`);
    }
    if (to === connections.id) {
      const copy = copyOf(data);
      connections.env.soon(() => this.#listeners.emit('message', { from: to, data: copy }));
      return SENT;
    }
    const route = this.#routes.get(to) ?? this.#open(to);
    if (route.connection.link.pendingBytes + data.length > MAX_PENDING_BYTES) {
      throw new PlaymeshError('backlog-full', `Too much is waiting to go to ${to}. Await each send before the next.`);
    }
    route.outbox.pushCopy(data);
    if (route.outbox.unsentBytes <= HIGH_WATER_BYTES) return SENT;
    return (route.drained ??= waiting()).promise;
  }

  #open(to: PeerId): Route {
    const connection = this.#owner.connections.to(to);
    const outbox = connection.addLane(this.#laneName, this.options.delivery, this.options.priority);
    const route: Route = { connection, outbox, drained: undefined };
    outbox.onProgress = () => {
      if (outbox.unsentBytes > HIGH_WATER_BYTES) return;
      route.drained?.resolve();
      route.drained = undefined;
    };
    connection.lease({
      lost: () => {
        this.#routes.delete(to);
        route.drained?.reject(
          new PlaymeshError('link-lost', `The link to ${to} was lost. Send again to dial it anew.`),
        );
        if (!this.#owner.closing || outbox.pendingBytes > 0) this.#listeners.emit('lost', { to });
      },
    });
    this.#routes.set(to, route);
    return route;
  }
}

function ignorable(promise: Promise<void>): Promise<void> {
  promise.catch(() => undefined);
  return promise;
}

function waiting(): NonNullable<Route['drained']> {
  let settlers!: Omit<NonNullable<Route['drained']>, 'promise'>;
  const promise = ignorable(new Promise((resolve, reject) => (settlers = { resolve, reject })));
  return { promise, ...settlers };
}
