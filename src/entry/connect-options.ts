// The arguments of `connect`, which are the same on every platform.
import { checkOption } from '../base/check.js';
import { PEER_OPTIONS, type PeerOptions } from '../peer/options.js';
import { HUB_SOCKET_PATH } from '../wire/hub-protocol.js';

export interface ConnectOptions extends PeerOptions {
  signal?: AbortSignal;
  /** Node only: a folder that keeps `player`, and the copies that its stores hold, from one run to the next. */
  dataDir?: string;
  /** Node only: the UDP port at which other Node peers reach this one. Browsers use the next. Any free one by default. */
  udpPort?: number;
}

export function checkConnectOptions(options: ConnectOptions): void {
  checkOption.object('The options of connect', options, ['signal', 'dataDir', 'udpPort', ...PEER_OPTIONS]);
  checkOption.signal('signal', options.signal);
  if (options.dataDir !== undefined) checkOption.text('dataDir', options.dataDir, 4096);
  if (options.udpPort !== undefined) checkOption.integer('udpPort', options.udpPort, 1024, 65_534);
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
