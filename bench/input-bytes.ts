// What a player sends in a match, on recorded play.
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { sum } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';
import { type Row, type TraceSet, traceSets } from './support/traces.js';

const TARGET_BYTES: Record<string, number> = { platformer: 10, fighting: 17 };

interface Cost {
  readonly bytes: number;
  readonly packets: number;
  readonly ticks: number;
}

/** The first player plays `trace` once, against `other`. The count starts before the peer connects. */
function play(set: TraceSet, trace: readonly Row[], other: readonly Row[], seed: number): Promise<Cost> {
  const game = defineGame({
    name: set.name,
    maxPlayers: 2,
    input: set.input,
    state: { ticks: t.u32 },
    step: (state) => state.ticks++,
  });
  return simulate({ seed, network: { rttMs: 100 } }, async (sim) => {
    const peers = [await sim.connect(), await sim.connect()] as const;
    const [match, opponent] = await Promise.all([
      joinMatch(peers[0], game, { code: 'BYTES', input: (tick) => trace[tick] ?? {} }),
      joinMatch(peers[1], game, { code: 'BYTES', input: (tick) => other[tick % other.length]! }),
    ]);
    let arrived = 0;
    opponent.on('confirmed', ({ tick, inputs }) => {
      if (JSON.stringify(inputs[match.seat]) === JSON.stringify(trace[tick])) arrived++;
    });
    while (opponent.confirmedTicks < trace.length) await sim.sleep(50);
    if (arrived !== trace.length)
      throw new Error(`Only ${arrived} of ${trace.length} inputs arrived as they were recorded.`);
    const { bytesSent, packetsSent } = sim.traffic(peers[0]);
    return { bytes: bytesSent, packets: packetsSent, ticks: match.ticks };
  });
}

export async function inputBytes({ data, progress }: Setting): Promise<Report> {
  const sets = traceSets(data);
  const figures: Figure[] = [];
  for (const set of sets) {
    const costs: Cost[] = [];
    for (const [index, trace] of set.traces.entries()) {
      progress(set.name, index, set.traces.length);
      costs.push(await play(set, trace, set.traces[(index + 1) % set.traces.length]!, index));
    }
    const perTick = (count: 'bytes' | 'packets'): number =>
      sum(costs.map((cost) => cost[count])) / sum(costs.map(({ ticks }) => ticks));
    figures.push(
      { name: `${set.name}: sent`, value: perTick('bytes'), unit: 'bytes a tick', atMost: TARGET_BYTES[set.name]! },
      {
        name: `${set.name}: the dearest trace`,
        value: Math.max(...costs.map(({ bytes, ticks }) => bytes / ticks)),
        unit: 'bytes a tick',
      },
      { name: `${set.name}: packets`, value: perTick('packets'), unit: 'a tick', atLeast: 1 },
    );
  }
  const method = 'Two players at 100 ms. Headers, acks, hashes, signalling and traffic to the hub are all counted.';
  return { figures, notes: [method, ...sets.map(({ credit }) => credit)] };
}
