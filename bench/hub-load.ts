// One hub with ten thousand peers: its memory, how fast it introduces beside a bare `ws` server, and how it bears a flood.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { toHex } from '../src/base/hex.js';
import type { Certificate } from '../src/wire/certificate.js';
import { encode } from '../src/wire/codec.js';
import { FromHub, ToHub } from '../src/wire/hub-protocol.js';
import { startDaemon } from '../test/support/servers.js';
import { BareClient } from './support/bare-client.js';
import { inLanes, metricOf, Workshop } from './support/hubs.js';
import { quantile } from './support/measure.js';
import type { Report, Setting } from './support/report.js';

/** What two browsers send each other in turn: a handshake, an offer and an answer, and a candidate each. */
const ENVELOPES = [280, 290, 560, 540, 190, 190].map((bytes) => new Uint8Array(bytes));
const AT_ONCE = 64;
const ROUNDS = 5;
/** Long enough for three rounds of pings. */
const IDLE_MS = 16_000;
const PACED = { perSecond: 200, seconds: 15 };

const beside = (name: string): string => fileURLToPath(new URL(`support/${name}`, import.meta.url));
const addressOf = (number: number): string => `127.1.${number >> 7}.${1 + (number & 127)}`;

function introduce(pair: readonly BareClient[]): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('An introduction was lost.')), 30_000);
    let step = 0;
    const next = (): void => {
      const envelope = ENVELOPES[step++];
      if (envelope)
        return pair[step % 2]!.send({ type: 'relay', peer: pair[1 - (step % 2)]!.certificate!.id, envelope });
      clearTimeout(timer);
      resolve();
    };
    for (const client of pair) client.onRelay = next;
    next();
  });
}

/** Introductions a second, by the clock and by the server's own processor time. */
async function ratesOf(url: string, pairs: readonly BareClient[][]): Promise<{ byClock: number; byProcessor: number }> {
  const cpuSeconds = (): Promise<number> => metricOf(url, 'process_cpu_seconds_total');
  const [before, startMs] = [await cpuSeconds(), performance.now()];
  await inLanes(pairs.length, AT_ONCE, (number) => introduce(pairs[number]!));
  return {
    byClock: (1000 * pairs.length) / (performance.now() - startMs),
    byProcessor: pairs.length / ((await cpuSeconds()) - before),
  };
}

async function slowestPercentMs(pairs: readonly BareClient[][]): Promise<number> {
  const times: Promise<number>[] = [];
  for (let number = 0; number < PACED.perSecond * PACED.seconds; number++) {
    const startMs = performance.now();
    times.push(introduce(pairs[number % pairs.length]!).then(() => performance.now() - startMs));
    await sleep(1000 / PACED.perSecond);
  }
  return quantile(await Promise.all(times), 0.99);
}

function bareArguments(certificate: Certificate): string {
  const [id, envelope] = ['5a'.repeat(16), new Uint8Array()];
  const rest = { dateMs: 0, trust: { keys: [], revoked: [] }, ice: { stunPort: 0, turn: undefined } };
  const welcome = toHex(encode(FromHub, { type: 'welcome', certificate: { ...certificate, id }, ...rest }));
  const [toHub] = encode(ToHub, { type: 'relay', peer: id, envelope });
  const [fromHub] = encode(FromHub, { type: 'relay', peer: id, envelope });
  return JSON.stringify({ welcome, idAt: welcome.indexOf(id) / 2, toHub, fromHub });
}

export function hubLoad({ peers: count = 10_000, progress }: Setting): Promise<Report> {
  return Workshop.run(async (workshop) => {
    const crowdAt = async (url: string, size: number, needsId: boolean): Promise<BareClient[][]> => {
      const clients = Array.from({ length: 2 * Math.ceil(size / 2) }, () => new BareClient());
      workshop.keep({ close: () => clients.forEach((client) => (client as Partial<BareClient>).socket?.terminate()) });
      await inLanes(clients.length, AT_ONCE, async (number) => {
        const client = clients[number]!;
        progress('connecting', number, count);
        // So many new ids at once would each cost a proof of work. So they are got on the hub's own machine.
        if (needsId) await client.connect(url, '127.0.0.1').then(() => client.socket.close());
        await client.connect(url, addressOf(number));
      });
      return Array.from({ length: clients.length / 2 }, (_, number) => clients.slice(2 * number, 2 * number + 2));
    };
    const { url } = await workshop.hub(['--data-dir', workshop.folder()]);
    const pairs = await crowdAt(url, count, true);
    await sleep(IDLE_MS);
    const [held, resident] = [
      await metricOf(url, 'playmesh_peers'),
      await metricOf(url, 'process_resident_memory_bytes'),
    ];

    const flooder = workshop.keep(
      await startDaemon(process.execPath, ['--import', 'tsx', beside('flooder.ts'), new URL(url).port], /Ready/),
    );
    progress('before the flood', 0, 2);
    await ratesOf(url, pairs);
    const quietMs = await slowestPercentMs(pairs);
    progress('during the flood', 1, 2);
    flooder.child.kill('SIGUSR2');
    const floodedMs = await slowestPercentMs(pairs);
    await flooder.stop('SIGTERM');

    const bare = workshop.keep(
      await startDaemon(
        process.execPath,
        [beside('bare-server.js'), bareArguments(pairs[0]![0]!.certificate!)],
        /At \S+\n/,
      ),
    );
    const bareUrl = /At (\S+)/.exec(bare.output())![1]!;
    // Half as many, which only helps it, since a process is often allowed no more than 20,000 sockets.
    const half = await crowdAt(bareUrl, count / 2, false);
    const barePairs = [...half, ...half];
    await ratesOf(bareUrl, barePairs);
    const rounds: Awaited<ReturnType<typeof ratesOf>>[][] = [];
    while (rounds.length < ROUNDS) {
      progress('introducing', rounds.length, ROUNDS);
      rounds.push([await ratesOf(url, pairs), await ratesOf(bareUrl, barePairs)]);
    }
    const median = (side: number, kind: 'byClock' | 'byProcessor'): number =>
      quantile(
        rounds.map((round) => round[side]![kind]),
        0.5,
      );
    return {
      figures: [
        { name: 'certified idle peers', value: held, unit: '', atLeast: count },
        { name: 'resident', value: resident / 1e6, unit: 'MB', atMost: 250 },
        { name: 'introductions', value: median(0, 'byClock'), unit: 'a second' },
        { name: 'introductions, bare server', value: median(1, 'byClock'), unit: 'a second' },
        {
          name: "share of the bare server's rate",
          value: median(0, 'byClock') / median(1, 'byClock'),
          unit: '',
          atLeast: 0.5,
        },
        {
          name: 'the same, by processor time',
          value: median(0, 'byProcessor') / median(1, 'byProcessor'),
          unit: '',
          atLeast: 0.5,
        },
        { name: '99th percentile of an introduction', value: quietMs, unit: 'ms' },
        { name: 'the same, during a flood', value: floodedMs, unit: 'ms' },
        { name: 'which is', value: floodedMs / quietMs, unit: 'times', atMost: 2 },
      ],
      notes: [`The flooder got out ${flooder.output().trim().split('\n').at(-1)!}.`],
    };
  });
}
