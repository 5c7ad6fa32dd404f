// The hub's keys and revocations in the database, for hubs that share one. Each works from a copy in memory.
import type { Shelf } from '../../../base/env.js';
import { batchesOf, type Database } from './database.js';
import type { Db } from './tables.js';

type Contents = Map<string, string>;

export class SharedShelf implements Shelf {
  /** Called when a change of this hub's has been stored. */
  stored: () => void = () => undefined;
  readonly #database: Database;
  readonly #report: (error: unknown) => void;
  readonly #unwritten: ((db: Db) => Promise<void>)[] = [];
  #contents: Contents = new Map();
  #changes = 0;
  #writing: Promise<void> = Promise.resolve();

  constructor(database: Database, report: (error: unknown) => void) {
    this.#database = database;
    this.#report = report;
  }

  get(name: string): string | undefined {
    return this.#contents.get(name);
  }

  /** Only the lines that differ are written, so two hubs that revoke at once do not undo each other. */
  set(name: string, value: string): void {
    const before = this.get(name);
    this.#contents.set(name, value);
    this.#changes++;
    this.#unwritten.push((db) => writeShelf(db, name, before, value));
    this.flush().catch(this.#report);
  }

  /** What cannot be written now stays, and is tried again by the next call. */
  flush(): Promise<void> {
    const write = async (): Promise<void> => {
      const writes = [...this.#unwritten];
      if (writes.length === 0) return;
      await this.#database.transact(async (db) => {
        for (const each of writes) await each(db);
      });
      this.#unwritten.splice(0, writes.length);
      this.stored();
    };
    return (this.#writing = this.#writing.then(write, write));
  }

  /** Resolves to whether another hub has changed anything. */
  async refresh(): Promise<boolean> {
    const changes = this.#changes;
    await this.flush();
    const contents = await this.#database.read(readShelf);
    if (changes !== this.#changes) return this.refresh();
    const names = new Set([...contents.keys(), ...this.#contents.keys()]);
    const differs = [...names].some((name) => (contents.get(name) ?? '') !== (this.get(name) ?? ''));
    this.#contents = contents;
    return differs;
  }
}

/** A line of a list begins with an id and a space. A value that is one word, such as a key, has the entry ''. */
function entriesOf(value = ''): Map<string, string> {
  const lines = value
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return new Map(lines.map((line) => [/^(\S+)\s/.exec(line)?.[1] ?? '', line]));
}

export async function readShelf(db: Db): Promise<Contents> {
  const dateOf = ({ line }: { line: string }): number => Number(line.split(/\s+/)[1] ?? 0);
  const rows = (await db.selectFrom('shelf').selectAll().orderBy('entry').execute()).sort(
    (a, b) => dateOf(a) - dateOf(b),
  );
  const contents: Contents = new Map();
  for (const { name, line } of rows) contents.set(name, contents.has(name) ? `${contents.get(name)!}\n${line}` : line);
  return contents;
}

export async function writeShelf(db: Db, name: string, before: string | undefined, after: string): Promise<void> {
  const [old, current] = [entriesOf(before), entriesOf(after)];
  for (const gone of batchesOf([...old.keys()].filter((entry) => !current.has(entry)))) {
    await db.deleteFrom('shelf').where('name', '=', name).where('entry', 'in', gone).execute();
  }
  for (const batch of batchesOf([...current].filter(([entry, line]) => old.get(entry) !== line))) {
    await db
      .insertInto('shelf')
      .values(batch.map(([entry, line]) => ({ name, entry, line })))
      .onConflict((conflict) =>
        conflict.columns(['name', 'entry']).doUpdateSet((eb) => ({ line: eb.ref('excluded.line') })),
      )
      .execute();
  }
}
