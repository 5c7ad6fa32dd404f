// playmesh/vite: a hub inside the dev server, a page of several players, and a clean restart when the game changes.
import type { ServerResponse } from 'node:http';
import { checkOption } from '../base/check.js';
import { startHub } from '../server/backend/start-hub.js';
import type { Hub, HubOptions } from '../server/backend/types.js';
import { HUB_SOCKET_PATH } from '../wire/hub-protocol.js';
import { MAX_PLAYERS, playersPage } from './players-page.js';

export interface PluginOptions {
  /** How many the page /players shows side by side. Default 2. */
  players?: number;
  hub?: Omit<HubOptions, 'port' | 'host' | 'files'>;
}

// The little that is used of Vite, so that playmesh needs no version of it.
interface DevModule {
  readonly id: string | null;
  readonly importers: ReadonlySet<DevModule>;
}

interface DevLogger {
  info(line: string): void;
  error(line: string, options?: { error?: unknown }): void;
}

interface DevServer {
  readonly middlewares: {
    use(serve: (request: { url?: string }, response: ServerResponse, next: () => void) => void): unknown;
  };
  readonly config: { readonly base: string; readonly logger: DevLogger };
  readonly resolvedUrls: { readonly local: readonly string[] } | null;
  readonly ws: { send(message: { type: 'full-reload' }): void };
  printUrls(): void;
}

interface Plugin {
  readonly name: string;
  readonly apply: 'serve';
  config(config: { server?: { host?: string | boolean } }): Promise<object>;
  configureServer(server: DevServer): void;
  configurePreviewServer(server: { readonly httpServer: { once(event: 'close', run: () => void): unknown } }): void;
  transform(code: string, id: string): undefined;
  handleHotUpdate(update: { modules: readonly DevModule[]; server: DevServer }): Promise<[] | undefined>;
  closeBundle(): Promise<void>;
}

/** Runs a hub behind Vite's dev server, serves /players, and restarts play when the game changes. */
export default function playmesh(options: PluginOptions = {}): { name: string } {
  checkOption.object("The options of playmesh's Vite plugin", options, ['players', 'hub']);
  const { players = 2 } = options;
  checkOption.integer('players', players, 1, MAX_PLAYERS);
  const games = new Set<string | null>();
  // A DATABASE_URL in a developer's shell is more likely another project's than this game's.
  const hubOptions: HubOptions = { databaseUrl: '', redisUrl: '', ...options.hub, port: 0 };
  let running: Promise<Hub> | undefined;
  const stop = async (): Promise<void> => (await running?.catch(() => undefined))?.close();

  function isPartOfGame(module: DevModule, seen = new Set<DevModule>()): boolean {
    if (seen.has(module)) return false;
    return games.has(module.id) || [...module.importers].some((importer) => isPartOfGame(importer, seen.add(module)));
  }

  const plugin: Plugin = {
    name: 'playmesh',
    apply: 'serve',

    /** Pages reach the hub at their own origin, so `connect()` needs no address, as when the hub serves the built game. */
    async config({ server }) {
      // Only so that a phone on the network reaches its STUN port.
      if (server?.host) hubOptions.host = server.host === true ? '0.0.0.0' : server.host;
      const { url } = await (running = stop().then(() => startHub(hubOptions)));
      hubOptions.port = Number(new URL(url).port);
      return { server: { proxy: { [`^/${HUB_SOCKET_PATH}(/|$)`]: { target: url, ws: true } } } };
    },

    configureServer(server) {
      hushResets(server.config.logger);
      // Mounted at its path, it would also answer for a game's own players.js and players/.
      server.middlewares.use(({ url = '' }, response, next) => {
        const [path, query] = url.split('?');
        if (path !== '/players') return next();
        const count = Number(new URLSearchParams(query).get('count')) || players;
        response
          .writeHead(200, { 'content-type': 'text/html; charset=utf-8' })
          .end(playersPage(count, server.config.base));
      });
      const printUrls = server.printUrls.bind(server);
      server.printUrls = () => {
        printUrls();
        const [local] = server.resolvedUrls?.local ?? [];
        if (local) server.config.logger.info(`  ➜  Players: ${new URL('/players', local).href}`);
      };
    },

    configurePreviewServer: ({ httpServer }) => void httpServer.once('close', () => void stop()),

    transform(code, id) {
      if (!id.includes('node_modules') && /\bdefine(Game|World)\s*[(<]/.test(code)) games.add(id);
      return undefined;
    },

    /** With the old hub, the first page to reload would ask its way back into the match that the others still run. */
    async handleHotUpdate({ modules, server }) {
      if (!modules.some((module) => isPartOfGame(module))) return undefined;
      await (running = stop().then(() => startHub(hubOptions)));
      server.ws.send({ type: 'full-reload' });
      return [];
    },

    closeBundle: stop,
  };
  return plugin;
}

/** A tab that reloads or closes often resets its socket to the hub, which Vite's proxy would log with a stack trace. */
function hushResets(logger: DevLogger): void {
  const logError = logger.error.bind(logger);
  logger.error = (line, options) => {
    const code = (options?.error as { code?: unknown } | undefined)?.code;
    if (!(line.includes('ws proxy') && (code === 'ECONNRESET' || code === 'EPIPE'))) logError(line, options);
  };
}
