// `npm start`: builds the examples and serves them with a hub, on PORT and HOST, and is the arena's dedicated server.
// It is the commons' keeper too, unless told `--no-keeper`, and with `--bots COUNT` it fills the commons.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type Peer, PlaymeshError } from 'playmesh';
import { type Hub, startHub } from 'playmesh/hub';
import { serveRooms } from 'playmesh/server';
import { openStore } from 'playmesh/store';
import { renderUnicodeCompact } from 'uqr';
import { arena } from '../examples/arena/game.js';
import { readBotCount, startBots } from '../examples/commons/bots.js';
import { STORE } from '../examples/commons/realm.js';
import { PLAZA } from '../examples/commons/rules/map.js';
import { REWARDS, SHOP } from '../examples/platformer/club/goods.js';
import { aliasesFor } from './aliases.js';
import { buildHubPages } from './hub-pages.js';
import { inRepository } from './repository.js';

const DEFAULT_PORT = 8080;
/** A fixed code, so that the link still works after a restart. */
const GAME_PATH = '/platformer/?code=PLAY';
const EVERY_ADDRESS = ['0.0.0.0', '::'];
const HELP = `Usage: npm start -- [options]

Serves the examples with a hub, on PORT (${DEFAULT_PORT}) and HOST (127.0.0.1).

  --lan         let phones on the same network join
  --bots COUNT  fill Jelly Commons with bots
  --no-keeper   keep no copy of what is built there`;

function readPort(text = ''): number {
  if (text.trim() === '') return DEFAULT_PORT;
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65535) return Number(text);
  const message = `PORT must be a whole number from 0 to 65535 (0 picks a free one), not ${JSON.stringify(text)}.`;
  throw new PlaymeshError('bad-option', message);
}

function readOptions(args: readonly string[]): { isOnLan: boolean; botCount: number; hasKeeper: boolean } {
  const options = { isOnLan: false, botCount: 0, hasKeeper: true };
  const words = args.flatMap((arg) => arg.split('='));
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--lan') options.isOnLan = true;
    else if (word === '--bots') options.botCount = readBotCount(words.shift());
    else if (word === '--no-keeper') options.hasKeeper = false;
    else
      throw new PlaymeshError(
        'bad-option',
        `Unknown option ${word}. Use --lan, --bots 30 or --no-keeper, or set PORT and HOST.`,
      );
  }
  return options;
}

/** Where another device can reach a server that is bound to `host`, the likeliest first. */
function lanAddresses(host: string): string[] {
  if (/^(localhost|127\..*|::1)$/.test(host)) return [];
  if (!EVERY_ADDRESS.includes(host)) return [host.includes(':') ? `[${host}]` : host];
  // Home networks use 192.168; the other private ranges are often a VPN or containers.
  const isHome = (address: string): number => Number(address.startsWith('192.168.'));
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .map(({ address }) => address)
    .sort((a, b) => isHome(b) - isHome(a));
}

async function buildExamples(outDir: string, lanAddress: string | undefined): Promise<void> {
  const root = inRepository('examples');
  const pages = ['.', ...readdirSync(root)].map((folder) => join(root, folder, 'index.html')).filter(existsSync);
  // Loaded late, so that a mistyped option is answered at once.
  const { build } = await import('vite');
  await build({
    root,
    base: './',
    configFile: false,
    logLevel: 'error',
    define: { LAN_ADDRESS: JSON.stringify(lanAddress ?? null) },
    resolve: { alias: aliasesFor('browser') },
    build: { outDir, emptyOutDir: false, sourcemap: true, rolldownOptions: { input: pages } },
  });
}

/** What is built is removed on exit, unless it is to be kept in `keptIn`. If that exists, it is served as it is. */
async function buildFiles(lanAddress: string | undefined, keptIn = ''): Promise<string> {
  if (existsSync(keptIn)) return keptIn;
  // A directory for each run, so that two at once do not build over each other.
  const files = mkdtempSync(keptIn || join(tmpdir(), 'playmesh-examples-'));
  process.on('exit', () => rmSync(files, { recursive: true, force: true }));
  await buildExamples(files, lanAddress);
  await buildHubPages(join(files, 'playmesh'));
  if (keptIn) renameSync(files, keptIn);
  return keptIn || files;
}

