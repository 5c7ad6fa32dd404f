// Reading addresses, and which of them may be dialled.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatIp, isOnLoopback, mayDial, parseIp } from './addresses.js';
import { udpServersOf } from './ice-urls.js';

const may = (address, onLoopback = false, port = 5000) => mayDial({ ip: parseIp(address), port }, onLoopback);

test('an address comes back from its text', () => {
  const sparse = fc.oneof(fc.constant(0), fc.constant(0), fc.nat(254));
  const ips = fc.constantFrom(4, 16).chain((length) => fc.array(sparse, { minLength: length, maxLength: length }));
  const property = fc.property(ips, (ip) => {
    expect([...parseIp(formatIp(Uint8Array.from(ip)))]).toEqual(ip);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each(['', 'a.local', '1.2.3', '0x7f.0.0.1', '010.0.0.1', '2130706433', 'fe80::1%eth0', '1::2::3'])(
  '%j is no address',
  (text) => expect(parseIp(text)).toBeUndefined(),
);

test.each([
  '0.0.0.0',
  '0.1.2.3',
  '224.0.0.251',
  '255.255.255.255',
  '169.254.1.1',
  '::ffff:169.254.1.1',
  '::',
  'ff02::1',
  'fe80::1',
])('%s is never dialled', (address) => expect([may(address), may(address, true)]).toEqual([false, false]));

test.each(['127.0.0.1', '127.8.8.8', '::1', '::ffff:7f00:1'])('%s is dialled only with a hub on loopback', (address) =>
  expect([may(address), may(address, true)]).toEqual([false, true]),
);

test.each(['192.168.0.2', '203.0.113.9', 'fd00::2', '2001:db8::1'])(
  '%s is dialled only with a hub elsewhere',
  (address) => expect([may(address), may(address, true)]).toEqual([true, false]),
);

test('only ports from 1024 are dialled', () => {
  const ports = [-1, 0, 53, 1023, 1024, 1024.5, 65_535, 65_536, NaN];
  expect(ports.filter((port) => may('203.0.113.9', false, port))).toEqual([1024, 65_535]);
});

test('knows a hub on loopback', () => {
  const near = ['localhost', 'game.localhost', '127.0.0.1', '[::1]', '0.0.0.0'];
  const far = ['localhost.example', '192.168.0.2', '[2001:db8::1]'];
  expect([...near, ...far].filter((host) => isOnLoopback(`ws://${host}:8080/playmesh`))).toEqual(near);
});

test('takes the ICE servers that UDP reaches', () => {
  const urls = ['stun:[::1]:9000', 'turn:a.example', 'turn:a.example?transport=tcp', 'turns:a.example', 'stun:a:0'];
  expect(udpServersOf([{ urls }])).toEqual([
    { isTurn: false, host: '::1', port: 9000 },
    { isTurn: true, host: 'a.example', port: 3478 },
  ]);
});
