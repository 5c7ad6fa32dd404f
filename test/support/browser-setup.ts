// What lasts for one run of the browsers' tests: their network, the built examples, and a server for those that leave it alone.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createNetwork } from './browser-network.js';
import { serveExamples } from './browser-server.js';

export async function setup(project) {
  const directory = mkdtempSync(join(tmpdir(), 'playmesh-browsers-'));
  const { remove, ...network } = createNetwork();
  // Not in the teardown, which Vitest skips when it is interrupted.
  process.once('exit', () => (remove(), rmSync(directory, { recursive: true, force: true })));
  const build = join(directory, 'examples');
  const { link, lanLink, stop } = await serveExamples({ directory, network, build });
  process.prependOnceListener('exit', () => void stop('SIGKILL'));
  project.provide('shared', { network, build, link, lanLink });
  return () => stop('SIGKILL');
}
