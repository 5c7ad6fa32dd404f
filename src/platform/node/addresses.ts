// IP addresses: as text and as bytes, how near each is, and which of them a peer may be told to send to.
import { isIP, SocketAddress } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Endpoint } from '../../wire/stun.js';

/** Nearest first. */
export const SCOPES = ['loopback', 'private', 'public'] as const;
export type Scope = (typeof SCOPES)[number];

/** Below it live a machine's services, which no peer has reason to name. */
export const FIRST_UNPRIVILEGED_PORT = 1024;

const MAPPED_PREFIX = Buffer.from('00000000000000000000ffff', 'hex');

/** Undefined for a name. An IPv4 address in IPv6's clothes gives its four bytes, so that it passes the same checks. */
export function parseIp(text: string): Uint8Array | undefined {
  const family = text.includes('%') ? 0 : isIP(text);
  if (family === 0) return undefined;
  if (family === 4) return Uint8Array.from(text.split('.'), Number);
  const [head = [], tail = []] = text.split('::').map((half) => half.split(':').flatMap(bytesOfGroup));
  const ip = new Uint8Array(16);
  ip.set(head);
  ip.set(tail, 16 - tail.length);
  return MAPPED_PREFIX.equals(ip.subarray(0, 12)) ? ip.slice(12) : ip;
}

function bytesOfGroup(group: string): number[] {
  if (group === '') return [];
  return group.includes('.') ? group.split('.').map(Number) : [parseInt(group, 16) >> 8, parseInt(group, 16) & 255];
}

/** Spelt as the system spells the source of a datagram. */
export function formatIp(ip: Uint8Array): string {
  if (ip.length === 4) return ip.join('.');
  const address = Buffer.from(ip)
    .toString('hex')
    .replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address, family: 'ipv6' }).address;
}

/** Undefined unless it is one machine's routable address: not unspecified, link-local, multicast or broadcast. */
export function scopeOf(ip: Uint8Array): Scope | undefined {
  const [first = 0, second = 0] = ip;
  if (ip.length === 16) {
    if (formatIp(ip) === '::1') return 'loopback';
    if (first >> 1 === 0xfc >> 1) return 'private';
    return first >> 5 === 1 ? 'public' : undefined;
  }
  if (first === 0 || first >= 224 || (first === 169 && second === 254)) return undefined;
  if (first === 127) return 'loopback';
  const isHome = first === 10 || (first === 172 && second >> 4 === 1) || (first === 192 && second === 168);
  const isCarrier = first === 100 && second >> 6 === 1;
  return isHome || isCarrier ? 'private' : 'public';
}

/** A peer whose hub is on loopback stays there, and any other keeps out of it. */
export function mayDial({ ip, port }: Endpoint, onLoopback: boolean): boolean {
  const scope = scopeOf(ip);
  const isUsualPort = Number.isInteger(port) && port >= FIRST_UNPRIVILEGED_PORT && port <= 65_535;
  return isUsualPort && scope !== undefined && (scope === 'loopback') === onLoopback;
}

export function isOnLoopback(url: string): boolean {
  const { hostname } = new URL(url);
  const ip = parseIp(hostname.replace(/^\[|\]$/g, ''));
  // To connect to the unspecified address is to connect to this machine.
  return ip ? scopeOf(ip) === 'loopback' || ip.every((byte) => byte === 0) : /(^|\.)localhost\.?$/.test(hostname);
}

/** This machine's addresses as they are now, IPv4 first. */
export function ownIps(): Uint8Array[] {
  try {
    return Object.values(networkInterfaces())
      .flatMap((addresses) => addresses ?? [])
      .flatMap(({ address }) => parseIp(address) ?? [])
      .sort((a, b) => a.length - b.length);
  } catch {
    // Some sandboxes keep the list to themselves. STUN may still find an address.
    return [];
  }
}
