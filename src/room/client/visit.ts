// One attempt to be the client of one host: a knock, and then the lanes between the two.
import { toHex } from '../../base/hex.js';
import type { Outbox } from '../../link/outbox.js';
import type { Connection } from '../../peer/connection.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { copyOf } from '../../wire/bytes.js';
import { decode, encode } from '../../wire/codec.js';
import { doorLane, Knock, PRIORITY, ToClient, ToHost, visitLane } from '../protocol.js';
import { BundleUpdate } from '../replication/bundle-stream.js';

const HEARTBEAT_MS = 250;

export interface VisitWatcher {
  told(visit: Visit, message: ToClient): void;
  lost(visit: Visit): void;
}

/** Both return false for a message that makes no sense. */
export interface SnapshotSink {
  rows(packet: Uint8Array): boolean;
  bundle(update: BundleUpdate): boolean;
}

export class Visit {
  readonly host: PeerId;
  readonly id: string;
  readonly connection: Connection;
  watcher: VisitWatcher;
  heardAtMs: number;
  readonly #peer: PeerCore;
  readonly #moves: Outbox;
  readonly #orders: Outbox;
  readonly #cleanUps: (() => void)[];

  /** Throws if there is no room for another link or lane. */
  constructor(peer: PeerCore, host: PeerId, code: string, knock: Omit<Knock, 'visit'>, watcher: VisitWatcher) {
    this.#peer = peer;
    this.host = host;
    this.watcher = watcher;
    this.heardAtMs = peer.env.nowMs();
    this.id = toHex(peer.env.randomBytes(8));
    this.connection = peer.connections.to(host);
    this.#moves = this.connection.addLane(visitLane('moves', this.id), 'unreliable', PRIORITY.moves);
    this.#orders = this.connection.addLane(visitLane('orders', this.id), 'ordered', PRIORITY.news);
    const door = this.connection.addLane(doorLane(code), 'ordered', PRIORITY.news);
    door.push(encode(Knock, { ...knock, visit: this.id }));
    door.close();
    this.#cleanUps = [
      this.connection.lease({ heartbeatMs: HEARTBEAT_MS, lost: () => this.watcher.lost(this) }),
      this.#listen('news', (data) => {
        const message = decode(ToClient, copyOf(data));
        if (message) this.watcher.told(this, message);
        return message !== undefined;
      }),
    ];
  }

  /** Snapshots that overtook the welcome have waited for this. */
  takeSnapshots(sink: SnapshotSink): void {
    const takeBundle = (data: Uint8Array): boolean => {
      const update = decode(BundleUpdate, data);
      return update !== undefined && sink.bundle(update);
    };
    this.#cleanUps.push(
      this.#listen('rows', (data) => sink.rows(data)),
      this.#listen('values', takeBundle),
      this.#listen('bulk', takeBundle),
    );
  }

  /** `packet` is only lent. */
  move(packet: Uint8Array): void {
    if (!this.connection.closed) this.#moves.pushCopy(packet);
  }

  order(message: ToHost): void {
    if (!this.connection.closed) this.#orders.push(encode(ToHost, message));
  }

  close(): void {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#moves.close();
    this.#orders.close();
  }

  #listen(kind: 'news' | 'rows' | 'values' | 'bulk', take: (data: Uint8Array) => boolean): () => void {
    const { connections, drops, env } = this.#peer;
    return connections.listen(visitLane(kind, this.id), (from, data) => {
      if (from === this.host) this.heardAtMs = env.nowMs();
      if (from !== this.host) drops.count('unexpected');
      else if (!take(data)) drops.count('malformed');
      return true;
    });
  }
}
