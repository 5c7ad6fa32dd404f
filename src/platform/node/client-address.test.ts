import { expect, test } from 'vitest';
import { ClientAddresses } from './client-address.js';

const addressOf = (proxies, remoteAddress, forwarded) =>
  new ClientAddresses(proxies).of({ socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } });

test.each([
  ['127.0.0.1', undefined, undefined],
  ['127.0.0.2', undefined, '127.0.0.2'],
  ['::ffff:192.0.2.7', undefined, '192.0.2.7'],
  ['192.0.2.7', '198.51.100.1', '192.0.2.7'],
  ['::1', '203.0.113.9, 198.51.100.1', '198.51.100.1'],
  ['::1', '203.0.113.9, 198.51.100.1, 10.1.2.3', '198.51.100.1'],
  ['10.9.9.9', '127.0.0.1', '127.0.0.1'],
  ['::1', 'nonsense', 'unknown'],
  ['2001:db8::1:2:3:4', undefined, '8193:3512:0:0'],
  ['2001:0db8:0:0:9:9:9:9', undefined, '8193:3512:0:0'],
])('a socket from %s that says it forwards for %s counts as %s', (remoteAddress, forwarded, address) =>
  expect(addressOf(['127.0.0.1', '::1', '10.0.0.0/8'], remoteAddress, forwarded)).toBe(address),
);

test('with no proxy trusted, no header is believed', () =>
  expect(addressOf([], '127.0.0.1', '198.51.100.1')).toBe('127.0.0.1'));