async function serveArena(hubUrl: string, serverKey: string): Promise<Peer> {
  const peer = await connect(hubUrl);
  peer.on('error', ({ message }) => console.error(message));
  await serveRooms(peer, arena, { serverKey });
  return peer;
}

/** In memory, so what is built lasts as long as this process. */
async function keepCommons(hubUrl: string): Promise<Peer> {
  const peer = await connect(hubUrl);
  peer.on('error', ({ message }) => console.error(message));
  await openStore(peer, { ...STORE, at: PLAZA, keeper: true });
  return peer;
}

function printLinks(hub: Hub, host: string, [lanAddress, ...otherAddresses]: readonly string[]): void {
  const origin = new URL(hub.url);
  const link = (address: string, path = GAME_PATH): string => `http://${address}:${origin.port || 80}${path}`;
  const own = EVERY_ADDRESS.includes(host) ? '127.0.0.1' : origin.hostname;
  const lines = ['', 'Open this link in two browsers, or two tabs, to play:', '', `  ${link(own)}`, ''];
  lines.push('The menu links to more games, among them a shooter on a dedicated server.', '');
  if (lanAddress !== undefined) {
    lines.push('On a phone on the same network, open or scan:', '', `  ${link(lanAddress)}`, '');
    lines.push(renderUnicodeCompact(link(lanAddress), { border: 2 }), '');
    if (otherAddresses.length > 0) lines.push(`This machine is also at ${otherAddresses.join(', ')}.`);
  } else if (EVERY_ADDRESS.includes(host)) {
    lines.push('This machine is on no network, so a phone cannot join.');
  } else {
    lines.push('To let a phone on the same network join, run: npm start -- --lan');
  }
  lines.push('', 'The lab, where you can watch simulated peers and crash them:', '', `  ${link(own, '/lab/')}`);
  const adminPath = `/admin#token=${encodeURIComponent(hub.adminToken)}`;
  lines.push('', 'The admin page, for you alone:', '', `  ${link(own, adminPath)}`, '');
  console.log([...lines, 'Press Ctrl-C to stop.'].join('\n'));
}

async function start(): Promise<void> {
  const port = readPort(process.env.PORT);
  const { isOnLan, botCount, hasKeeper } = readOptions(process.argv.slice(2));
  const host = isOnLan ? '0.0.0.0' : process.env.HOST || '127.0.0.1';
  const addresses = lanAddresses(host);

  let close = (): Promise<void> => Promise.resolve();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => void close().finally(() => process.exit(0)));
  }

  const files = await buildFiles(addresses[0], process.env.BUILD_DIR);
  // Without a key, any peer could offer to be a server.
  const serverKey = randomUUID();
  // Accounts and all else are in memory, whatever databases the environment names for other programs.
  const storage = { databaseUrl: '', redisUrl: '' };
  const club = { games: [inRepository('examples/platformer/game.ts')], shop: SHOP, rewards: REWARDS };
  const adminToken = process.env.ADMIN_TOKEN || undefined;
  const hub = await startHub({ port, host, files, serverKey, adminToken, ...storage, ...club }).catch(
    (error: unknown) => {
      if (!(error instanceof PlaymeshError) || error.code !== 'port-in-use') throw error;
      throw new PlaymeshError(error.code, `Port ${port} is in use. Stop what uses it, or run: PORT=0 npm start`);
    },
  );
  const server = await serveArena(hub.url, serverKey);
  const keeper = hasKeeper ? await keepCommons(hub.url) : undefined;
  const stopBots = botCount > 0 ? await startBots(hub.url, botCount) : undefined;
  close = () => Promise.all([server.close(), keeper?.close(), stopBots?.()]).then(() => hub.close());
  if (botCount > 0) console.log(`${botCount} bots are in Jelly Commons, which the menu links to.`);
  printLinks(hub, host, addresses);
}

try {
  if (process.argv.includes('--help') || process.argv.includes('-h')) console.log(HELP);
  else await start();
} catch (error) {
  if (!(error instanceof PlaymeshError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
