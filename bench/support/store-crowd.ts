// A simulated crowd of players with a store open, on the network that the Pithos paper used. They come, go and ask.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Point } from 'playmesh';
import { type Sim, simulate } from 'playmesh/sim';
import type { StoreOptions } from 'playmesh/store';
import { Random } from '../../src/base/random.js';
import { PITHOS } from '../../src/store/placement.js';
import { openWith } from '../../src/store/store.js';
import type { Player } from '../../test/support/stores.js';
import { mean, sum } from './measure.js';
import type { Figure, Setting } from './report.js';
import { dropOverlayTier, type Policy } from './store-policies.js';

export const OBJECT_BYTES = 1024;
export const REQUEST_EVERY_MS = 5000;
/** The mean round trip of that network, which the hub is taken to be away too. */
const MEAN_RTT_MS = 157;
/** The crowd doubles in this time as it gathers. */
const DOUBLING_MS = 4000;
/** A hub with its default limits relays the dials of about twice as many. */
const MOST_JOINS_PER_SECOND = 60;
const SETTLING_MS = 20_000;
const UPLOADS_BYTES_PER_SECOND = [125_000, 625_000, 1_250_000, 6_250_000];
const MAX_JITTER_SHARE = 0.1;

export interface CrowdOptions {
  readonly peers: number;
  readonly seed?: number;
  /** Uploads of 1 to 50 Mbit/s, and jitter of up to a tenth of the delay. */
  readonly isMixed?: boolean;
  /** Another storage model than the engine's own. */
  readonly policy?: Policy;
  /** How far along each axis an object may lie from its writer. */
  readonly scatter?: number;
}

export interface Resident extends Player {
  readonly at: Point;
  isGone: boolean;
}

export interface Thing {
  readonly key: string;
  readonly at: Point;
  /** An id, so that a writer that has crashed can be collected. */
  readonly writer: string;
  value: Uint8Array;
}

/** How one kind of request fared. */
export class Tally {
  readonly timesMs: number[] = [];
  failures = 0;

  get count(): number {
    return this.timesMs.length + this.failures;
  }

  get percent(): number {
    return (100 * this.timesMs.length) / this.count;
  }

  get meanMs(): number {
    return mean(this.timesMs);
  }
}

export const isSame = (a: Uint8Array | undefined, b: Uint8Array): boolean =>
  a !== undefined && Buffer.compare(a, b) === 0;

export function creditOf({ data }: Setting): string {
  return data === undefined
    ? 'Delays are generated, with the mean of the real ones; --data gives those.'
    : "Delays are from OverSim's positions, after CAIDA's Skitter.";
}

/** Distance is the one-way delay. */
function loadHosts(data: string | undefined, random: Random): Point[] {
  // Two points of a square are 0.5214 of its side apart on average.
  const side = MEAN_RTT_MS / 2 / 0.5214;
  if (data === undefined)
    return Array.from({ length: 15_000 }, () => ({ x: side * random.next(), y: side * random.next() }));
  const rows = readFileSync(join(data, 'latency/oversim-coords.csv'), 'utf8').trim().split('\n').slice(1);
  return rows.map((row) => row.split(',').map(Number)).map(([x, y]) => ({ x: x!, y: y! }));
}

/** Runs `scenario` once the crowd has gathered and settled. */
export function withCrowd<Result>(
  setting: Setting,
  options: CrowdOptions,
  scenario: (crowd: Crowd) => Promise<Result>,
): Promise<Result> {
  const { seed = 1, isMixed = false } = options;
  const random = new Random().seed(seed, 7);
  const all = loadHosts(setting.data, random);
  const hosts: (Point & { jitter: number })[] = [];
  const hostOf = (index: number): (typeof hosts)[number] =>
    (hosts[index] ??= { ...all[random.below(all.length)]!, jitter: isMixed ? MAX_JITTER_SHARE * random.next() : 0 });
  const network = (from: number, to: number): { rttMs: number; jitterMs: number } => {
    const [a, b] = [hostOf(from), hostOf(to)];
    const delayMs = Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
    return { rttMs: 2 * delayMs, jitterMs: a.jitter * delayMs };
  };
  return simulate({ seed, network, hubNetwork: { rttMs: MEAN_RTT_MS } }, async (sim) => {
    const crowd = new Crowd(sim, setting, options, random);
    await crowd.gather();
    return scenario(crowd);
  });
}

