// One run of the chaos campaign. The seed picks a model, the players, the network, and what befalls them.
import type { Peer } from 'playmesh';
import { joinMatch, type Match, type MatchOptions } from 'playmesh/match';
import { type Sim, simulate } from 'playmesh/sim';
import { Random } from '../../src/base/random.js';
import { type ChaosGame, inputOf, Journal, runOffline } from './chaos-game.js';

const MODELS = [
  { sync: 'rollback' },
  { sync: 'lockstep' },
  { sync: 'bucket' },
  { sync: 'lockstep', commitReveal: true },
] as const;
export const FAULTS = ['crash', 'freeze', 'split', 'reload', 'late join', 'leave', 'outage'] as const;
const CALM_WITHIN_MS = 40_000;
const MAX_PLAYERS = 16;

export interface ChaosRun {
  readonly model: string;
  readonly players: number;
  readonly faults: readonly (typeof FAULTS)[number][];
  readonly resyncs: number;
  /** What went wrong, if anything did. */
  readonly failure: string | undefined;
}

interface Actor {
  readonly who: number;
  peer: Peer | undefined;
  match: Match<ChaosGame['input'], ChaosGame['state']> | undefined;
  sums: number[];
  /** What it confirmed since it joined or last resynchronized, by tick. */
  confirmed: number[];
  /** The commands that it has issued since it last started. */
  commands: number[];
}

class Chaos {
  readonly faults: ChaosRun['faults'][number][] = [];
  resyncs = 0;
  failure: string | undefined;
  readonly #sim: Sim;
  readonly #random: Random;
  readonly #rules: Partial<MatchOptions<ChaosGame['input']>>;
  readonly #journal = new Journal();
  #actors: Actor[] = [];
  #everJoined = 0;
  #nextCommand = 1;

  constructor(sim: Sim, random: Random, rules: Partial<MatchOptions<ChaosGame['input']>>) {
    this.#sim = sim;
    this.#random = random;
    this.#rules = rules;
  }

