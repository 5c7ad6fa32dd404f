// Turns a peer of a store into a liar, by tampering with all that it serves and passes on.
import { concatBytes } from '@noble/hashes/utils.js';
import type { Random } from '../../src/base/random.js';
import { SIGNATURE_BYTES } from '../../src/identity/key-formats.js';
import { ROUTE, SEARCH } from '../../src/overlay/protocol.js';
import { LOOK, READ } from '../../src/store/durable/protocol.js';
import { Body, idOf, parseEntry, type Signed, trailAfter } from '../../src/store/entry.js';
import { FETCH } from '../../src/store/groups/protocol.js';
import { decode, encode } from '../../src/wire/codec.js';
import type { Player } from '../../test/support/stores.js';
import type { Crowd } from './store-crowd.js';

export const LIES = ['corrupt', 'withhold', 'stale'] as const;
export type Lie = (typeof LIES)[number];

/** Writes every object again, and returns both versions of each. */
export async function overwrite(crowd: Crowd): Promise<Map<string, { first: Signed; latest: Signed }>> {
  const entries = new Map<string, { first: Signed; latest: Signed }>();
  const stores = new Map(crowd.residents.map(({ peer, store }) => [peer.id, store]));
  const writes = crowd.things.map(async (thing) => {
    const [{ key }, store] = [thing, stores.get(thing.writer)!];
    const first = store.assembly.client.lastSeen(key)!;
    await crowd.sim.sleep(3000 * crowd.random.next());
    await store.put(key, (thing.value = crowd.newValue()));
    entries.set(key, { first, latest: store.assembly.client.lastSeen(key)! });
  });
  await Promise.all(writes);
  return entries;
}

/** Liars pool what they know: `entries` has the first version of every object, and its latest. */
export function makeLiar(
  { store, peer }: Player,
  lie: Lie,
  entries: ReadonlyMap<string, { first: Signed; latest: Signed }>,
  random: Random,
): void {
  const { exchange, notary } = store.assembly.parts;

  /** A new version with another value: under the old signature, or truly signed by a liar that may not write it. */
  async function forge(latest: Signed): Promise<Signed> {
    const isSigned = latest.owner !== peer.player && random.next() < 0.5;
    const change = { value: latest.value.map((byte) => ~byte), version: latest.version + 1, trail: trailAfter(latest) };
    const body = encode(Body, { ...latest, ...change, ...(isSigned && { writer: peer.player }) });
    const signature = isSigned ? await notary.attest('entry', idOf(body)) : latest.bytes.subarray(-SIGNATURE_BYTES);
    return parseEntry(concatBytes(body, signature))!;
  }

  async function falseEntry(key: string): Promise<Signed | undefined> {
    const known = entries.get(key);
    if (lie === 'withhold') return new Promise(() => undefined);
    return known && (lie === 'stale' ? known.first : forge(known.latest));
  }

  /** It passes nothing on, and answers in the holders' place. */
  async function falseReply({ code, body }: { code: number; body: Uint8Array }): Promise<Uint8Array | undefined> {
    const key = (
      code === LOOK.code ? decode(LOOK.request, body) : code === READ.code ? decode(READ.request, body) : undefined
    )?.key;
    const entry = await falseEntry(key ?? '');
    if (!entry) return undefined;
    if (code === READ.code) return encode(READ.reply, { refusal: undefined, parcel: { id: entry.id, entry } });
    const isOld = entry.version <= (decode(LOOK.request, body)?.have?.version ?? 0);
    return encode(LOOK.reply, { isHeld: true, entry: isOld ? undefined : entry });
  }

  exchange.serve(FETCH, async ({ key }) => ({ entry: await falseEntry(key) }));
  exchange.serve(SEARCH, async (search) => [await falseReply(search)].filter((body) => body !== undefined));
  exchange.serve(ROUTE, async (routed) => {
    const body = await falseReply(routed);
    return body && { hops: routed.hops, isRepeat: false, body };
  });
}
