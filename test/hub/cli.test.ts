// The flags of `playmesh hub` that change its data folder, or that need another flag.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hubCommand } from '../../src/cli/hub.js';
import { temporaryFolder } from '../support/loopback.js';

const run = (...args) =>
  hubCommand()
    .exitOverride()
    .configureOutput({ writeErr: () => undefined })
    .parseAsync(['--port', '0', ...args], { from: 'user' });

test('one wrong id revokes none of the others', async () => {
  const folder = temporaryFolder();
  await expect(run('--data-dir', folder, '--revoke', 'ab'.repeat(32), 'bob')).rejects.toThrow(/'bob' is invalid/);
  expect(readdirSync(folder)).toEqual([]);
});

test('a mistyped choice gets the nearest spelling, and one that is like none only the list', async () => {
  await expect(run('--log', 'Wran')).rejects.toThrow(/one of: silent, .*\(Did you mean warn\?\)$/);
  await expect(run('--log', 'loud')).rejects.toThrow(/info, debug\.$/);
});

test.each([
  ['--rotate-key leaked', '--rotate-key needs the --data-dir'],
  ['--turn-secret hush', '--turn-secret needs --turn'],
])('%s alone would do nothing, and is refused', (args, message) =>
  expect(run(...args.split(' '))).rejects.toThrow(message),
);
