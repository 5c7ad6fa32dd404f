// The simulated world: it gives each peer and the hub an Env, and carries out what a scenario does to them.
import { checkOption } from '../base/check.js';
import { DISK_ID_BYTES } from '../base/disk.js';
import type { Env, HubEnv, LinkCrypto, Shelf, Socket, SocketEvents, Transport } from '../base/env.js';
import { MemoryDevice } from '../base/memory-disk.js';
import { Random } from '../base/random.js';
import { HubCore } from '../hub/hub.js';
import { DEFAULT_LIMITS } from '../hub/limits.js';
import { portableEd25519 } from '../identity/portable-curves.js';
import { matchmakingService } from '../matchmaking/hub-queues.js';
import { PEER_OPTIONS } from '../peer/options.js';
import { openPeer } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { cryptoOn, portableCrypto } from './crypto.js';
import { Machine } from './machine.js';
import { SimNetwork } from './network.js';
import { PipeDirectory, SimPipe } from './pipe.js';
import type { Scheduler } from './scheduler.js';
import { SimSocket } from './socket.js';
import { standInCrypto } from './stand-ins.js';
import type { Network, Sim, SimOptions, SimPeerOptions, Traffic } from './types.js';

/** What an ordinary quartz clock may be off by. */
const USUAL_CLOCK_DRIFT = 0.000_05;
const USUAL_UPLOAD_BYTES_PER_SECOND = 12_500_000;
/** The hub's date when a simulation begins: the start of 2030. */
const FIRST_DATE_MS = 1_893_456_000_000;
const DISK_WRITE_MS = 1;
/** A scenario's crowd is no flood, and its proofs of work would cost real time. */
const HUB_LIMITS = { ...DEFAULT_LIMITS, newIdsPerSecondWithoutWork: Number.MAX_SAFE_INTEGER };
const TRANSPORTS_OF: Record<string, readonly Transport[]> = { true: ['webrtc'], udp: ['udp', 'webrtc'], false: [] };

interface Resident {
  readonly machine: Machine;
  readonly playerShelf: Shelf;
  readonly peerShelf: Shelf;
  readonly device: MemoryDevice;
}

export class SimWorld implements Sim {
  hub: HubCore | undefined;
  readonly hubEnv: HubEnv;
  readonly #scheduler: Scheduler;
  readonly #seed: number;
  readonly #network: SimNetwork;
  readonly #pipes = new PipeDirectory();
  readonly #machines: Machine[] = [];
  readonly #residents = new WeakMap<Peer, Resident>();
  readonly #hubMachine: Machine;

  readonly #crypto: LinkCrypto;
  #islands = 0;

