// The hub as a server of a game's files.
import { once } from 'node:events';
import fs from 'node:fs';
import { request } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test, vi } from 'vitest';
import { temporaryFolder, testHub, until } from '../support/loopback.js';

const FILES = {
  'secret.txt': 'secret',
  'site-private/secret.txt': 'secret',
  'site/.env': 'secret',
  'site/.git/config': 'secret',
  'site/index.html': 'home',
  'site/main.js': '0123456789',
  'site/my game/index.html': 'game',
};

async function serve() {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(FILES)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), content);
  }
  const files = join(folder, 'site');
  const { url } = await testHub({ files });
  // Unlike fetch, this sends the path as it is written.
  const open = async (path, options?) =>
    (await once(request(url, { path, agent: false, ...options }).end(), 'response'))[0];
  async function get(path, options?) {
    const response = await open(path, options);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { files, open, get };
}

function spyOnReadStreams() {
  const spy = vi.spyOn(fs, 'createReadStream');
  syncBuiltinESMExports();
  return spy;
}

afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

test('serves files with their types, folders by their index, and changes at once', async () => {
  const { files, get } = await serve();
  expect(await get('/?code=ABCD')).toMatchObject({ status: 200, body: 'home' });
  expect(await get('/my%20game/')).toMatchObject({ status: 200, body: 'game' });
  expect(await get('/my%20game?a=1')).toMatchObject({ status: 301, headers: { location: './my%20game/?a=1' } });
  expect(await get('/main.js', { method: 'HEAD' })).toMatchObject({ headers: { 'content-type': 'text/javascript' } });
  expect(await get('/main.js', { method: 'POST' })).toMatchObject({ status: 405 });
  fs.writeFileSync(join(files, 'new.txt'), 'new');
  expect(await get('/new.txt')).toMatchObject({ body: 'new' });
});

test('serves nothing hidden or outside its folder, and survives odd paths', async () => {
  const { get } = await serve();
  const hidden = ['/.env', '/%2eenv', '/%252eenv', '/.git/config', '/my%20game/../.env', '//.env', '.env'];
  const outside = [
    '/../secret.txt',
    '/%2e%2e%2fsecret.txt',
    '/..\\secret.txt',
    '-private/secret.txt',
    '/../site-private/secret.txt',
  ];
  const odd = ['/%', '/%00', '/%ff', '*', '/main.js/below', `/${'a'.repeat(5000)}`, '/missing'];
  for (const path of [...hidden, ...outside, ...odd]) expect([400, 404], path).toContain((await get(path)).status);
  expect(await get('/')).toMatchObject({ body: 'home' });
});

test('answers a range with that range, or with the whole file', async () => {
  const { get } = await serve();
  const ranged = (range) => get('/main.js', { headers: { range } });
  expect(await ranged('bytes=2-4')).toMatchObject({ status: 206, body: '234' });
  expect(await ranged('bytes=7-')).toMatchObject({ status: 206, body: '789' });
  expect(await ranged('bytes=50-')).toMatchObject({ status: 416 });
  for (const range of ['bytes=5-2', 'bytes=-3', 'bytes=0-0', 'bytes=1-2,4-5', 'lines', `bytes=0-${'9'.repeat(30)}`]) {
    expect(await ranged(range), range).toMatchObject({ status: 200, body: '0123456789' });
  }
});

test('closes the file of a download that is broken off', async () => {
  const { files, open } = await serve();
  fs.writeFileSync(join(files, 'large'), '');
  fs.truncateSync(join(files, 'large'), 500_000_000);
  const streams = spyOnReadStreams();
  (await open('/large')).destroy();
  await until(() => expect(streams.mock.results[0].value.closed).toBe(true));
});

test('survives a file that cannot be read', async () => {
  const { files, get } = await serve();
  const { createReadStream } = fs;
  spyOnReadStreams().mockImplementationOnce(() => createReadStream(join(files, 'deleted')));
  await expect(get('/main.js')).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(await get('/')).toMatchObject({ body: 'home' });
});
