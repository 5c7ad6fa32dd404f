// Fetching one mod's missing chunks, piece by piece, from whomever the tracker names.
import { PlaymeshError } from '../../base/errors.js';
import { copyOf } from '../../wire/bytes.js';
import type { PeerId } from '../../wire/certificate.js';
import { isPassing } from '../client.js';
import type { SocialLine } from '../line.js';
import type { ModCache } from './cache.js';
import { badMod, bytesIn, hashOf, type Manifest, parcelsOf, piecesOf } from './manifest.js';
import { MAX_SHUNNED, MAX_TASKS, type Task } from './protocol.js';
import type { Swarm } from './swarm.js';

/** Well within what the hub allows one socket. */
const ASK_AT_MOST_EVERY_MS = 60;
const ASK_AT_LEAST_EVERY_MS = 400;
/** With no task for this long, the tracker is away or others hog the pieces, so the hub is asked directly. */
const IDLE_PATIENCE_MS = 8000;
/** A piece that has failed this often at peers is taken from the hub. */
const MAX_PEER_FAILURES = 3;
const MAX_HUB_FAILURES = 8;

/** Somebody who waits for a download. */
export interface Waiter {
  readonly isUrgent: boolean;
  received(bytes: number, from: 'peer' | 'hub'): void;
}

export class Download {
  readonly manifest: Manifest;
  readonly waiters = new Set<Waiter>();
  readonly #line: SocialLine;
  readonly #cache: ModCache;
  readonly #swarm: Swarm;
  readonly #pieces: number[][];
  readonly #held: Uint8Array;
  readonly #doneBytesByPiece: number[];
  readonly #underway = new Map<number, Task>();
  readonly #failures = new Map<number, number>();
  #shunned: PeerId[] = [];
  #hubFailures = 0;
  #failure: Error | undefined;
  #busyAtMs = 0;
  #wake: (() => void) | undefined;
  #running: Promise<void> | undefined;

  constructor(line: SocialLine, cache: ModCache, swarm: Swarm, manifest: Manifest) {
    this.#line = line;
    this.#cache = cache;
    this.#swarm = swarm;
    this.manifest = manifest;
    this.#pieces = piecesOf(manifest);
    this.#held = Uint8Array.from(this.#pieces, (numbers) => Number(this.#missingOf(numbers).length === 0));
    this.#doneBytesByPiece = this.#pieces.map((numbers) => this.#cachedBytesOf(numbers));
  }

  get isWhole(): boolean {
    return !this.#held.includes(0);
  }

  get doneBytes(): number {
    return this.#doneBytesByPiece.reduce((sum, bytes) => sum + bytes, 0);
  }

  /** Resolves when the mod is whole, or nobody waits for it. `slots` says how many pieces may be under way. */
  run(slots: () => number): Promise<void> {
    return (this.#running ??= this.#run(slots).finally(() => (this.#running = undefined)));
  }

  /** Tells the tracker how things stand. */
  announce(wanted = 0): void {
    const underway = [...this.#underway.values()];
    this.#swarm.tell({ mod: this.manifest.id, held: this.#held, underway, wanted, shunned: this.#shunned });
  }

  take(tasks: readonly Task[]): void {
    for (const task of tasks) {
      if (this.#held[task.piece] !== 0 || this.#underway.has(task.piece) || this.#underway.size >= MAX_TASKS) continue;
      if (this.waiters.size === 0) return;
      const source = (this.#failures.get(task.piece) ?? 0) < MAX_PEER_FAILURES ? task.source : undefined;
      void this.#fetch({ piece: task.piece, source });
    }
  }

  async #run(slots: () => number): Promise<void> {
    const { env } = this.#line.peer;
    [this.#busyAtMs, this.#hubFailures] = [env.nowMs(), 0];
    let isAlone = false;
    try {
      while (!this.isWhole && this.waiters.size > 0) {
        if (this.#failure) throw this.#failure;
        const wanted = Math.max(0, slots() - this.#underway.size);
        if (wanted === 0 || this.#underway.size > 0) this.#busyAtMs = env.nowMs();
        // Once the tracker has failed it, a download does not wait for it again.
        isAlone ||= env.nowMs() - this.#busyAtMs > IDLE_PATIENCE_MS && !this.#swarm.isAnswering;
        const isStuck = isAlone || env.nowMs() - this.#busyAtMs > IDLE_PATIENCE_MS;
        if (isStuck && this.#underway.size === 0 && wanted > 0)
          this.take([{ piece: this.#held.indexOf(0), source: undefined }]);
        this.announce(wanted);
        const before = this.#underway.size;
        await this.#line.sleep(ASK_AT_MOST_EVERY_MS);
        if (this.#underway.size >= before) await this.#line.sleep(ASK_AT_LEAST_EVERY_MS, (end) => (this.#wake = end));
      }
    } finally {
      this.#failure = undefined;
      this.announce();
    }
  }

  async #fetch(task: Task): Promise<void> {
    const { piece, source } = task;
    const { id } = this.manifest;
    const recount = (): unknown => (this.#doneBytesByPiece[piece] = this.#cachedBytesOf(this.#pieces[piece]!));
    this.#underway.set(piece, task);
    try {
      for (const numbers of parcelsOf(this.manifest, this.#missingOf(this.#pieces[piece]!))) {
        const parcel = await (source === undefined
          ? this.#swarm.fromHub(id, numbers)
          : this.#swarm.fromPeer(source, id, numbers));
        const isGood = this.#unpack(numbers, parcel);
        recount();
        for (const waiter of this.waiters) waiter.received(parcel.length, source === undefined ? 'hub' : 'peer');
        if (!isGood) throw badMod('A chunk of it is not what its manifest says');
      }
      // Its chunks may all have come with other pieces.
      recount();
      this.#held[piece] = 1;
      this.#hubFailures = 0;
    } catch (error) {
      if (source !== undefined) {
        this.#shunned = [...this.#shunned.filter((other) => other !== source), source].slice(-MAX_SHUNNED);
        this.#failures.set(piece, (this.#failures.get(piece) ?? 0) + 1);
      } else await this.#backOff(error as Error);
    }
    this.#underway.delete(piece);
    this.#wake?.();
  }

  async #backOff(error: Error): Promise<void> {
    const mayPass = isPassing(error) || (error instanceof PlaymeshError && error.code === 'bad-mod');
    if (!mayPass || ++this.#hubFailures > MAX_HUB_FAILURES) this.#failure = error;
    else await this.#line.sleep(100 * this.#hubFailures * this.#hubFailures).catch(() => undefined);
  }

  /** Keeps the good chunks, and tells whether all were. */
  #unpack(numbers: readonly number[], parcel: Uint8Array): boolean {
    let [offset, isGood] = [0, true];
    for (const { hash, bytes } of numbers.map((number) => this.manifest.chunks[number]!)) {
      const chunk = copyOf(parcel.subarray(offset, (offset += bytes)));
      if (chunk.length !== bytes || hashOf(chunk) !== hash) isGood = false;
      else if (!this.#line.signal.aborted) this.#cache.put(hash, chunk);
    }
    return isGood;
  }

  #cachedBytesOf(numbers: readonly number[]): number {
    return bytesIn(numbers.map((number) => this.manifest.chunks[number]!).filter(({ hash }) => this.#cache.get(hash)));
  }

  #missingOf(numbers: readonly number[]): number[] {
    const byHash = new Map(numbers.map((number) => [this.manifest.chunks[number]!.hash, number]));
    return [...byHash].flatMap(([hash, number]) => (this.#cache.get(hash) ? [] : number));
  }
}
