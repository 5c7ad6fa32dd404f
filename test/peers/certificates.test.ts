// Certificates: who is refused and why, renewal, revocation, and new keys.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { fromHex, toHex } from '../../src/base/hex.js';
import { certifiedBytes } from '../../src/wire/certificate.js';
import { temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { collect, numbered, record } from '../support/messages.js';
import { linkUp, withPair } from '../support/peer-pair.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const LONG = { timeLimitMs: 30 * DAY_MS };

afterEach(() => vi.useRealTimers());

async function reaches(sim, from, to) {
  const name = `at ${sim.nowMs}`;
  const numbers = collect(to, name);
  from.channel(name).send(to.id, numbered(1));
  await sim.sleep(3000);
  return numbers.length === 1;
}

const FLAWS = [
  ['forged', (sim, { credentials }) => void (credentials.certificate.expiresAtMs += DAY_MS)],
  ['forged', (sim, { credentials }) => void (credentials.certificate.player = '55'.repeat(32))],
  [
    'foreign',
    async (sim, { credentials }, { crypto }) => {
      const key = await crypto.ed25519.keyOf(new Uint8Array(32));
      const claims = { ...credentials.certificate, hubKey: toHex(key.publicKey) };
      credentials.certificate = { ...claims, signature: toHex(await key.sign(certifiedBytes(claims))) };
    },
  ],
  [
    'borrowed',
    async (sim, hub) => void (hub.credentials.certificate = (await sim.connect()).hub.credentials.certificate),
  ],
  [
    'expired',
    async (sim, { credentials }) => {
      const { certificate } = credentials;
      await sim.sleep(DAY_MS + 1000);
      credentials.certificate = certificate;
    },
  ],
];

describe('a certificate is refused with the reason', () => {
  test.each(FLAWS)('when a caller shows one that is %s', (reason, spoil) =>
    withPair({ ...LONG, realCrypto: true }, async (sim, a, b) => {
      await spoil(sim, a.hub, a.env);
      const [errors, refusals, lost] = [record(a, 'error'), record(b, 'refused'), record(a.channel('data'), 'lost')];
      a.channel('data').send(b.id, numbered(1));
      await sim.sleep(500);
      expect([refusals, lost, b.links()]).toEqual([[{ peer: a.id, reason }], [{ to: b.id }], []]);
      expect(errors).toMatchObject([{ code: 'certificate-refused', message: expect.stringContaining(reason) }]);
    }),
  );

  test.each(FLAWS.slice(0, -1))('when the callee shows one that is %s', (reason, spoil) =>
    withPair({}, async (sim, a, b) => {
      await spoil(sim, b.hub, b.env);
      const refusals = record(a, 'refused');
      expect([await reaches(sim, a, b), refusals, a.links()]).toEqual([false, [{ peer: b.id, reason }], []]);
    }),
  );

  test('when it is revoked, though its bearer is out of reach of the hub and has not heard', () =>
    withPair({}, async (sim, a, b) => {
      const common = await sim.connect();
      await Promise.all([linkUp(sim, a, common), linkUp(sim, b, common)]);
      a.hub.close();
      b.hub.judge.revoke(fromHex(a.player));
      const [errors, refusals] = [record(a, 'error'), record(b, 'refused')];
      expect(await reaches(sim, a, b)).toBe(false);
      await sim.sleep(15_000);
      expect(refusals[0]).toEqual({ peer: a.id, reason: 'revoked' });
      expect(errors).toMatchObject([{ code: 'certificate-refused', message: expect.stringContaining('revoked') }]);
    }));
});

describe('expiry', () => {
  test('is kept off by renewal, and links name the certified player', () =>
    withPair(LONG, async (sim, a, b) => {
      await sim.sleep(25 * HOUR_MS);
      expect(await reaches(sim, a, b)).toBe(true);
      expect([a.links()[0].player, b.links()[0].player]).toEqual([b.player, a.player]);
    }));

  test.each([
    [7, true],
    [9, false],
  ])('has a grace period while the hub is down: after %i days, a new link is made: %s', (days, isMade) =>
    withPair(LONG, async (sim, a, b) => {
      const common = await sim.connect();
      await Promise.all([linkUp(sim, a, common), linkUp(sim, b, common)]);
      sim.stopHub();
      await sim.sleep(100);
      for (const peer of [a, b, common]) sim.suspend(peer, days * DAY_MS);
      await sim.sleep(days * DAY_MS + 3000);
      expect([await reaches(sim, a, common), await reaches(sim, a, b)]).toEqual([true, isMade]);
    }),
  );

  test("does not go by the device's date, which may be off or jump", () =>
    withPair({}, async (sim, a, b) => {
      for (const date of ['1999-01-01', '2099-01-01']) {
        vi.setSystemTime(date);
        expect(await reaches(sim, await sim.connect(), a)).toBe(true);
        expect(await reaches(sim, a, b)).toBe(true);
      }
    }));
});

describe('revoking', () => {
  test.each(['id', 'player'])('a peer by its %s closes it, and ends the links to it', (kind) =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const [errors, closes, refusals] = [record(a, 'error'), record(a, 'close'), record(b, 'refused')];
      // A cheat would not close by itself.
      sim.suspend(a, 1000);
      sim.hub.revoke(a[kind]);
      await sim.sleep(100);
      expect([refusals, b.links()]).toEqual([[{ peer: a.id, reason: 'revoked' }], []]);
      await sim.sleep(5000);
      expect([errors, closes]).toMatchObject([[{ code: 'revoked' }], [undefined]]);
      await expect(sim.connect({ as: a })).rejects.toMatchObject({ code: 'revoked' });
    }),
  );

  test('in the middle of a handshake leaves the caller without a link', () =>
    withPair({}, async (sim, a, b) => {
      const [numbers, refusals] = [collect(b), record(b, 'refused')];
      a.channel('data').send(b.id, numbered(1));
      // The call has been answered, and nothing sealed has come yet.
      await sim.sleep(75);
      b.hub.judge.revoke(fromHex(a.player));
      await sim.sleep(1000);
      expect([numbers, b.links(), refusals]).toEqual([[], [], [{ peer: a.id, reason: 'revoked' }]]);
    }));

  test('outlasts a restart, until the line is taken out of the file', async () => {
    const [dataDir, playerDir] = [temporaryFolder(), temporaryFolder()];
    const hub = await testHub({ dataDir });
    const peer = await testPeer(hub.url, { dataDir: playerDir });
    const errors = record(peer, 'error');
    expect(() => hub.revoke('someone')).toThrow(/must be a peer's `id` or its `player`/);
    hub.revoke(peer.player);
    await until(() => expect(errors).toMatchObject([{ code: 'revoked' }]));
    await hub.close();
    const rejoin = async () => connect((await testHub({ dataDir })).url, { dataDir: playerDir });
    await expect(rejoin()).rejects.toMatchObject({ code: 'revoked' });

    const file = join(dataDir, 'revoked-1');
    writeFileSync(file, `${readFileSync(file, 'utf8')}oops\r\n`);
    const damaged = { code: 'bad-data-folder', message: expect.stringContaining('Line 2') };
    await expect(startHub({ port: 0, dataDir })).rejects.toMatchObject(damaged);
    writeFileSync(file, '');
    await (await rejoin()).close();
  });
});

