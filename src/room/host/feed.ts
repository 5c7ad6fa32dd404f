// The snapshots that go to one client. It has no I/O of its own, so that its cost can be measured alone.
import { BundleSender } from '../replication/bundle-stream.js';
import { Encoder, type PacketSink, type Weigh } from '../replication/encoder.js';
import type { Acks, Status } from '../replication/format.js';
import type { Outlook, Viewer } from './outlook.js';
import type { Simulation } from './simulation.js';

/** A client whose picture is still not whole after this many snapshots starts without the rest. */
const MAX_INTRODUCTION_SNAPSHOTS = 40;
const LEAST_BUDGET_BYTES = 200;

export interface FeedOutlet extends PacketSink {
  /** What is still waiting to leave, of earlier snapshots. */
  readonly unsentBytes: number;
  bundle(message: Uint8Array, isReliable: boolean): void;
}

export class Feed {
  /** Of the last snapshot. */
  sentBytes = 0;
  readonly #simulation: Simulation;
  readonly #outlook: Outlook;
  readonly #viewer: Viewer;
  readonly #encoder: Encoder;
  readonly #bundles = [new BundleSender(0), new BundleSender(1)];
  readonly #maxBudgetBytes: number;
  #budgetBytes: number;
  #snapshots = 0;
  #areBundlesSettled = false;
  #isReady = false;

  constructor(simulation: Simulation, outlook: Outlook, viewer: Viewer) {
    const { bytesPerSecond, stride } = simulation.genesis.charter;
    this.#simulation = simulation;
    this.#outlook = outlook;
    this.#viewer = viewer;
    this.#encoder = new Encoder(outlook.codebooks);
    this.#budgetBytes = this.#maxBudgetBytes = (bytesPerSecond * stride * simulation.tickMs) / 1000;
  }

  /** Whether the client had acknowledged all of the state when the last snapshot was sent. */
  get isSettled(): boolean {
    return this.#areBundlesSettled && this.#encoder.views.every(({ isSettled }) => isSettled);
  }

  acknowledge(acks: Acks | undefined, bundles: readonly number[]): void {
    if (acks) this.#encoder.acknowledge(acks);
    for (let index = 0; index < this.#bundles.length; index++) this.#bundles[index]!.acknowledge(bundles[index]!);
  }

  send(outlet: FeedOutlet, { commandsPlayed, newsSent, closest }: Omit<Status, 'isReady' | 'valuesChangedAt'>): void {
    const { snapshot } = this.#simulation;
    const { seat } = this.#viewer;
    const encoder = this.#encoder;
    if (!this.#adjustBudget(outlet.unsentBytes)) return;
    // Seats take turns at the far rows, which evens out the host's work.
    this.#outlook.show(this.#viewer, encoder.views, (snapshot + seat) % 2 === 0);
    encoder.trim(this.#budgetBytes, this.#weigh);
    const hasConstants = this.#sendBundle(outlet, 0);
    this.#areBundlesSettled = this.#sendBundle(outlet, 1) && hasConstants;
    this.#isReady ||= hasConstants && this.#isIntroduced();
    const valuesChangedAt = this.#bundles[1]!.sentAt;
    const status = { isReady: this.#isReady, commandsPlayed, newsSent, valuesChangedAt, closest };
    this.sentBytes = encoder.write(snapshot, status, outlet);
  }

  readonly #weigh: Weigh = ({ history }, id) => this.#outlook.weight(this.#viewer.seat, history.sheet, id);

  #isIntroduced(): boolean {
    const isPatient = ++this.#snapshots <= MAX_INTRODUCTION_SNAPSHOTS;
    return this.#encoder.views.every(
      ({ isIntroduced, history }) => isIntroduced || !(isPatient || history.sheet.constant),
    );
  }

  /** A snapshot that waits is stale when it leaves, so the budget follows what the link carries. False to skip one. */
  #adjustBudget(unsentBytes: number): boolean {
    if (unsentBytes === 0) this.#budgetBytes = Math.min(this.#maxBudgetBytes, 1.125 * this.#budgetBytes);
    else if (this.sentBytes > 0) {
      const carriedBytes = Math.max(this.sentBytes - unsentBytes, this.sentBytes / 2, LEAST_BUDGET_BYTES);
      this.#budgetBytes = Math.min(this.#budgetBytes, carriedBytes);
    }
    this.sentBytes = 0;
    return unsentBytes < this.#budgetBytes;
  }

  /** Returns whether the client has it. */
  #sendBundle(outlet: FeedOutlet, index: number): boolean {
    const sender = this.#bundles[index]!;
    const packed = this.#outlook.bundleFor(this.#viewer.seat, index);
    const update = packed && sender.update(this.#simulation.snapshot, packed.bytes, packed.deltas);
    if (update) outlet.bundle(update.message, update.isReliable);
    return !packed || sender.isSettled;
  }
}
