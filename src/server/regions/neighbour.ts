// Another region as this one deals with it. Parcels are kept until they are acknowledged and are taken in order, so each
// arrives exactly once even if the link is lost on the way. Ghosts are replicated as they are to a client.
import { Queue } from '../../base/queue.js';
import { GameState } from '../../game/state.js';
import type { Outbox } from '../../link/outbox.js';
import type { Connection } from '../../peer/connection.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { ViewClock } from '../../room/client/clocks.js';
import { MAX_EXTRAPOLATED_SNAPSHOTS, Painter } from '../../room/client/painter.js';
import type { Simulation } from '../../room/host/simulation.js';
import { PRIORITY } from '../../room/protocol.js';
import type { Bitset } from '../../room/replication/bitset.js';
import { Encoder } from '../../room/replication/encoder.js';
import type { History } from '../../room/replication/history.js';
import { Replica } from '../../room/replication/replica.js';
import { Codebook } from '../../room/replication/row-coder.js';
import { copyOf } from '../../wire/bytes.js';
import { decode, encode } from '../../wire/codec.js';
import { Parcel, Receipt, regionLane } from './protocol.js';

/** Rows are handed only to a region that has been heard this lately, and that keeps up. Otherwise they stay. */
const SILENCE_MS = 1000;
const MAX_UNACKED_PARCELS = 1024;
const REDIAL_MS = 1000;
const NO_STATUS = { isReady: true, commandsPlayed: 0, newsSent: 0, valuesChangedAt: 0, closest: undefined };

export interface World {
  readonly peer: PeerCore;
  readonly code: string;
  readonly region: number;
  readonly simulation: Simulation;
  /** Of the partitioned tables. */
  readonly histories: readonly History[];
}

/** What lasts as long as one link. */
interface Line {
  readonly connection: Connection;
  readonly lanes: Record<'parcels' | 'receipts' | 'ghosts', Outbox>;
  readonly encoder: Encoder;
  readonly replica: Replica;
  readonly painter: Painter;
  readonly release: () => void;
  clock: ViewClock | undefined;
}

export class Neighbour {
  readonly region: number;
  readonly peer: PeerId;
  /** Holds the rows that this neighbour shows. */
  readonly ghosts: GameState;
  /** Parcels that have come, in order. */
  readonly arrived = new Queue<Parcel>();
  readonly #world: World;
  readonly #unacked = new Queue<{ message: Uint8Array; delivered(): void }>();
  readonly #stopListening: (() => void)[];
  #line: Line | undefined;
  #redialAtMs = 0;
  #heardAtMs = -Infinity;
  #parcelsAcked = 0;
  #parcelsReceived = 0;

