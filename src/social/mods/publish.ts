// Publishing a mod: cutting it up, signing its manifest, and uploading the chunks that the hub lacks.
import { checkOption } from '../../base/check.js';
import { PlaymeshError, show } from '../../base/errors.js';
import type { Api } from '../api/index.js';
import type { ModVersion } from '../api/mods.js';
import { clientOf, isPassing } from '../client.js';
import type { SocialLine } from '../line.js';
import type { ModSource } from '../types.js';
import { chunksOf } from './chunker.js';
import { MAX_MOD_BYTES } from './limits.js';
import { checkPaths, hashOf, type Manifest, parcelsOf, readManifest, signManifest } from './manifest.js';

const MAX_TRIES = 8;

export async function publish(line: SocialLine, source: ModSource): Promise<ModVersion> {
  const files = filesOf(source).map(([path, bytes]) => ({ path, chunks: chunksOf(bytes) }));
  const contents = {
    name: source.name,
    version: source.version,
    dependencies: Object.entries(source.dependencies ?? {}).map(([name, range]) => ({ name, range })),
    files: files.map(({ path, chunks }) => ({
      path,
      chunks: chunks.map((chunk) => ({ hash: hashOf(chunk), bytes: chunk.length })),
    })),
  };
  const manifest = readManifest(await signManifest(contents, line.peer.key));
  const mods = clientOf<Api['mods']>('mods', (route, input) => patiently(line, () => line.call(route, input)));
  const { missing } = await mods.announce({ manifest: line.web.base64(manifest.signed) });
  const chunks = files.flatMap((file) => file.chunks);
  for (const numbers of parcelsOf(manifest, missing)) {
    await mods.upload({ id: manifest.id, chunks: numbers.map((number) => line.web.base64(chunks[number]!)) });
  }
  return versionOf(manifest);
}

export function versionOf({ id, name, version, publisher, bytes }: Manifest): ModVersion {
  return { id, name, version, publisher, bytes };
}

/** For requests that do no harm when repeated. */
export async function patiently<Result>(line: SocialLine, request: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (error) {
      if (!isPassing(error) || tries === MAX_TRIES) throw error;
      await line.sleep(100 * tries * tries);
    }
  }
}

/** In order of path, so that the same files give the same manifest. */
function filesOf(source: ModSource): [string, Uint8Array][] {
  checkOption.object('A mod', source, ['name', 'version', 'dependencies', 'files']);
  checkOption.text("A mod's name", source.name, 64);
  checkOption.text("A mod's version", source.version, 64);
  checkOption.object('dependencies', source.dependencies ?? {});
  for (const [name, range] of Object.entries(source.dependencies ?? {}))
    checkOption.text(`The range of ${show(name)}`, range, 64);
  checkOption.object("A mod's files", source.files);
  const files = (source.files instanceof Map ? [...source.files] : Object.entries(source.files)) as [
    string,
    Uint8Array,
  ][];
  for (const [path, bytes] of files) {
    checkOption.that(typeof path === 'string', 'A path', 'a string', path);
    checkOption.that(bytes instanceof Uint8Array, `The file ${show(path)}`, 'a Uint8Array', bytes);
  }
  checkPaths(files.map(([path]) => path));
  if (files.reduce((sum, [, bytes]) => sum + bytes.length, 0) > MAX_MOD_BYTES) {
    throw new PlaymeshError('too-large', `A mod has at most ${MAX_MOD_BYTES} bytes. Split it into several.`);
  }
  return files.sort(([a], [b]) => (a < b ? -1 : 1));
}
