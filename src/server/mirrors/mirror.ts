// One of several servers that compute the same room. Its clients' turns go through the council, and come back as ticks.
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import { toHex } from '../../base/hex.js';
import type { Fields, Scalars } from '../../game/types.js';
import { joinMatch } from '../../match/join.js';
import type { Match } from '../../match/types.js';
import type { PeerCore } from '../../peer/peer.js';
import { dismissal } from '../../room/host/host.js';
import type { Place } from '../../room/host/place.js';
import type { Simulation } from '../../room/host/simulation.js';
import type { ToClient } from '../../room/protocol.js';
import { encode } from '../../wire/codec.js';
import { encodeValue } from '../../wire/value.js';
import { inRoom, type Venue } from '../venue.js';
import { councilOf, holdersOf, type Minutes, Motion } from './council.js';
import { Courier } from './courier.js';
import { Front } from './front.js';
import { Replica, type ReplicaOwner } from './replica.js';
import { World, type WorldReport } from './world.js';

const JOIN_PATIENCE_MS = 30_000;

/** `simulation` becomes the room only if no other mirror has one. Whoever knows `serverKey` is trusted. */
export async function openMirror(
  peer: PeerCore,
  code: string,
  simulation: Simulation,
  serverKey: string,
): Promise<Venue> {
  const mirror = new Mirror(peer, code, simulation, serverKey);
  await mirror.join();
  return mirror;
}

class Mirror implements Venue, ReplicaOwner {
  readonly over: Promise<PlaymeshError | undefined>;
  tickMs = 0;
  readonly #peer: PeerCore;
  readonly #code: string;
  readonly #serverKey: string;
  readonly #secret: string;
  readonly #courier: Courier;
  readonly #replica: Replica;
  readonly #inbox: Minutes[] = [];
  #match: Match<Scalars, Fields> | undefined;
  #front: Front | undefined;
  #admitsNewcomers = true;
  #isHalted = false;
  #parting: Promise<void> | undefined;
  #resolve!: (error: PlaymeshError | undefined) => void;

  constructor(peer: PeerCore, code: string, simulation: Simulation, serverKey: string) {
    const name = utf8ToBytes(JSON.stringify(['mirrors', simulation.game.name, code]));
    const secret = toHex(hmac(sha256, utf8ToBytes(serverKey), name).subarray(0, 16));
    this.#serverKey = serverKey;
    this.#peer = peer;
    this.#code = code;
    this.#secret = secret;
    this.over = new Promise((resolve) => (this.#resolve = resolve));
    this.#courier = new Courier(peer, code, secret, (from) => this.#replica.holders.includes(from));
    this.#replica = new Replica(peer, new World(simulation), this.#courier, this);
  }

  get simulation(): Simulation {
    return this.#replica.world.simulation;
  }

  get places(): readonly Place[] {
    return this.#front?.host.places ?? [];
  }

  async join(): Promise<void> {
    const { env } = this.#peer;
    const { game, genesis } = this.simulation;
    // The game runs after the match's frame, so that the other mirrors get this one's turn first.
    const council = councilOf(game, genesis.charter, (minutes) => {
      if (this.#inbox.push(minutes) === 1) env.soon(() => this.#guarded(() => this.#follow()));
    });
    const patience = new AbortController();
    const cancel = env.after(JOIN_PATIENCE_MS, () => patience.abort());
    try {
      const input = (tick: number): object => (this.#guarded(() => this.#collect(tick)), {});
      const rules = { sync: 'lockstep', minPlayers: 1, lateJoin: true } as const;
      this.#match = await joinMatch(this.#peer, council, {
        code: this.#secret,
        input,
        signal: patience.signal,
        ...rules,
      });
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      cancel();
    }
    this.#match.on('error', (error) => this.#stop(error, this.#farewell));
    this.#replica.ask();
  }

  turnAwayNewcomers(): void {
    this.#admitsNewcomers = false;
    this.#front?.turnAwayNewcomers();
  }

  halt(): void {
    this.#isHalted = true;
  }

  async close(): Promise<void> {
    this.halt();
    this.#courier.close();
    await Promise.all([(this.#parting ??= this.#front?.close(this.#farewell)), this.#match?.leave()]);
    this.simulation.state.dispose();
  }

  move(motion: Motion): void {
    this.#match!.command('motion', encode(Motion, motion));
  }

  advanced(report: WorldReport, minutes: Minutes): boolean {
    this.#front?.publish(report, holdersOf(minutes));
    const { tick, outcome } = report;
    if (outcome.end === undefined) return true;
    this.#parting = this.#front?.finish({ type: 'end', tick, result: encodeValue(outcome.end.result, 'the result') });
    this.#stop(undefined, undefined);
    return false;
  }

  outdated(): void {
    void this.#front?.close(undefined);
    this.#front = undefined;
  }

  report(error: PlaymeshError): void {
    this.#peer.report(inRoom(this.#code, error));
  }

  /** None while there is another mirror, so that the clients look for it. */
  get #farewell(): ToClient | undefined {
    return this.#replica.holders.some((peer) => peer !== this.#peer.id) ? undefined : dismissal('closed');
  }

  #collect(matchTick: number): void {
    const { world, last } = this.#replica;
    const turn = last && this.#front?.collect(world.simulation.ticks + matchTick - last.tick - 1);
    if (turn) this.move({ type: 'turn', turn: encode(world.turnCodec, turn) });
  }

  #follow(): void {
    const replica = this.#replica;
    for (const minutes of this.#inbox.splice(0)) {
      const startMs = this.#peer.env.nowMs();
      replica.take(minutes);
      this.tickMs = this.#peer.env.nowMs() - startMs;
      if (this.#isHalted) return;
      if (this.#front || !replica.holds) continue;
      this.#front = new Front(this.#peer, this.#code, this.#serverKey, replica.world, replica.holders);
      if (!this.#admitsNewcomers) this.#front.turnAwayNewcomers();
    }
  }

  #guarded(work: () => void): void {
    try {
      if (!this.#isHalted) work();
    } catch (cause) {
      const error =
        cause instanceof PlaymeshError ? cause : wrapThrown('hook-threw', "One of the game's hooks threw", cause);
      // The same step throws on every mirror. Anything else may be this one's alone.
      this.#stop(error, error.code === 'step-threw' || this.#farewell ? dismissal('failed') : undefined);
    }
  }

  #stop(error: PlaymeshError | undefined, farewell: ToClient | undefined): void {
    this.halt();
    this.#parting ??= this.#front?.close(farewell);
    this.#resolve(error);
  }
}
