// A clock that follows another peer's.
import { onAbort } from '../base/abort.js';
import { Alarm } from '../base/alarm.js';
import { checkOption } from '../base/check.js';
import { type Emitter, Listeners } from '../base/emitter.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { isHex } from '../base/hex.js';
import type { Connection } from '../peer/connection.js';
import { coreOf, type PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { PEER_ID_BYTES, type PeerId } from '../wire/hub-protocol.js';
import { type Exchange, type Fit, fitClock, MAX_DRIFT, timeAt } from './clock-fit.js';

/** The clock is ready when it is this good, which on a calm link takes the fewest exchanges. */
const GOOD_ERROR_MS = 3;
const MIN_EXCHANGES = 24;
/** Three seconds' worth. On a worse link, being ready matters more than being good. */
const ENOUGH_EXCHANGES = 300;
const MAX_EXCHANGES = 576;
/** Questions begin this close together, and spread out as the drift becomes known. */
const SHORTEST_GAP_MS = 10;
const LONGEST_GAP_MS = 500;
const GAPS_PER_SPAN = 300;
/** A keeper that has been silent this long is asked at leisure. */
const SILENCE_MS = 1000;
const REDIAL_MS = 3000;
const START_TIMEOUT_MS = 15_000;
/** A clock that is ahead waits for the keeper's by running at this speed, but not for one that is further behind. */
const WAITING_SPEED = 0.5;
const MAX_LEAD_MS = 30_000;

export interface SharedClockEvents {
  /** The keeper's time has fallen too far behind to wait for. This clock is closed; make a new one. */
  lost: { keeper: PeerId };
}

export interface SharedClock extends Emitter<SharedClockEvents> {
  /** The keeper's time. It never goes back, and its zero means nothing. */
  readonly nowMs: number;
  /** How far off `nowMs` may be, if packets take equally long each way. It grows while the keeper is silent. */
  readonly errorMs: number;
  /** Stops asking. The clock runs on by itself. */
  close(): void;
}

/** Everyone who names the same keeper reads the same time, the keeper too. */
export async function sharedClock(
  peer: Peer,
  keeper: PeerId,
  options: { signal?: AbortSignal } = {},
): Promise<SharedClock> {
  const core = coreOf(peer);
  core.assertOpen();
  checkOption.that(isHex(keeper, PEER_ID_BYTES), 'The keeper', 'the id of a peer', keeper);
  checkOption.object('The options of sharedClock', options, ['signal']);
  checkOption.signal('signal', options.signal);
  if (keeper !== core.id) return new Follower(core, keeper).start(options.signal);
  return {
    get nowMs() {
      return core.timekeeper.nowMs;
    },
    errorMs: 0,
    on: () => () => undefined,
    close: () => undefined,
  };
}

class Follower implements SharedClock {
  readonly #core: PeerCore;
  readonly #keeper: PeerId;
  readonly #listeners: Listeners<SharedClockEvents>;
  readonly #alarm: Alarm;
  readonly #cleanups: Cancel[] = [];
  #link: { connection: Connection; release: Cancel } | undefined;
  #starting: { resolve(): void; reject(error: PlaymeshError): void } | undefined;
  #exchanges: Exchange[] = [];
  /** Earlier questions were asked before one of the two clocks jumped. */
  #validFromMs: number;
  #fit: Fit | undefined;
  #shown = { localMs: 0, sharedMs: -Infinity };

  constructor(core: PeerCore, keeper: PeerId) {
    this.#core = core;
    this.#keeper = keeper;
    this.#listeners = new Listeners((error) => core.report(error));
    this.#alarm = new Alarm(core.env, () => this.#ask());
    this.#validFromMs = core.env.nowMs();
  }

  get nowMs(): number {
    const localMs = this.#core.env.nowMs();
    const slowestMs = this.#shown.sharedMs + WAITING_SPEED * (localMs - this.#shown.localMs);
    this.#shown = { localMs, sharedMs: Math.max(slowestMs, timeAt(this.#fit!, localMs)) };
    return this.#shown.sharedMs;
  }

  get errorMs(): number {
    const fit = this.#fit!;
    const leadMs = this.nowMs - timeAt(fit, this.#shown.localMs);
    const driftError = Math.min(2 * MAX_DRIFT, (2 * fit.errorMs) / fit.spanMs);
    // So few exchanges say nothing of their jitter, and only the round trip bounds the error.
    const { askedMs, heardMs } = this.#exchanges[0]!;
    const fitErrorMs = this.#exchanges.length < MIN_EXCHANGES ? heardMs - askedMs : fit.errorMs;
    return leadMs + fitErrorMs + driftError * (this.#shown.localMs - fit.atMs);
  }

  on<Name extends 'lost'>(name: Name, listener: (event: SharedClockEvents[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  start(signal: AbortSignal | undefined): Promise<this> {
    const { env, timekeeper } = this.#core;
    const waits: Cancel[] = [];
    return new Promise<this>((resolve, reject) => {
      this.#starting = { resolve: () => resolve(this), reject };
      this.#dial();
      this.#cleanups.push(
        timekeeper.watch((from, askedMs, toldMs) => {
          if (from === this.#keeper) this.#hear({ askedMs, toldMs, heardMs: env.nowMs() });
        }),
        this.#core.beforeClose(() => this.close()),
      );
      this.#ask();
      waits.push(
        env.after(START_TIMEOUT_MS, () => this.#settleForLess()),
        onAbort(signal, 'Starting the shared clock', (error) => this.#fail(error)),
      );
    }).finally(() => waits.forEach((cancel) => cancel()));
  }

  close(): void {
    this.#starting?.reject(new PlaymeshError('closed', 'The peer was closed before its shared clock was ready.'));
    this.#alarm.stop();
    this.#link?.release();
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
  }

  #fail(error: PlaymeshError): void {
    this.#starting?.reject(error);
    this.close();
  }

  #ready(): void {
    this.#starting?.resolve();
    this.#starting = undefined;
  }

  #settleForLess(): void {
    if (this.#fit) this.#ready();
    else this.#fail(new PlaymeshError('timeout', `${this.#keeper} does not tell the time. Choose another keeper.`));
  }

  #dial(): Connection {
    const connection = this.#core.connections.to(this.#keeper);
    const lost = (): void => {
      this.#link = undefined;
      if (this.#starting) {
        return this.#fail(new PlaymeshError('link-lost', `${this.#keeper} cannot be reached. Choose another keeper.`));
      }
      this.#alarm.stop();
      this.#alarm.by(this.#core.env.nowMs() + REDIAL_MS);
    };
    this.#link = { connection, release: connection.lease({ heartbeatMs: SILENCE_MS, lost }) };
    return connection;
  }

  #ask(): void {
    this.#alarm.by(this.#core.env.nowMs() + this.#gapMs);
    try {
      this.#core.timekeeper.ask(this.#link?.connection ?? this.#dial());
    } catch (error) {
      // Every link is busy, and one may be free next time.
      if (!(error instanceof PlaymeshError)) throw error;
    }
  }

  get #isGood(): boolean {
    const { length } = this.#exchanges;
    return length >= ENOUGH_EXCHANGES || (length >= MIN_EXCHANGES && this.#fit!.errorMs <= GOOD_ERROR_MS);
  }

  get #gapMs(): number {
    const fit = this.#fit;
    if (!fit || this.#core.env.nowMs() - fit.atMs > SILENCE_MS) return LONGEST_GAP_MS;
    if (!this.#isGood) return SHORTEST_GAP_MS;
    return Math.min(LONGEST_GAP_MS, Math.max(SHORTEST_GAP_MS, fit.spanMs / GAPS_PER_SPAN));
  }

  #hear(exchange: Exchange): void {
    const { askedMs, toldMs, heardMs } = exchange;
    if (askedMs > heardMs || Math.abs(toldMs) > Number.MAX_SAFE_INTEGER) return this.#core.drops.count('malformed');
    if (askedMs < this.#validFromMs || this.#exchanges.some((each) => each.askedMs === askedMs)) return;
    // Reading the clock also pins what it has shown, before the line moves.
    if (!this.#starting && this.nowMs - toldMs > MAX_LEAD_MS + (heardMs - askedMs)) {
      this.close();
      this.#fit = { ...this.#fit!, errorMs: Infinity };
      return this.#listeners.emit('lost', { keeper: this.#keeper });
    }
    if (this.#contradicts(exchange)) {
      this.#exchanges = [];
      this.#validFromMs = askedMs;
    }
    if (this.#exchanges.push(exchange) > MAX_EXCHANGES) this.#exchanges.shift();
    this.#fit = fitClock(this.#exchanges);
    this.#alarm.by(heardMs + this.#gapMs);
    if (this.#isGood) this.#ready();
  }

  /** No delay explains an answer that was given before its question or after its arrival: a clock has stopped. */
  #contradicts({ askedMs, toldMs, heardMs }: Exchange): boolean {
    const fit = this.#fit;
    if (!fit) return false;
    const excessMs = Math.max(timeAt(fit, askedMs) - toldMs, toldMs - timeAt(fit, heardMs));
    return excessMs > Math.max(GOOD_ERROR_MS, fit.errorMs);
  }
}
