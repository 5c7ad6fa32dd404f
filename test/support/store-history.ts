// One seeded history of safe operations on a few keys, under faults that the seed picks.
import { type Sim, simulate } from 'playmesh/sim';
import { Random } from '../../src/base/random.js';
import { ACCEPT, PREPARE } from '../../src/store/durable/protocol.js';
import { isLinearizable, type Operation } from './linearizable.js';
import { bytesOf, type Options, type Player, player, textOf } from './stores.js';

const KEYS = ['a', 'b', 'c'];
const FAULTS = ['crash', 'reload', 'leave', 'join', 'freeze', 'move', 'new address'] as const;
const ROUNDS = 3;
/** Long enough for a repair, since the promise holds only while a majority of holders survives each handover. */
const ROUND_MS = 9000;
const CLIENTS = 4;
/** One seed in so many has enough players for two groups. */
const CROWDED_EVERY = 50;

/** Each breaks one peer's store in a way that the checker should notice. */
export const PLANTED_BUGS = {
  'reads that trust one copy'({ store: { assembly } }: Player): void {
    const read = assembly.client.read.bind(assembly.client);
    assembly.client.read = async (key) => assembly.client.bestGuess(key) ?? read(key);
  },
  'updates that do not compare'({ store }: Player): void {
    store.update = async (key, change, options) => {
      const value = change(await store.get(key));
      return { entry: value && (await store.put(key, value, options)), written: value !== undefined };
    };
  },
  'votes counted before they are cast'({ store: { assembly } }: Player): void {
    const { exchange } = assembly.parts;
    const ask = exchange.ask.bind(exchange);
    exchange.ask = (to, procedure, request, patienceMs) =>
      procedure.code === ACCEPT.code && (request as { epoch: number }).epoch > 0
        ? Promise.resolve({ verdict: 'yes', isSeasoned: true } as never)
        : ask(to, procedure, request, patienceMs);
  },
  'elections that overlook what holders have'({ store: { assembly } }: Player): void {
    const { exchange, vault } = assembly.parts;
    const ask = exchange.ask.bind(exchange);
    const nothing = { isGranted: false, isSeasoned: true, register: undefined, parcel: undefined };
    exchange.ask = (to, procedure, request, patienceMs) =>
      procedure.code === PREPARE.code && vault.records.size < KEYS.length
        ? Promise.resolve(nothing as never)
        : ask(to, procedure, request, patienceMs);
  },
};
export type Bug = keyof typeof PLANTED_BUGS;

export interface HistoryRun {
  readonly isLinearizable: boolean;
  readonly operations: number;
  /** Those that rejected, or whose caller crashed. */
  readonly unfinished: number;
  readonly faults: readonly string[];
  readonly histories: readonly Operation[][];
}

class Campaign {
  readonly histories = KEYS.map((): Operation[] => []);
  readonly faults: string[] = [];
  operations = 0;
  finished = 0;
  readonly #sim: Sim;
  readonly #random: Random;
  readonly #bug: Bug | undefined;
  readonly #copies: number;
  readonly #players: Player[] = [];

  constructor(sim: Sim, random: Random, bug: Bug | undefined) {
    this.#sim = sim;
    this.#random = random;
    this.#bug = bug;
    this.#copies = this.#pick([3, 3, 5, 9]);
  }

