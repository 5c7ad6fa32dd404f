// `playmesh replay`
import { readFile } from 'node:fs/promises';
import { Command } from 'commander';
import { wrapThrown } from '../base/errors.js';
import type { Game } from '../game/types.js';
import { nodeEd25519 } from '../platform/node/crypto.js';
import { gamesOf } from '../platform/node/user-module.js';
import { gamePart, readReplay } from '../sync/replay/file.js';
import type { Action, TickRange, Verification, VerifiedSeat } from '../sync/replay/types.js';
import { verify } from '../sync/replay/verify.js';
import { jsonable, printable } from './untrusted.js';

const STOPS = {
  ended: 'played to its end',
  unfinished: 'saved before play ended',
  full: 'the recording reached its size limit',
  'cut-short': 'CUT SHORT: this is as far as the file is whole',
};
const ENDINGS = { stayed: '', left: ', then left', dropped: ', then dropped out' };

interface Options {
  game?: string;
  json?: boolean;
  inputs?: boolean;
}

export function replayCommand(): Command {
  return new Command('replay')
    .description('inspect a replay, and verify its signatures and its result')
    .argument('<file>', 'what saveReplay() gave')
    .option('--game <module>', 'recompute the result with the game that this module exports')
    .option('--inputs', 'list who pressed what')
    .option('--json', 'print JSON')
    .action(async (path: string, options: Options) => {
      // A reader such as `head` may have seen enough.
      process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
      for (const line of await report(path, options)) console.log(printable(line));
    });
}

async function report(path: string, options: Options): Promise<Iterable<string>> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw wrapThrown('bad-file', `${path} cannot be read`, cause);
  });
  const game = options.game === undefined ? undefined : await loadGame(options.game, bytes);
  const verification = await verify(nodeEd25519, bytes, game);
  const actions = options.inputs ? verification.actions() : undefined;
  return options.json ? [asJson(verification, actions)] : asText(verification, actions);
}

/** Of several games, the one that the replay names. */
async function loadGame(path: string, replay: Uint8Array): Promise<Game> {
  const name = gamePart(readReplay(replay).charter, 'name');
  const games = await gamesOf(path);
  return games.find((each) => each.name === name) ?? games[0];
}

function asJson(verification: Verification, actions: Iterable<Action> | undefined): string {
  const { settings, result, seats } = verification;
  return JSON.stringify({
    ...verification,
    settings: jsonable(settings),
    result: jsonable(result),
    seats: seats.map((seat) => ({ ...seat, profile: jsonable(seat.profile), player: seat.player ?? null })),
    actions: actions && Array.from(actions, (action) => ({ ...action, commands: action.commands.map(jsonable) })),
  });
}

function* asText(verification: Verification, actions: Iterable<Action> = []): Generator<string> {
  const { game, firstTick, length, stops, seats, recomputed, hash } = verification;
  const row = (label: string, text: string): string => label.padEnd(10) + text;
  const seconds = ((length - firstTick) / game.tickRate).toFixed(1);
  const source = recomputed ? 'recomputed' : 'as the file claims; pass --game to recompute';
  yield row('Game', quoted(game.name) + (game.version && `, version ${quoted(game.version)}`));
  yield row('Match', verification.match);
  if (verification.settings !== undefined) yield row('Settings', quoted(verification.settings));
  yield row('Ticks', `${ticksOf({ from: firstTick, to: length })} (${seconds} s), ${STOPS[stops]}`);
  if (stops === 'ended') yield row('Result', `${quoted(verification.result)} (${source})`);
  if (hash !== undefined) yield row('Hash', `${hash.toString(16).padStart(8, '0')} (${source})`);
  for (const seat of seats) {
    const profile = seat.profile === undefined ? '' : `${quoted(seat.profile)}, `;
    yield row(`Seat ${seat.seat}`, `${profile}ticks ${ticksOf(seat)}${ENDINGS[seat.ending]}`);
    yield row('', signaturesOf(seat));
  }
  yield row('Verdict', verdictOf(verification));
  for (const { tick, seat, input, commands } of actions) {
    const issued = commands.map(({ name, data }) => ` ${quoted(name)}(${data === undefined ? '' : quoted(data)})`);
    yield row(String(tick), `seat ${seat} ${quoted(input)}${issued.join('')}`);
  }
}

function signaturesOf({ player, unsigned }: VerifiedSeat): string {
  if (player === undefined) return 'unsigned';
  return `signed by ${player}${unsigned.length > 0 ? `, except ticks ${unsigned.map(ticksOf).join(', ')}` : ''}`;
}

function verdictOf({ fullySigned, firstTick, seats }: Verification): string {
  if (fullySigned) return 'Every input is signed by the player of its seat, and endorsed by those who finished.';
  if (seats.every(({ player }) => player === undefined)) return 'Nothing is signed, so anyone could have made this.';
  const doubts = [
    firstTick > 0 && 'the state that it starts from',
    seats.some(({ unsigned }) => unsigned.length > 0) && 'the unsigned ticks',
    seats.some(({ ending }) => ending === 'dropped') && 'who dropped out when',
    seats.some(({ ending, endorsed }) => ending === 'stayed' && !endorsed) && 'its own inputs and where it stops',
  ].filter(Boolean);
  return `The signatures hold. Only the file's maker vouches for ${doubts.join(', and ') || 'how it starts'}.`;
}

function ticksOf({ from, to }: TickRange): string {
  return from < to ? `${from} to ${to - 1}` : 'none';
}

function quoted(value: unknown): string {
  return JSON.stringify(jsonable(value));
}
