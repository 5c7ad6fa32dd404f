// What 200 clients on real sockets cost their host, in time for each tick and in memory over ten minutes.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type Peer } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { hostRoom } from 'playmesh/room';
import { herdGame, type HerdGame } from '../test/support/herd.js';
import { liveBytes, mean, quantile, sum } from './support/measure.js';
import type { Report, Setting } from './support/report.js';
import type { Tally, Task } from './support/room-clients.js';

const HERD = { maxPlayers: 200, viewRadius: 720 };
const DECODING_CLIENTS = 10;
const PERIOD_MS = 50;
const MINUTES = 10;
const WARM_UP_MS = 15_000;
const ANSWER_WITHIN_MS = 120_000;
/** Memory is read between two spans. That takes a full collection, which is kept out of the ticks' times. */
const SPAN_MS = 10_000;
const MIB = 2 ** 20;

/** Packets are sealed in microtasks after the tick, and Node hands them to the socket after those. */
function timed(game: HerdGame, sent: (afterTickMs: number) => void): HerdGame {
  return {
    ...game,
    step(...parts) {
      queueMicrotask(() => {
        const tickOverMs = performance.now();
        process.nextTick(() => process.nextTick(() => sent(performance.now() - tickOverMs)));
      });
      game.step(...parts);
    },
  };
}

async function talliesOf(clients: ChildProcess, failed: Promise<never>): Promise<Tally[]> {
  const answer = once(clients, 'message', { signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
  const late = (): never => {
    throw new Error('The clients did not all join or answer in time. Is the machine busy?');
  };
  return ((await Promise.race([answer.catch(late), failed])) as [Tally[]])[0];
}

async function measure(peer: Peer, task: Task, { seeds: minutes = MINUTES, progress }: Setting): Promise<Report> {
  // Made beforehand, so that taking times is not what makes the memory grow.
  const ticksMs = new Float64Array((2 * minutes * 60_000) / PERIOD_MS);
  let [tickCount, isTiming, absences] = [0, false, 0];
  const game = timed(herdGame(HERD), (sendingMs) => {
    if (isTiming) ticksMs[tickCount++] = room.stats.tickMs + sendingMs;
  });
  const room = await hostRoom(peer, game, { code: task.code, standby: false });
  const clients = fork(new URL('support/room-clients.ts', import.meta.url), [JSON.stringify(task)]);
  const exit = once(clients, 'exit');
  const failed = exit.then(() => Promise.reject(new Error('A client failed.')));
  const tally = async (): Promise<{ clients: Tally[]; shots: number; ticks: number; atMs: number }> => {
    clients.send('tally');
    const each = await talliesOf(clients, failed);
    return { clients: each, shots: sum([...room.state.walkers.shots]), ticks: room.ticks, atMs: performance.now() };
  };
  try {
    await talliesOf(clients, failed);
    await sleep(WARM_UP_MS);
    room.on('away', () => absences++);
    const first = await tally();
    const cpuBefore = process.cpuUsage();
    const spans = (minutes * 60_000) / SPAN_MS;
    const [memory, busy] = [[liveBytes()], [] as number[]];
    for (let span = 0; span < spans; span++) {
      progress('spans', span, spans);
      const before = performance.eventLoopUtilization();
      isTiming = true;
      await Promise.race([sleep(SPAN_MS), failed]);
      isTiming = false;
      busy.push(performance.eventLoopUtilization(before).utilization);
      memory.push(liveBytes());
    }
    const last = await tally();
    const cpu = process.cpuUsage(cpuBefore);
    const gains = (key: Exclude<keyof Tally, 'rows'>): number[] =>
      last.clients.map((each, place) => each[key] - first.clients[place]![key]);
    const [ticks, seconds] = [last.ticks - first.ticks, (last.atMs - first.atMs) / 1000];
    const times = [...ticksMs.subarray(0, tickCount)];
    const third = Math.floor(memory.length / 3);
    const [early, late] = [memory.slice(0, third), memory.slice(-third)].map(mean) as [number, number];
    return {
      figures: [
        { name: 'tick, median', value: quantile(times, 0.5), unit: 'ms' },
        { name: 'tick, 99th percentile', value: quantile(times, 0.99), unit: 'ms', atMost: PERIOD_MS / 2 },
        { name: 'host busy, with all that it receives', value: 100 * mean(busy), unit: '%' },
        {
          name: 'processor time of the whole process',
          value: (cpu.user + cpu.system) / 1000 / ticks,
          unit: 'ms a tick',
        },
        { name: 'memory', value: late / MIB, unit: 'MiB' },
        { name: 'memory growth, last third over first', value: 100 * (late / early - 1), unit: '%', atMost: 5 },
        { name: 'ticks', value: ticks / seconds, unit: 'a second', atLeast: 990 / PERIOD_MS },
        {
          name: 'snapshots of the client that got fewest',
          value: (100 * Math.min(...gains('snapshots'))) / ticks,
          unit: '%',
          atLeast: 98,
        },
        { name: 'times that one was away', value: absences, unit: 'times', atMost: 0 },
        {
          name: 'shots that were played',
          value: (100 * (last.shots - first.shots)) / sum(gains('shots')),
          unit: '%',
          atLeast: 95,
          // An input that comes late leaves the one before it to be repeated.
          atMost: 110,
        },
        {
          name: 'entities in view',
          value: mean(last.clients.flatMap(({ rows }) => rows ?? [])),
          unit: 'a client',
          atLeast: 80,
        },
        { name: 'received', value: mean(gains('bytesReceived')) / seconds / 1024, unit: 'KiB/s a client' },
      ],
      notes: [
        `${minutes} min at 20 Hz, over UDP on loopback. A tick includes its snapshots, their sealing and their sending. ` +
          `Memory is the heap and buffers after a collection. The clients are in one other process. All walk, shoot every 10 s or so, and acknowledge snapshots, and ${DECODING_CLIENTS} decode and draw the rows too.`,
      ],
    };
  } finally {
    clients.kill('SIGKILL');
    await failed.catch(() => undefined);
  }
}

export async function roomLoad(setting: Setting): Promise<Report> {
  const hub = await startHub({ port: 0 });
  const peer = await connect(hub.url);
  try {
    return await measure(peer, { hub: hub.url, code: 'LOAD', herd: HERD, decodingCount: DECODING_CLIENTS }, setting);
  } finally {
    await peer.close();
    await hub.close();
  }
}
