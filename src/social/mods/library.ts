// The mods of one peer: what it has, what it is fetching, and what it offers to others.
import { onAbort } from '../../base/abort.js';
import { checkOption } from '../../base/check.js';
import type { Disk } from '../../base/disk.js';
import { PlaymeshError, show, wrapThrown } from '../../base/errors.js';
import { Recent } from '../../base/recent.js';
import type { Api } from '../api/index.js';
import { type Client, clientOf } from '../client.js';
import type { SocialLine } from '../line.js';
import type { FetchModsOptions, Mod, Mods, WantedMods } from '../types.js';
import { ModCache } from './cache.js';
import { Download, type Waiter } from './download.js';
import { badMod, bytesIn, type Manifest, openManifest } from './manifest.js';
import { MAX_SWARMS_PER_PEER, MAX_TASKS } from './protocol.js';
import { patiently, publish, versionOf } from './publish.js';
import { Swarm } from './swarm.js';

const VOLUME = 'playmesh/mods';

interface Parts {
  readonly cache: ModCache;
  readonly swarm: Swarm;
}

export class ModLibrary {
  readonly face: Mods;
  readonly #line: SocialLine;
  readonly #routes: Client<Api['mods']>;
  readonly #openDisk: (name: string) => Promise<Disk>;
  readonly #shares: boolean;
  readonly #downloads = new Recent<string, Download>(MAX_SWARMS_PER_PEER);
  /** Opened on first use, since most games have no mods. */
  #parts: Promise<Parts> | undefined;
  #urgentFetches = 0;

  constructor(line: SocialLine, openDisk: (name: string) => Promise<Disk>, shares: boolean) {
    this.#line = line;
    this.#routes = clientOf('mods', (route, input) => patiently(line, () => line.call(route, input)));
    this.#openDisk = openDisk;
    this.#shares = shares;
    this.face = {
      list: this.#routes.list,
      publish: (source) => publish(line, source),
      fetch: async (wanted, options = {}) => {
        this.#urgentFetches++;
        const manifests = await this.#fetch(wanted, options, true).finally(() => this.#urgentFetches--);
        const { cache } = await this.#open();
        return manifests.map((manifest) => assemble(manifest, cache));
      },
      prefetch: (wanted, options = {}) => this.#fetch(wanted, options, false).then(() => undefined),
    };
  }

  async close(): Promise<void> {
    const parts = await this.#parts?.catch(() => undefined);
    parts?.swarm.close();
    await parts?.cache.close();
  }

  async #fetch(wanted: WantedMods, options: FetchModsOptions, isUrgent: boolean): Promise<Manifest[]> {
    checkFetch(wanted, options);
    const versions = Array.isArray(wanted)
      ? (wanted as Extract<WantedMods, readonly unknown[]>)
      : await this.#routes.resolve({ mods: wanted as Record<string, string> });
    const downloads: Download[] = [];
    const received = { peer: 0, hub: 0 };
    for (const { id } of versions)
      downloads.push(await this.#downloadOf(id, options, (bytes) => (received.hub += bytes)));
    const totalBytes = downloads.reduce((sum, { manifest }) => sum + manifest.bytes, 0);
    const tell = (): void => {
      if (!options.onProgress) return;
      const doneBytes = downloads.reduce((sum, download) => sum + download.doneBytes, 0);
      try {
        options.onProgress({ doneBytes, totalBytes, fromPeersBytes: received.peer, fromHubBytes: received.hub });
      } catch (cause) {
        this.#line.peer.report(wrapThrown('listener-threw', 'onProgress threw', cause));
      }
    };
    const waiter: Waiter = {
      isUrgent,
      received(bytes, from) {
        received[from] += bytes;
        tell();
      },
    };
    tell();
    for (const download of downloads) await this.#complete(download, waiter, options.signal);
    tell();
    return downloads.map(({ manifest }) => manifest);
  }

  async #complete(download: Download, waiter: Waiter, signal: AbortSignal | undefined): Promise<void> {
    const slots = (): number =>
      [...download.waiters].some(({ isUrgent }) => isUrgent) ? MAX_TASKS : this.#urgentFetches > 0 ? 0 : 1;
    let stopListening: (() => void) | undefined;
    const aborted = new Promise<never>((_, reject) => (stopListening = onAbort(signal, 'Fetching mods', reject)));
    download.waiters.add(waiter);
    try {
      do await Promise.race([aborted, download.run(slots)]);
      while (!download.isWhole);
    } finally {
      download.waiters.delete(waiter);
      stopListening?.();
    }
  }

  async #downloadOf(
    id: string,
    { publishers }: FetchModsOptions,
    downloaded: (bytes: number) => void,
  ): Promise<Download> {
    const { cache, swarm } = await this.#open();
    const cached = cache.get(id);
    const signed = cached ?? (await this.#routes.manifest({ id }));
    if (!cached) downloaded(signed.length);
    const manifest = await openManifest(signed, this.#line.peer.env.ed25519);
    if (manifest.id !== id) throw badMod('The hub sent the manifest of another');
    if (publishers && !publishers.includes(manifest.publisher)) {
      throw new PlaymeshError(
        'untrusted-mod',
        `The mod ${show(manifest.name)} is signed by ${manifest.publisher}, who is not among the publishers.`,
      );
    }
    cache.admit(manifest, this.#downloads.keys());
    const download = this.#downloads.get(id) ?? new Download(this.#line, cache, swarm, manifest);
    this.#downloads.set(id, download);
    return download;
  }

  #open(): Promise<Parts> {
    if (this.#line.signal.aborted) return this.#line.sleep(0) as Promise<never>;
    return (this.#parts ??= this.#openDisk(VOLUME).then(async (disk) => {
      const cache = new ModCache(disk, await disk.read());
      const swarm = new Swarm(this.#line, {
        shares: this.#shares,
        chunk: (mod, number) => cache.get(this.#downloads.get(mod)?.manifest.chunks[number]?.hash ?? ''),
        tasks: (mod, tasks) => this.#downloads.get(mod)?.take(tasks),
        forgotten: () => this.#downloads.forEach((download) => download.announce()),
      });
      return { cache, swarm };
    }));
  }
}

function checkFetch(wanted: WantedMods, options: FetchModsOptions): void {
  checkOption.that(
    typeof wanted === 'object' && (wanted as unknown) !== null,
    'The mods',
    "ranges by name, or a lobby's `mods`",
    wanted,
  );
  checkOption.object('The options for mods', options, ['publishers', 'onProgress', 'signal']);
  checkOption.that(Array.isArray(options.publishers ?? []), 'publishers', 'an array of players', options.publishers);
  if (options.onProgress !== undefined) checkOption.callback('onProgress', options.onProgress);
  checkOption.signal('signal', options.signal);
}

function assemble(manifest: Manifest, cache: ModCache): Mod {
  const files = new Map<string, Uint8Array>();
  for (const { path, chunks } of manifest.files) {
    const file = new Uint8Array(bytesIn(chunks));
    let offset = 0;
    for (const { hash, bytes } of chunks) {
      const chunk = cache.get(hash);
      if (chunk?.length !== bytes) throw badMod('It gives a chunk the wrong size');
      file.set(chunk, offset);
      offset += bytes;
    }
    files.set(path, file);
  }
  return { ...versionOf(manifest), files };
}
