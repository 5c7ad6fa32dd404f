// `playmesh serve`
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { show } from '../base/errors.js';
import { connect } from '../entry/node.js';
import { type RoomServer, saveFolder, type ServeRoomsOptions, serveRooms } from '../entry/server-node.js';
import type { Game } from '../game/types.js';
import type { Peer } from '../peer/types.js';
import { gameOf } from '../platform/node/user-module.js';
import type { Hub } from '../server/backend/types.js';
import { report, say } from './console.js';
import { parseJson, parseNumber, parsePort, parseSeconds } from './flags.js';
import { type HubFlags, startHubBy, withHubFlags } from './hub.js';
import { partitionOf, serveRegion } from './serve-region.js';

const OWN_HUB_FLAGS = [
  'port',
  'host',
  'files',
  'stun',
  'turn',
  'turnSecret',
  'queues',
  'locationFile',
  'games',
  'origins',
  'trustProxy',
  'log',
  'config',
  'adminToken',
];
const ROOMS_ONLY_FLAGS = ['dataDir', 'maxRooms', 'maxSaves', 'saveEvery', 'closeEmpty', 'drain', 'shards', 'mirrors'];
const CLOSINGS = { empty: 'it was empty', ended: 'the game ended', failed: 'of an error', stopped: 'the server stops' };

interface Flags
  extends HubFlags, Pick<ServeRoomsOptions, 'maxRooms' | 'maxSaves' | 'shards' | 'mirrors' | 'settings' | 'sendRate'> {
  hub?: string;
  game?: string;
  udpPort?: number;
  saveEvery?: number;
  closeEmpty?: number;
  holdSeat?: number;
  drain?: number;
  region?: number;
  regions?: number;
  code?: string;
}

export function serveCommand(): Command {
  return withHubFlags(new Command('serve'))
    .description('run a dedicated server that opens rooms of a game on demand')
    .argument('<module>', 'a JavaScript or TypeScript module that exports the game')
    .option('--game <name>', 'which game, if the module exports several')
    .option('--hub <url>', 'join this hub instead of running one')
    .option('--data-dir <folder>', "keep the rooms' saves and the hub's key here")
    .option('--udp-port <port>', 'where Node clients reach the server; browsers use the next port', parsePort)
    .option('--settings <json>', 'the settings of each new room', parseJson)
    .option('--send-rate <number>', 'snapshots a second (default: 20)', parseNumber)
    .option('--max-rooms <number>', 'rooms at once (default: 100)', parseNumber)
    .option('--max-saves <number>', 'saved rooms (default: 10000)', parseNumber)
    .option('--save-every <seconds>', 'between two saves of a room (default: 30)', parseSeconds)
    .option('--close-empty <seconds>', 'how long a room stays open with nobody in it (default: 10)', parseSeconds)
    .option('--hold-seat <seconds>', "how long an absent player's seat is held (default: 60)", parseSeconds)
    .option('--drain <seconds>', 'how long rooms may play on after SIGTERM (default: 8)', parseSeconds)
    .option('--shards', 'when a room is full, let another server open one more under its code')
    .addOption(
      new Option('--mirrors <number>', 'compute each room on this many servers at once')
        .argParser(parseNumber)
        .conflicts(['shards', 'dataDir']),
    )
    .addOption(
      new Option('--region <number>', "host this region, from 0, of a world that the module's `partition` divides")
        .argParser(parseNumber)
        .conflicts(ROOMS_ONLY_FLAGS),
    )
    .option('--regions <number>', 'with --region: how many the world has', parseNumber)
    .option('--code <code>', "with --region: the world's code")
    .action(serve);
}

async function serve(path: string, flags: Flags, command: Command): Promise<void> {
  const idle = command.options.find((each) => {
    const name = each.attributeName();
    return OWN_HUB_FLAGS.includes(name) && command.getOptionValueSource(name) === 'cli';
  });
  if (flags.hub !== undefined && idle)
    command.error(`error: ${idle.long!} is for a hub of its own, so not with --hub.`);
  const game = await gameOf(path, flags.game);
  if ((flags.region ?? flags.regions ?? flags.code) !== undefined) return serveWorld(path, game, flags, command);
  const serverKey = flags.serverKey ?? (flags.hub === undefined ? randomBytes(16).toString('hex') : undefined);
  const hub = flags.hub === undefined ? await startHubBy({ ...flags, serverKey }, command) : undefined;
  const peer = await connect(flags.hub ?? hub!.url, { udpPort: flags.udpPort });
  peer.on('error', report);
  const server = await serveRooms(peer, game, { ...optionsOf(flags), serverKey });
  server.on('roomOpen', ({ code, restored }) => say(`${restored ? 'Restored' : 'Opened'} ${show(code)}.`));
  server.on('roomClose', ({ code, reason }) => say(`Closed ${show(code)}, because ${CLOSINGS[reason]}.`));
  stopOnSignals(server, peer, hub, flags.drain);
  say(`Serving ${show(game.name)} at ${flags.hub ?? hub!.url}`);
}

async function serveWorld(path: string, game: Game, flags: Flags, command: Command): Promise<void> {
  const { hub, serverKey, region, regions, code, settings, sendRate, holdSeat: holdSeatMs } = flags;
  if (
    hub === undefined ||
    serverKey === undefined ||
    region === undefined ||
    regions === undefined ||
    code === undefined
  )
    command.error('error: a region needs --region, --regions, --code, --hub and --server-key.');
  const partition = await partitionOf(path);
  const peer = await connect(hub, { udpPort: flags.udpPort });
  peer.on('error', report);
  say(`Waiting for all ${regions} regions of ${show(code)}.`);
  const options = { code, region, regions, partition, serverKey, settings, sendRate, holdSeatMs };
  const opened = (): void => say(`Serving region ${region} of ${show(code)} at ${hub}`);
  process.exit(await serveRegion(peer, game, options, { opened, report }));
}

function optionsOf(flags: Flags): ServeRoomsOptions {
  const { dataDir, settings, sendRate, maxRooms, maxSaves, shards, mirrors } = flags;
  const saves = dataDir === undefined ? undefined : saveFolder(join(dataDir, 'rooms'));
  const times = { saveEveryMs: flags.saveEvery, closeEmptyMs: flags.closeEmpty, holdSeatMs: flags.holdSeat };
  return { saves, settings, sendRate, maxRooms, maxSaves, shards, mirrors, ...times };
}

/** Each exits by itself, since the game's module may have left timers running. */
function stopOnSignals(server: RoomServer, peer: Peer, hub: Hub | undefined, drainMs: number | undefined): void {
  let isStopping = false;
  const stop = async (exitCode: number, withinMs: number | undefined): Promise<void> => {
    isStopping = true;
    const allSaved = await server.drain(withinMs);
    await peer.close();
    await hub?.close();
    process.exit(allSaved ? exitCode : 1);
  };
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      say(isStopping ? 'Stopping now.' : 'Draining. Another signal stops at once.');
      void stop(0, isStopping ? 0 : drainMs);
    });
  }
  // The hub will not have it back, so whatever watches this process should start it anew.
  server.on('dismissed', () => void (isStopping || stop(1, drainMs)));
}
