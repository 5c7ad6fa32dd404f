// Another player of a match: the two lanes to them, and what is known of how they keep up.
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { SeatLog } from '../sync/seat-log.js';
import { encode } from '../wire/codec.js';
import { Notice } from './messages.js';
import { Advantage } from './pacer.js';

/** A failed path must be noticed within a fraction of a second. */
const HEARTBEAT_MS = 250;
/** Above any channel that a user is likely to open. */
const PRIORITY = 1e9;

export interface LaneNames {
  readonly inputs: string;
  readonly notices: string;
}

export class Opponent {
  readonly log: SeatLog;
  readonly connection: Connection;
  readonly advantage = new Advantage();
  /** They have this player's inputs for the ticks below this. */
  ackedTicks = 0;
  lastHeardMs: number;
  /** When they were ready to start, on this peer's clock. */
  readyAtMs: number | undefined;
  /** Nothing more is taken from a seat once it is gone. */
  gone = false;
  readonly #inputs: Outbox;
  readonly #notices: Outbox;
  readonly #release: () => void;

  constructor(log: SeatLog, connection: Connection, lanes: LaneNames, lost: () => void) {
    this.log = log;
    this.connection = connection;
    this.lastHeardMs = connection.env.nowMs();
    this.#inputs = connection.addLane(lanes.inputs, 'latest', PRIORITY + 1);
    this.#notices = connection.addLane(lanes.notices, 'ordered', PRIORITY);
    this.#release = connection.lease({ heartbeatMs: HEARTBEAT_MS, lost });
  }

  get seat(): number {
    return this.log.seat;
  }

  get rttMs(): number {
    return this.connection.link.roundTrip.meanMs;
  }

  get undeliveredBytes(): number {
    return this.#notices.pendingBytes;
  }

  sendInputs(packet: Uint8Array): void {
    this.#inputs.push(packet);
  }

  tell(notice: Notice): void {
    this.#notices.push(encode(Notice, notice));
  }

  /** What they were told still reaches them. */
  part(): void {
    this.gone = true;
    this.#inputs.close();
    this.#notices.close();
    this.#release();
  }
}
