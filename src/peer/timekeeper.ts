// Tells the time to any peer that asks, and carries this peer's own questions.
import type { Cancel } from '../base/env.js';
import type { Outbox } from '../link/outbox.js';
import { decode, encode, f64, union, type ValueOf } from '../wire/codec.js';
import type { Connection } from './connection.js';
import type { Connections } from './connections.js';
import type { HubClient } from './hub-client.js';
import type { PeerId } from './types.js';

const TIME_LANE = 'time';
/** A reading that has to queue is worthless, so few may. */
const MAX_PENDING_BYTES = 1024;
/** When the hub's date gains this much at a stroke, it was this machine's clock that stood still. */
const STOPPED_MS = 2000;

export const TimeMessage = union({ ask: { askedMs: f64 }, tell: { askedMs: f64, toldMs: f64 } });
type TimeMessage = ValueOf<typeof TimeMessage>;
type Watcher = (from: PeerId, askedMs: number, toldMs: number) => void;

export class Timekeeper {
  readonly #connections: Connections;
  readonly #lanes = new WeakMap<Connection, Outbox | undefined>();
  readonly #watchers = new Set<Watcher>();
  #aheadMs = 0;

  constructor(connections: Connections, hub: HubClient) {
    this.#connections = connections;
    // Counting from the hub's date lets the time go on across a reload or a sleep, so that nobody has to wait for it.
    let hubAheadMs = 0;
    hub.watch({
      message: () => {
        const gainedMs = hub.judge.dateMs - connections.env.nowMs() - hubAheadMs;
        if (gainedMs > STOPPED_MS) this.#aheadMs += gainedMs;
        hubAheadMs += Math.max(0, gainedMs);
      },
    });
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
    return this.#connections.env.nowMs() + this.#aheadMs;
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
