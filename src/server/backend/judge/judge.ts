// The operator's games, and the workers in which they are run on replays, within limits of time and memory.
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import { PlaymeshError } from '../../../base/errors.js';
import { defineGame, identityOf } from '../../../game/define.js';
import { gamesOf, workerSourceOf } from '../../../platform/node/user-module.js';
import type { Term } from '../../../wire/hub-protocol.js';
import type { MatchRow, SeatRow } from '../database/tables.js';
import type { Settings } from '../options.js';
import type { Examination, Examined, Progress } from './examine.js';
import type { Finding, Findings } from './rulings.js';

/** For loading the game, which is no fault of a replay. */
const START_PATIENCE_MS = 60_000;

interface Registered {
  readonly module: string;
  readonly identity: Record<string, string>;
}

export class Judge {
  /** Undefined if the operator has listed none, and any game may have a ladder. */
  readonly #games: ReadonlyMap<string, Registered> | undefined;
  readonly #limits: Settings['judge'];
  readonly #log: Logger;
  readonly #stops = new Set<() => void>();
  #isClosed = false;

  static async open({ games: modules, judge }: Settings, log: Logger): Promise<Judge> {
    const games = new Map<string, Registered>();
    for (const module of (modules ?? []).map((path) => resolve(path))) {
      for (const game of await gamesOf(module))
        games.set(game.name, { module, identity: identityOf(defineGame(game)) });
    }
    return new Judge(modules && games, judge, log);
  }

  private constructor(games: ReadonlyMap<string, Registered> | undefined, limits: Settings['judge'], log: Logger) {
    this.#games = games;
    this.#limits = limits;
    this.#log = log;
  }

  knows(game: string): boolean {
    return this.#games?.has(game) ?? false;
  }

  /** Whether a match with these terms belongs on a ladder. A registered game must be the registered build. */
  accepts(game: string, terms: readonly Term[]): boolean {
    const { identity } = this.#games?.get(game) ?? {};
    if (!identity) return this.#games === undefined;
    return Object.entries(identity).every(([name, value]) => terms.find((term) => term.name === name)?.value === value);
  }

  /** Each replay has a worker of its own, so that one which exhausts it spoils no other. */
  async examine({ id: match, game }: MatchRow, rows: readonly SeatRow[]): Promise<Findings> {
    const { module } = this.#games!.get(game)!;
    const seats = rows.map(({ seat, player }) => ({ seat, player }));
    const [bySeat, others, cheaters]: [(Finding | undefined)[], Uint8Array[], string[]] = [[], [], []];
    for (const [witness, { replay }] of rows.entries()) {
      const examined = replay ? await this.#run({ module, game, match, seats, witness, replay, others }) : undefined;
      bySeat.push(examined?.finding);
      cheaters.push(...(examined?.cheaters ?? []));
      if (examined?.finding) others.push(replay!);
    }
    return { bySeat, hasCheated: seats.map(({ player }) => cheaters.includes(player)) };
  }

  close(): void {
    this.#isClosed = true;
    for (const stop of this.#stops) stop();
  }

  /** Undefined if the replay is at fault. Rejects if the hub is, so that the match stays open. */
  #run(examination: Examination): Promise<Examined | undefined> {
    const closed = new PlaymeshError('closed', 'The hub is closing.');
    if (this.#isClosed) return Promise.reject(closed);
    const worker = new Worker(workerSourceOf(import.meta.url, 'examine'), {
      eval: true,
      workerData: examination,
      resourceLimits: { maxOldGenerationSizeMb: this.#limits.memoryMb },
      // Not the hub's own, which would override the limit or show its secrets to the game.
      execArgv: [],
      env: {},
    });
    let timer: NodeJS.Timeout;
    let stop: () => void;
    return new Promise<Examined | undefined>((resolve, reject) => {
      let soFar: Examined | undefined;
      let fail: (error: Error) => void = reject;
      const limit = (ms: number): void =>
        void (timer = setTimeout(() => fail(new Error(`the game ran for over ${ms} ms`)), ms));
      limit(START_PATIENCE_MS);
      this.#stops.add((stop = () => reject(closed)));
      // An error may overtake the messages before it, which say whose fault it is. The exit comes after them all.
      let crash: Error | undefined;
      worker.on('error', (error) => (crash ??= error));
      worker.on('exit', () => fail(crash ?? new Error('the game ended its worker')));
      worker.on('message', (message: Progress) => {
        if (message !== 'started') {
          soFar = message;
          if (!message.isFinal) return;
          fail = () => undefined;
          return resolve(message);
        }
        clearTimeout(timer);
        limit(this.#limits.timeMs);
        fail = (error) => {
          fail = () => undefined;
          this.#log.warn(
            { err: error, match: examination.match, seat: examination.witness },
            'a replay was not accepted',
          );
          resolve(soFar);
        };
      });
    }).finally(() => {
      clearTimeout(timer);
      this.#stops.delete(stop);
      return worker.terminate();
    });
  }
}
