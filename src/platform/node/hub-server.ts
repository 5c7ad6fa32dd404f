// The hub on real sockets: one HTTP server for its WebSocket and for a game's files, and STUN beside it.
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import { checkOption } from '../../base/check.js';
import { HubCore } from '../../hub/hub.js';
import { DEFAULT_LIMITS, type HubLimits } from '../../hub/limits.js';
import { checkTurnOptions } from '../../hub/turn.js';
import type { Hub, HubOptions } from '../../hub/types.js';
import { listQueues, matchmakingService } from '../../matchmaking/hub-queues.js';
import type { Queue } from '../../matchmaking/types.js';
import { HUB_SOCKET_PATH, MAX_HUB_MESSAGE_BYTES } from '../../wire/hub-protocol.js';
import type { HubServices } from '../../wire/hub-service.js';
import { clientAddress } from './client-address.js';
import { withDoctorPage } from './doctor-page.js';
import { serveFolder } from './files.js';
import { hubEnv } from './hub-env.js';
import { bindPorts, checkStunOptions } from './hub-ports.js';
import { openLocations } from './locations.js';

export const DEFAULT_PORT = 8080;
const CLOSE_TIMEOUT_MS = 1000;

export interface StartHubOptions extends HubOptions {
  /** The only queues that may run on this hub. Without it, clients define them. */
  queues?: readonly Queue[];
  /** A MaxMind-format file of cities, from which seekers learn roughly where they are. */
  locationFile?: string;
}

/** Node only. Port 0 picks a free one. Binds loopback unless `host` says otherwise. */
export async function startHub(options: StartHubOptions = {}): Promise<Hub> {
  checkOption.object('The options of startHub', options, [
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
  ]);
  const { port = DEFAULT_PORT, host = '127.0.0.1', dataDir, files, stun, turn, serverKey } = options;
  checkOption.integer('port', port, 0, 65_535);
  checkOption.text('host', host, 255);
  if (dataDir !== undefined) checkOption.text('dataDir', dataDir, 4096);
  checkStunOptions(stun);
  if (turn !== undefined) checkTurnOptions(turn);
  if (serverKey !== undefined) checkOption.text('serverKey', serverKey, 256);

  const server = createServer(withDoctorPage(files === undefined ? sayWhatThisIs : serveFolder(files)));
  const core = new HubCore(hubEnv(dataDir), limitsOf(options.limits), { turn, serverKey }, await servicesOf(options));
  // A little more than the hub takes, so that it can count what is merely oversized; far more closes the socket.
  const socketOptions = { noServer: true, maxPayload: 2 * MAX_HUB_MESSAGE_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };
  const sockets = new WebSocketServer(socketOptions);
  server.on('upgrade', (request, stream, head) => {
    // Any prefix will do, since a proxy may or may not strip its own.
    if (!request.url?.split('?')[0]?.endsWith(`/${HUB_SOCKET_PATH}`)) stream.destroy();
    else sockets.handleUpgrade(request, stream, head, (socket) => admit(core, socket, clientAddress(request)));
  });
  const stunServer = await bindPorts(server, { host, port, stun }, core.drops);
  core.stunPort = stunServer?.port ?? 0;

  const isEverywhere = host === '0.0.0.0' || host === '::';
  const reachableHost = isEverywhere ? '127.0.0.1' : isIPv6(host) ? `[${host}]` : host;
  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    core.close();
    for (const socket of sockets.clients) socket.terminate();
    const serverClosed = new Promise((done) => server.close(done));
    server.closeAllConnections();
    await Promise.all([serverClosed, stunServer?.close()]);
  };
  return {
    url: `http://${reachableHost}:${(server.address() as AddressInfo).port}`,
    get stats() {
      return core.stats;
    },
    revoke: (id) => core.revoke(id),
    rotateKey: (how) => core.rotateKey(how),
    close: () => (closed ??= close()),
  };
}

async function servicesOf({ queues, locationFile }: StartHubOptions): Promise<HubServices> {
  if (locationFile !== undefined) checkOption.text('locationFile', locationFile, 4096);
  const report = ({ message }: Error): void => console.error(message);
  return matchmakingService({
    listed: queues === undefined ? undefined : listQueues(queues, report),
    locate: locationFile === undefined ? undefined : await openLocations(locationFile, report),
  });
}

function admit(core: HubCore, socket: WebSocket, address: string | undefined): void {
  const events = core.accept(
    {
      get bufferedBytes() {
        return socket.bufferedAmount;
      },
      send: (message) => socket.send(message),
      close: () => socket.close(),
    },
    address,
  );
  socket.on('message', (data) => events.message(data as Buffer));
  socket.on('close', () => events.close());
  socket.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code?.startsWith('WS_ERR')) core.drops.count(code.endsWith('_LENGTH') ? 'oversized' : 'malformed');
    events.close();
  });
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
