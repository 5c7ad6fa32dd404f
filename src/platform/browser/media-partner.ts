// Media with one listed peer: who is sending what, when to connect, and starting over after a failure.
import type { Listeners } from '../../base/emitter.js';
import type { Cancel, IceServer } from '../../base/env.js';
import { PlaymeshError } from '../../base/errors.js';
import { Queue } from '../../base/queue.js';
import { randomUint32 } from '../../base/random.js';
import { TokenBucket } from '../../base/token-bucket.js';
import { Line } from '../../messaging/line.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { encode } from '../../wire/codec.js';
import { MediaConnection } from './media-connection.js';
import { KINDS, type MediaEvents, MediaMessage, type Presence, type Slots, type Tune } from './media-types.js';

const CONNECT_TIMEOUT_MS = 15_000;
/** A page can make only so many connections in its life, so each failure waits four times as long. */
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 120_000;
/** An end that never acknowledges must not make this one queue answers without bound. */
const MAX_PENDING_BYTES = 256 * 1024;
const MAX_EARLY_SIGNALS = 64;

/** What the partners of one `Media` share. */
export interface MediaParts {
  readonly core: PeerCore;
  readonly laneName: string;
  readonly slots: Slots;
  readonly tune: Tune | undefined;
  readonly listeners: Listeners<MediaEvents>;
}

/** From the decision to connect, which first has to wait for credentials. */
interface Attempt {
  connection?: MediaConnection;
  readonly earlySignals: Queue<string>;
  readonly cancelTimeout: Cancel;
}

export class MediaPartner {
  readonly #parts: MediaParts;
  readonly #peer: PeerId;
  /** So that one peer that keeps starting over cannot spend the dials of all. */
  readonly #dialBudget = new TokenBucket(0.1, 8);
  /** Undefined while it waits to try again. */
  #line: Line | undefined;
  #release: Cancel | undefined;
  #session = 0;
  #theirs: Presence | undefined;
  #attempt: Attempt | undefined;
  #received: MediaStreamTrack[] = [];
  #retryMs = FIRST_RETRY_MS;
  #cancelRetry: Cancel | undefined;

  constructor(parts: MediaParts, peer: PeerId) {
    this.#parts = parts;
    this.#peer = peer;
    this.#begin();
  }

  tracksChanged(): void {
    this.#announce();
    this.#update();
  }

  receive(message: MediaMessage): void {
    if (message.type === 'signal') {
      if (message.toSession === this.#session) this.#signal(message.text);
    } else if (message.type === 'leave') {
      if (message.session !== this.#theirs?.session) return;
      this.#forget();
      if (message.failed)
        this.#report('media-failed', 'the other end could not connect. Run `playmesh doctor` at both');
    } else if (message.session === this.#theirs?.session) {
      this.#theirs = message;
      this.#update();
    } else {
      // A peer that is back need not wait for the next try.
      if (!this.#line) this.#begin();
      this.#hangUp();
      this.#theirs = message;
      this.tracksChanged();
    }
  }

  close(failed = false): void {
    this.#cancelRetry?.();
    this.#tell({ type: 'leave', session: this.#session, failed });
    this.#release?.();
    this.#line?.close();
    this.#line = undefined;
    this.#forget();
  }

  get #offers(): boolean {
    return this.#parts.core.id < this.#peer;
  }

  #begin(): void {
    const { connections, env } = this.#parts.core;
    this.#cancelRetry?.();
    this.#session = randomUint32(env);
    try {
      this.#line = new Line(connections, this.#peer, () => this.#fail('link-lost', 'its link was lost'));
    } catch {
      return this.#fail('too-many-links', 'every link is busy. Talk to fewer peers at once');
    }
    this.#release = this.#line.hold();
    this.#announce();
  }

  #announce(): void {
    const [audio = 0, video = 0] = KINDS.map((kind) =>
      this.#parts.slots[kind].reduce((bits, track, slot) => (track ? bits | (1 << slot) : bits), 0),
    );
    this.#tell({ type: 'presence', session: this.#session, audio, video });
  }

