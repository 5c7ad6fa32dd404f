// A folder that lasts for one run of the tests, so that the browsers' tests build the examples once between them.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'playmesh-builds-'));
  project.provide('builds', folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
