// A store's entries as a file: a line of JSON that says what follows, and then one for each entry, signed as it was.
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { nodeEd25519 } from '../platform/node/crypto.js';
import { parseEntry, type Signed } from '../store/entry.js';
import { isWellSigned } from '../store/statements.js';

const FORMAT = 'playmesh store';
const VERSION = 1;

/** The file appears whole or not at all, so a failure spares an earlier one of that name. */
export async function writeArchive(file: string, store: string, entries: readonly Signed[]): Promise<void> {
  function* lines(): Iterable<string> {
    yield `${JSON.stringify({ format: FORMAT, version: VERSION, store, entries: entries.length })}\n`;
    for (const { key, bytes } of entries)
      yield `${JSON.stringify({ key, entry: Buffer.from(bytes).toString('base64') })}\n`;
  }
  const draft = `${file}.${process.pid}`;
  try {
    await writeFile(draft, lines(), { mode: 0o600, flush: true });
    await rename(draft, file);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw wrapThrown('bad-file', `${file} cannot be written`, cause);
  }
}

/** Resolves only if the whole file is sound. */
export async function readArchive(file: string, store: string): Promise<Signed[]> {
  const entries = new Map<string, Signed>();
  let count: number | undefined;
  for await (const [number, line] of linesOf(file)) {
    if (count === undefined) {
      count = countOf(fieldsOf(line), file, store);
      continue;
    }
    const damaged = (why: string): PlaymeshError =>
      new PlaymeshError('bad-file', `${file} is damaged: line ${number} ${why}. Use another copy.`);
    const { key, entry: text } = fieldsOf(line);
    const entry = typeof text === 'string' ? parseEntry(new Uint8Array(Buffer.from(text, 'base64'))) : undefined;
    if (!entry) throw damaged('holds no entry');
    // The name is only for people to read, and an editor may have composed its accents anew.
    if (entry.key.normalize() !== String(key).normalize())
      throw damaged(`names the key ${show(key)}, but its entry is for ${show(entry.key)}`);
    if (entries.has(entry.key)) throw damaged(`repeats the key ${show(entry.key)}`);
    if (!(await isWellSigned(nodeEd25519, store, entry))) throw damaged(`has a wrong signature for ${show(key)}`);
    entries.set(entry.key, entry);
  }
  if (entries.size === count) return [...entries.values()];
  const flaw =
    count === undefined ? 'is empty' : `is damaged: it should have ${count} entries, and has ${entries.size}`;
  throw new PlaymeshError('bad-file', `${file} ${flaw}. Use another copy.`);
}

function countOf({ format, version, store, entries }: Record<string, unknown>, file: string, wanted: string): number {
  if (format === FORMAT && typeof version === 'number' && version > VERSION) {
    throw new PlaymeshError('newer-format', `${file} was exported by a newer release of playmesh. Use that release.`);
  }
  if (format !== FORMAT || version !== VERSION || typeof entries !== 'number') {
    throw new PlaymeshError(
      'bad-file',
      `${file} does not begin as an export does. Give the file as --export wrote it, in UTF-8.`,
    );
  }
  if (store === wanted) return entries;
  throw new PlaymeshError(
    'bad-file',
    `${file} is signed for the store ${show(store)}, so it cannot go into ${show(wanted)}.`,
  );
}

/** Those that are not blank, with their numbers. */
async function* linesOf(file: string): AsyncIterable<[number, string]> {
  let handle;
  try {
    handle = await open(file);
    let number = 0;
    for await (const line of handle.readLines()) {
      number++;
      if (line.trim() !== '') yield [number, line.trim()];
    }
  } catch (cause) {
    throw wrapThrown('bad-file', `${file} cannot be read`, cause);
  } finally {
    await handle?.close();
  }
}

function fieldsOf(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line)) as Record<string, unknown>;
  } catch {
    return {};
  }
}