  constructor(scheduler: Scheduler, { seed, network, hubNetwork, realCrypto }: SimOptions) {
    this.#scheduler = scheduler;
    this.#seed = seed;
    this.#network = new SimNetwork(scheduler, network, hubNetwork);
    this.#hubMachine = new Machine(scheduler, -1, new Random().seed(seed, -1), 0, Infinity);
    this.#crypto = realCrypto ? portableCrypto : standInCrypto(this.#hubMachine.random.bytes(16));
    this.hubEnv = {
      ...clockOf(this.#hubMachine),
      dateMs: () => FIRST_DATE_MS + Math.floor(scheduler.nowMs),
      ed25519: cryptoOn(this.#hubMachine, this.#crypto).ed25519,
      shelf: new Map<string, string>(),
    };
    this.startHub();
  }

  get nowMs(): number {
    return this.#scheduler.nowMs;
  }

  async connect(options: SimPeerOptions = {}): Promise<Peer> {
    checkOption.object('The options of connect', options, [
      'as',
      'clockDrift',
      'uploadBytesPerSecond',
      'direct',
      ...PEER_OPTIONS,
    ]);
    const index = this.#machines.length;
    const random = new Random().seed(this.#seed, index);
    const {
      clockDrift = random.between(-USUAL_CLOCK_DRIFT, USUAL_CLOCK_DRIFT),
      uploadBytesPerSecond = USUAL_UPLOAD_BYTES_PER_SECOND,
      direct = true,
    } = options;
    checkOption.number('clockDrift', clockDrift, -0.5, 0.5);
    checkOption.number('uploadBytesPerSecond', uploadBytesPerSecond, 1, Infinity);
    checkOption.oneOf('direct', direct, [true, false, 'udp']);
    const earlier = options.as === undefined ? undefined : this.#resident(options.as);
    if (options.as) this.crash(options.as);
    const machine = new Machine(this.#scheduler, index, random, clockDrift, uploadBytesPerSecond);
    this.#machines.push(machine);
    const resident = {
      playerShelf: new Map<string, string>(),
      peerShelf: new Map<string, string>(),
      device: new MemoryDevice(index.toString(16).padStart(2 * DISK_ID_BYTES, '0')),
      ...earlier,
      machine,
    };
    resident.device.release();
    const peer = await openPeer(this.#envOf(resident, TRANSPORTS_OF[String(direct)]!), options);
    this.#residents.set(peer, resident);
    return peer;
  }

  async sleep(ms: number): Promise<void> {
    checkOption.number('The time to sleep', ms, 0, Number.MAX_VALUE);
    await new Promise<void>((resolve) => this.#scheduler.after(ms, resolve));
  }

  pauseFor<Result>(work: Promise<Result>): Promise<Result> {
    checkOption.that(work instanceof Promise, 'The argument of pauseFor', 'a promise', work);
    this.#scheduler.pauses.push(work);
    return work;
  }

  setNetwork(network: Network): void {
    this.#network.set(network);
  }

  setUpload(peer: Peer, bytesPerSecond: number): void {
    checkOption.number('The upload in bytes a second', bytesPerSecond, 1, Infinity);
    this.#resident(peer).machine.setUpload(bytesPerSecond);
  }

  block(a: Peer, b: Peer): void {
    const [first, second] = [this.#resident(a).machine, this.#resident(b).machine];
    first.blocked.add(second);
    second.blocked.add(first);
  }

  partition(peers: Peer[]): void {
    checkOption.that(Array.isArray(peers), 'The argument of partition', 'an array of peers', peers);
    const island = ++this.#islands;
    for (const { machine } of peers.map((peer) => this.#resident(peer))) machine.island = island;
  }

  heal(): void {
    for (const machine of this.#machines) {
      machine.island = 0;
      machine.blocked.clear();
    }
  }

  crash(peer: Peer): void {
    this.#resident(peer).machine.crash();
    // Its timers never fire again, and a scenario that ends by closing all of its peers must not wait for them.
    peer.close = () => Promise.resolve();
  }

  suspend(peer: Peer, ms: number): void {
    checkOption.number('The time to suspend', ms, 0, Number.MAX_VALUE);
    this.#resident(peer).machine.suspend(ms);
  }

  changeAddress(peer: Peer): void {
    this.#resident(peer).machine.address++;
  }

  stopHub(): void {
    this.hub?.close();
    this.hub = undefined;
  }

  startHub(): void {
    this.hub ??= new HubCore(this.hubEnv, HUB_LIMITS, { services: matchmakingService() });
  }

  traffic(peer: Peer): Traffic {
    return { ...this.#resident(peer).machine.traffic };
  }

  /** For tests that fill, wipe or damage it. */
  deviceOf(peer: Peer): MemoryDevice {
    return this.#resident(peer).device;
  }

  #resident(peer: Peer): Resident {
    checkOption.that(this.#residents.has(peer), 'The peer', "what this simulation's `await sim.connect()` gave", peer);
    return this.#residents.get(peer)!;
  }

  #envOf({ machine, playerShelf, peerShelf, device }: Resident, transports: readonly Transport[]): Env {
    return {
      ...clockOf(machine),
      ed25519: portableEd25519,
      crypto: cryptoOn(machine, this.#crypto),
      log: (error) => console.error(error),
      playerShelf,
      peerShelf,
      openDisk: (name) => device.open(name, machine, DISK_WRITE_MS),
      hubAddress: 'the simulated address',
      openHubSocket: (events) => this.#openHubSocket(machine, events),
      transports,
      // No TURN server is simulated.
      dial: ({ role, relayOnly }, events) =>
        relayOnly ? undefined : new SimPipe(this.#network, this.#pipes, machine, role, events),
      close: () => undefined,
    };
  }

  #openHubSocket(machine: Machine, events: SocketEvents): Socket {
    const [near, far] = SimSocket.pair(this.#network, machine, this.#hubMachine);
    near.events = events;
    if (this.hub) far.events = this.hub.accept(far, `machine ${machine.index}`);
    else far.close();
    return near;
  }
}

function clockOf(machine: Machine): Pick<Env, 'nowMs' | 'after' | 'soon' | 'randomBytes'> {
  return {
    nowMs: () => machine.nowMs(),
    after: (delayMs, run) => machine.after(delayMs, run),
    soon: (run) => machine.soon(run),
    randomBytes: (length) => machine.random.bytes(length),
  };
}
