// `playmesh hub`, and the flags that `playmesh serve` shares with it.
import { Command, InvalidArgumentError, Option } from 'commander';
import { checkOption } from '../base/check.js';
import { isHex } from '../base/hex.js';
import type { CoreHubOptions } from '../hub/types.js';
import { exportsOf, queuesOf } from '../platform/node/user-module.js';
import { LOG_LEVELS } from '../server/backend/options.js';
import { DEFAULT_PORT, startHub } from '../server/backend/start-hub.js';
import type { Hub, HubOptions } from '../server/backend/types.js';
import { KEY_BYTES, PEER_ID_BYTES } from '../wire/certificate.js';
import { choiceOf, parsePort, parseSeconds } from './flags.js';

/** The flags that are options of `startHub`. They win over --config. */
const OPTION_FLAGS =
  'port host files dataDir stun turn serverKey queues locationFile games origins trustProxy log adminToken'.split(' ');

export interface HubFlags
  extends
    Omit<CoreHubOptions, 'turn' | 'limits'>,
    Pick<HubOptions, 'games' | 'origins' | 'trustProxy' | 'log' | 'adminToken'> {
  config?: string;
  turn?: string[];
  turnSecret?: string;
  queues?: string;
  locationFile?: string;
}

interface Flags extends HubFlags {
  revoke?: string[];
  rotateKey?: true | 'leaked';
  drain?: number;
}

export function hubCommand(): Command {
  return withHubFlags(new Command('hub'))
    .description('introduce players to each other, relay for those who cannot connect, and serve a game')
    .option('--data-dir <folder>', 'keep the key and the database here; without it, all is forgotten at the end')
    .option('--revoke <ids...>', 'shut out these peers or players; --data-dir remembers them', addId)
    .addOption(choiceOf('--rotate-key [why]', 'sign with a new key from now on', ['leaked']))
    .option('--drain <seconds>', 'on SIGTERM, send the peers elsewhere over this time (default: 2)', parseSeconds)
    .action(async (flags: Flags, command: Command) => {
      const { revoke = [], rotateKey } = flags;
      if (rotateKey && !flags.dataDir) command.error('error: --rotate-key needs the --data-dir that holds the key.');
      const hub = await startHubBy(flags, command);
      for (const id of revoke) hub.revoke(id);
      if (rotateKey) await hub.rotateKey({ leaked: rotateKey === 'leaked' });
      process.once('SIGINT', () => void hub.close()).once('SIGTERM', () => void hub.drain(flags.drain));
      console.log(`The hub is at ${hub.url}`);
      // What is not a terminal is somebody's log.
      if (process.stdout.isTTY) console.log(`Its admin page is at ${hub.url}/admin#token=${hub.adminToken}`);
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
    .option('--queues <module>', 'run only the queues that this module exports')
    .option('--location-file <file>', 'a MaxMind-format file of cities, to find near opponents sooner')
    .option('--games <modules...>', 'give these games ladders, and judge their disputes')
    .option('--origins <urls...>', 'the only sites whose pages may use the hub')
    .option('--trust-proxy <networks...>', 'believe X-Forwarded-For from these (default: this machine)')
    .addOption(choiceOf('--log <level>', 'of the JSON lines on standard error', LOG_LEVELS))
    .option('--config <module>', "a module whose default export has more of startHub's options, such as a shop")
    .addOption(new Option('--admin-token <token>', 'in place of the one made at the first start').env('ADMIN_TOKEN'))
    .addOption(new Option('--server-key <key>', 'what a server must give the hub to open rooms').env('SERVER_KEY'));
}

export async function startHubBy(flags: HubFlags, command: Command): Promise<Hub> {
  const { turn, turnSecret } = flags;
  if (turn && !turnSecret) command.error('error: --turn needs --turn-secret, or TURN_SECRET in the environment.');
  if (!turn && command.getOptionValueSource('turnSecret') === 'cli') {
    command.error("error: --turn-secret needs --turn, with the TURN server's address.");
  }
  const queues = flags.queues === undefined ? undefined : await queuesOf(flags.queues);
  const named = Object.entries({ ...flags, queues, turn: turn && { urls: turn, secret: turnSecret! } });
  const given = named.filter(
    ([name, value]) =>
      OPTION_FLAGS.includes(name) && value !== undefined && command.getOptionValueSource(name) !== 'default',
  );
  return startHub({ ...(await configOf(flags.config)), ...Object.fromEntries(given) });
}

async function configOf(path: string | undefined): Promise<HubOptions> {
  if (path === undefined) return {};
  const { default: config } = await exportsOf(path);
  checkOption.object(`The default export of ${path}`, config);
  return config as HubOptions;
}

/** Checked before the hub starts, so that a command which fails has revoked nobody. */
function addId(text: string, earlier: string[] = []): string[] {
  const id = text.trim().toLowerCase();
  if (isHex(id, PEER_ID_BYTES) || isHex(id, KEY_BYTES)) return [...earlier, id];
  throw new InvalidArgumentError("Give a peer's `id` or its `player`, which are 32 and 64 hexadecimal digits.");
}
