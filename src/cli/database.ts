// `playmesh database`: backing up, restoring and moving what a hub has stored, and reading the admin's token from it.
import { Command, Option } from 'commander';
import type { Place } from '../server/backend/database/storage.js';
import { say } from './console.js';

const tools = (): Promise<typeof import('../server/backend/database/backup.js')> =>
  import('../server/backend/database/backup.js');

export function databaseCommand(): Command {
  const database = new Command('database').description("back up, restore or move a hub's database and keys");
  const command = (usage: string, description: string): Command =>
    database
      .command(usage)
      .description(description)
      .option('--data-dir <folder>', "the hub's data folder")
      .addOption(
        new Option('--database-url <url>', 'PostgreSQL, which a hub prefers to its folder').env('DATABASE_URL'),
      );

  command('backup <file>', 'write all of it to a new file, also while hubs run').action(
    async (file: string, flags: Place, self: Command) => {
      const rows = await (await tools()).backUp(placeOf(flags, self), file);
      say(`Wrote ${rows} rows to ${file}. It holds the hub's keys, so keep it secret.`);
    },
  );
  command('restore <file>', 'fill an empty folder or database from a backup').action(
    async (file: string, flags: Place, self: Command) => {
      say(`Restored ${await (await tools()).restore(file, placeOf(flags, self))} rows.`);
    },
  );
  command('move', "copy a stopped hub's folder into an empty PostgreSQL database").action(
    async ({ dataDir, databaseUrl }: Place, self: Command) => {
      if (!dataDir || !databaseUrl) self.error('error: move needs --data-dir, and --database-url or DATABASE_URL.');
      say(
        `Copied ${await (await tools()).move({ dataDir }, { databaseUrl })} rows. The folder is as it was; start the hub with DATABASE_URL.`,
      );
    },
  );
  command('token', "print the admin's token").action(async (flags: Place, self: Command) => {
    say((await (await tools()).readAdminToken(placeOf(flags, self))) ?? self.error('error: no hub has run there yet.'));
  });
  return database;
}

function placeOf({ dataDir, databaseUrl }: Place, command: Command): Place {
  if (!dataDir && !databaseUrl) command.error('error: give --data-dir, or --database-url or DATABASE_URL.');
  return databaseUrl ? { databaseUrl } : { dataDir };
}
