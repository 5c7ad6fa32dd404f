// Putting a hub together: its storage, its bus, its core and the backend around them, and taking them apart in order.
import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import type { HubEnv } from '../../base/env.js';
import { HubCore, type HubPlugs } from '../../hub/hub.js';
import type { HubLimits } from '../../hub/limits.js';
import type { HubQueueOptions } from '../../matchmaking/hub-queues.js';
import { nodeClock } from '../../platform/node/clock.js';
import { nodeEd25519 } from '../../platform/node/crypto.js';
import { enforceBans } from './areas/bans.js';
import { Chores } from './chores.js';
import type { Backend, Work } from './context.js';
import { SharedShelf } from './database/shelf.js';
import { ADMIN_TOKEN, openStorage, SESSION_KEY, type Storage } from './database/storage.js';
import { Judge } from './judge/judge.js';
import { localBus, type Topics } from './local-bus.js';
import { openLog } from './log.js';
import type { Settings } from './options.js';
import { plugsOf } from './plugs.js';
import type { RedisBus } from './redis-bus.js';
import { Tokens } from './tokens.js';
import { accountTopic, SHELF_TOPIC } from './topics.js';
import { Usage } from './usage.js';

/** In case the bus lost the news of a change. */
const REREAD_SHELF_EVERY_MS = 5000;

export interface Plan extends Pick<HubPlugs, 'turn' | 'serverKey'> {
  readonly settings: Settings;
  readonly dataDir: string | undefined;
  readonly limits: HubLimits;
  readonly queues: HubQueueOptions;
}

interface Parts extends Storage {
  readonly log: Logger;
  readonly judge: Judge;
  readonly redis: RedisBus | undefined;
}

export class HubBackend implements Backend {
  readonly settings: Settings;
  readonly core: HubCore;
  readonly bus: Topics;
  readonly log: Logger;
  readonly judge: Judge;
  readonly usage: Usage;
  readonly tokens: Tokens;
  readonly #parts: Parts;
  readonly #chores: Chores;
  readonly #underway = new Set<Promise<unknown>>();

  static async open(plan: Plan): Promise<HubBackend> {
    const { settings, dataDir } = plan;
    const log = openLog(settings);
    const report = (error: unknown): void => log.error({ err: error }, 'storage failed');
    const judge = await Judge.open(settings, log);
    const storage = await openStorage({ dataDir, databaseUrl: settings.databaseUrl }, report);
    let redis: RedisBus | undefined;
    let backend: HubBackend | undefined;
    try {
      const cluster = createHash('sha256')
        .update(`cluster ${storage.shelf.get(SESSION_KEY)!}`)
        .digest('hex')
        .slice(0, 12);
      if (settings.redisUrl !== undefined)
        redis = await (await import('./redis-bus.js')).RedisBus.open(settings.redisUrl, cluster, report);
      backend = new HubBackend(plan, { ...storage, log, judge, redis });
      await backend.#shareShelf();
      await enforceBans(backend);
      return backend;
    } catch (error) {
      backend?.core.close();
      await (backend?.close() ?? Promise.all([storage.database.close(), redis?.close()]));
      throw error;
    }
  }

  private constructor({ settings, limits, queues, turn, serverKey }: Plan, parts: Parts) {
    const { shelf, database, redis } = parts;
    const env: HubEnv = { ...nodeClock, dateMs: () => Date.now(), ed25519: nodeEd25519, shelf };
    this.#parts = parts;
    this.settings = settings;
    this.log = parts.log;
    this.judge = parts.judge;
    this.usage = new Usage(database);
    this.bus = redis ?? localBus(env);
    this.tokens = new Tokens(shelf.get(SESSION_KEY)!, settings.adminToken ?? shelf.get(ADMIN_TOKEN)!);
    this.core = new HubCore(env, limits, {
      ...plugsOf(() => this, settings, this.tokens, queues),
      turn,
      serverKey,
      bus: redis,
    });
    this.#chores = new Chores(this);
  }

  transact<Result>(job: (work: Work) => Promise<Result>): Promise<Result> {
    let afterwards: (() => unknown)[] = [];
    const after: Work['after'] = (run) => void afterwards.push(run);
    const tell: Work['tell'] = (accounts, name, event) => {
      const message = Buffer.from(JSON.stringify({ name, event }));
      after(() => accounts.map((account) => this.bus.publish(accountTopic(account), message)));
    };
    const done = this.#parts.database
      .transact((db) => {
        afterwards = [];
        return job({ backend: this, db, nowMs: Date.now(), tell, after });
      })
      .then((result) => {
        for (const run of afterwards) run();
        return result;
      })
      .finally(() => this.#underway.delete(done));
    this.#underway.add(done);
    return done;
  }

  /** Why this hub should get no new peers, if there is a reason. */
  async obstacle(): Promise<string | undefined> {
    if (this.#parts.redis?.isUp === false) return 'Redis is out of reach';
    return this.transact(({ db }) => db.selectFrom('format').select('version').execute()).then(
      () => undefined,
      () => 'the database is out of reach',
    );
  }

  /** The core is closed first, and what its last peers' going sets off is waited for here. */
  async close(): Promise<void> {
    const { shelf, database, redis } = this.#parts;
    const stopped = this.#chores.stop();
    this.judge.close();
    await stopped;
    await Promise.allSettled([...this.#underway, this.usage.flush(), shelf instanceof SharedShelf && shelf.flush()]);
    await Promise.all([database.close(), redis?.close()]);
  }

  async #shareShelf(): Promise<void> {
    const { shelf } = this.#parts;
    if (!(shelf instanceof SharedShelf)) return;
    const reread = async (): Promise<void> => {
      if (await shelf.refresh()) await this.core.rereadShelf();
    };
    shelf.stored = () => void this.bus.publish(SHELF_TOPIC, new Uint8Array());
    await this.bus.subscribe(SHELF_TOPIC, () => void reread().catch(() => undefined));
    this.#chores.every(REREAD_SHELF_EVERY_MS, "reading the hub's keys", reread);
  }
}
