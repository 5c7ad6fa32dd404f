// What a room's snapshots cost, on the herd workload with everything in view.
import { hostRoom, joinRoom } from 'playmesh/room';
import { type Sim, simulate } from 'playmesh/sim';
import type { ScalarType } from '../src/game/scalars.js';
import { Client } from '../src/room/client/client.js';
import type { RoomPlay } from '../src/room/play.js';
import { unpack } from '../src/room/replication/layout.js';
import type { Replica } from '../src/room/replication/replica.js';
import { type HerdGame, herdGame } from '../test/support/herd.js';
import type { Figure, Report, Setting } from './support/report.js';

const COUNT = 1000;
const SEEDS = 3;
const WARM_UP_MS = 3000;
const SNAPSHOTS = 600;
const SNAPSHOT_MS = 50;
const COLUMNS = ['x', 'y', 'angle', 'health', 'animation'] as const;

interface Run {
  readonly bytesPerEntity: number;
  readonly behindMs: number;
  readonly wrong: number;
  readonly missing: number;
}

/** Keeps the host's values after each tick, rounded by the schema's own types and not by the room's code. */
function recorded(game: HerdGame, truths: Map<number, number[][]>): HerdGame {
  const { columns } = game.state.herd as unknown as { columns: Record<string, ScalarType> };
  return {
    ...game,
    step(state, inputs, context) {
      game.step(state, inputs, context);
      const round = (name: (typeof COLUMNS)[number]): number[] =>
        Array.from(state.herd[name], (value) => columns[name]!.fromCode(columns[name]!.toCode(value)));
      truths.set(context.tick + 1, COLUMNS.map(round));
      truths.delete(context.tick - 20);
    },
  };
}

function check(replica: Replica, snapshot: number, truth: number[][]): { wrong: number; missing: number } {
  const sheet = replica.sheets.findIndex(({ kind, field }) => kind === 'table' && field === 'herd');
  const { columns } = replica.sheets[sheet]!.layout;
  let [wrong, missing] = [0, 0];
  for (let id = 0; id < COUNT; id++) {
    const track = replica.tracks[sheet]!.get(id);
    const sample = track?.sampleAt(snapshot) ?? -1;
    if (!track || sample < 0 || track.snapshotOf(sample) !== snapshot) missing++;
    else if (columns.some((each, place) => unpack(each, track.words, track.offsetOf(sample)) !== truth[place]![id]))
      wrong++;
  }
  return { wrong, missing };
}

async function run(sim: Sim): Promise<Run> {
  const truths = new Map<number, number[][]>();
  const game = herdGame({ count: COUNT });
  const [server, player] = [await sim.connect(), await sim.connect()];
  const host = await hostRoom(server, recorded(game, truths), { code: 'HERD' });
  const room = await joinRoom(player, game, {
    code: 'HERD',
    input: () => ({}),
  });
  await sim.sleep(WARM_UP_MS);
  const { role } = room as unknown as RoomPlay;
  if (!(role instanceof Client)) throw new Error('The player is no client.');
  const { replica } = role.stay!;
  const { bytesSent } = sim.traffic(server);
  let [behindTicks, wrong, missing] = [0, 0, 0];
  for (let count = 0; count < SNAPSHOTS; count++) {
    await sim.sleep(SNAPSHOT_MS);
    behindTicks = Math.max(behindTicks, host.ticks + host.alpha - room.state.clock);
    const faults = check(replica, host.ticks - 6, truths.get(host.ticks - 6)!);
    wrong += faults.wrong;
    missing += faults.missing;
  }
  const bytesPerEntity = (sim.traffic(server).bytesSent - bytesSent) / SNAPSHOTS / COUNT;
  return { bytesPerEntity, behindMs: behindTicks * SNAPSHOT_MS, wrong, missing: (100 * missing) / SNAPSHOTS / COUNT };
}

export async function snapshot({ seeds = SEEDS, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  for (const loss of [0, 0.05]) {
    const runs: Run[] = [];
    for (let seed = 1; seed <= seeds; seed++) {
      progress(`${100 * loss}% loss`, seed, seeds);
      runs.push(await simulate({ seed, network: { rttMs: 100, loss } }, run));
    }
    const worst = (name: keyof Run): number => Math.max(...runs.map((each) => each[name]));
    const [at, isTarget] = [`${100 * loss}% loss`, loss === 0];
    figures.push(
      {
        name: `${at}: each entity`,
        value: worst('bytesPerEntity'),
        unit: 'bytes a snapshot',
        ...(isTarget && { atMost: 2.8 }),
      },
      {
        name: `${at}: the picture is behind by`,
        value: worst('behindMs'),
        unit: 'ms at most',
        ...(isTarget && { atMost: 250 }),
      },
      { name: `${at}: rows that decoded wrongly`, value: worst('wrong'), unit: 'rows', atMost: 0 },
      { name: `${at}: rows that did not arrive`, value: worst('missing'), unit: '%', ...(isTarget && { atMost: 0 }) },
    );
  }
  const method = `The worst of ${seeds} seeds, for ${SNAPSHOTS} snapshots at 100 ms. All that the host sends is counted.`;
  return { figures, notes: [method] };
}
