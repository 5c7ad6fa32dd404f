// Messages, requests, transfers and the shared clock between real Node peers.
import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openMessages, openRequests, openTransfers, sharedClock } from 'playmesh';
import { expect, test } from 'vitest';
import { temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { numbered, numberOf, record } from '../support/messages.js';

test('all of them work side by side over real sockets', async () => {
  const { url } = await testHub();
  const [a, b] = [await testPeer(url), await testPeer(url)];
  const file = join(temporaryFolder(), 'map');
  writeFileSync(file, numbered(7, 2_500_000));
  const chat = record(openMessages(b, 'chat'), 'message');
  let number;
  openRequests(b, 'double').handle(({ data }) => 2 * data);
  openTransfers(b, 'map').handle(async ({ bytes }) => (number = numberOf(await bytes())));

  const [reply, clock, truth] = await Promise.all([
    openRequests(a, 'double').request(b.id, 21),
    sharedClock(a, b.id),
    sharedClock(b, b.id),
    openMessages(a, 'chat').send(b.id, { text: 'hello' }),
    openTransfers(a, 'map').send(b.id, createReadStream(file)),
  ]);
  expect([reply, number, chat]).toEqual([42, 7, [{ from: a.id, data: { text: 'hello' } }]]);
  const unwanted = createReadStream(file);
  openTransfers(b, 'spam').handle(() => undefined);
  await expect(openTransfers(a, 'spam').send(b.id, unwanted)).rejects.toMatchObject({ code: 'declined' });
  expect(unwanted.destroyed).toBe(true);
  await until(() => expect(Math.abs(clock.nowMs - truth.nowMs)).toBeLessThan(5));
});

test('a file that cannot be opened fails its transfer, and not the process', async () => {
  const { url } = await testHub();
  const [a, b] = [await testPeer(url), await testPeer(url)];
  const missing = createReadStream(join(temporaryFolder(), 'missing'));
  openTransfers(b, 'map').handle(({ bytes }) => bytes().catch(() => undefined));
  const sent = openTransfers(a, 'map').send(b.id, missing);
  await expect(sent).rejects.toMatchObject({ code: 'source-threw', cause: { code: 'ENOENT' } });
});
