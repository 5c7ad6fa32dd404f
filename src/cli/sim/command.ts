// `playmesh sim`: plays a user's game through seeded bad networks and faults.
import { writeFile } from 'node:fs/promises';
import { Command, InvalidArgumentError } from 'commander';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import { defineGame, tickRateOf } from '../../game/define.js';
import type { Game } from '../../game/types.js';
import { seatCountOf } from '../../match/options.js';
import { SYNCS } from '../../match/rules.js';
import type { Sync } from '../../match/types.js';
import { gameOf } from '../../platform/node/user-module.js';
import { checkDeterminism } from '../../sim/determinism.js';
import { DEFAULT_TICKS } from '../../sim/determinism-script.js';
import { say } from '../console.js';
import { choiceOf, parseJson, wholeFrom } from '../flags.js';
import { textOf } from '../text-file.js';
import { readLatencies } from './latencies.js';
import { linesOf, pageOf, type SimReport } from './report.js';
import { drawCommand, parseSamples, type SampleCommand } from './sample-commands.js';
import { type Plan, runTrial, type Trial } from './trial.js';

const USUAL_PLAYERS = 4;
const BAR_WIDTH = 30;

interface Flags {
  game?: string;
  trials: number;
  seed: number;
  players?: number;
  seconds: number;
  sync: Sync;
  settings?: unknown;
  commands?: SampleCommand[];
  latency?: string;
  json?: true;
  html?: string;
}

export function simCommand(): Command {
  return new Command('sim')
    .description('play a game with random inputs through bad networks and faults, and report how it fares')
    .argument('<module>', 'a JavaScript or TypeScript module that exports the game')
    .option('--game <name>', 'which game, if the module exports several')
    .option('--trials <count>', 'how many matches, each with the next seed', wholeFrom(1), 24)
    .option('--seed <seed>', 'of the first', wholeFrom(0), 1)
    .option('--players <count>', `(default: all seats, up to ${USUAL_PLAYERS})`, wholeFrom(1))
    .option('--seconds <count>', 'of play in each', wholeFrom(2), 30)
    .addOption(choiceOf('--sync <model>', 'how the players keep in step', SYNCS).default('rollback'))
    .option('--settings <json>', 'what the game gets as its settings', parseJson)
    .option(
      '--commands <json>',
      'a list of { name, data }, of which each player sends about one a second',
      parseSamples,
    )
    .option('--latency <csv>', 'a square matrix of round trips in ms, from which players are drawn')
    .option('--json', 'print one JSON document')
    .option('--html <file>', 'also write a page with charts', parsePagePath)
    .action(async (path: string, flags: Flags) => {
      const report = await examine(path, flags);
      if (flags.json) console.log(JSON.stringify(report, null, 2));
      else linesOf(report).forEach(say);
      if (report.failures.length > 0) process.exitCode = 1;
      if (flags.html === undefined) return;
      await writeFile(flags.html, pageOf(report)).catch((cause: unknown) => {
        throw wrapThrown('bad-option', `${flags.html!} cannot be written`, cause);
      });
    });
}

/** So that a slip cannot write the page over the game. */
function parsePagePath(path: string): string {
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError('Give a name that ends in .html, such as report.html.');
}

async function examine(path: string, flags: Flags): Promise<SimReport> {
  const game = defineGame(await gameOf(path, flags.game));
  const { players = Math.min(USUAL_PLAYERS, game.maxPlayers), seconds, sync, settings, commands, latency } = flags;
  if (players > seatCountOf(game))
    throw new PlaymeshError(
      'too-many-players',
      `A match of this game has ${seatCountOf(game)} seats; lower --players.`,
    );
  const latencies = latency === undefined ? undefined : readLatencies(latency, await textOf(latency));
  const plan: Plan = { players, seconds, sync, settings, commands: commands ?? [], latencies };
  const given = {
    game: flags.game,
    players,
    seconds,
    sync,
    settings: settings === undefined ? undefined : JSON.stringify(settings),
    commands: commands && JSON.stringify(commands),
    latency,
  };
  const same = Object.entries(given).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
  const failure = (seed: number, message: string): SimReport['failures'][number] => {
    const words = ['npx', 'playmesh', 'sim', path, '--seed', String(seed), '--trials', '1', ...same];
    return {
      seed,
      message,
      command: words.map((word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' '),
    };
  };

  const flaw = flawOf(game, plan, flags.seed);
  const trials: Trial[] = [];
  while (trials.length < flags.trials) {
    showProgress(trials.length / flags.trials);
    trials.push(await runTrial(game, plan, flags.seed + trials.length));
  }
  showProgress(1);
  const failures = [
    ...(flaw === undefined ? [] : [failure(flags.seed, flaw)]),
    ...trials.flatMap((trial) => (trial.failure === null ? [] : failure(trial.seed, trial.failure))),
  ];
  return { game: game.name, players, sync, deterministic: flaw === undefined, failures, trials };
}

function flawOf(game: Game, { players, settings, commands: samples }: Plan, seed: number): string | undefined {
  const random = new Random().seed(seed, 3);
  const commands = [];
  for (let tick = 0; tick < DEFAULT_TICKS; tick++) {
    for (let seat = 0; seat < players; seat++) {
      const command = drawCommand(samples, 1000 / tickRateOf(game), random);
      if (command) commands.push({ tick, seat, ...command });
    }
  }
  try {
    checkDeterminism(game, { seed, players, settings, commands });
    return undefined;
  } catch (error) {
    if (error instanceof PlaymeshError) return error.message;
    throw error;
  }
}

function showProgress(done: number): void {
  const bar = `[${'#'.repeat(Math.round(BAR_WIDTH * done)).padEnd(BAR_WIDTH)}] ${Math.round(100 * done)}%`;
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${done < 1 ? bar : ''}`);
}
