// Running a hub: origins, limits, proofs of work, logs, draining, and life behind nginx.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { connect } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { simulate } from 'playmesh/sim';
import { openAdmin, openSocial } from 'playmesh/social';
import { HubCore } from '../../src/hub/hub.js';
import { DEFAULT_LIMITS } from '../../src/hub/limits.js';
import { checkerOf } from '../../src/identity/work.js';
import { rawClient, temporaryFolder, testPeer, until } from '../support/loopback.js';
import { findProgram, onFreePort, spawnHub, startDaemon } from '../support/servers.js';
import { describeWith, guestAt, openHub, refused } from './support.js';

const from = (address) => ({ headers: { 'x-forwarded-for': address } });

test("only the listed sites' pages and the hub's own may use it", async () => {
  const { url } = await openHub({ origins: ['https://game.example/'] });
  const answers = [];
  for (const origin of ['https://game.example', url, 'https://game.example.evil.test', 'null']) {
    const response = await fetch(`${url}/api/shop/list`, { method: 'OPTIONS', headers: { origin } });
    const socket = new WebSocket(`${url.replace('http', 'ws')}/playmesh`, { origin });
    answers.push([
      response.headers.has('access-control-allow-origin'),
      await once(socket, 'open').then(
        () => true,
        () => false,
      ),
    ]);
    socket.terminate();
  }
  expect(answers).toEqual([
    [true, true],
    [true, true],
    [false, false],
    [false, false],
  ]);
});

test("one address's or player's requests are limited, and nobody else's", async () => {
  const { url, guest } = await openHub({ limits: { requestsPerSecondPerAddress: 1, requestsPerSecondPerPlayer: 1 } });
  const statuses = await Promise.all(
    Array.from({ length: 40 }, async () => (await fetch(`${url}/healthz`, from('192.0.2.1'))).status),
  );
  expect(new Set(statuses)).toEqual(new Set([200, 429]));
  expect((await fetch(`${url}/healthz`, from('192.0.2.2'))).status).toBe(200);
  const [greedy, other] = [await guest(), await guest()];
  await refused(Promise.all(Array.from({ length: 40 }, () => greedy.accounts.me())), 'rate-limited');
  expect((await other.accounts.me()).id).toBe(other.id);
  expect(await (await fetch(`${url}/metrics`)).text()).toMatch(
    /playmesh_peers 2\n[^]*playmesh_request_seconds_count\{route="\/api\/accounts\/me",status="429"\}/,
  );
});

test('a socket that floods is cut, and its address waits for the next', async () => {
  const { hub } = await openHub({ limits: { messagesPerSecondPerAddress: 100 } });
  const flooder = await rawClient(hub, from('192.0.2.1').headers);
  await flooder.hello();
  for (let count = 0; count < 5000; count++) flooder.send({ type: 'pong', token: 0 });
  await flooder.closed;
  await expect(rawClient(hub, from('192.0.2.1').headers)).rejects.toThrow('429');
  await (await rawClient(hub, from('192.0.2.2').headers)).hello();
});

test('peers connect and drop 1,000 times against 10 slots: the count returns to zero, and a newcomer gets in', () =>
  simulate({ seed: 1, network: { rttMs: 20 } }, async (sim) => {
    sim.stopHub();
    sim.hub = new HubCore(sim.hubEnv, { ...DEFAULT_LIMITS, peers: 10, newIdsPerSecondWithoutWork: 1000 });
    for (let round = 0; round < 100; round++) {
      const peers = await Promise.all(Array.from({ length: 10 }, () => sim.connect()));
      await refused(sim.connect(), 'hub-full');
      for (const [at, peer] of peers.entries()) void peer.channel('a').send(peers[(at + 1) % 10].id, Uint8Array.of(1));
      await sim.sleep(30);
      for (const [at, peer] of peers.entries()) void (at % 2 ? sim.crash(peer) : peer.close());
      await sim.sleep(30_000);
    }
    expect(sim.hub.stats.peers).toBe(0);
    await sim.connect();
  }));

test('an address and a player each have so many peers, and share a relay budget', async () => {
  const { hub } = await openHub({
    limits: { peersPerAddress: 2, peersPerPlayer: 2, relayBytesPerSecondPerAddress: 1000 },
  });
  const enter = async (address, playerNumber) => {
    const client = await rawClient(hub, from(address).headers);
    if (playerNumber) await client.sayHello(undefined, { playerNumber });
    await until(() => expect(client.messages.at(-1)?.type).toMatch(/welcome|dismissed/));
    return { ...client, id: client.messages.at(-1).certificate?.id };
  };
  const [first, second] = [await enter('192.0.2.1', 1), await enter('192.0.2.1', 1)];
  expect([(await enter('192.0.2.1')).id, (await enter('192.0.2.2', 1)).id]).toEqual([undefined, undefined]);
  for (let count = 0; count < 200; count++)
    first.send({ type: 'relay', peer: second.id, envelope: new Uint8Array(1000) });
  await until(() => expect(hub.stats.dropped.overLimit).toBeGreaterThan(100));
  first.socket.close();
  await until(() => expect(hub.stats.peers).toBe(1));
  expect((await enter('192.0.2.1', 1)).id).toBeDefined();
});

