// `playmesh hub`
import { Command, InvalidArgumentError, Option } from 'commander';
import type { HubOptions } from '../hub/types.js';
import { DEFAULT_PORT, startHub } from '../platform/node/hub-server.js';

export function hubCommand(): Command {
  return new Command('hub')
    .description('introduce players to each other, relay for those who cannot connect, and serve a game')
    .addOption(
      new Option('-p, --port <port>', '0 picks a free one').env('PORT').default(DEFAULT_PORT).argParser(parsePort),
    )
    .option('--host <address>', '0.0.0.0 lets other machines connect', '127.0.0.1')
    .option('--files <folder>', "serve a game's files from this folder")
    .option('--data-dir <folder>', 'keep the key here, so that peers keep their ids across restarts')
    .action(async (options: HubOptions) => {
      const hub = await startHub(options);
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void hub.close());
      console.log(`The hub is at ${hub.url}`);
    });
}

function parsePort(text: string): number {
  if (/^\s*\d+\s*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}