describe('a new key', () => {
  test('disturbs nobody: links go on, old and new certificates meet, and ids are kept', () =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const lost = record(a.channel('greeting'), 'lost');
      await sim.hub.rotateKey();
      const c = await sim.connect();
      expect(c.hub.credentials.certificate.hubKey).not.toBe(a.hub.credentials.certificate.hubKey);
      expect([await reaches(sim, a, c), await reaches(sim, c, b), lost]).toEqual([true, true, []]);
      sim.stopHub();
      sim.startHub();
      expect((await sim.connect({ as: b })).id).toBe(b.id);
    }));

  test('after a leak makes all that the old one signed worthless, and those who are connected keep their ids', () =>
    withPair({}, async (sim, a, b) => {
      const absent = await sim.connect();
      await linkUp(sim, a, b);
      await absent.close();
      const { certificate } = b.hub.credentials;
      const refusals = record(a, 'refused');
      await sim.hub.rotateKey({ leaked: true });
      await sim.sleep(500);
      expect(refusals).toEqual([{ peer: b.id, reason: 'foreign' }]);
      expect(await a.hub.judge.flawOf(certificate, b.id, fromHex(certificate.linkKey))).toBe('foreign');
      expect(await reaches(sim, a, b)).toBe(true);
      expect((await sim.connect({ as: absent })).id).not.toBe(absent.id);
    }));
});
