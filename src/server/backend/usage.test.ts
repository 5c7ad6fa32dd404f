import { expect, test } from 'vitest';
import { openStorage } from './database/storage.js';
import { Usage } from './usage.js';

test('what is counted while the database is away is written once it is back', async () => {
  const { database } = await openStorage({}, () => undefined);
  let writesLeft = 1;
  const usage = new Usage({
    ...database,
    transact: (work) => (writesLeft-- > 0 ? database.transact(work) : Promise.reject(new Error('away'))),
  });
  for (let player = 0; player < 250; player++) usage.count(`player ${player}`, 'requests', 1);
  await expect(usage.flush()).rejects.toThrow('away');
  writesLeft = Infinity;
  await usage.flush();
  const rows = await database.read((db) => db.selectFrom('usage').select('requests').execute());
  await database.close();
  expect(rows).toEqual(Array(250).fill({ requests: 1 }));
});