  async found(count: number): Promise<void> {
    await Promise.all(Array.from({ length: count }, () => this.#join(this.#newActor())));
  }

  async strike(network: { rttMs: number }): Promise<void> {
    const [sim, random] = [this.#sim, this.#random];
    const playing = this.#actors.filter(({ match }) => match);
    const victim = playing[random.below(playing.length)];
    const fault = FAULTS[random.below(FAULTS.length)]!;
    const removes = fault === 'crash' || fault === 'reload' || fault === 'leave';
    if (
      victim === undefined ||
      (removes && playing.length < 2) ||
      (fault === 'late join' && this.#everJoined >= MAX_PLAYERS)
    )
      return;
    this.faults.push(fault);
    for (const actor of playing) this.#command(actor);
    if (fault === 'crash' || fault === 'leave') this.#actors = this.#actors.filter((actor) => actor !== victim);
    if (fault === 'crash') sim.crash(victim.peer!);
    else if (fault === 'leave') void victim.match!.leave();
    else if (fault === 'freeze') sim.suspend(victim.peer!, random.between(200, 8000));
    else if (fault === 'reload') void this.#join(victim);
    else if (fault === 'late join') void this.#join(this.#newActor());
    else if (fault === 'split') {
      sim.partition(playing.filter((actor) => actor === victim || random.next() < 0.4).map(({ peer }) => peer!));
      void sim.sleep(random.between(200, 6000)).then(() => sim.heal());
    } else {
      sim.setNetwork({ ...network, loss: 1 });
      void sim.sleep(random.between(50, 2500)).then(() => sim.setNetwork(network));
    }
  }

  /** Waits until everyone who lives is in one match that runs, and then judges it. */
  async judge(): Promise<void> {
    const sim = this.#sim;
    const deadlineMs = sim.nowMs + CALM_WITHIN_MS;
    for (let calmSeconds = 0; calmSeconds < 2 && this.failure === undefined;) {
      const before = this.#actors.map(({ match }) => match?.confirmedTicks ?? Infinity);
      await sim.sleep(1000);
      const ticks = this.#actors.map(({ match }) => match?.confirmedTicks ?? NaN);
      const inPlay = this.#inPlayAt(Math.min(...ticks) - 1);
      const runs = ticks.every((now, place) => now > before[place]! + 30);
      calmSeconds = runs && inPlay === this.#actors.length ? calmSeconds + 1 : 0;
      if (sim.nowMs > deadlineMs)
        this.failure = `It hangs: ${inPlay} of ${ticks.length} are in play, at ticks ${ticks.join()}.`;
    }
    this.failure ??= this.#disagreement();
  }

  #inPlayAt(tick: number): number {
    const sums = new Set(this.#actors.map(({ confirmed }) => confirmed[tick]));
    const [sum] = sums;
    const step = sums.size === 1 && sum !== undefined ? this.#journal.logTo(tick, sum)?.at(-1) : undefined;
    return step ? step.seats.length - step.away.length : 0;
  }

  #disagreement(): string | undefined {
    const { confirmed: longest } = this.#actors.reduce((a, b) => (b.confirmed.length > a.confirmed.length ? b : a));
    const log = this.#journal.logTo(longest.length - 1, longest.at(-1)!);
    if (log === undefined) return 'The final state does not follow from any log.';
    const sums = runOffline(log);
    const played = log.flatMap(({ commands }) => commands.map(({ data }) => data));
    if (new Set(played).size < played.length) return 'A command was played twice.';
    for (const { who, confirmed, commands } of this.#actors) {
      const wrong = confirmed.findIndex((sum, tick) => tick in confirmed && sum !== sums[tick]);
      if (wrong >= 0) return `Player ${who} differs from the offline run at tick ${wrong}.`;
      if (!commands.every((command) => played.includes(command))) return `A command of player ${who} was lost.`;
    }
    return undefined;
  }

  #newActor(): Actor {
    const actor = { who: ++this.#everJoined, peer: undefined, match: undefined, sums: [], confirmed: [], commands: [] };
    this.#actors.push(actor);
    return actor;
  }

  #command(actor: Actor): void {
    if (this.failure !== undefined) return;
    actor.commands.push(this.#nextCommand);
    actor.match!.command('note', this.#nextCommand++);
  }

  /** Like a person, it tries again while the hub or the players cannot be reached. */
  async #join(actor: Actor): Promise<void> {
    const [sums, confirmed]: [number[], number[]] = [[], []];
    Object.assign(actor, { match: undefined, sums, confirmed, commands: [] });
    const options = { code: 'CHAOS', input: (tick: number) => inputOf(actor.who, tick), ...this.#rules };
    const settings = this.faults.length === 0 ? 'original' : undefined;
    while (actor.match === undefined) {
      try {
        actor.peer = await this.#sim.connect(actor.peer ? { as: actor.peer } : {});
        const match = await joinMatch(actor.peer, this.#journal.game(sums), { ...options, settings });
        // With every player out of the hub's reach the code is free, and enough newcomers found a match of their own.
        if (match.state.original) actor.match = match;
        else await match.leave().then(() => this.#sim.sleep(this.#random.between(1000, 5000)));
      } catch (error) {
        const { code, message } = error as { code: string; message: string };
        if (!['hub-unreachable', 'match-unreachable'].includes(code))
          return void (this.failure ??= `Player ${actor.who}: ${message}`);
        await this.#sim.sleep(1000);
      }
    }
    const { match } = actor;
    match.on('confirmed', ({ tick }) => (confirmed[tick] = sums[tick]!));
    match.on('resync', () => {
      confirmed.length = 0;
      this.resyncs++;
    });
    match.on(
      'desync',
      ({ tick, paths }) => (this.failure ??= `Player ${actor.who} raised a desync at tick ${tick}: ${paths.join()}.`),
    );
    match.on('error', ({ message }) => (this.failure ??= `Player ${actor.who} failed: ${message}`));
  }
}

export function chaos(seed: number): Promise<ChaosRun> {
  const random = new Random().seed(seed, 1);
  const model = MODELS[random.below(MODELS.length)]!;
  // Small matches are the commoner, and the ones in which ties and lone survivors arise.
  const players = 2 + Math.floor((MAX_PLAYERS - 1) * random.next() ** 3);
  const network = {
    rttMs: random.between(10, 200),
    jitterMs: random.between(0, 15),
    loss: random.next() ** 2 * 0.05,
    duplicate: 0.01,
  };
  return simulate({ seed, network, timeLimitMs: 600_000 }, async (sim) => {
    const run = new Chaos(sim, random, { ...model, minPlayers: players, lateJoin: true });
    await run.found(players);
    for (let strikes = 2 + random.below(6); strikes > 0; strikes--) {
      // Half come hard on the heels of the last, while the match is still dealing with it.
      await sim.sleep(random.between(0, random.next() < 0.5 ? 1500 : 4000));
      await run.strike(network);
    }
    await sim.sleep(2000);
    await run.judge();
    const { faults, resyncs, failure } = run;
    return { model: 'commitReveal' in model ? 'commit and reveal' : model.sync, players, faults, resyncs, failure };
  });
}
