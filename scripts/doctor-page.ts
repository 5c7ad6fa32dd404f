// Builds the doctor's page as one file, with its script inside.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Rolldown } from 'vite';

const source = (name: string): string => fileURLToPath(new URL(`../src/entry/doctor-page/${name}`, import.meta.url));

export async function buildDoctorPage(file: string): Promise<void> {
  const { build } = await import('vite');
  const lib = { entry: source('main.ts'), formats: ['iife' as const], name: 'doctor' };
  const built = await build({ configFile: false, logLevel: 'error', build: { write: false, lib } });
  const { output } = (built as Rolldown.RolldownOutput[])[0]!;
  const page = readFileSync(source('page.html'), 'utf8').replace(
    '<!-- script -->',
    () => `<script>${output[0].code}</script>`,
  );
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, page);
}