export class Crowd {
  readonly sim: Sim;
  readonly random: Random;
  /** Those who are here, with their stores open. */
  readonly residents: Resident[] = [];
  readonly things: Thing[] = [];
  /** Told of each newcomer. */
  arrived: (resident: Resident) => void = () => undefined;
  departures = 0;
  readonly #setting: Setting;
  readonly #options: CrowdOptions;
  readonly #thingsByWriter = new Map<string, Thing[]>();
  readonly #places = new Map<string, Point>();
  #keys = 0;
  #bytesSentByDeparted = 0;

  constructor(sim: Sim, setting: Setting, options: CrowdOptions, random: Random) {
    this.sim = sim;
    this.random = random;
    this.#setting = setting;
    this.#options = options;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.random.below(items.length)]!;
  }

  async gather(): Promise<void> {
    const { peers } = this.#options;
    const joins = [];
    for (let count = 1; count <= peers; count++) {
      joins.push(this.add().then(() => this.#setting.progress('joining', this.residents.length, peers)));
      await this.sim.sleep(Math.max((DOUBLING_MS * Math.LOG2E) / Math.max(count, 8), 1000 / MOST_JOINS_PER_SECOND));
    }
    await Promise.all(joins);
    await this.wait('settling', SETTLING_MS);
  }

  async wait(what: string, ms: number): Promise<void> {
    for (let doneMs = 0; doneMs < ms; doneMs += 1000) {
      this.#setting.progress(what, doneMs / 1000, Math.ceil(ms / 1000));
      await this.sim.sleep(Math.min(1000, ms - doneMs));
    }
  }

  /** A player who stands anywhere in a square that has as much room for each, whatever their number. */
  async add(more: Partial<StoreOptions> = {}): Promise<Resident> {
    const { peers, isMixed, policy } = this.#options;
    const side = 100 * Math.sqrt(peers);
    const at = { x: side * this.random.next(), y: side * this.random.next() };
    const peer = await this.sim.connect(isMixed ? { uploadBytesPerSecond: this.pick(UPLOADS_BYTES_PER_SECOND) } : {});
    this.#places.set(peer.id, at);
    const placement = policy ? { ...PITHOS, group: policy.holders(this.#places) } : PITHOS;
    const store = await openWith(placement, peer, { name: 'world', at, copies: { group: policy?.copies }, ...more });
    const resident = { peer, store, at, isGone: false };
    if (policy?.hasOverlay === false) dropOverlayTier(resident);
    this.residents.push(resident);
    this.#thingsByWriter.set(peer.id, []);
    this.arrived(resident);
    return resident;
  }

  /** With no goodbye. Another comes instead. */
  replace(resident: Resident): void {
    resident.isGone = true;
    this.residents.splice(this.residents.indexOf(resident), 1);
    this.sim.crash(resident.peer);
    this.#bytesSentByDeparted += this.sim.traffic(resident.peer).bytesSent;
    this.departures++;
    void this.add();
  }

  /** Lifetimes are exponential, until the result is called. */
  churn(lifetimeMs: number): () => void {
    let isOn = true;
    const run = async (): Promise<void> => {
      for (;;) {
        await this.sim.sleep((-Math.log(1 - this.random.next()) * lifetimeMs) / this.residents.length);
        if (!isOn) return;
        this.replace(this.pick(this.residents));
      }
    };
    void run();
    return () => (isOn = false);
  }

  newValue(): Uint8Array {
    return new Uint8Array(Uint32Array.from({ length: OBJECT_BYTES / 4 }, () => this.random.uint32()).buffer);
  }

  /** A new object where the writer stands. A fast write is not listed, since others may not see it for a moment. */
  async write(writer: Resident, ack: 'fast' | 'safe'): Promise<true> {
    const { scatter = 0 } = this.#options;
    const near = (coordinate: number): number => coordinate + this.random.between(-scatter, scatter);
    const at = { x: near(writer.at.x), y: near(writer.at.y) };
    const thing = { key: `object ${this.#keys++}`, at, writer: writer.peer.id, value: this.newValue() };
    this.#places.set(thing.key, at);
    await writer.store.put(thing.key, thing.value, { ack, at });
    if (ack === 'safe') this.things.push(thing);
    if (ack === 'safe') this.#thingsByWriter.get(thing.writer)!.push(thing);
    return true;
  }

  /** Everyone writes in turn, once a second. */
  async fill(count: number, tally = new Tally()): Promise<void> {
    const writes = [];
    for (let index = 0; index < count; index++) {
      const writer = this.residents[index % this.residents.length]!;
      writes.push(this.time(tally, writer, () => this.write(writer, 'safe')));
      this.#setting.progress('storing', index, count);
      await this.sim.sleep(1000 / this.residents.length);
    }
    await Promise.all(writes);
  }

  /** An object of the reader's own group, which another has written. */
  thingNear(reader: Resident): Thing | undefined {
    const { copies, membership } = reader.store.assembly;
    const isNear = (thing: Thing): boolean => thing.writer !== reader.peer.id && !copies.elsewhere(thing);
    // Members' own objects are the quick guess, but with many gone, those of the departed must be read too.
    const isQuick = this.departures < this.residents.length / 5;
    for (let attempt = 0; attempt < 64 * this.residents.length && membership.roster; attempt++) {
      const among = isQuick ? this.#thingsByWriter.get(this.pick(membership.candidates).id) : this.things;
      const thing = among && among.length > 0 ? this.pick(among) : undefined;
      if (thing && isNear(thing)) return thing;
      if (isQuick && attempt > 100) break;
    }
    return undefined;
  }

  async read(reader: Resident, { key, value }: Thing, read: 'fast' | 'parallel' | 'safe'): Promise<boolean> {
    return isSame((await reader.store.get(key, { read }))?.value, value);
  }

  /** A request fails if it rejects, gives false or is late. One whose asker has crashed meanwhile does not count. */
  async time(tally: Tally, asker: Resident, request: () => Promise<boolean>, deadlineMs = 30_000): Promise<void> {
    const startMs = this.sim.nowMs;
    const isGood = await Promise.race([request().catch(() => false), this.sim.sleep(deadlineMs).then(() => false)]);
    if (isGood) tally.timesMs.push(this.sim.nowMs - startMs);
    else if (!asker.isGone) tally.failures++;
  }

  /** Everyone, newcomers too, makes a request every five seconds. Resolves when the last is over. */
  async ask(durationMs: number, request: (asker: Resident) => Promise<void> | undefined): Promise<void> {
    const endMs = this.sim.nowMs + durationMs;
    const requests: Promise<void>[] = [];
    const loop = async (asker: Resident): Promise<void> => {
      await this.sim.sleep(REQUEST_EVERY_MS * this.random.next());
      for (; !asker.isGone && this.sim.nowMs < endMs; await this.sim.sleep(REQUEST_EVERY_MS)) {
        requests.push(request(asker) ?? Promise.resolve());
      }
    };
    for (const asker of this.residents) void loop(asker);
    this.arrived = (asker) => void loop(asker);
    await this.wait('asking', durationMs);
    this.arrived = () => undefined;
    await Promise.all(requests);
  }

  /** What peers send while nobody asks for anything. */
  async upkeep(durationMs: number): Promise<Figure[]> {
    const sentBytes = (): number =>
      this.#bytesSentByDeparted + sum(this.residents.map(({ peer }) => this.sim.traffic(peer).bytesSent));
    const before = sentBytes();
    await this.wait('idling', durationMs);
    const bytesPerSecond = (1000 * (sentBytes() - before)) / durationMs / this.residents.length;
    const links = this.residents.map(({ peer }) => peer.links().length);
    return [
      { name: 'upkeep of a peer', value: bytesPerSecond, unit: 'bytes/s' },
      { name: 'links of a peer', value: mean(links), unit: 'links' },
      { name: 'most links', value: links.reduce((a, b) => Math.max(a, b)), unit: 'links' },
    ];
  }

  get groups(): number {
    return new Set(this.residents.map(({ store }) => store.group?.superPeer)).size;
  }
}
