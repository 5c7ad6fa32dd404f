// One process of `inParallel`. It ends when its parent disconnects.
import type { Job } from './parallel.js';

async function run({ module, name, args }: Job & { args: unknown[] }): Promise<void> {
  const exported = (await import(module)) as Record<string, (...args: unknown[]) => Promise<unknown>>;
  process.send!(await exported[name]!(...args));
}

process.on('message', (call: Parameters<typeof run>[0]) => void run(call));
