// Hubs as their operators run them: compiled, and each in a process of its own.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inRepository } from '../../scripts/repository.js';
import { type Daemon, spawnHub } from '../../test/support/servers.js';

export const ADMIN_TOKEN = 'the-token-of-a-benchmark';

export class Workshop {
  readonly #cleanUps: (() => unknown)[] = [];
  #command: string | undefined;

  /** Whatever was started in it is stopped afterwards, last first. */
  static async run<Result>(work: (workshop: Workshop) => Promise<Result>): Promise<Result> {
    const workshop = new Workshop();
    try {
      return await work(workshop);
    } finally {
      for (const cleanUp of workshop.#cleanUps.reverse()) await cleanUp();
    }
  }

  keep<Thing extends { stop(): unknown } | { close(): unknown }>(thing: Thing): Thing {
    this.#cleanUps.push(() => ('stop' in thing ? thing.stop() : thing.close()));
    return thing;
  }

  folder(parent = tmpdir()): string {
    const folder = mkdtempSync(join(parent, 'playmesh-bench-'));
    this.#cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  async hub(args: string[] = [], env: Record<string, string> = {}): Promise<Daemon & { url: string }> {
    return this.keep(await spawnHub(args, { ADMIN_TOKEN, ...env }, (this.#command ??= this.#compile())));
  }

  /** Below node_modules, so that it finds its dependencies. */
  #compile(): string {
    mkdirSync(inRepository('node_modules/.cache'), { recursive: true });
    const root = this.folder(inRepository('node_modules/.cache'));
    const tsc = inRepository('node_modules/typescript-native/bin/tsc');
    const flags = ['--noCheck', '--declaration', 'false', '--declarationMap', 'false', '--outDir', join(root, 'dist')];
    execFileSync(process.execPath, [tsc, '--project', inRepository('tsconfig.build.json'), ...flags], {
      stdio: 'inherit',
    });
    copyFileSync(inRepository('package.json'), join(root, 'package.json'));
    return join(root, 'dist/cli/main.js');
  }
}

export async function metricOf(url: string, name: string): Promise<number> {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(text)?.[1]);
}

/** Resolves to how long it took, or to Infinity. */
export async function msUntil(isTrue: () => boolean | Promise<boolean>, limitMs = 30_000): Promise<number> {
  const startMs = performance.now();
  while (!(await isTrue())) {
    if (performance.now() - startMs > limitMs) return Infinity;
    await sleep(20);
  }
  return performance.now() - startMs;
}

/** Does `count` jobs, `lanes` at a time. */
export async function inLanes(count: number, lanes: number, job: (number: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < count) await job(next++);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}
