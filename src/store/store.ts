// A store as its users call it: the checks of what they pass, and the way from stored entries to theirs.
import { onAbort } from '../base/abort.js';
import { checkOption } from '../base/check.js';
import type { Disk } from '../base/disk.js';
import type { Cancel, Env } from '../base/env.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { memoryDisks } from '../base/memory-disk.js';
import type { Point } from '../game/types.js';
import { coreOf } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { copyOf } from '../wire/bytes.js';
import { Assembly } from './assembly.js';
import { closedError } from './client.js';
import { isLive, MAX_KEY_LENGTH, MAX_VALUE_BYTES, type Signed } from './entry.js';
import { MAX_LISTED } from './groups/protocol.js';
import type { Draft } from './notary.js';
import { checkedPoint, settle } from './options.js';
import type { Placement } from './placement.js';
import { Reporter } from './reporter.js';
import type { Entry, GroupInfo, PutOptions, Store, StoreEvents, StoreOptions } from './types.js';
import { Vault } from './vault.js';

const WRITE_OPTIONS = ['at', 'writers', 'lifetimeMs', 'encrypt'];
const LONGEST_LIFETIME_MS = 2 ** 44;
const MAX_WATCHES = 1024;

/** `openDisk` is for a peer whose host has no disks of its own. */
export async function openWith(
  placement: Placement,
  peer: Peer,
  options: StoreOptions,
  openDisk = (env: Env, name: string): Promise<Disk> => memoryDisks(env)(name),
): Promise<StoreCore> {
  const core = coreOf(peer);
  const settings = settle(options);
  const engagement = `store ${settings.name}`;
  core.assertOpen();
  if (core.engagements.has(engagement)) {
    throw new PlaymeshError('bad-option', `This peer has the store ${show(settings.name)} open already. Use that one.`);
  }
  core.engagements.add(engagement);
  const reporter = new Reporter(core);
  let vault: Vault | undefined;
  let store: StoreCore | undefined;
  let stopWaiting: Cancel | undefined;
  try {
    vault = new Vault(await (core.env.openDisk?.(settings.name) ?? openDisk(core.env, settings.name)), reporter);
    await vault.load();
    core.assertOpen();
    const assembly = new Assembly(core, settings, placement, vault, reporter);
    store = new StoreCore(assembly, () => core.engagements.delete(engagement));
    await new Promise((resolve, reject) => {
      stopWaiting = onAbort(options.signal, 'Opening the store', reject);
      if (!options.signal?.aborted) assembly.start().then(resolve, reject);
    });
    core.assertOpen();
    return store;
  } catch (error) {
    await (store ?? vault)?.close();
    core.engagements.delete(engagement);
    throw error;
  } finally {
    stopWaiting?.();
  }
}

export class StoreCore implements Store {
  readonly assembly: Assembly;
  readonly #ended: () => void;
  #watches = 0;
  #closed: Promise<void> | undefined;

  constructor(assembly: Assembly, ended: () => void) {
    const forget = assembly.parts.peer.beforeClose(() => this.close());
    this.assembly = assembly;
    this.#ended = () => (forget(), ended());
  }

  get group(): GroupInfo | undefined {
    const { roster } = this.assembly.membership;
    const members = roster?.members.map(({ id }) => id);
    return roster && { superPeer: members![0]!, members: members!, center: { ...roster.centre } };
  }

  get held(): Store['held'] {
    const { copies, records, bytes } = this.assembly.parts.vault;
    return { group: copies.size, overlay: records.size, bytes };
  }

  on<Name extends keyof StoreEvents>(name: Name, listener: (event: StoreEvents[Name]) => void): () => void {
    return this.assembly.parts.reporter.on(name, listener);
  }

