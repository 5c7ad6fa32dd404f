// How many small messages a second go from one Node process to another, against bare node-datachannel.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { startHub } from 'playmesh/hub';
import { quantile } from './support/measure.js';
import type { Report, Setting } from './support/report.js';
import type { Outcome, Task } from './support/throughput-end.js';

/** The rival is given whichever of these limits on `bufferedAmount` suits it best. */
const RIVAL_BUFFERS_BYTES = [16 * 1024, 256 * 1024, 4 * 1024 * 1024];
const DEADLINE_MS = 60_000;

async function messagesPerSecond(task: Omit<Task, 'role'>): Promise<number> {
  const script = new URL('support/throughput-end.ts', import.meta.url);
  const ends = (['sender', 'receiver'] as const).map((role) =>
    fork(script, [JSON.stringify({ ...task, role })], { timeout: DEADLINE_MS, killSignal: 'SIGKILL' }),
  );
  const exits = ends.map((end) => once(end, 'exit'));
  try {
    return await new Promise((resolve, reject) => {
      void Promise.race(exits).finally(() => reject(new Error('One of the two processes failed or took too long.')));
      ends.forEach((end, index) =>
        end.on('message', (message: Partial<Outcome>) => {
          if (message.perSecond === undefined) ends[1 - index]!.send(message);
          else resolve(message.perSecond);
        }),
      );
    });
  } finally {
    for (const end of ends) end.kill('SIGKILL');
    await Promise.all(exits);
  }
}

export async function throughput({ seeds: rounds = 3, progress }: Setting): Promise<Report> {
  const hub = await startHub({ port: 0 });
  const tasks = [{ hub: hub.url }, ...RIVAL_BUFFERS_BYTES.map((bufferBytes) => ({ bufferBytes }))];
  const rates = tasks.map((): number[] => []);
  try {
    for (let round = 0; round < rounds; round++) {
      progress('rounds', round, rounds);
      for (const [index, task] of tasks.entries()) rates[index]!.push(await messagesPerSecond(task));
    }
  } finally {
    await hub.close();
  }
  const [ours, ...rivals] = rates.map((each) => quantile(each, 0.5));
  const rival = Math.max(...rivals);
  return {
    figures: [
      { name: 'playmesh', value: Math.round(ours!), unit: 'messages a second' },
      { name: 'node-datachannel', value: Math.round(rival), unit: 'messages a second' },
      { name: 'ratio', value: ours! / rival, unit: 'times', atLeast: 4 },
    ],
    notes: [
      `Ordered, encrypted messages of 100 bytes between two processes on this machine, each checked on arrival. The median of ${rounds} ` +
        'rounds of 3 s after a warm-up. The rival has the best of three limits on its buffer.',
    ],
  };
}
