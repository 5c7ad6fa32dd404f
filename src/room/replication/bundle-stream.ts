// The versions of one bundle on their way to one client, each as its difference from the last that was acknowledged.
import { MAX_STATE_BYTES } from '../../sync/limits.js';
import { bytes, encode, struct, type ValueOf, varint } from '../../wire/codec.js';
import { NO_BYTES } from './bundle.js';
import { applyDelta, deltaOf } from './delta.js';
import { KEPT_SNAPSHOTS } from './format.js';

/** `base` is 0 for a difference from nothing. */
export const BundleUpdate = struct({
  bundle: varint(1),
  snapshot: varint(),
  base: varint(),
  delta: bytes(2 * MAX_STATE_BYTES),
});
export type BundleUpdate = ValueOf<typeof BundleUpdate>;

/** A larger update would too often lose one of its fragments, so it goes reliably and none follows until it is in. */
const MAX_UNRELIABLE_BYTES = 3000;
/** What either end keeps of versions that may yet become the base. */
const MAX_KEPT_BYTES = 4 * MAX_STATE_BYTES;

export interface Version {
  readonly snapshot: number;
  readonly bytes: Uint8Array;
}

const NOTHING: Version = { snapshot: 0, bytes: NO_BYTES };

export class BundleSender {
  /** The snapshot of the newest version that was sent. */
  sentAt = 0;
  readonly #bundle: number;
  #base = NOTHING;
  #sent: Version[] = [];
  #isWaiting = false;

  constructor(bundle: number) {
    this.#bundle = bundle;
  }

  get isSettled(): boolean {
    return this.#base !== NOTHING && this.#sent.length === 0;
  }

  /** `bytes` must be the same object for as long as they do not change. `deltas` is shared by one snapshot's clients. */
  update(
    snapshot: number,
    bytes: Uint8Array,
    deltas: Map<Uint8Array, Uint8Array>,
  ): { message: Uint8Array; isReliable: boolean } | undefined {
    const newest = this.#sent.at(-1) ?? this.#base;
    if (this.#isWaiting || (newest === this.#base && newest.bytes === bytes)) return undefined;
    // An unchanged version is repeated under its old name, until it is acknowledged.
    if (newest.bytes !== bytes) this.#sent.push({ snapshot: (this.sentAt = snapshot), bytes });
    const base = this.#base;
    const delta = deltas.get(base.bytes) ?? deltaOf(base.bytes, bytes);
    deltas.set(base.bytes, delta);
    const isCrowded = this.#sent.length >= KEPT_SNAPSHOTS || (this.#sent.length + 2) * bytes.length > MAX_KEPT_BYTES;
    const isReliable = (this.#isWaiting = delta.length > MAX_UNRELIABLE_BYTES || isCrowded);
    const update = { bundle: this.#bundle, snapshot: this.sentAt, base: base.snapshot, delta };
    return { message: encode(BundleUpdate, update), isReliable };
  }

  acknowledge(snapshot: number): void {
    if (snapshot <= this.#base.snapshot) return;
    const place = this.#sent.findIndex((version) => version.snapshot === snapshot);
    if (place < 0) return;
    this.#base = this.#sent[place]!;
    this.#sent = this.#sent.slice(place + 1);
    this.#isWaiting &&= this.#sent.length > 0;
  }
}

export class BundleReceiver {
  /** Oldest first. */
  #versions = [NOTHING];

  get newest(): Version {
    return this.#versions.at(-1)!;
  }

  /** The version that held at `snapshot`, or else the oldest that is kept. */
  at(snapshot: number): Version {
    return this.#versions.findLast((each) => each.snapshot <= snapshot && each !== NOTHING) ?? this.#first;
  }

  /** Versions from `shownAt` on are kept for drawing. Returns false for an update that makes no sense. */
  receive({ snapshot, base, delta }: BundleUpdate, shownAt: number): boolean {
    if (snapshot <= this.newest.snapshot) return true;
    const from = this.#versions.find((version) => version.snapshot === base);
    const bytes = from && applyDelta(from.bytes, delta, MAX_STATE_BYTES);
    if (bytes === undefined) return false;
    const keptFrom = Math.min(base, this.at(shownAt).snapshot);
    const kept = [...this.#versions.filter((version) => version.snapshot >= keptFrom), { snapshot, bytes }];
    const sizeOf = (): number => kept.reduce((sum, version) => sum + version.bytes.length, 0);
    while (kept.length > 4 * KEPT_SNAPSHOTS || sizeOf() > 2 * MAX_KEPT_BYTES) kept.shift();
    this.#versions = kept;
    return true;
  }

  get #first(): Version {
    return this.#versions.find((version) => version !== NOTHING) ?? NOTHING;
  }
}
