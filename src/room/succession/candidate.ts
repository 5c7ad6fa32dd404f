// A client that may stand by, as its host sees it: how well it would host, and, once appointed, what it is sent.
import type { Outbox } from '../../link/outbox.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { type Codec, decode, encode } from '../../wire/codec.js';
import type { Guest } from '../host/guest.js';
import type { Simulation } from '../host/simulation.js';
import type { Turn } from '../host/turn.js';
import { PRIORITY } from '../protocol.js';
import { NO_BYTES } from '../replication/bundle.js';
import { deltaOf } from '../replication/delta.js';
import {
  type Batch,
  batchCodec,
  Brief,
  BURST_CHUNKS,
  CHUNK_BYTES,
  MAX_CHECKPOINT_BYTES,
  Report,
  standbyLane,
} from './protocol.js';

/** With one lost packet more, this is what a crash undoes. */
const BATCH_MS = 45;
const HASH_EVERY_MS = 1000;
/** A game that is not deterministic goes astray again and again, so checkpoints have a budget. */
const CHECKPOINT_BYTES_PER_MS = 1.5;
const CHECKPOINT_EVERY_MS = { least: 1000, most: 30_000 };
const MAX_UNREAD_BYTES = 24 * 1024 * 1024;

export class Candidate {
  readonly guest: Guest;
  /** Whether it has a state to go on from. */
  isReady = false;
  hasResigned = false;
  /** From its last audition. */
  measured: { meanRttMs: number; bytesPerMs: number } | undefined;
  auditioned = { atMs: -Infinity, audience: 0 };
  readonly #peer: PeerCore;
  readonly #simulation: Simulation;
  readonly #batches: Codec<Batch>;
  readonly #briefs: Outbox;
  readonly #stopListening: () => void;
  #turns: Outbox | undefined;
  #term = 0;
  /** The turns of the last batch, which go again with the next, and those since. */
  #repeated: Turn[] = [];
  #fresh: Turn[] = [];
  #hashedAtTick = 0;
  #checkpoint: Uint8Array = NO_BYTES;
  #wantsCheckpoint = false;
  #checkpointDueMs = 0;
  #firstChunkMs: number | undefined;
  #lastChunkMs = 0;

  /** Throws if the link has no room for more lanes. */
  constructor(peer: PeerCore, simulation: Simulation, guest: Guest) {
    const { connection, knock } = guest;
    this.#peer = peer;
    this.#simulation = simulation;
    this.guest = guest;
    this.#batches = batchCodec(simulation.inputSchema);
    this.#briefs = connection.addLane(standbyLane('brief', knock.visit), 'ordered', PRIORITY.bulk);
    this.#stopListening = peer.connections.listen(standbyLane('report', knock.visit), (from, data) => {
      const report = from === guest.peer ? decode(Report, data) : undefined;
      if (report) this.#take(report);
      else peer.drops.count('malformed');
      return true;
    });
  }

  audition(audience: readonly PeerId[], nowMs: number): void {
    this.auditioned = { atMs: nowMs, audience: audience.length };
    this.#firstChunkMs = undefined;
    this.#tell({ type: 'audition', audience });
  }

  appoint(verifies: boolean): void {
    // One that keeps going away and coming back is appointed again and again.
    this.hasResigned ||= this.#briefs.pendingBytes > MAX_UNREAD_BYTES;
    if (this.hasResigned) return;
    const { seed, seats } = this.#simulation.genesis;
    [this.#repeated, this.#fresh, this.#checkpoint] = [[], [], NO_BYTES];
    const { connection, knock } = this.guest;
    const term = ++this.#term;
    this.#turns?.close();
    this.#turns = connection.link.addLane(standbyLane(`turns ${term}`, knock.visit), 'unordered', PRIORITY.news);
    this.#tell({ type: 'appoint', term, seed, seats, verifies });
    this.#sendCheckpoint();
  }

  dismiss(): void {
    this.isReady = false;
    this.#tell({ type: 'dismiss' });
  }

  /** After each tick, once appointed. */
  ticked(turn: Turn): void {
    if (this.#fresh.push(turn) * this.#simulation.tickMs >= BATCH_MS) this.sendBatch(false);
    const isDue = this.#wantsCheckpoint && this.#peer.env.nowMs() >= this.#checkpointDueMs;
    if (isDue && this.#briefs.pendingBytes === 0) this.#sendCheckpoint();
    this.hasResigned ||= (this.#turns?.pendingBytes ?? Infinity) > MAX_UNREAD_BYTES;
  }

  sendBatch(isLast: boolean): void {
    const { ticks, tickMs } = this.#simulation;
    const turns = [...this.#repeated, ...this.#fresh];
    const hashes = (ticks - this.#hashedAtTick) * tickMs >= HASH_EVERY_MS;
    if (hashes) this.#hashedAtTick = ticks;
    const batch = {
      firstTick: ticks - turns.length,
      turns,
      hash: hashes ? this.#simulation.hash() : undefined,
      isLast,
    };
    this.#turns?.push(encode(this.#batches, batch));
    // Waiting for a resend would cost a round trip, but large commands are not worth sending twice.
    this.#repeated = this.#fresh.some(({ commands }) => commands.some(({ data }) => data.length > 256))
      ? []
      : this.#fresh;
    this.#fresh = [];
  }

  close(): void {
    this.#stopListening();
    this.#briefs.close();
    this.#turns?.close();
  }

  #tell(brief: Brief): void {
    this.#briefs.push(encode(Brief, brief));
  }

  #sendCheckpoint(): void {
    const { least, most } = CHECKPOINT_EVERY_MS;
    const checkpoint = this.#simulation.tryCheckpoint();
    this.#wantsCheckpoint = false;
    if (checkpoint === undefined || checkpoint.length > MAX_CHECKPOINT_BYTES) {
      this.hasResigned = true;
      return;
    }
    const delta = deltaOf(this.#checkpoint, checkpoint);
    this.#tell({ type: 'checkpoint', delta });
    this.#checkpoint = checkpoint;
    this.#checkpointDueMs =
      this.#peer.env.nowMs() + Math.min(most, Math.max(least, delta.length / CHECKPOINT_BYTES_PER_MS));
  }

  #take(report: Report): void {
    const nowMs = this.#peer.env.nowMs();
    if (report.type === 'chunk') this.#firstChunkMs ??= nowMs;
    if (report.type === 'chunk') this.#lastChunkMs = nowMs;
    else if (report.type === 'ready') this.isReady = true;
    else if (report.type === 'astray') this.#wantsCheckpoint = true;
    else if (report.type === 'resign') this.hasResigned = true;
    else if (this.#firstChunkMs !== undefined) {
      const bytesPerMs = ((BURST_CHUNKS - 1) * CHUNK_BYTES) / Math.max(1, this.#lastChunkMs - this.#firstChunkMs);
      this.measured = { meanRttMs: report.meanRttMs, bytesPerMs };
    }
  }
}
