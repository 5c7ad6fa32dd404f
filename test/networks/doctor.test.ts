// The doctor, as a command and as a page, against real hubs, NATs and coturn.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import fc from 'fast-check';
import { diagnose } from 'playmesh/doctor';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { inRepository } from '../../scripts/repository.js';
import { buildHubPages } from '../../scripts/hub-pages.js';
import { examine } from '../../src/doctor/examine.js';
import { connect } from '../../src/entry/node.js';
import { nodeProbes } from '../../src/platform/node/probes.js';
import { readTurnAnswer } from '../../src/platform/node/turn-messages.js';
import { encode } from '../../src/wire/codec.js';
import { FromHub } from '../../src/wire/hub-protocol.js';
import { PLAYMESH } from '../support/built.js';
import { testHub } from '../support/loopback.js';
import { TURN_ADDRESS } from '../support/nat-network.js';
import { describeBehindNats } from '../support/nat-suite.js';

const root = inRepository('.');
const codesOf = ({ findings }) => findings.map(({ code }) => code).join(' ');

function doctor(prefix, ...args) {
  const [command, ...words] = [...prefix, process.execPath, ...PLAYMESH, 'doctor', ...args];
  return new Promise((done) => {
    execFile(command, words, { cwd: root }, (error, stdout, stderr) =>
      done({ exitCode: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test('the command says in words that no hub answers, and that an address is none', async () => {
  const hub = await testHub();
  await hub.close();
  expect(await Promise.all([doctor([], hub.url), doctor([], 'example')])).toMatchObject([
    { exitCode: 1, stdout: expect.stringMatching(/broken +No hub answers.*\n +Check the address/) },
    { exitCode: 1, stderr: expect.stringContaining("The hub's address must be a URL") },
  ]);
});

test('a hub of another version is told from no hub', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  server.on('connection', (socket) => socket.send(encode(FromHub, { type: 'wrongVersion', version: 99 })));
  await once(server, 'listening');
  const { findings, hub } = await diagnose(`http://user:secret@127.0.0.1:${server.address().port}`);
  expect(findings[0]).toMatchObject({ code: 'hub-version', advice: expect.stringContaining('version 99') });
  expect(hub).not.toContain('secret');
});

test('what is merely missing is a warning', async () => {
  const { url } = await testHub({ stun: false });
  const diagnosis = await examine(url, {}, connect, { ...nodeProbes, webRtc: () => 'missing' });
  expect([codesOf(diagnosis), diagnosis.healthy]).toEqual(['hub-ok webrtc-missing stun-none turn-none', true]);
});

test('it can be aborted', async () => {
  const { url } = await testHub();
  const aborter = new AbortController();
  const stun = (urls, signal) => (aborter.abort(), nodeProbes.stun(urls, signal));
  const examining = examine(url, { signal: aborter.signal }, connect, { ...nodeProbes, stun });
  await expect(examining).rejects.toMatchObject({ code: 'aborted' });
});

test("no bytes from a TURN server make the doctor's reader throw", () => {
  const head = Buffer.from(`011300002112a442${'00'.repeat(12)}`, 'hex');
  const isSound = (rest) => (readTurnAnswer(Buffer.concat([head, rest]))?.errorCode ?? 1) > 0;
  const attributes = fc.oneof(fc.uint8Array(), fc.uint8Array({ max: 9, size: 'medium' }));
  fc.assert(fc.property(attributes, isSound), { seed: 1, numRuns: 2000 });
});

describeBehindNats('the doctor', (suite) => {
  const hubs = {};
  const homes = {};

  beforeAll(async () => {
    const { files, lab } = suite;
    await buildHubPages(join(files, 'playmesh'));
    const turns = {
      good: {},
      plain: undefined,
      mistyped: { secret: 'wrong' },
      walled: { urls: [`turn:${TURN_ADDRESS}`, `turn:${TURN_ADDRESS}:3999`] },
    };
    await Promise.all(
      Object.entries(turns).map(
        async ([name, turn], index) => (hubs[name] = await lab.addHub(8081 + index, { files, turn })),
      ),
    );
    const [command, ...prefix] = lab.internet.prefix;
    const input = `table ip wall { chain input { type filter hook input priority filter; udp dport ${new URL(hubs.walled).port} drop; }; }`;
    execFileSync(command, [...prefix, 'nft', '-f', '-'], { input });
    for (const nat of ['ordinary', 'symmetric', 'udp-blocked']) homes[nat] = lab.internet.addHome(nat);
  });

  test.each([
    ['ordinary', 'good', 0, 'udp-ok stun-ok nat-ok turn-ok turn-ok'],
    ['ordinary', 'plain', 0, 'udp-ok stun-ok nat-unknown turn-none'],
    ['symmetric', 'mistyped', 1, 'udp-ok stun-ok nat-symmetric turn-refused turn-refused'],
    ['ordinary', 'walled', 1, 'udp-ok stun-closed nat-unknown turn-ok turn-unreachable'],
    ['udp-blocked', 'good', 1, 'udp-blocked turn-unreachable turn-ok'],
  ])(
    'from a home that is %s to a hub that is %s, the command and the page agree',
    async (nat, hub, exitCode, codes) => {
      const [home, url] = [homes[nat], hubs[hub]];
      const page = await suite.page(home);
      const [result] = await Promise.all([doctor(home.prefix, url, '--json'), page.goto(`${url}/playmesh/doctor`)]);
      const diagnosis = JSON.parse(result.stdout);
      expect([codesOf(diagnosis), result.exitCode]).toEqual([`hub-ok webrtc-ok ${codes}`, exitCode]);

      await page.getByText('Copy the report').click();
      const report = await page.getByLabel('The report').inputValue();
      const shown = await page.getByRole('listitem').allTextContents();
      expect(shown.slice(1)).toEqual(
        diagnosis.findings.slice(1).map(({ status, summary, advice = '' }) => status + summary + advice),
      );
      expect(report).toContain(diagnosis.findings.at(-1).summary);
      expect(report + result.stdout).not.toContain(home.outerAddress);
    },
  );
});
