// `npm run bench -- [NAME...] [--json] [--data FOLDER] [--seeds N] [--peers N] [--objects N]`.
// It fails if a target is missed.
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { awareness } from './awareness.js';
import { chaos } from './chaos.js';
import { cluster } from './cluster.js';
import { congestion } from './congestion.js';
import { crowd } from './crowd.js';
import { delay } from './delay.js';
import { failover } from './failover.js';
import { hubLoad } from './hub-load.js';
import { inputBytes } from './input-bytes.js';
import { ladder } from './ladder.js';
import { latency } from './latency.js';
import { ledger } from './ledger.js';
import { loss } from './loss.js';
import { migration } from './migration.js';
import { models } from './models.js';
import { mods } from './mods.js';
import { nat } from './nat.js';
import { overhead } from './overhead.js';
import { pairing } from './pairing.js';
import { pithos } from './pithos.js';
import { plain } from './plain.js';
import { prediction } from './prediction.js';
import { queue } from './queue.js';
import { reckoning } from './reckoning.js';
import { recovery } from './recovery.js';
import { ring } from './ring.js';
import { rollback } from './rollback.js';
import { roomLoad } from './room-load.js';
import { shooting } from './shooting.js';
import { size } from './size.js';
import { snapshot } from './snapshot.js';
import { type Benchmark, format, meetsTarget, type Setting } from './support/report.js';
import { views } from './views.js';
import { storeChurn } from './store-churn.js';
import { storeGroups } from './store-groups.js';
import { storeHistory } from './store-history.js';
import { storeLatency } from './store-latency.js';
import { storeLiars } from './store-liars.js';
import { storeModels } from './store-models.js';
import { throughput } from './throughput.js';
import { worldScale } from './world-scale.js';

// The timed ones come first, before other work has shaped the compiler's view of the engine. `plain` leads, because
// the swarm's schema has the keys of its entities, and an engine that has seen both boxes every entity's numbers.
const BENCHMARKS: Record<string, Benchmark> = {
  plain,
  rollback,
  views,
  queue,
  throughput,
  'room-load': roomLoad,
  'hub-load': hubLoad,
  ladder,
  cluster,
  ledger,
  mods,
  size,
  'input-bytes': inputBytes,
  loss,
  delay,
  models,
  recovery,
  congestion,
  prediction,
  reckoning,
  overhead,
  failover,
  snapshot,
  shooting,
  migration,
  awareness,
  'world-scale': worldScale,
  crowd,
  latency,
  pairing,
  ring,
  chaos,
  nat,
  'store-latency': storeLatency,
  'store-churn': storeChurn,
  'store-liars': storeLiars,
  'store-models': storeModels,
  'store-groups': storeGroups,
  'store-history': storeHistory,
  pithos,
};

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

const LOG_EVERY_MS = 30_000;
let loggedAtMs = 0;

/** A terminal has one line rewritten, and a log gets a new one now and then. */
function showProgress(text: string): void {
  if (process.stderr.isTTY) return void process.stderr.write(`\r\x1b[K${text}`);
  if (text === '' || performance.now() - loggedAtMs < LOG_EVERY_MS) return;
  loggedAtMs = performance.now();
  console.error(text);
}

const program = new Command('npm run bench --')
  .addArgument(new Argument('[names...]', 'default: all').choices(Object.keys(BENCHMARKS)))
  .option('--json', 'print one JSON document')
  .addOption(new Option('--data <folder>', 'the public data; without it, generated data is used').env('PLAYMESH_DATA'))
  .option('--seeds <count>', 'fewer seeds, for a quick look', parseCount)
  .option('--peers <count>', 'a smaller crowd, for a quick look', parseCount)
  .option('--objects <count>', 'for store-churn (default: 20 for each peer)', parseCount)
  .parse();
const { json, data, ...sizes } = program.opts<Omit<Setting, 'progress'> & { json?: true }>();

const results = [];
for (const name of program.args.length > 0 ? program.args : Object.keys(BENCHMARKS)) {
  const setting: Setting = {
    // npm runs scripts in the package's root, and says where it was called.
    data: data ? resolve(process.env.INIT_CWD ?? '', data) : undefined,
    ...sizes,
    progress: (what, done, total) => showProgress(`${name}: ${what}, ${done} of ${total}`),
  };
  const report = await Promise.resolve(setting)
    .then(BENCHMARKS[name])
    .catch((error: unknown) => program.error(`${name}: ${error instanceof Error ? error.message : String(error)}`));
  showProgress('');
  if (!json) console.log(format(name, report));
  const figures = report.figures.map((figure) => ({ ...figure, met: meetsTarget(figure) }));
  results.push({ name, met: figures.every(({ met }) => met !== false), figures, notes: report.notes });
}
if (json) console.log(JSON.stringify({ node: process.version, cpu: cpus()[0]?.model, benchmarks: results }, null, 2));
if (!results.every(({ met }) => met)) process.exitCode = 1;
