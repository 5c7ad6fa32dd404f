// The arguments of `connect`, which are the same on every platform.
import { checkOption } from '../base/check.js';
import { HUB_SOCKET_PATH } from '../wire/hub-protocol.js';

export interface ConnectOptions {
  signal?: AbortSignal;
  /** Browsers only: STUN and TURN servers. Without any, peers behind different routers use the hub's relay. */
  iceServers?: readonly { urls: string | string[]; username?: string; credential?: string }[];
  /** Node only: a folder that keeps `player` from one run to the next. */
  dataDir?: string;
}

export function checkConnectOptions(options: ConnectOptions): void {
  checkOption.object('The options of connect', options, ['signal', 'iceServers', 'dataDir']);
  const { signal, iceServers = [], dataDir } = options;
  checkOption.signal('signal', signal);
  checkOption.that(Array.isArray(iceServers), 'iceServers', 'an array', iceServers);
  // A browser refuses the whole list for one bad entry, which would quietly send all play through the relay.
  for (const server of iceServers) {
    checkOption.object('An entry of iceServers', server);
    for (const url of [server.urls].flat()) {
      const isIceUrl = typeof url === 'string' && /^(stun|turn)s?:[^/]/i.test(url);
      checkOption.that(isIceUrl, 'The urls of an ICE server', 'like "stun:stun.example.com:3478"', url);
    }
  }
  if (dataDir !== undefined) checkOption.text('dataDir', dataDir, 4096);
}

export function socketUrlOf(hub: unknown): string {
  const url = typeof hub === 'string' && /^(http|ws)s?:\/\//i.test(hub.trim()) ? parse(hub) : undefined;
  checkOption.that(url !== undefined, "The hub's address", 'a URL such as "http://localhost:8080"', hub);
  const { protocol, host, pathname } = url!;
  return `${protocol.replace('http', 'ws')}//${host}${pathname.replace(/\/?$/, '/')}${HUB_SOCKET_PATH}`;
}

function parse(url: string): URL | undefined {
  try {
    return new URL(url);
  } catch {
    return undefined;
  }
}