test('under a flood a new id costs work, which a peer does by itself, and a wrong answer gets none', async () => {
  const { hub } = await openHub({ limits: { newIdsPerSecondWithoutWork: 0 } });
  const idler = await rawClient(hub, from('192.0.2.1').headers);
  await idler.sayHello();
  const holds = checkerOf(idler.messages[0].nonce, (await idler.next('work')).bits);
  idler.send({ type: 'worked', answer: [0, 1, 2].find((answer) => !holds(answer)) });
  expect(await idler.next('dismissed')).toMatchObject({ reason: 'unproven' });
  await simulate({ seed: 1, network: { rttMs: 20 } }, async (sim) => {
    sim.stopHub();
    sim.hub = new HubCore(sim.hubEnv, { ...DEFAULT_LIMITS, newIdsPerSecondWithoutWork: 0 });
    await sim.connect();
    expect(sim.hub.stats.peers).toBe(1);
    await refused(openSocial(await sim.connect()), 'no-backend');
  });
});

test.each([
  [{ redisUrl: 'redis://:hush@127.0.0.1:1' }, 'must share PostgreSQL'],
  [{ adminToken: 'hush' }, 'adminToken'],
  [{ shop: [{ sku: 'hat', name: 'Hat', price: { coins: 0.5 } }] }, 'shop.0.price.coins'],
  [{ trustProxy: ['10.0.0.0/33'] }, 'trustProxy.0'],
  [{ games: ['no such file.js'] }, 'no such file.js'],
])('the option %j is refused by name, and no secret is repeated', async (options, words) => {
  const { message } = await startHub({ port: 0, databaseUrl: '', ...options }).catch((error) => error);
  expect([message.includes(words), message.includes('hush')]).toEqual([true, false]);
});

test('the command logs JSON without secrets or text, and on SIGTERM says that it drains and then ends', async () => {
  const [folder, ADMIN_TOKEN] = [temporaryFolder(), 'the-admins-own-token'];
  const config = join(folder, 'my config.mjs');
  writeFileSync(config, "export default { shop: [{ sku: 'hat', name: 'Hat' }], log: 'silent' };");
  // It must still be draining when a test that was held up comes to ask.
  const hub = await spawnHub(
    ['--data-dir', join(folder, 'data'), '--log', 'debug', '--config', config, '--drain', '5.5'],
    { ADMIN_TOKEN },
  );
  onTestFinished(() => hub.stop());
  const ada = await guestAt(hub.url);
  await ada.accounts.signUp({ name: 'Forger","level":"fatal', password: 'hush hush hush' });
  const [key] = await openAdmin(hub.url, ADMIN_TOKEN).issueKeys({ batch: 'a', count: 1 });
  expect(await ada.shop.list()).toMatchObject([{ sku: 'hat' }]);
  expect((await fetch(`${hub.url}/readyz?token=hush`)).status).toBe(200);

  await Promise.all(Array.from({ length: 9 }, () => testPeer(hub.url)));
  const ended = hub.stop('SIGTERM');
  await until(async () => expect(await (await fetch(`${hub.url}/readyz`)).json()).toEqual({ status: 'draining' }));
  await refused(connect(hub.url), 'hub-unreachable');
  await ended;
  expect(hub.child.exitCode).toBe(0);
  const lines = hub
    .output()
    .trim()
    .split('\n')
    .filter((line) => !line.startsWith('The hub is at'));
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(
    expect.arrayContaining(['listening', 'request', 'draining', 'closed']),
  );
  expect(hub.output()).not.toMatch(new RegExp(`hush|Forger|${ADMIN_TOKEN}|${key}|eyJ`));
});

describeWith(['nginx'], 'behind nginx', () => {
  test('under a path prefix and with a short idle timeout, pages, routes and idle peers keep working', async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'index.html'), 'the game');
    const { hub } = await openHub({ files: folder });
    const url = await onFreePort(async (port) => {
      const temporaries = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
        (name) => `${name}_temp_path ${name};`,
      );
      writeFileSync(
        join(folder, 'nginx.conf'),
        `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
        http { access_log off; ${temporaries.join(' ')} server { listen 127.0.0.1:${port}; location /games/one/ {
          proxy_pass ${hub.url}/; proxy_http_version 1.1; proxy_read_timeout 7s;
          proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
          proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; } } }`,
      );
      const nginx = await startDaemon(
        findProgram('nginx'),
        ['-e', 'stderr', '-p', folder, '-c', 'nginx.conf'],
        /getrlimit/,
      );
      onTestFinished(() => nginx.stop());
      return `http://127.0.0.1:${port}/games/one`;
    });
    const ada = await guestAt(url);
    expect(await (await fetch(`${url}/`)).text()).toBe('the game');
    expect([(await fetch(`${url}/openapi.json`)).status, (await fetch(`${url}/metrics`)).status]).toEqual([200, 401]);
    await sleep(7500);
    await openAdmin(url, hub.adminToken).grant({ account: ada.id, goods: { coins: 1 }, key: 'a' });
    await until(() => expect(ada.saw('wallet')).toHaveLength(1));
    expect(ada.saw('reconnect')).toEqual([]);
  });
});
