// What a hub has stored: across restarts, in backups, from the file to PostgreSQL, and from a newer release.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from 'playmesh';
import { databaseCommand } from '../../src/cli/database.js';
import { openDatabase } from '../../src/server/backend/database/storage.js';
import { temporaryFolder } from '../support/loopback.js';
import { describeWith, openHub, refused, usePostgres } from './support.js';

const files = { 'a.bin': Uint8Array.from({ length: 50_000 }, (_, at) => (at * at) % 251) };

async function run(...args) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  onTestFinished(() => log.mockRestore());
  await databaseCommand().parseAsync([...args, ...(args.includes('--database-url') ? [] : ['--database-url', ''])], {
    from: 'user',
  });
  return log.mock.lastCall[0];
}

/** Fills a hub, and gives a check that another has it all. */
async function fill(lab) {
  const [own, outlaw] = [temporaryFolder(), temporaryFolder()];
  const ada = await lab.guest({ dataDir: own });
  await ada.accounts.signUp({ name: 'Äda', password: 'correct horse' });
  await ada.accounts.saveProgress({ data: [1.5, '\0😀'] });
  await ada.mods.publish({ name: 'maps', version: '1.0.0', files });
  await lab.admin.grant({ account: ada.id, goods: { coins: 999_999_999_999 }, key: 'a' });
  await lab.admin.issueKeys({ batch: 'a', count: 450 });
  lab.hub.revoke((await lab.guest({ dataDir: outlaw })).peer.player);
  await lab.admin.audit();
  const { adminToken } = lab.hub;
  const { hubKey } = ada.peer.hub.credentials.certificate;
  return async (copy) => {
    const again = await copy.guest();
    expect([copy.hub.adminToken, again.peer.hub.credentials.certificate.hubKey]).toEqual([adminToken, hubKey]);
    expect(await again.accounts.signIn({ name: 'äda', password: 'correct horse' })).toMatchObject({ id: ada.id });
    expect([(await again.accounts.progress()).data, (await again.wallet.get()).balances.coins]).toEqual([
      [1.5, '\0😀'],
      999_999_999_999,
    ]);
    expect(Buffer.compare((await again.mods.fetch({ maps: '1' }))[0].files.get('a.bin'), files['a.bin'])).toBe(0);
    expect(await copy.admin.batches()).toMatchObject([{ issued: 450 }]);
    expect(await copy.admin.grant({ account: ada.id, goods: { coins: 999_999_999_999 }, key: 'a' })).toMatchObject({
      repeated: true,
    });
    await refused(connect(copy.url, { dataDir: outlaw }), 'revoked');
  };
}

async function expectNewerRefused(place, snapshot) {
  await (await openHub(place)).hub.close();
  const database = await openDatabase(place, () => undefined);
  await database.transact((db) => db.updateTable('format').set({ version: 99 }).execute());
  await database.close();
  const before = snapshot();
  await refused(openHub(place), 'newer-format');
  expect(snapshot()).toEqual(before);
}

test('a backup of a running hub restores whole, and overwrites nothing', async () => {
  const [dataDir, other, file] = [temporaryFolder(), temporaryFolder(), join(temporaryFolder(), 'a backup')];
  const lab = await openHub({ dataDir });
  const expectWhole = await fill(lab);
  expect(await run('token', '--data-dir', dataDir)).toBe(lab.hub.adminToken);
  await run('backup', file, '--data-dir', dataDir);
  await refused(run('backup', file, '--data-dir', dataDir), 'bad-option');
  await refused(run('restore', file, '--data-dir', dataDir), 'not-empty');
  await run('restore', file, '--data-dir', other);
  await expectWhole(await openHub({ dataDir: other }));
});

test('what is no backup, or only part of one, is refused, and the folder can still be restored to', async () => {
  const [dataDir, target, folder] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  await (await openHub({ dataDir })).hub.close();
  await run('backup', join(folder, 'whole'), '--data-dir', dataDir);
  const whole = readFileSync(join(folder, 'whole'));
  for (const [name, bytes] of Object.entries({ empty: '', text: 'hello', half: whole.subarray(0, whole.length / 2) })) {
    writeFileSync(join(folder, name), bytes);
    await expect(run('restore', join(folder, name), '--data-dir', target), name).rejects.toMatchObject({
      code: expect.stringMatching(/^bad-(file|database)$/),
    });
  }
  await refused(run('backup', join(folder, 'none'), '--data-dir', join(folder, 'typo')), 'bad-data-folder');
  await run('restore', join(folder, 'whole'), '--data-dir', target);
});

test('a file from a newer release is refused untouched', async () => {
  const dataDir = temporaryFolder();
  await expectNewerRefused({ dataDir }, () => readFileSync(join(dataDir, 'hub.db')).toString('hex'));
});

describeWith(['initdb'], 'with PostgreSQL', () => {
  const database = usePostgres();

  test('the file moves to PostgreSQL, and a backup of that comes back to a file', async () => {
    const [dataDir, back, file, databaseUrl] = [
      temporaryFolder(),
      temporaryFolder(),
      join(temporaryFolder(), 'backup'),
      await database(),
    ];
    const lab = await openHub({ dataDir });
    const expectWhole = await fill(lab);
    await lab.hub.close();
    await run('move', '--data-dir', dataDir, '--database-url', databaseUrl);
    await refused(run('move', '--data-dir', dataDir, '--database-url', databaseUrl), 'not-empty');
    await expectWhole(await openHub({ databaseUrl }));
    await run('backup', file, '--database-url', databaseUrl);
    await run('restore', file, '--data-dir', back);
    await expectWhole(await openHub({ dataDir: back }));
  });

  test('a database from a newer release is refused, and one that is not there is named without its password', async () => {
    const databaseUrl = await database();
    await expectNewerRefused({ databaseUrl }, () => undefined);
    const { code, message } = await openHub({ databaseUrl: `${databaseUrl}_typo` }).catch((error) => error);
    expect([code, message.includes('_typo'), message.includes('not-for-logs')]).toEqual(['bad-database', true, false]);
  });
});
