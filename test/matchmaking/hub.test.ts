// What a hub's operator decides, and what its service does with clients that break the rules.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { defineQueue, findMatch } from 'playmesh/matchmaking';
import { expect, onTestFinished, test, vi } from 'vitest';
import { waitingTicket } from '../../bench/support/tickets.js';
import { startHubBy } from '../../src/cli/hub.js';
import { FromHubQueues, SERVICE, ToHubQueues } from '../../src/matchmaking/protocol.js';
import { rulesOf } from '../../src/matchmaking/queue.js';
import { openLocations } from '../../src/platform/node/locations.js';
import { decode, encode } from '../../src/wire/codec.js';
import { rawClient, temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';

const duel = defineQueue({ name: 'duel', players: 2, runsOn: 'hub' });

/** A MaxMind file of one node: addresses from 128.0.0.0 up lie in Lisbon, and the rest nowhere. */
function locationFile(damage = (bytes) => bytes) {
  const text = (words) => [0x40 | words.length, ...Buffer.from(words)];
  const map = (fields) => [
    0xe0 | Object.keys(fields).length,
    ...Object.entries(fields).flatMap(([name, value]) => [...text(name), ...value]),
  ];
  const small = (value) => [0xa1, value];
  const double = (value) => [0x68, ...new Uint8Array(Float64Array.of(value).buffer).reverse()];
  const tree = [0, 0, 1, 0, 0, 17, ...Array(16).fill(0)];
  const record = map({ location: map({ latitude: double(38.72), longitude: double(-9.14) }) });
  const metadata = map({
    node_count: small(1),
    record_size: small(24),
    ip_version: small(4),
    binary_format_major_version: small(2),
    build_epoch: small(1),
  });
  const path = join(temporaryFolder(), 'cities.mmdb');
  writeFileSync(
    path,
    damage(Uint8Array.from([...tree, ...record, 0xab, 0xcd, 0xef, ...Buffer.from('MaxMind.com'), ...metadata])),
  );
  return path;
}

async function client(hub, headers?) {
  const raw = await rawClient(hub, headers);
  await raw.hello();
  const send = (message) => raw.send({ type: 'service', name: SERVICE, body: encode(ToHubQueues, message) });
  const heard = () =>
    raw.messages.filter(({ type }) => type === 'service').map(({ body }) => decode(FromHubQueues, body));
  const submit = (name, id) =>
    send({
      type: 'submit',
      rules: rulesOf({ ...duel, name }),
      ticket: { ...waitingTicket(''), id, round: 0, findings: [] },
    });
  return { raw, send, submit, heard, news: () => heard().map(({ news }) => news) };
}

async function expectMatching(hub, queue = duel) {
  const peers = await Promise.all([testPeer(hub.url), testPeer(hub.url)]);
  const [first, second] = await Promise.all(peers.map((peer) => findMatch(peer, queue)));
  expect(first).toEqual(second);
  return peers;
}

test('a hub with a list runs only those queues, as they are listed', async () => {
  const hub = await testHub({ queues: [duel] });
  const [peer] = await expectMatching(hub);
  await expect(findMatch(peer, { ...duel, name: 'other' })).rejects.toMatchObject({ code: 'queue-not-allowed' });
  await expect(findMatch(peer, { ...duel, maxRttMs: 50 })).rejects.toThrow('maxRttMs Infinity');
  await expectMatching(hub, { ...duel, name: 'by players', runsOn: 'peers' });
  await expect(testHub({ queues: [duel, duel] })).rejects.toMatchObject({ code: 'bad-option' });
});

test('the command takes its list from a module, and refuses one with no queue', async () => {
  const start = (source) => {
    const queues = join(temporaryFolder(), 'queues.mjs');
    writeFileSync(queues, source);
    return startHubBy({ port: 0, queues }, new Command());
  };
  await expect(start('export const size = 2;')).rejects.toThrow('exports no queue');
  const hub = await start(`export const duel = ${JSON.stringify(duel)};`);
  onTestFinished(() => hub.close());
  const seeker = await client(hub);
  for (const name of ['duel', 'other']) seeker.submit(name, 1);
  await until(() => expect(seeker.news().map(({ type }) => type)).toEqual(['queued', 'unlisted']));
});

test('a client has a bounded number of tickets, cancels only its own, and its nonsense is counted', async () => {
  const hub = await testHub();
  const [owner, other] = [await client(hub), await client(hub)];
  for (let queue = 0; queue < 9; queue++) owner.submit(`q${queue}`, 7);
  await until(() => expect(owner.news().map(({ type }) => type)).toEqual([...Array(8).fill('queued'), 'busy']));
  other.send({ type: 'cancel', queue: 'q0', id: 7 });
  other.submit('q0', 8);
  await until(() => expect(other.news().find(({ type }) => type === 'probe')?.cards).toMatchObject([{ id: 7 }]));
  other.raw.send({ type: 'service', name: SERVICE, body: Uint8Array.of(0, 255) });
  other.raw.send({ type: 'service', name: 'none', body: new Uint8Array() });
  await until(() => expect(hub.stats.dropped).toMatchObject({ malformed: 1, unexpected: 1 }));
});

test('the largest tickets make a proposal that the hub can send, and larger ones are dropped', async () => {
  const hub = await testHub();
  const word = (index) => `${index}`.padEnd(32, '\uffff');
  const attribute = (index, length) => ({
    name: word(index),
    values: Array.from({ length }, (_, value) => word(value)),
  });
  const traits = Object.fromEntries(Array.from({ length: 8 }, (_, index) => [word(index), 1]));
  const seekers = await Promise.all(Array.from({ length: 16 }, () => client(hub)));
  const rules = rulesOf({ ...duel, players: 16 });
  const submit = (seeker, fields) =>
    seeker.send({ type: 'submit', rules, ticket: { ...waitingTicket(''), round: 0, findings: [], ...fields } });
  submit(seekers[0], { attributes: [attribute(0, 16), attribute(1, 14)] });
  submit(seekers[0], { opening: { code: 'X', vacancies: [16, 1] } });
  await until(() => expect(hub.stats.dropped.malformed).toBe(2));
  let round = 0;
  await until(() => {
    round++;
    for (const seeker of seekers)
      submit(seeker, { round, waitedMs: 60_000, traits, attributes: [attribute(0, 16), attribute(1, 13)] });
    expect(seekers[0].news().find(({ type }) => type === 'propose')?.proposal.cards.length).toBe(16);
  });
});

test('a seeker is told its whole degrees from the file, and nothing without one', async () => {
  const locationAt = async (hub, address) => {
    const seeker = await client(hub, { 'x-forwarded-for': address });
    seeker.send({ type: 'locate' });
    await until(() => expect(seeker.heard()).toHaveLength(1));
    return seeker.heard()[0].location;
  };
  const hub = await testHub({ locationFile: locationFile() });
  expect(await locationAt(hub, '192.0.2.1')).toEqual({ latitude: 39, longitude: -9 });
  expect(await locationAt(hub, '10.0.0.1')).toBeUndefined();
  expect(await locationAt(await testHub(), '192.0.2.1')).toBeUndefined();
});

test.each([
  ['missing', () => join(temporaryFolder(), 'none.mmdb')],
  ['cut short', () => locationFile((bytes) => bytes.subarray(0, 40))],
])('a location file that is %s is reported, and matching goes on', async (_, path) => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  onTestFinished(() => log.mockRestore());
  await expectMatching(await testHub({ locationFile: path() }));
  expect(log.mock.calls).toEqual([[expect.stringContaining('Matching goes on without locations')]]);
});

test('damage that shows only in a look-up is reported once', async () => {
  const codes = [];
  const locate = await openLocations(
    locationFile((bytes) => bytes.fill(0, 22, 30)),
    ({ code }) => codes.push(code),
  );
  expect([locate('192.0.2.1'), locate('192.0.2.2'), codes]).toEqual([undefined, undefined, ['bad-location-file']]);
});
