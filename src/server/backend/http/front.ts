// The hub's one HTTP server: it sorts what comes into sockets, routes and a game's files, and applies the limits by address.
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { HubCore } from '../../../hub/hub.js';
import type { HubLimits } from '../../../hub/limits.js';
import { ClientAddresses } from '../../../platform/node/client-address.js';
import { HUB_SOCKET_PATH, MAX_HUB_MESSAGE_BYTES } from '../../../wire/hub-protocol.js';
import type { Settings } from '../options.js';
import { Doorman } from './doorman.js';
import { servePage } from './pages.js';
import { admitSocket } from './sockets.js';

const CLOSE_TIMEOUT_MS = 1000;
/** Requests that are under way at the end get this long to finish. */
const FINISH_PATIENCE_MS = 5000;
const PREFIX = new RegExp(`^.*/${HUB_SOCKET_PATH}(?=/)`);
const OWN_PATHS = /^\/(api\/[a-z]+\/[a-zA-Z]+|webhooks\/payments|openapi\.json|healthz|readyz|metrics)$/;

/** Gets the request with its path below the hub's root. */
export type Routes = (request: IncomingMessage, response: ServerResponse, address: string | undefined) => Promise<void>;

export interface FrontParts {
  readonly core: HubCore;
  readonly limits: HubLimits;
  readonly settings: Settings;
  readonly routes: Routes;
  readonly files: RequestListener;
}

const ignore = (): void => undefined;

export class Front {
  readonly server: Server;
  isDraining = false;
  readonly #parts: FrontParts;
  readonly #addresses: ClientAddresses;
  readonly #doorman: Doorman;
  readonly #sockets: WebSocketServer;
  readonly #underway = new Set<Promise<void>>();

  constructor(parts: FrontParts) {
    this.#parts = parts;
    this.#addresses = new ClientAddresses(parts.settings.trustProxy);
    this.#doorman = new Doorman(parts.limits);
    // A little more than the hub takes, so that it can count what is merely oversized; far more closes the socket.
    const socketOptions = { noServer: true, maxPayload: 2 * MAX_HUB_MESSAGE_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };
    // A socket gets one message in each turn of the event loop, so that a busy one cannot hold up the rest.
    this.#sockets = new WebSocketServer({ ...socketOptions, allowSynchronousEvents: false });
    // Longer than proxies keep an idle connection, so that none sends a request on one that is just being closed.
    const patience = {
      keepAliveTimeout: 65_000,
      headersTimeout: 10_000,
      requestTimeout: 60_000,
      connectionsCheckingInterval: 5000,
    };
    this.server = createServer(patience, (request, response) => this.#serve(request, response));
    this.server.on('upgrade', (request, stream, head) => this.#upgrade(request, stream, head));
    // The doorman comes before the server's own listener, which starts to parse.
    const [parse] = this.server.listeners('connection') as ((socket: Socket) => void)[];
    Object.assign(this.server, { pauseOnConnect: true });
    this.server.removeAllListeners('connection').on('connection', (socket: Socket) => {
      this.#doorman.connected(socket, this.#addresses.ofConnection(socket), () => {
        parse!.call(this.server, socket);
        socket.resume();
      });
    });
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.#doorman.close();
    const closed = new Promise((done) => this.server.close(done));
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([
      Promise.all(this.#underway),
      new Promise((done) => (timer = setTimeout(done, FINISH_PATIENCE_MS))),
    ]);
    clearTimeout(timer);
    this.server.closeAllConnections();
    await closed;
  }

  #serve(request: IncomingMessage, response: ServerResponse): void {
    const address = this.#addresses.of(request);
    if (!this.#doorman.mayRequest(address)) {
      this.#parts.core.drops.count('overLimit');
      const headers = {
        'content-type': 'application/json',
        'access-control-allow-origin': '*',
        'retry-after': '1',
        connection: 'close',
      };
      const error = { code: 'rate-limited', message: 'Too many requests come from this address. Wait a moment.' };
      return void response.writeHead(429, headers).end(JSON.stringify({ error }));
    }
    // A proxy may or may not strip its prefix, so all of the hub's own paths are also below any ".../playmesh".
    const [fullPath = ''] = (request.url ?? '').split('?');
    const path = fullPath.replace(PREFIX, '');
    const otherwise = (): void => this.#parts.files(request, response);
    if (request.method === 'GET' && (path === '/admin' || (path === '/doctor' && path !== fullPath))) {
      return servePage(path.slice(1), request, response, otherwise);
    }
    if (!OWN_PATHS.test(path)) return otherwise();
    if (!this.#isAllowedOrigin(request)) {
      const error = { code: 'forbidden', message: "This site is not among the hub's `origins`." };
      return void response.writeHead(403, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
    }
    request.url = path;
    const answered = this.#doorman
      .turnOf(address)
      .then(() => this.#parts.routes(request, response, address))
      .finally(() => this.#underway.delete(answered));
    this.#underway.add(answered);
  }

  #upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on('error', ignore);
    const address = this.#addresses.of(request);
    const refuse = (status: string): void =>
      void stream.end(`HTTP/1.1 ${status}\r\nconnection: close\r\n\r\n`, () => stream.destroy());
    if (!this.#doorman.mayRequest(address)) refuse('429 Too Many Requests');
    else if (!request.url?.split('?')[0]?.endsWith(`/${HUB_SOCKET_PATH}`)) stream.destroy();
    else if (!this.#isAllowedOrigin(request)) refuse('403 Forbidden');
    else {
      void this.#doorman.turnOf(address).then(() => {
        if (this.isDraining) return refuse('503 Service Unavailable');
        const meter = this.#doorman.meterFor(address);
        this.#sockets.handleUpgrade(request, stream, head, (socket) =>
          admitSocket(this.#parts.core, socket, address, meter),
        );
      });
    }
  }

  /** Only browsers name their origin, so this keeps out other sites' pages and no other program. */
  #isAllowedOrigin({ headers: { origin, host } }: IncomingMessage): boolean {
    const { origins } = this.#parts.settings;
    return !origins || origin === undefined || origins.includes(origin) || origin.replace(/^https?:\/\//, '') === host;
  }
}
