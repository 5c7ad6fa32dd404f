// Who is behind a request, for limits that go by address.
import type { IncomingMessage } from 'node:http';
import { BlockList, isIP, isIPv4, isIPv6, type Socket } from 'node:net';

export class ClientAddresses {
  readonly #proxies = new BlockList();

  /** Only these addresses and networks are believed, since anyone can send a proxy's header. */
  constructor(proxies: readonly string[]) {
    for (const [address = '', bits] of proxies.map((proxy) => proxy.split('/'))) {
      this.#proxies.addSubnet(address, Number(bits ?? (isIPv4(address) ? 32 : 128)), familyOf(address));
    }
  }

  /** Undefined for the hub's own machine. */
  of({ socket, headers }: IncomingMessage): string | undefined {
    // Each proxy adds the address that it saw to whatever the client claimed.
    const hops = headers['x-forwarded-for']?.toString().split(',') ?? [];
    let address = unmapped(socket.remoteAddress ?? '');
    if (hops.length === 0 && isOwn(address)) return undefined;
    while (hops.length > 0 && this.#isProxy(address)) address = unmapped(hops.pop()!.trim());
    return networkOf(address);
  }

  /** Undefined for a proxy too, behind which there may be anyone. */
  ofConnection({ remoteAddress = '' }: Pick<Socket, 'remoteAddress'>): string | undefined {
    const address = unmapped(remoteAddress);
    return isOwn(address) || this.#isProxy(address) ? undefined : networkOf(address);
  }

  #isProxy(address: string): boolean {
    return isIP(address) !== 0 && this.#proxies.check(address, familyOf(address));
  }
}

const isOwn = (address: string): boolean => address === '127.0.0.1' || address === '::1';
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv4(address) ? 'ipv4' : 'ipv6');

function unmapped(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/i, '');
}

/** One household has a whole /64 of IPv6 addresses. All that is no address shares one name. */
function networkOf(address: string): string {
  if (!isIPv6(address)) return isIPv4(address) ? address : 'unknown';
  const [head = [], tail = []] = address.split('::').map((part) => part.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(Math.max(0, 8 - head.length - tail.length)).fill('0'), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => parseInt(group, 16))
    .join(':');
}
