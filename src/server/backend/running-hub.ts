// The hub on real sockets, from its options to its end.
import type { RequestListener } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkOption } from '../../base/check.js';
import { DEFAULT_LIMITS, type HubLimits } from '../../hub/limits.js';
import { checkTurnOptions } from '../../hub/turn.js';
import { type HubQueueOptions, listQueues } from '../../matchmaking/hub-queues.js';
import { serveFolder } from '../../platform/node/files.js';
import { bindPorts, checkStunOptions } from '../../platform/node/hub-ports.js';
import { openLocations } from '../../platform/node/locations.js';
import { HubBackend } from './backend.js';
import { Dispatcher } from './http/dispatch.js';
import { Front } from './http/front.js';
import { createRoutes } from './http/routes.js';
import { BACKEND_OPTIONS, settle } from './options.js';
import type { Hub, HubOptions } from './types.js';

const OPTIONS = [
  'port',
  'host',
  'dataDir',
  'files',
  'stun',
  'turn',
  'serverKey',
  'limits',
  'queues',
  'locationFile',
  ...BACKEND_OPTIONS,
];
const USUAL_DRAIN_MS = 2000;
const DRAIN_STEPS = 10;

export async function runHub(options: HubOptions, usualPort: number): Promise<{ hub: Hub; backend: HubBackend }> {
  checkOption.object('The options of startHub', options, OPTIONS);
  const { port = usualPort, host = '127.0.0.1', dataDir, stun, turn, serverKey } = options;
  checkOption.integer('port', port, 0, 65_535);
  checkOption.text('host', host, 255);
  if (dataDir !== undefined) checkOption.text('dataDir', dataDir, 4096);
  checkStunOptions(stun);
  if (turn !== undefined) checkTurnOptions(turn);
  if (serverKey !== undefined) checkOption.text('serverKey', serverKey, 256);
  const files = options.files === undefined ? sayWhatThisIs : serveFolder(options.files);
  const [settings, limits] = [settle(options), limitsOf(options.limits)];

  const backend = await HubBackend.open({
    settings,
    dataDir,
    limits,
    turn,
    serverKey,
    queues: await queuesOf(options),
  });
  const { core, log, tokens } = backend;
  const obstacle = (): Promise<string | undefined> =>
    front.isDraining ? Promise.resolve('draining') : backend.obstacle();
  const routes = createRoutes(backend, new Dispatcher(backend, tokens, limits), obstacle);
  const front: Front = new Front({ core, limits, settings, routes, files });
  const stunServer = await bindPorts(front.server, { host, port, stun }, core.drops).catch(async (error: unknown) => {
    core.close();
    await backend.close();
    throw error;
  });
  core.stunPort = stunServer?.port ?? 0;

  const reachableHost = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : isIPv6(host) ? `[${host}]` : host;
  const url = `http://${reachableHost}:${(front.server.address() as AddressInfo).port}`;
  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    front.isDraining = true;
    core.close();
    await Promise.all([front.close(), stunServer?.close()]);
    await backend.close();
    log.info('closed');
  };
  log.info({ url }, 'listening');
  const hub: Hub = {
    url,
    get adminToken() {
      return tokens.adminToken;
    },
    get stats() {
      return core.stats;
    },
    revoke: (id) => core.revoke(id),
    rotateKey: (how) => core.rotateKey(how),
    close: () => (closed ??= close()),
    async drain(ms = USUAL_DRAIN_MS) {
      checkOption.number('The time to drain', ms, 0, 3_600_000);
      front.isDraining = true;
      log.info({ peers: core.stats.peers }, 'draining');
      // A few at a time, so that the other hubs are not met by all of them at once.
      for (let steps = DRAIN_STEPS; steps > 0 && core.stats.peers > 0; steps--) {
        await sleep(ms / DRAIN_STEPS);
        core.shed(1 / steps);
      }
      await hub.close();
    },
  };
  // So that logging the hub does not show it.
  Object.defineProperty(hub, 'adminToken', { enumerable: false });
  return { hub, backend };
}

async function queuesOf({ queues, locationFile }: HubOptions): Promise<HubQueueOptions> {
  if (locationFile !== undefined) checkOption.text('locationFile', locationFile, 4096);
  const report = ({ message }: Error): void => console.error(message);
  return {
    listed: queues === undefined ? undefined : listQueues(queues, report),
    locate: locationFile === undefined ? undefined : await openLocations(locationFile, report),
  };
}

function limitsOf(given: Partial<HubLimits> = {}): HubLimits {
  checkOption.object('limits', given, Object.keys(DEFAULT_LIMITS));
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof HubLimits)[]) {
    limits[name] = given[name] ?? limits[name];
    checkOption.integer(`limits.${name}`, limits[name], 0, Number.MAX_SAFE_INTEGER);
  }
  return limits;
}

const sayWhatThisIs: RequestListener = (request, response) => {
  response.writeHead(request.url === '/' ? 200 : 404, { 'content-type': 'text/plain' });
  response.end('This is a playmesh hub. Pass its address to connect().\n');
};
