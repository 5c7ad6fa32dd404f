import { expect, test } from 'vitest';
import { Vault } from './vault.js';

test('while the disk is full, only deletions of what it holds are kept for later', async () => {
  let outcome = 'written';
  let batch = new Map();
  const disk = { read: () => new Map(), write: (changes) => ((batch = changes), Promise.resolve(outcome)) };
  const vault = new Vault(disk as never, { report: () => undefined });
  const keep = (id) => (vault.setCopy('key', { id, bytes: new Uint8Array(80) } as never), vault.saved());
  await vault.load();
  await keep('first');
  const [first] = batch.keys();
  outcome = 'full';
  for (let version = 0; version < 100; version++) await keep(`version ${version}`);
  outcome = 'written';
  expect(await vault.saved()).toBe(true);
  expect([...batch.keys()]).toEqual([first, expect.stringContaining('version 99')]);

  // With nothing left to write, it still finds out that the disk works again.
  outcome = 'full';
  for (const entry of [{ id: 'brief', bytes: new Uint8Array(80) }, undefined]) {
    vault.setCopy('other', entry as never);
    await vault.saved();
  }
  outcome = 'written';
  expect([await vault.saved(), vault.isFailing]).toEqual([true, false]);
});