  async run(count: number): Promise<void> {
    await Promise.all(Array.from({ length: count }, () => this.#add()));
    const endMs = this.#sim.nowMs + ROUNDS * ROUND_MS;
    const clients = Array.from({ length: CLIENTS }, async () => {
      while (this.#sim.nowMs < endMs) {
        await this.#sim.sleep(1500 * this.#random.next() ** 2);
        // A client whose peer has crashed or frozen goes on elsewhere.
        await Promise.race([this.#operate(this.#pick(this.#players)), this.#sim.sleep(4000)]);
      }
    });
    for (let round = 0; round < ROUNDS; round++) {
      const delayMs = 2000 * this.#random.next();
      await this.#sim.sleep(delayMs);
      for (let fault = 0; fault < this.#copies >> 1 && fault < 2; fault++) this.#strike();
      await this.#sim.sleep(ROUND_MS - delayMs);
    }
    await Promise.all(clients);
    await Promise.race([
      Promise.all(KEYS.map((_, key) => this.#operate(this.#pick(this.#players), key, 'get'))),
      this.#sim.sleep(30_000),
    ]);
  }

  #pick<Item>(items: readonly Item[]): Item {
    return items[this.#random.below(items.length)]!;
  }

  #anywhere(): NonNullable<Options['at']> {
    return { x: 1000 * this.#random.next(), y: 1000 * this.#random.next() };
  }

  async #add(earlier?: Player): Promise<void> {
    const options = { at: this.#anywhere(), copies: { overlay: this.#copies } };
    const added = await player(this.#sim, options, earlier && { as: earlier.peer });
    if (this.#bug) PLANTED_BUGS[this.#bug](added);
    this.#players.push(added);
  }

  /** Half the time it strikes the root of a key, where it hurts most. */
  #strike(): void {
    const fault = this.#pick(FAULTS);
    const key = this.#pick(KEYS);
    const root = this.#players.find(
      ({ store, peer }) => store.assembly.parts.vault.records.get(key)?.holders[0] === peer.id,
    );
    const victim = (this.#random.next() < 0.5 ? root : undefined) ?? this.#pick(this.#players);
    this.faults.push(fault);
    if (fault === 'crash' || fault === 'reload' || fault === 'leave')
      this.#players.splice(this.#players.indexOf(victim), 1);
    if (fault === 'crash') this.#sim.crash(victim.peer);
    if (fault === 'leave') void victim.peer.close();
    if (fault === 'freeze') this.#sim.suspend(victim.peer, 500 + 6500 * this.#random.next());
    if (fault === 'new address') this.#sim.changeAddress(victim.peer);
    if (fault === 'move') for (const { store } of this.#players) store.move(this.#anywhere());
    if (fault === 'reload') void this.#add(victim);
    else if (fault === 'crash' || fault === 'leave' || fault === 'join') void this.#add();
  }

  async #operate(
    { store }: Player,
    index = this.#random.below(KEYS.length),
    kind = this.#pick(['get', 'get', 'get', 'put', 'put', 'update', 'update', 'delete']),
  ): Promise<void> {
    const [key, history, value] = [KEYS[index]!, this.histories[index]!, `v${this.operations++}`];
    const options = { writers: 'anyone' } as const;
    // Until it returns, an operation stands in the history as one that may have happened.
    const place = history.push({ startMs: this.#sim.nowMs, endMs: Infinity }) - 1;
    const note = (effect: Partial<Operation>): unknown =>
      (history[place] = { startMs: history[place]!.startMs, endMs: Infinity, ...effect });
    try {
      if (kind === 'get') note({ saw: { value: textOf(await store.get(key)) } });
      else if (kind === 'put') await (note({ wrote: { value } }), store.put(key, bytesOf(value), options));
      else if (kind === 'delete') {
        note({ saw: 'anything', wrote: { value: undefined } });
        if (!(await store.delete(key))) note({ saw: { value: undefined } });
      } else {
        await store.update(
          key,
          (entry) => {
            const declines = this.#random.next() < 0.2;
            note({ saw: { value: textOf(entry) }, ...(!declines && { wrote: { value } }) });
            return declines ? undefined : bytesOf(value);
          },
          options,
        );
      }
      history[place] = { ...history[place]!, endMs: this.#sim.nowMs };
      this.finished++;
    } catch (error) {
      const { code } = error as { code?: string };
      // Any other refusal says that nothing was written.
      if (code === 'unknown' || code === 'closed') note({});
      else if (code !== 'outcome-unknown') throw error;
    }
  }
}

export function playHistory(seed: number, bug?: Bug): Promise<HistoryRun> {
  const random = new Random().seed(seed, 3);
  const rttMs = random.between(20, 200);
  const network = { rttMs, jitterMs: (rttMs / 4) * random.next(), loss: 0.06 * random.next() ** 2, duplicate: 0.01 };
  return simulate({ seed, network }, async (sim) => {
    const campaign = new Campaign(sim, random, bug);
    await campaign.run(seed % CROWDED_EVERY === 0 ? 46 : 5 + random.below(5));
    const { operations, finished, faults } = campaign;
    const histories = campaign.histories.map((history) =>
      history.filter(({ endMs, wrote }) => endMs < Infinity || wrote),
    );
    return {
      isLinearizable: histories.every(isLinearizable),
      operations,
      unfinished: operations - finished,
      faults,
      histories,
    };
  });
}
