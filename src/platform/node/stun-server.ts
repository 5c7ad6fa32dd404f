// The hub's STUN server. It keeps nothing, and answers a request of 20 bytes or more once, with 44 at most.
import type { Drops } from '../../base/drops.js';
import { readStun, writeStun } from '../../wire/stun.js';
import { FIRST_UNPRIVILEGED_PORT, scopeOf } from './addresses.js';
import { endpointOf, UdpSocket } from './udp-socket.js';

/** `host` is numeric. Rejects with the system's error. */
export async function serveStun(host: string, port: number, drops: Pick<Drops, 'count'>): Promise<UdpSocket> {
  const socket = await UdpSocket.bind(host, port, (datagram, from) => {
    const request = readStun(datagram);
    if (request?.type !== 'request') return drops.count('malformed');
    const seenAs = endpointOf(from);
    // No client has such a source, so it was forged to aim the answer at a service or at a whole network.
    if (!seenAs || !scopeOf(seenAs.ip) || seenAs.port < FIRST_UNPRIVILEGED_PORT) return drops.count('unexpected');
    socket.send(from, writeStun({ type: 'response', transaction: request.transaction, seenAs }));
  });
  return socket;
}
