// The STUN and TURN servers that Node can use, from their URLs (RFC 7064 and 7065).
import type { IceServer } from '../../base/env.js';

const DEFAULT_PORT = 3478;
const UDP_URL = /^(stun|turn):(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?(?:\?transport=udp)?$/i;

export interface UdpServer extends Omit<IceServer, 'urls'> {
  readonly isTurn: boolean;
  readonly host: string;
  readonly port: number;
}

/** Leaves out those that are reached by TCP or TLS. */
export function udpServersOf(iceServers: readonly IceServer[]): UdpServer[] {
  return iceServers.flatMap(({ urls, username, credential }) =>
    [urls].flat().flatMap((url) => {
      const [, scheme, ipv6, name, digits] = UDP_URL.exec(url) ?? [];
      const host = ipv6 ?? name;
      const port = Number(digits ?? DEFAULT_PORT);
      if (host === undefined || port < 1 || port > 65_535) return [];
      return { isTurn: scheme?.toLowerCase() === 'turn', host, port, username, credential };
    }),
  );
}
