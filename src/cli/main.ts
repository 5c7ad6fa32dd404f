#!/usr/bin/env node
// The `playmesh` command.
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { PlaymeshError } from '../base/errors.js';
import { databaseCommand } from './database.js';
import { doctorCommand } from './doctor.js';
import { hubCommand } from './hub.js';
import { keepCommand } from './keep.js';
import { newCommand } from './new.js';
import { replayCommand } from './replay.js';
import { serveCommand } from './serve.js';
import { simCommand } from './sim/command.js';
import { trainCommand } from './train.js';
import { printable } from './untrusted.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
const program = new Command('playmesh')
  .description('Tools for playmesh games.')
  .version(version)
  .addCommand(newCommand())
  .addCommand(simCommand())
  .addCommand(hubCommand())
  .addCommand(databaseCommand())
  .addCommand(serveCommand())
  .addCommand(keepCommand())
  .addCommand(doctorCommand())
  .addCommand(replayCommand())
  .addCommand(trainCommand());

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
