// `playmesh hub`, and the flags that `playmesh serve` shares with it.
import { Command, InvalidArgumentError, Option } from 'commander';
import { isHex } from '../base/hex.js';
import type { Hub, HubOptions } from '../hub/types.js';
import { DEFAULT_PORT, startHub } from '../platform/node/hub-server.js';
import { KEY_BYTES, PEER_ID_BYTES } from '../wire/certificate.js';
import { queuesOf } from './games.js';

export interface HubFlags extends Omit<HubOptions, 'turn' | 'limits'> {
  turn?: string[];
  turnSecret?: string;
  queues?: string;
  locationFile?: string;
}

interface Flags extends HubFlags {
  revoke?: string[];
  rotateKey?: true | 'leaked';
}

export function hubCommand(): Command {
  return withHubFlags(new Command('hub'))
    .description('introduce players to each other, relay for those who cannot connect, and serve a game')
    .option('--data-dir <folder>', 'keep the key here, so that peers keep their ids across restarts')
    .option('--revoke <ids...>', 'shut out these peers or players; --data-dir remembers them', addId)
    .addOption(new Option('--rotate-key [why]', 'sign with a new key from now on').choices(['leaked']))
    .action(async (flags: Flags, command: Command) => {
      const { revoke = [], rotateKey } = flags;
      if (rotateKey && !flags.dataDir) command.error('error: --rotate-key needs the --data-dir that holds the key.');
      const hub = await startHubBy(flags, command);
      for (const id of revoke) hub.revoke(id);
      if (rotateKey) await hub.rotateKey({ leaked: rotateKey === 'leaked' });
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void hub.close());
      console.log(`The hub is at ${hub.url}`);
    });
}

export function withHubFlags(command: Command): Command {
  return command
    .addOption(
      new Option('-p, --port <port>', '0 picks a free one').env('PORT').default(DEFAULT_PORT).argParser(parsePort),
    )
    .option('--host <address>', '0.0.0.0 lets other machines connect', '127.0.0.1')
    .option('--files <folder>', "serve a game's files from this folder")
    .option('--stun <port>', 'answer STUN on another UDP port than --port', (text) => ({ port: parsePort(text) }))
    .option('--no-stun', 'do not answer STUN')
    .option('--turn <urls...>', 'a TURN server, such as turn:turn.example.com:3478')
    .addOption(new Option('--turn-secret <secret>', "coturn's static-auth-secret").env('TURN_SECRET'))
    .option('--queues <module>', 'run only the queues that this JavaScript module exports')
    .option('--location-file <file>', 'a MaxMind-format file of cities, to find near opponents sooner')
    .addOption(new Option('--server-key <key>', 'what a server must give the hub to open rooms').env('SERVER_KEY'));
}

export async function startHubBy(flags: HubFlags, command: Command): Promise<Hub> {
  const { port, host, files, dataDir, stun, turn, turnSecret, serverKey, locationFile } = flags;
  if (turn && !turnSecret) command.error('error: --turn needs --turn-secret, or TURN_SECRET in the environment.');
  if (!turn && command.getOptionValueSource('turnSecret') === 'cli') {
    command.error("error: --turn-secret needs --turn, with the TURN server's address.");
  }
  const queues = flags.queues === undefined ? undefined : await queuesOf(flags.queues);
  return startHub({
    port,
    host,
    files,
    dataDir,
    stun,
    serverKey,
    queues,
    locationFile,
    turn: turn && { urls: turn, secret: turnSecret! },
  });
}

export function parsePort(text: string): number {
  if (/^\s*\d+\s*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

/** Checked before the hub starts, so that a command which fails has revoked nobody. */
function addId(text: string, earlier: string[] = []): string[] {
  const id = text.trim().toLowerCase();
  if (isHex(id, PEER_ID_BYTES) || isHex(id, KEY_BYTES)) return [...earlier, id];
  throw new InvalidArgumentError("Give a peer's `id` or its `player`, which are 32 and 64 hexadecimal digits.");
}