  async put(key: string, value: Uint8Array, options: PutOptions = {}): Promise<Entry> {
    const { writer, parts } = this.assembly;
    const draft = { ...this.#draftOf(key, options, ['ack', ...WRITE_OPTIONS]), value: checkedValue(value) };
    const { ack = 'safe' } = options;
    checkOption.oneOf('ack', ack, ['fast', 'safe']);
    return parts.notary.reveal(await (ack === 'fast' ? writer.putFast(draft) : writer.put(draft)));
  }

  async get(key: string, options: { read?: 'fast' | 'parallel' | 'safe' } = {}): Promise<Entry | undefined> {
    const { reader, writer, client, parts } = this.assembly;
    this.#check(key);
    checkOption.object('The options of get', options, ['read']);
    const { read = 'safe' } = options;
    checkOption.oneOf('read', read, ['fast', 'parallel', 'safe']);
    if (read !== 'safe') return parts.notary.present(writer.unsettled(key) ?? (await reader[read](key)));
    // A safe read that follows this peer's own fast write must see it.
    if (writer.unsettled(key)) await writer.finished(key);
    return parts.notary.present(await client.read(key));
  }

  async update(
    key: string,
    change: (entry: Entry | undefined) => Uint8Array | undefined,
    options: Omit<PutOptions, 'ack'> = {},
  ): Promise<{ entry: Entry | undefined; written: boolean }> {
    const { notary } = this.assembly.parts;
    const draft = this.#draftOf(key, options, WRITE_OPTIONS);
    checkOption.callback('change', change);
    const { entry, written } = await this.assembly.writer.update(key, (current) => {
      const value = change(notary.present(current));
      return value === undefined ? undefined : { ...draft, value: checkedValue(value) };
    });
    return { entry: written ? notary.reveal(entry!) : notary.present(entry), written };
  }

  async delete(key: string): Promise<boolean> {
    const { writer, parts } = this.assembly;
    this.#check(key);
    const plan = (current?: Signed): Draft | undefined =>
      isLive(current, parts.notary.dateMs) ? { key, value: undefined } : undefined;
    return (await writer.update(key, plan)).written;
  }

  watch(key: string, listener: (entry: Entry | undefined) => void): () => void {
    const { notary, reporter } = this.assembly.parts;
    this.#check(key);
    checkOption.callback('A listener', listener);
    if (this.#watches >= MAX_WATCHES) {
      throw new PlaymeshError('too-many-watches', `A store has at most ${MAX_WATCHES} watches; end some first.`);
    }
    let isWanted = true;
    this.#watches++;
    void this.assembly.reader.watch(
      key,
      () => isWanted && !this.#closed,
      (entry) => {
        try {
          listener(entry && notary.reveal(entry));
        } catch (cause) {
          reporter.report(wrapThrown('listener-threw', `A watcher of ${show(key)} threw`, cause));
        }
      },
    );
    return () => {
      if (isWanted) this.#watches--;
      isWanted = false;
    };
  }

  async near(at: Point, radius: number, options: { limit?: number; prefix?: string } = {}): Promise<Entry[]> {
    const { listing, parts } = this.assembly;
    if (this.#closed) throw closedError();
    checkOption.number('radius', radius, 0, Infinity);
    checkOption.object('The options of near', options, ['limit', 'prefix']);
    const { limit = MAX_LISTED, prefix = '' } = options;
    checkOption.integer('limit', limit, 1, MAX_LISTED);
    if (prefix !== '') checkOption.text('prefix', prefix, MAX_KEY_LENGTH);
    const area = { at: checkedPoint('at', at), radius: Math.min(radius, Number.MAX_VALUE), limit, prefix };
    return (await listing.near(area)).map((entry) => parts.notary.reveal(entry));
  }

  move(to: Point): void {
    this.assembly.membership.at = checkedPoint('The position', to);
  }

  inspect(): ReturnType<Store['inspect']> {
    const { copies, records } = this.assembly.parts.vault;
    return {
      group: [...copies.keys()],
      overlay: [...records.values()].flatMap(({ key, entry }) => (entry ? key : [])),
    };
  }

  close(): Promise<void> {
    return (this.#closed ??= this.assembly.stop().finally(this.#ended));
  }

  #check(key: string): void {
    if (this.#closed) throw closedError();
    checkOption.that(typeof key === 'string' && key !== '', 'A key', 'a string that is not empty', key);
    if (key.length <= MAX_KEY_LENGTH) return;
    throw new PlaymeshError(
      'key-too-long',
      `A key has at most ${MAX_KEY_LENGTH} characters, and ${show(key)} has ${key.length}.`,
    );
  }

  #draftOf(key: string, options: PutOptions, known: readonly string[]): Omit<Draft, 'value'> {
    this.#check(key);
    checkOption.object('The options of a write', options, known);
    const { at, writers, lifetimeMs, encrypt } = options;
    if (writers !== undefined) checkOption.oneOf('writers', writers, ['owner', 'anyone']);
    if (lifetimeMs !== undefined) checkOption.number('lifetimeMs', lifetimeMs, 1, LONGEST_LIFETIME_MS);
    if (encrypt !== undefined) checkOption.oneOf('encrypt', encrypt, [true, false]);
    return { key, at: at === undefined ? undefined : checkedPoint('at', at), writers, lifetimeMs, encrypt };
  }
}

/** A copy, since the write may be signed later, or again. */
function checkedValue(value: Uint8Array): Uint8Array {
  checkOption.that(value instanceof Uint8Array, 'A value', 'a Uint8Array', value);
  if (value.length <= MAX_VALUE_BYTES) return copyOf(value);
  throw new PlaymeshError(
    'too-large',
    `A value holds at most ${MAX_VALUE_BYTES} bytes, and this one has ${value.length}. Store it in parts.`,
  );
}