  #tell(message: MediaMessage): void {
    const lane = this.#line?.laneIfFree(this.#parts.laneName, 1);
    if (lane && lane.pendingBytes < MAX_PENDING_BYTES) lane.push(encode(MediaMessage, message));
  }

  #update(): void {
    const { slots, tune } = this.#parts;
    const theirs = this.#theirs;
    if (!theirs || !this.#line) return this.#show([]);
    const anyTrack = KINDS.some((kind) => theirs[kind] > 0 || slots[kind].some(Boolean));
    if (this.#offers && anyTrack) this.#attempt ??= this.#dial();
    const connection = this.#attempt?.connection;
    if (connection?.connected) {
      this.#attempt?.cancelTimeout();
      this.#retryMs = FIRST_RETRY_MS;
    }
    this.#show(connection?.update(slots, theirs, tune) ?? []);
  }

  #signal(text: string): void {
    if (!this.#offers && this.#theirs && this.#line) this.#attempt ??= this.#dial();
    const { connection, earlySignals } = this.#attempt ?? {};
    if (!connection && earlySignals && earlySignals.length < MAX_EARLY_SIGNALS) earlySignals.push(text);
    else if (!connection?.signal(text)) this.#parts.core.drops.count('unexpected');
  }

  #dial(): Attempt {
    const { env, ice } = this.#parts.core;
    const cancelTimeout = env.after(CONNECT_TIMEOUT_MS, () => this.#failToConnect());
    const attempt: Attempt = { earlySignals: new Queue(), cancelTimeout };
    void ice.servers().then((servers) => {
      if (this.#attempt === attempt) this.#connect(attempt, servers);
    });
    return attempt;
  }

  #connect(attempt: Attempt, iceServers: readonly IceServer[]): void {
    const { env, connections, options } = this.#parts.core;
    if (![this.#dialBudget, connections.dialBudget].every((budget) => budget.take(1, env.nowMs()))) {
      return this.#fail('media-failed', 'too many connections were made of late');
    }
    const whileCurrent = (run: () => void): void => (this.#attempt === attempt ? run() : undefined);
    try {
      attempt.connection = new MediaConnection(
        { role: this.#offers ? 'offer' : 'answer', iceServers, relayOnly: options.relayOnly },
        {
          signal: (text) => whileCurrent(() => this.#tell({ type: 'signal', toSession: this.#theirs!.session, text })),
          changed: () => whileCurrent(() => this.#update()),
          fail: () => whileCurrent(() => this.#failToConnect()),
        },
      );
    } catch {
      return this.#fail('media-failed', 'the browser refused another connection. Reload the page');
    }
    while (attempt.earlySignals.length > 0) this.#signal(attempt.earlySignals.shift()!);
    this.#update();
  }

  #failToConnect(): void {
    this.#fail('media-failed', 'neither a direct path nor TURN works. Run `playmesh doctor` at both ends');
  }

  #fail(code: string, why: string): void {
    this.close(true);
    this.#cancelRetry = this.#parts.core.env.after(this.#retryMs, () => this.#begin());
    this.#retryMs = Math.min(4 * this.#retryMs, LONGEST_RETRY_MS);
    this.#report(code, why);
  }

  #report(code: string, why: string): void {
    const { core, listeners } = this.#parts;
    const error = new PlaymeshError(code, `No media flows to ${this.#peer}, because ${why}.`);
    core.env.soon(() => listeners.emit('failed', { peer: this.#peer, error }));
  }

  #hangUp(): void {
    this.#attempt?.cancelTimeout();
    this.#attempt?.connection?.close();
    this.#attempt = undefined;
  }

  #forget(): void {
    this.#hangUp();
    this.#theirs = undefined;
    this.#show([]);
  }

  #show(tracks: MediaStreamTrack[]): void {
    const { core, listeners } = this.#parts;
    const [before, from] = [this.#received, this.#peer];
    this.#received = tracks;
    // Later, since a listener may close all this.
    core.env.soon(() => {
      for (const track of before) if (!tracks.includes(track)) listeners.emit('trackRemoved', { from, track });
      for (const track of tracks) if (!before.includes(track)) listeners.emit('track', { from, track });
    });
  }
}
