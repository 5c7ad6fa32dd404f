// `playmesh keep`
import { Command, Option } from 'commander';
import { PlaymeshError, show } from '../base/errors.js';
import { checkConnectOptions, socketUrlOf } from '../entry/connect-options.js';
import { openStore, type StoreOptions } from '../entry/store.js';
import { openPeer } from '../peer/peer.js';
import { nodeEnv } from '../platform/node/env.js';
import { exportsOf } from '../platform/node/user-module.js';
import { settle } from '../store/options.js';
import { readArchive, writeArchive } from './archive.js';
import { report, say } from './console.js';
import { parsePort } from './flags.js';
import { addEntries, entriesIn, openKeeperDisk } from './keep-folder.js';

/** The options that all peers of a store must share. */
const RULES = ['validate', 'copies', 'expect', 'quota', 'grouping'];
const RUNNING_FLAGS = ['hub', 'rules', 'udpPort'];

interface Flags {
  dataDir: string;
  hub?: string;
  rules?: string;
  udpPort?: number;
  export?: string;
  import?: string;
}

export function keepCommand(): Command {
  return new Command('keep')
    .description('hold a copy of everything in a store, for a world that is sometimes empty')
    .argument('<store>', "the store's name")
    .requiredOption('--data-dir <folder>', 'where the copies are kept')
    .option('--hub <url>', "the players' hub")
    .option('--rules <module>', `a module that exports any of the game's ${RULES.join(', ')}`)
    .option('--udp-port <port>', 'where Node peers reach the keeper; browsers use the next port', parsePort)
    .addOption(
      new Option('--export <file>', 'write all entries to a file, and exit').conflicts([...RUNNING_FLAGS, 'import']),
    )
    .addOption(
      new Option('--import <file>', "add an export's entries to a stopped keeper, and exit").conflicts(RUNNING_FLAGS),
    )
    .action(async (name: string, flags: Flags, command: Command) => {
      settle({ name });
      checkConnectOptions({ dataDir: flags.dataDir, udpPort: flags.udpPort });
      if (flags.export !== undefined) await exportTo(flags.export, name, flags);
      else if (flags.import !== undefined) await importFrom(flags.import, name, flags);
      else if (flags.hub !== undefined) await keep(flags.hub, name, flags);
      else command.error('error: give --hub to run the keeper, or else --export or --import.');
    });
}

async function exportTo(file: string, name: string, { dataDir }: Flags): Promise<void> {
  const entries = await entriesIn(dataDir, name);
  await writeArchive(file, name, entries);
  say(`Entries exported to ${file}: ${entries.length}.`);
}

async function importFrom(file: string, name: string, { dataDir }: Flags): Promise<void> {
  const entries = await readArchive(file, name);
  const taken = await addEntries(dataDir, name, entries);
  say(
    `Entries imported: ${taken}. Left out, since the keeper's are as new or another owner's: ${entries.length - taken}.`,
  );
}

async function keep(hub: string, name: string, flags: Flags): Promise<void> {
  const options = { ...(flags.rules === undefined ? {} : await rulesOf(flags.rules)), name, keeper: true };
  settle(options);
  const socketUrl = socketUrlOf(hub);
  const disk = openKeeperDisk(flags.dataDir, name);
  const peer = await openPeer({ ...nodeEnv(socketUrl, flags), openDisk: () => Promise.resolve(disk) }, {});
  peer.on('error', report);
  const store = await openStore(peer, options);
  store.on('fork', ({ key }) => say(`A split network had given ${show(key)} two histories, and one was dropped.`));
  store.on('liar', ({ peer, key }) => say(`The peer ${peer} served a forged copy of ${show(key)}.`));

  let isStopping = false;
  // It exits by itself, since the rules may have left timers running. A peer closes unasked when the hub shuts it out.
  peer.on('close', () => process.exit(isStopping ? 0 : 1));
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (isStopping) process.exit(0);
      isStopping = true;
      say('Handing over to the players. Another signal stops at once.');
      void peer.close();
    });
  }
  say(`Keeping ${show(name)} at ${hub}. Entries so far: ${store.held.overlay}.`);
}

async function rulesOf(path: string): Promise<Partial<StoreOptions>> {
  const rules = Object.entries(await exportsOf(path)).filter(([name]) => RULES.includes(name));
  if (rules.length > 0) return Object.fromEntries(rules);
  throw new PlaymeshError(
    'bad-option',
    `${path} exports none of ${RULES.join(', ')}. Export what the game gives openStore.`,
  );
}
