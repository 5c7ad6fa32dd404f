// Tells the time to any peer that asks, and carries this peer's own questions. It keeps nothing but lanes.
import type { Cancel } from '../base/env.js';
import type { Outbox } from '../link/outbox.js';
import { decode, encode, f64, union, type ValueOf } from '../wire/codec.js';
import type { Connection } from './connection.js';
import type { Connections } from './connections.js';
import type { PeerId } from './types.js';

const TIME_LANE = 'time';
/** A reading that has to queue is worthless, so few may. */
const MAX_PENDING_BYTES = 1024;

export const TimeMessage = union({ ask: { askedMs: f64 }, tell: { askedMs: f64, toldMs: f64 } });
type TimeMessage = ValueOf<typeof TimeMessage>;
type Watcher = (from: PeerId, askedMs: number, toldMs: number) => void;

export class Timekeeper {
  readonly #connections: Connections;
  readonly #lanes = new WeakMap<Connection, Outbox | undefined>();
  readonly #watchers = new Set<Watcher>();

  constructor(connections: Connections) {
    this.#connections = connections;
    connections.listen(TIME_LANE, (from, data) => {
      const message = decode(TimeMessage, data);
      if (message === undefined) connections.drops.count('malformed');
      else if (message.type === 'tell')
        for (const watch of this.#watchers) watch(from, message.askedMs, message.toldMs);
      else this.#send(connections.to(from), { type: 'tell', askedMs: message.askedMs, toldMs: this.nowMs });
      return message !== undefined;
    });
  }

  /** The time that this peer tells. */
  get nowMs(): number {
    return this.#connections.env.nowMs();
  }

  ask(connection: Connection): void {
    this.#send(connection, { type: 'ask', askedMs: this.#connections.env.nowMs() });
  }

  /** Hears every answer. */
  watch(watcher: Watcher): Cancel {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  #send(connection: Connection, message: TimeMessage): void {
    const lane = this.#lanes.get(connection) ?? connection.link.addLane(TIME_LANE, 'unreliable', Infinity);
    this.#lanes.set(connection, lane);
    if (lane && lane.pendingBytes < MAX_PENDING_BYTES) lane.push(encode(TimeMessage, message));
  }
}
