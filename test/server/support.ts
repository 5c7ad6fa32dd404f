// Servers in the simulator, and as processes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { serveRooms } from 'playmesh/server';
import { inRepository } from '../../scripts/repository.js';
import { PLAYMESH } from '../support/built.js';
import { record } from '../support/messages.js';
import { joinYard, yard } from '../support/rooms.js';

export function memoryStore(files = new Map()) {
  return {
    files,
    names: async () => [...files.keys()],
    read: async (name) => files.get(name),
    write: async (name, bytes) => void files.set(name, bytes),
    remove: async (name) => void files.delete(name),
  };
}

export async function simServer(sim, { game = yard(), ...options } = {}) {
  const peer = await sim.connect({ direct: 'udp' });
  const errors = record(peer, 'error');
  const server = await serveRooms(peer, game, options);
  return { peer, server, errors, opened: record(server, 'roomOpen'), closed: record(server, 'roomClose') };
}

export const enter = async (sim, options?) => joinYard(await sim.connect(), options);

export const codeOf = (promise) =>
  promise.then(
    () => 'no error',
    ({ code }) => code,
  );

const root = inRepository('.');
export const YARD = 'test/server/yard.ts';

/** Runs the command until its test ends. */
export function playmesh(...args) {
  const child = spawn(process.execPath, [...PLAYMESH, ...args], { cwd: root });
  const run = { child, output: '', exited: once(child, 'close').then(([code]) => code), says };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.output += text));
  onTestFinished(async () => void (child.kill('SIGKILL'), await run.exited));
  function says(pattern) {
    const look = () => pattern.exec(run.output) ?? Promise.reject(new Error(`No ${pattern} in: ${run.output}`));
    return vi.waitFor(look, { timeout: 30_000, interval: 10 });
  }
  return run;
}

export async function served(...args) {
  const run = playmesh('serve', YARD, ...args);
  return Object.assign(run, { url: (await run.says(/Serving .* at (\S+)\n/))[1] });
}
