// Whether a shot at what is drawn hits, and whether prediction leaves a player who meets nothing alone.
import { hostRoom, joinRoom } from 'playmesh/room';
import { type LinkConditions, simulate } from 'playmesh/sim';
import { Random } from '../src/base/random.js';
import { herdGame } from '../test/support/herd.js';
import { sum } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const NETWORK = { rttMs: 150, jitterMs: 20 };
const SEEDS = 5;
const PLAY_MS = 30_000;
const COUNT = 1000;

/** One player walks about from the moment of joining, and may shoot at a random entity five times a second. */
function play(
  seed: number,
  tickRate: number,
  network: LinkConditions,
  shoots: boolean,
): Promise<Record<'shots' | 'hits' | 'corrections', number>> {
  return simulate({ seed, network }, async (sim) => {
    const game = herdGame({ count: COUNT, tickRate });
    const random = new Random().seed(seed);
    const host = await hostRoom(await sim.connect(), game, { code: 'HUNT' });
    let [shots, walk, isOver] = [0, { dx: 1, dy: 0 }, false];
    let herd: typeof host.state.herd | undefined = undefined;
    const room = await joinRoom(await sim.connect(), game, {
      code: 'HUNT',
      input() {
        if (random.next() < 4 / tickRate) walk = { dx: random.below(3) - 1, dy: random.below(3) - 1 };
        if (!herd || !shoots || isOver || random.next() >= 5 / tickRate) return walk;
        const target = random.below(COUNT);
        shots++;
        return { ...walk, fire: true, target, aimX: herd.x[target]!, aimY: herd.y[target]! };
      },
    });
    herd = room.state.herd;
    await sim.sleep(PLAY_MS);
    isOver = true;
    await sim.sleep(1000);
    return { shots, hits: host.state.walkers.hits[room.seat]!, corrections: room.stats.corrections };
  });
}

export async function shooting({ seeds = SEEDS, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  for (const tickRate of [20, 60]) {
    const [hunts, walks] = [[], []] as Awaited<ReturnType<typeof play>>[][];
    for (let seed = 1; seed <= seeds; seed++) {
      progress(`${tickRate} Hz`, seed, seeds);
      hunts!.push(await play(seed, tickRate, { ...NETWORK, loss: 0.01 }, true));
      walks!.push(await play(seed, tickRate, NETWORK, false));
    }
    const shots = sum(hunts!.map((hunt) => hunt.shots));
    figures.push(
      {
        name: `${tickRate} Hz: of ${shots} shots, hits`,
        value: (100 * sum(hunts!.map(({ hits }) => hits))) / shots,
        unit: '%',
        atLeast: 99,
      },
      {
        name: `${tickRate} Hz: corrections without loss`,
        value: sum(walks!.map(({ corrections }) => corrections)),
        unit: 'times',
        atMost: 0,
      },
    );
  }
  const method = `${seeds} seeds of 30 s from joining, at 150 ms with 20 ms of jitter. A shot that the host never got counts as a miss.`;
  return { figures, notes: [method] };
}
