// Who is behind a request, for limits that go by address.
import type { IncomingMessage } from 'node:http';
import { isIPv4, isIPv6 } from 'node:net';

/** Undefined for the hub's own machine. A proxy is believed only there, since anyone can send its header. */
export function clientAddress({ socket, headers }: IncomingMessage): string | undefined {
  const near = unmapped(socket.remoteAddress ?? '');
  if (near !== '::1' && !near.startsWith('127.')) return networkOf(near);
  // A proxy adds the address that it saw to whatever the client claimed.
  const forwarded = headers['x-forwarded-for']?.toString().split(',').at(-1)?.trim();
  return forwarded === undefined ? undefined : networkOf(unmapped(forwarded));
}

function unmapped(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/i, '');
}

/** One household has a whole /64 of IPv6 addresses. All that is no address shares one name. */
function networkOf(address: string): string {
  if (!isIPv6(address)) return isIPv4(address) ? address : 'unknown';
  const [head = [], tail = []] = address.split('::').map((part) => part.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => parseInt(group, 16))
    .join(':');
}
