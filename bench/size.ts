// What a page downloads: the least that a match needs, and each subpath whole. Minified, and gzipped at level 9.
import { builtinModules, createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Rolldown } from 'vite';
import type { Figure, Report } from './support/report.js';

const ENTRY = '\0entry';
const BROWSER_PACKAGES = /node_modules\/(@noble\/|idb\/)/;
const CORE = "export { connect, defineGame, t } from 'playmesh'; export { joinMatch } from 'playmesh/match';";
const { exports } = createRequire(import.meta.url)('../package.json') as {
  exports: Record<string, string | { browser?: string; default: string }>;
};

function sourceOf(name: string): string | undefined {
  const target = exports[name.replace(/^playmesh/, '.')];
  if (typeof target !== 'object') return undefined;
  return fileURLToPath(
    new URL(`../${(target.browser ?? target.default).replace('dist', 'src').replace(/js$/, 'ts')}`, import.meta.url),
  );
}

/** `bytes` is what loads at once. Chunks that only some browsers ask for are apart. */
async function bundle(code: string): Promise<{ bytes: number; laterBytes: number; strays: string[] }> {
  const { build } = await import('vite');
  const strays: string[] = [];
  const plugin = {
    name: 'entry',
    enforce: 'pre' as const,
    resolveId(id: string) {
      if (id.startsWith('node:') || builtinModules.includes(id)) strays.push(id);
      return id === ENTRY ? id : sourceOf(id);
    },
    load: (id: string) => (id === ENTRY ? code : undefined),
  };
  const options = {
    write: false,
    modulePreload: false,
    rolldownOptions: { input: ENTRY, preserveEntrySignatures: 'strict' as const },
  };
  const { output } = (await build({
    configFile: false,
    logLevel: 'error',
    plugins: [plugin],
    build: options,
  })) as Rolldown.RolldownOutput;
  const chunks = output.filter((each) => each.type === 'chunk');
  const entry = chunks.find(({ isEntry }) => isEntry)!;
  const isFirst = ({ fileName }: Rolldown.OutputChunk): boolean =>
    [entry.fileName, ...entry.imports].includes(fileName);
  const bytesOf = (some: Rolldown.OutputChunk[]): number =>
    some.reduce((sum, chunk) => sum + gzipSync(chunk.code, { level: 9 }).length, 0);
  strays.push(
    ...chunks
      .flatMap(({ moduleIds }) => moduleIds)
      .filter((id) => id.includes('node_modules') && !BROWSER_PACKAGES.test(id)),
  );
  return {
    bytes: bytesOf(chunks.filter(isFirst)),
    laterBytes: bytesOf(chunks.filter((chunk) => !isFirst(chunk))),
    strays,
  };
}

export async function size(): Promise<Report> {
  const core = await bundle(CORE);
  const figures: Figure[] = [
    { name: 'connect, defineGame, t and joinMatch', value: core.bytes / 1000, unit: 'KB', atMost: 40 },
    { name: 'and on demand, without WebCrypto', value: core.laterBytes / 1000, unit: 'KB' },
  ];
  const strays = new Set(core.strays);
  for (const name of Object.keys(exports)
    .map((path) => `playmesh${path.slice(1)}`)
    .filter(sourceOf)) {
    const whole = await bundle(`import * as all from '${name}'; export { all };`);
    figures.push({ name, value: whole.bytes / 1000, unit: 'KB' });
    for (const stray of whole.strays) strays.add(stray);
  }
  return {
    figures: [...figures, { name: 'server modules in any bundle', value: strays.size, unit: '', atMost: 0 }],
    notes: [...strays],
  };
}
