// The two lanes from one end of a visit to the other: one for messages that must arrive, and one for those that must hurry.
import type { Cancel } from '../base/env.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import { PRIORITY } from './protocol.js';

/** No faster than an idle link's. Asking for one at all keeps the link from making way for another. */
const HEARTBEAT_MS = 1000;

export class Wires {
  readonly #connection: Connection;
  readonly #ordered: Outbox;
  readonly #unreliable: Outbox;
  readonly #release: Cancel;

  /** Throws if the link has no lanes to spare. */
  constructor(connection: Connection, orderedName: string, unreliableName: string, lost: () => void) {
    this.#connection = connection;
    this.#ordered = connection.addLane(orderedName, 'ordered', PRIORITY);
    try {
      this.#unreliable = connection.addLane(unreliableName, 'unreliable', PRIORITY);
    } catch (error) {
      this.#ordered.close();
      throw error;
    }
    this.#release = connection.lease({ heartbeatMs: HEARTBEAT_MS, lost });
  }

  tell(message: Uint8Array): void {
    if (!this.#connection.closed) this.#ordered.push(message);
  }

  hurry(message: Uint8Array): void {
    if (!this.#connection.closed) this.#unreliable.push(message);
  }

  /** What was told still arrives. */
  close(): void {
    this.#ordered.close();
    this.#unreliable.close();
    this.#release();
  }
}
