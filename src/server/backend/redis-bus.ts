// Redis as the bus between hubs. Nothing in it needs to last, so a Redis that restarts empty is as good as before.
import { Redis } from 'ioredis';
import { wrapThrown } from '../../base/errors.js';
import type { Bus } from '../../hub/bus.js';
import { batchesOf } from './database/database.js';

const RETRY_MS = 200;
const COMMAND_PATIENCE_MS = 2000;
/** A Redis that has stopped reading gets no more than this. */
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;

const LEASE = `
local holder = redis.call('get', KEYS[1])
if holder and holder ~= ARGV[1] then return holder end
if ARGV[2] == '0' then redis.call('del', KEYS[1]) else redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2]) end
return ARGV[1]`;

export class RedisBus implements Bus {
  readonly #prefix: string;
  readonly #commands: Redis;
  readonly #subscriber: Redis;
  readonly #listeners = new Map<string, (message: Uint8Array) => void>();
  /** Until all hubs have subscribed again, a topic that nobody hears proves nothing. */
  #isTrustedFromMs = 0;

  /** `cluster` keeps the hubs of different databases apart. */
  static async open(url: string, cluster: string, report: (error: unknown) => void): Promise<RedisBus> {
    const bus = new RedisBus(url, cluster);
    const connections = [bus.#commands, bus.#subscriber];
    let fault: unknown;
    for (const connection of connections) connection.on('error', (error) => (fault = error));
    await Promise.all(connections.map((connection) => connection.connect())).catch((cause: unknown) => {
      for (const connection of connections) connection.disconnect();
      throw wrapThrown('bad-database', 'Redis cannot be reached; check REDIS_URL', fault ?? cause);
    });
    let isReported = false;
    bus.#commands.on('reconnecting', () => {
      if (!isReported) report(new Error('Redis is out of reach'));
      isReported = true;
    });
    bus.#commands.on('ready', () => {
      isReported = false;
      bus.#isTrustedFromMs = performance.now() + COMMAND_PATIENCE_MS;
    });
    return bus;
  }

  private constructor(url: string, cluster: string) {
    const options = {
      lazyConnect: true,
      // What is sent late is stale, and what is lost is noticed.
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
      commandTimeout: COMMAND_PATIENCE_MS,
      keepAlive: 5000,
      retryStrategy: () => RETRY_MS,
    };
    this.#prefix = `playmesh:${cluster}:`;
    this.#commands = new Redis(url, options);
    this.#subscriber = new Redis(url, options);
    this.#subscriber.on('messageBuffer', (channel: Buffer, message: Buffer) =>
      this.#listeners.get(channel.toString())?.(message),
    );
    this.#subscriber.on('ready', () => {
      for (const channels of batchesOf([...this.#listeners.keys()]))
        void orNothing(this.#subscriber.subscribe(...channels));
    });
  }

  get isUp(): boolean {
    return this.#commands.status === 'ready' && this.#subscriber.status === 'ready';
  }

  async publish(topic: string, message: Uint8Array): Promise<boolean | undefined> {
    if (!this.isUp || this.#commands.stream.writableLength > MAX_UNSENT_BYTES) return undefined;
    const count = await orNothing(this.#commands.publish(this.#prefix + topic, Buffer.from(message)));
    return count === undefined || (count === 0 && !this.#isTrusted) ? undefined : count > 0;
  }

  async subscribe(topic: string, listener: (message: Uint8Array) => void): Promise<void> {
    this.#listeners.set(this.#prefix + topic, listener);
    await orNothing(this.#subscriber.subscribe(this.#prefix + topic));
  }

  unsubscribe(topic: string): void {
    this.#listeners.delete(this.#prefix + topic);
    void orNothing(this.#subscriber.unsubscribe(this.#prefix + topic));
  }

  async areHeard(topics: readonly string[]): Promise<boolean[] | undefined> {
    const heard: boolean[] = [];
    for (const batch of batchesOf(topics)) {
      const pairs = await orNothing(this.#commands.pubsub('NUMSUB', ...batch.map((topic) => this.#prefix + topic)));
      if (!pairs || !this.#isTrusted) return undefined;
      heard.push(...batch.map((_, place) => Number(pairs[2 * place + 1]) > 0));
    }
    return heard;
  }

  async lease(name: string, claimant: string, ms: number): Promise<string | undefined> {
    // A hub that cannot hear would be a leader whom nobody reaches.
    if (!this.isUp) return undefined;
    return (await orNothing(this.#commands.eval(LEASE, 1, this.#prefix + name, claimant, ms))) as string | undefined;
  }

  async close(): Promise<void> {
    await orNothing(this.#commands.ping());
    this.#commands.disconnect();
    this.#subscriber.disconnect();
  }

  get #isTrusted(): boolean {
    return performance.now() >= this.#isTrustedFromMs;
  }
}

function orNothing<Result>(command: Promise<Result>): Promise<Result | undefined> {
  return command.catch(() => undefined);
}