  constructor(world: World, region: number, peer: PeerId) {
    const { connections, drops, env } = world.peer;
    const { schema } = world.simulation.state;
    this.#world = world;
    this.region = region;
    this.peer = peer;
    this.ghosts = new GameState(
      Object.fromEntries(world.histories.map(({ sheet }) => [sheet.field, schema[sheet.field]!])),
    );
    const takers = {
      parcels: (data: Uint8Array) => this.#takeParcel(data),
      receipts: (data: Uint8Array) => this.#takeReceipt(data),
      ghosts: (data: Uint8Array) => this.#takeGhosts(data),
    };
    this.#stopListening = (['parcels', 'receipts', 'ghosts'] as const).map((kind) =>
      connections.listen(regionLane(kind, world.code, region), (from, data) => {
        if (from === peer) this.#heardAtMs = env.nowMs();
        if (from !== peer || !takers[kind](data)) drops.count('malformed');
        return true;
      }),
    );
  }

  get isHeard(): boolean {
    return this.#world.peer.env.nowMs() - this.#heardAtMs < SILENCE_MS + 2 * this.#snapshotMs;
  }

  get takesRows(): boolean {
    return this.isHeard && this.#unacked.length < MAX_UNACKED_PARCELS;
  }

  send(parcel: Omit<Parcel, 'serial'>, delivered: () => void): void {
    const message = encode(Parcel, { ...parcel, serial: this.#parcelsAcked + this.#unacked.length });
    this.#connected()?.lanes.parcels.push(message);
    this.#unacked.push({ message, delivered });
  }

  /** Only once the parcels that have arrived are unpacked, since their sender then directs players here. */
  sendReceipt(comers: readonly PeerId[]): void {
    const line = this.#connected();
    const acks = line?.replica.acks;
    const ghosts = acks && { newest: acks.newest % 0x1_0000, earlier: acks.earlier >>> 0 };
    const parcels = this.#parcelsReceived - this.arrived.length;
    line?.lanes.receipts.push(encode(Receipt, { parcels, ghosts, comers: comers.slice(0, 32) }));
  }

  /** After each snapshot. `seenIn` gives the rows of each table that this neighbour is shown. */
  sendGhosts(seenIn: (table: number) => Bitset): void {
    const line = this.#connected();
    if (!line || !this.isHeard || line.lanes.ghosts.unsentBytes > 0) return;
    const { snapshot } = this.#world.simulation;
    line.encoder.views.forEach((view, table) => view.update(snapshot, seenIn(table), undefined));
    line.encoder.write(snapshot, NO_STATUS, { rows: (packet) => line.lanes.ghosts.pushCopy(packet) });
  }

  /** Brings `ghosts` up to now. Returns false if it has nothing to show. */
  paintGhosts(): boolean {
    const line = this.#line;
    if (!line?.clock || !this.isHeard) return false;
    // A snapshot ahead of what a client would draw, since clients have a buffer of their own behind this.
    const time =
      line.clock.advance(this.#world.peer.env.nowMs(), line.replica.snapshot + MAX_EXTRAPOLATED_SNAPSHOTS) + 1;
    line.painter.paint(time, true, () => true);
    line.replica.forget(time);
    return true;
  }

  close(): void {
    for (const stop of this.#stopListening) stop();
    for (const lane of Object.values(this.#line?.lanes ?? {})) lane.close();
    this.#line?.release();
  }

  get #snapshotMs(): number {
    const { genesis, tickMs } = this.#world.simulation;
    return genesis.charter.stride * tickMs;
  }

  #connected(): Line | undefined {
    const { peer, code, region, histories } = this.#world;
    if (this.#line || peer.env.nowMs() < this.#redialAtMs) return this.#line;
    this.#redialAtMs = peer.env.nowMs() + REDIAL_MS;
    const connection = peer.connections.findOrCreate(this.peer);
    if (connection === undefined) return undefined;
    const lanes = {
      receipts: connection.addLane(regionLane('receipts', code, region), 'latest', PRIORITY.moves),
      parcels: connection.addLane(regionLane('parcels', code, region), 'ordered', PRIORITY.news),
      ghosts: connection.addLane(regionLane('ghosts', code, region), 'unreliable', PRIORITY.rows),
    };
    for (let place = 0; place < this.#unacked.length; place++) lanes.parcels.push(this.#unacked.at(place)!.message);
    const replica = new Replica(histories.map(({ sheet }) => sheet));
    const release = connection.lease({ heartbeatMs: 250, lost: () => (this.#line = undefined) });
    const painter = new Painter(replica, this.ghosts, () => true);
    return (this.#line = {
      connection,
      lanes,
      encoder: new Encoder(histories.map((history) => new Codebook(history, false))),
      replica,
      painter,
      release,
      clock: undefined,
    });
  }

  #takeParcel(data: Uint8Array): boolean {
    const parcel = decode(Parcel, copyOf(data));
    // One that comes again, on a new link, has been taken already.
    if (parcel?.serial === this.#parcelsReceived && this.arrived.length < 2 * MAX_UNACKED_PARCELS) {
      this.#parcelsReceived++;
      this.arrived.push(parcel);
    }
    return parcel !== undefined;
  }

  #takeReceipt(data: Uint8Array): boolean {
    const receipt = decode(Receipt, data);
    if (receipt === undefined) return false;
    if (receipt.ghosts) this.#line?.encoder.acknowledge(receipt.ghosts);
    for (; this.#parcelsAcked < receipt.parcels && this.#unacked.length > 0; this.#parcelsAcked++)
      this.#unacked.shift()!.delivered();
    const { connections } = this.#world.peer;
    for (const comer of receipt.comers) if (comer !== connections.id) connections.findOrCreate(comer);
    return true;
  }

  #takeGhosts(data: Uint8Array): boolean {
    const line = this.#connected();
    const received = line?.replica.receive(data);
    if (line && typeof received === 'object') {
      const nowMs = this.#world.peer.env.nowMs();
      (line.clock ??= new ViewClock(this.#snapshotMs, line.replica.snapshot, nowMs)).observe(
        line.replica.snapshot,
        nowMs,
      );
    }
    return received !== 'malformed';
  }
}
