// A use of the link to one peer. A peer may also call itself, as a host who plays does, and then there is no link.
import type { Cancel } from '../base/env.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { Connections } from '../peer/connections.js';
import type { PeerId } from '../peer/types.js';

/** No faster than an idle link's. Asking for one at all keeps the link from making way for another. */
const HEARTBEAT_MS = 1000;

export type Lane = Pick<Outbox, 'push' | 'close' | 'pendingBytes' | 'unsentBytes' | 'onProgress'>;

export class Line {
  readonly peer: PeerId;
  readonly #connections: Connections;
  readonly #connection: Connection | undefined;
  readonly #release: Cancel | undefined;
  readonly #lanes = new Map<string, Lane>();

  constructor(connections: Connections, peer: PeerId, lost: () => void) {
    this.peer = peer;
    this.#connections = connections;
    this.#connection = peer === connections.id ? undefined : connections.to(peer);
    this.#release = this.#connection?.lease({ lost });
  }

  /** The line's one ordered lane of this name. */
  lane(name: string, priority: number): Lane {
    const lane = this.#lanes.get(name) ?? this.extraLane(name, priority);
    this.#lanes.set(name, lane);
    return lane;
  }

  /** For an answer, where a link without a free lane is nobody's mistake. */
  laneIfFree(name: string, priority: number): Lane | undefined {
    try {
      return this.lane(name, priority);
    } catch {
      return undefined;
    }
  }

  /** An ordered lane that the caller must close. */
  extraLane(name: string, priority: number): Lane {
    if (this.#connection) return this.#connection.addLane(name, 'ordered', priority);
    const connections = this.#connections;
    return {
      pendingBytes: 0,
      unsentBytes: 0,
      onProgress: undefined,
      push: (data) => connections.env.soon(() => connections.deliver(name, this.peer, data)),
      close: () => undefined,
    };
  }

  /** Marks the link as busy until the result is called. */
  hold(): Cancel | undefined {
    return this.#connection?.lease({ heartbeatMs: HEARTBEAT_MS, lost: () => undefined });
  }

  close(): void {
    for (const lane of this.#lanes.values()) lane.close();
    this.#release?.();
  }
}
