// Whether peers behind real NATs connect, by which path, and how soon.
import { type Actor, labObstacle, NatLab, type Runtime } from '../test/support/nat-lab.js';
import type { Nat } from '../test/support/nat-network.js';
import { type Carrier, carrierOf, type Side, startStreams } from '../test/support/nat-paths.js';
import type { Figure, Report, Setting } from './support/report.js';

const FIRST_MESSAGE_MS = 1000;
const BEST_PATH_MS = 5000;
/** Longer than the target, so that a better path that comes late is seen to be late. */
const WATCH_MS = 7000;
const BEST_FIRST: readonly Carrier[] = ['direct', 'turn', 'hub-relay'];

const PAIRS: Record<string, readonly [Runtime, Runtime]> = {
  'browser to browser': ['chromium', 'firefox'],
  'browser to Node': ['chromium', 'node'],
  'Node to Node': ['node', 'node'],
};
const NETWORKS: Record<string, readonly [Nat, Nat]> = {
  'two ordinary NATs': ['ordinary', 'ordinary'],
  'one symmetric NAT': ['symmetric', 'ordinary'],
  'two symmetric NATs': ['symmetric', 'symmetric'],
  'UDP blocked': ['udp-blocked', 'udp-blocked'],
};

interface Outcome {
  readonly path: Carrier | undefined;
  readonly firstMessageMs: number;
  readonly pathMs: number;
  /** Whether `links()` names the same path at both ends, and no message was out of place. */
  readonly isSound: boolean;
}

function worstAllowed(runtimes: readonly Runtime[], [nat]: readonly Nat[]): Carrier {
  if (nat === 'ordinary') return 'direct';
  return nat === 'symmetric' && runtimes.some((runtime) => runtime !== 'node') ? 'turn' : 'hub-relay';
}

async function measure(lab: NatLab, sides: readonly Side[]): Promise<Outcome> {
  await startStreams(sides);
  let path: Carrier | undefined;
  let pathAtMs = Infinity;
  for (const endMs = Date.now() + WATCH_MS; path !== 'direct' && Date.now() < endMs;) {
    const carrier = await carrierOf(lab, sides);
    if (carrier !== undefined && carrier !== path) [path, pathAtMs] = [carrier, Date.now()];
  }
  const traffic = await Promise.all(sides.map(({ actor }) => actor.call('traffic')));
  const links = await Promise.all(sides.map(({ actor }) => actor.call('links')));
  await Promise.all(sides.map(({ actor }) => actor.call('leave')));

  const sentAtMs = traffic.map(({ firstSentAtMs }) => firstSentAtMs!);
  const delays = traffic.map(({ firstReceivedAtMs = Infinity }, index) => firstReceivedAtMs - sentAtMs[1 - index]!);
  return {
    path,
    firstMessageMs: Math.max(...delays),
    pathMs: pathAtMs - Math.min(...sentAtMs),
    isSound: links.every(([link]) => link?.path === path) && traffic.every(({ misplaced }) => misplaced === 0),
  };
}

export async function nat({ progress }: Setting): Promise<Report> {
  const obstacle = labObstacle();
  if (obstacle !== undefined) throw new Error(`It cannot run here: ${obstacle}.`);
  const total = Object.keys(PAIRS).length * Object.keys(NETWORKS).length;
  const outcomes: Outcome[] = [];
  const notes: string[] = [];
  let connected = 0;

  const lab = await NatLab.open();
  // Namespaces outlive their process.
  const interrupt = (): void => void lab.close().finally(() => process.exit(130));
  process.once('SIGINT', interrupt);
  try {
    const homes = [lab.internet.addHome(), lab.internet.addHome()];
    for (const [pair, runtimes] of Object.entries(PAIRS)) {
      const actors: Actor[] = await Promise.all(homes.map((home, index) => lab.start(runtimes[index]!, home)));
      const sides = homes.map((home, index) => ({ home, actor: actors[index]! }));
      for (const [network, nats] of Object.entries(NETWORKS)) {
        progress(`${pair}, ${network}`, outcomes.length, total);
        homes.forEach((home, index) => home.setNat(nats[index]!));
        const outcome = await measure(lab, sides);
        const { path, firstMessageMs, pathMs, isSound } = outcome;
        const allowed = BEST_FIRST.slice(0, 1 + BEST_FIRST.indexOf(worstAllowed(runtimes, nats)));
        const passed = isSound && path !== undefined && allowed.includes(path);
        outcomes.push(outcome);
        if (passed) connected++;
        const verdict = passed
          ? ''
          : isSound
            ? ' FAILED.'
            : ' FAILED: links() disagrees, or a message was out of place.';
        notes.push(
          `${pair}, ${network}: first message in ${firstMessageMs} ms, ${path ?? 'no path'} by ${pathMs} ms.${verdict}`,
        );
      }
      await Promise.all(actors.map((actor) => actor.stop()));
    }
  } finally {
    process.off('SIGINT', interrupt);
    await lab.close();
  }

  const slowest = (key: 'firstMessageMs' | 'pathMs'): number => Math.max(...outcomes.map((outcome) => outcome[key]));
  const figures: Figure[] = [
    { name: 'cases that connect by a path that is good enough', value: connected, unit: `of ${total}`, atLeast: total },
    { name: 'the slowest first message', value: slowest('firstMessageMs'), unit: 'ms', atMost: FIRST_MESSAGE_MS },
    { name: 'the slowest move to the best path', value: slowest('pathMs'), unit: 'ms', atMost: BEST_PATH_MS },
  ];
  return { figures, notes };
}
