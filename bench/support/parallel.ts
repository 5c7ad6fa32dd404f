// Spreads the runs of a long campaign over the machine's cores. Virtual time does not care how busy they are.
import { fork } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';

export interface Job {
  /** The URL of a module, and the name of an asynchronous function that it exports. */
  readonly module: string;
  readonly name: string;
}

/** Calls the job once with each list of arguments. Arguments and results must survive a structured clone. */
export async function inParallel<Result>(
  job: Job,
  calls: readonly unknown[][],
  onDone: (count: number) => void,
): Promise<Result[]> {
  const results: Result[] = [];
  let started = 0;
  let done = 0;
  const work = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const worker = fork(fileURLToPath(new URL('parallel-worker.ts', import.meta.url)), { serialization: 'advanced' });
      let place = 0;
      const next = (): void => {
        if (started === calls.length) worker.disconnect();
        else worker.send({ ...job, args: calls[(place = started++)] });
      };
      worker.on('message', (result) => {
        results[place] = result as Result;
        onDone(++done);
        next();
      });
      worker.on('error', reject);
      worker.on('exit', (status) =>
        status === 0 ? resolve() : reject(new Error(`The run ${calls[place]!.join(', ')} crashed.`)),
      );
      next();
    });
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), calls.length) }, work));
  return results;
}
