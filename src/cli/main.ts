#!/usr/bin/env node
// The `playmesh` command.
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { PlaymeshError } from '../base/errors.js';
import { printable } from './untrusted.js';

const COMMANDS = new Map<string, () => Promise<Command>>([
  ['new', async () => (await import('./new.js')).newCommand()],
  ['sim', async () => (await import('./sim/command.js')).simCommand()],
  ['hub', async () => (await import('./hub.js')).hubCommand()],
  ['database', async () => (await import('./database.js')).databaseCommand()],
  ['serve', async () => (await import('./serve.js')).serveCommand()],
  ['keep', async () => (await import('./keep.js')).keepCommand()],
  ['doctor', async () => (await import('./doctor.js')).doctorCommand()],
  ['replay', async () => (await import('./replay.js')).replayCommand()],
  ['train', async () => (await import('./train.js')).trainCommand()],
]);

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
const program = new Command('playmesh').description('Tools for playmesh games.').version(version);
// Only the help and the spelling suggestions need them all, and the hub's alone takes half a second to load.
const named = COMMANDS.get(process.argv[2] ?? '');
for (const load of named ? [named] : COMMANDS.values()) program.addCommand(await load());

/** Whatever went wrong, and whoever wrote part of the message, it is one harmless line. */
function failInOneLine(command: Command): void {
  command.configureOutput({
    outputError: (text, write) => write(`${printable(text.trim().replace(/\s*\n\s*/g, ' '))}\n`),
  });
  command.commands.forEach(failInOneLine);
}

failInOneLine(program);
try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof PlaymeshError)) throw error;
  program.error(`error: ${error.message}`);
}
