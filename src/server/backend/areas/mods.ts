// Mods on the hub: manifests and chunks, each stored once under its hash.
import { createHash } from 'node:crypto';
import validVersion from 'semver/functions/valid.js';
import { PlaymeshError } from '../../../base/errors.js';
import { Recent } from '../../../base/recent.js';
import { nodeEd25519 } from '../../../platform/node/crypto.js';
import { slug } from '../../../social/api/fields.js';
import type { Api } from '../../../social/api/index.js';
import { ModRanges, type ModVersion } from '../../../social/api/mods.js';
import { MAX_PARCEL_BYTES } from '../../../social/mods/limits.js';
import { bytesIn, type Manifest, openManifest, readManifest } from '../../../social/mods/manifest.js';
import type { Call, Handlers, Work } from '../context.js';
import { batchesOf } from '../database/database.js';
import { checkRoom, found, Refusal } from '../refusal.js';
import { checkRanges, resolveMods, versionsOf } from './mod-versions.js';

const MAX_VERSIONS_PER_ACCOUNT = 1000;

/** By their hashes, so an entry is never stale. */
const manifests = new Recent<string, Manifest>(8);

export const mods: Handlers<Api['mods']> = {
  async list(call, { from, limit }) {
    const names = await call.db
      .selectFrom('mods')
      .select('name')
      .distinct()
      .where('isWhole', '=', 1)
      .where('name', '>=', from)
      .orderBy('name')
      .limit(limit)
      .execute();
    const newest: ModVersion[] = [];
    for (const { name } of names) newest.push((await versionsOf(call, name))[0]!);
    return newest;
  },

  resolve: (call, input) => resolveMods(call, input.mods),
  manifest: async (call, { id }) => (await manifestOf(call, id, { isWhole: 1 })).signed,

  async chunks(call, { id, chunks: numbers }) {
    const manifest = await manifestOf(call, id, { isWhole: 1 });
    const chunks = numbers.map((number) => found(manifest.chunks[number], 'such chunk', 'chunks'));
    if (bytesIn(chunks) > MAX_PARCEL_BYTES)
      throw new Refusal('too-large', `chunks are over ${MAX_PARCEL_BYTES} bytes together.`, 'chunks');
    if (chunks.length === 0) return new Uint8Array();
    const rows = await call.db
      .selectFrom('blobs')
      .selectAll()
      .where(
        'hash',
        'in',
        chunks.map(({ hash }) => hash),
      )
      .execute();
    const byHash = new Map(rows.map(({ hash, bytes }) => [hash, bytes]));
    return Buffer.concat(chunks.map(({ hash }) => byHash.get(hash)!));
  },

  announce: {
    async inSteps(visit, input) {
      await visit.checkCaller();
      const manifest = await openManifest(Buffer.from(input.manifest, 'base64'), nodeEd25519).catch(
        (error: unknown) => {
          throw error instanceof PlaymeshError
            ? new Refusal('bad-request', `manifest: ${error.message}`, 'manifest')
            : error;
        },
      );
      return visit.transact(async (call) => {
        if (manifest.publisher !== call.player)
          throw new Refusal('forbidden', 'A mod must be signed by the device that publishes it.', 'manifest');
        if (!(await call.db.selectFrom('mods').select('id').where('id', '=', manifest.id).executeTakeFirst()))
          await admit(call, manifest);
        return complete(call, manifest);
      });
    },
  },

  async upload(call, { id, chunks }) {
    const manifest = await manifestOf(call, id, { account: call.me.id });
    const sizes = new Map(manifest.chunks.map(({ hash, bytes }) => [hash, bytes]));
    const blobs = chunks
      .map((chunk) => Buffer.from(chunk, 'base64'))
      .map((bytes) => ({ hash: createHash('sha256').update(bytes).digest('hex'), bytes }));
    const stray = blobs.findIndex(({ hash, bytes }) => sizes.get(hash) !== bytes.length);
    if (stray >= 0) throw new Refusal('bad-request', `chunks.${stray} is no chunk of that mod.`, `chunks.${stray}`);
    for (const batch of batchesOf(blobs))
      await call.db
        .insertInto('blobs')
        .values(batch)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    return complete(call, manifest);
  },
};

/** Also removes the chunks that no other mod has. */
export async function removeMod({ db }: Work, id: string): Promise<void> {
  found(await db.deleteFrom('mods').where('id', '=', id).returning('id').executeTakeFirst(), 'such mod', 'id');
  const own = db.selectFrom('modChunks').select('hash').where('mod', '=', id);
  await db
    .deleteFrom('blobs')
    .where('hash', 'in', own)
    .where((eb) =>
      eb.not(
        eb.exists(
          eb.selectFrom('modChunks').select('mod').whereRef('modChunks.hash', '=', 'blobs.hash').where('mod', '!=', id),
        ),
      ),
    )
    .execute();
  await db.deleteFrom('modChunks').where('mod', '=', id).execute();
}

async function manifestOf({ db }: Work, id: string, having: { isWhole: 1 } | { account: string }): Promise<Manifest> {
  found(
    await db
      .selectFrom('mods')
      .select('id')
      .where((eb) => eb.and({ id, ...having }))
      .executeTakeFirst(),
    'such mod',
    'id',
  );
  const manifest =
    manifests.get(id) ??
    readManifest((await db.selectFrom('blobs').select('bytes').where('hash', '=', id).executeTakeFirstOrThrow()).bytes);
  manifests.set(id, manifest);
  return manifest;
}

async function admit(call: Call, manifest: Manifest): Promise<void> {
  const { db, me } = call;
  const { id, name, version, publisher, bytes } = manifest;
  const ranges = Object.fromEntries(manifest.dependencies.map((each) => [each.name, each.range]));
  if (!slug.safeParse(name).success || !ModRanges.safeParse(ranges).success) {
    throw new Refusal('bad-request', 'The names of mods are lower-case letters, digits, ".", "_" and "-".', 'manifest');
  }
  if (validVersion(version) !== version)
    throw new Refusal('bad-request', 'A version is three numbers, such as "1.0.0".', 'manifest');
  checkRanges(ranges, 'dependencies');
  const namesakes = await db
    .selectFrom('mods')
    .select(['id', 'account', 'version', 'isWhole'])
    .where('name', '=', name)
    .execute();
  if (namesakes.some(({ account }) => account !== me.id))
    throw new Refusal('name-taken', 'Another account has a mod of that name.', 'manifest');
  const twin = namesakes.find((each) => each.version === version);
  if (twin?.isWhole)
    throw new Refusal('conflict', 'That version is published, and never changes. Give the next one.', 'manifest');
  if (twin) await removeMod(call, twin.id);

  for (const hashes of batchesOf([...new Set([id, ...manifest.chunks.map(({ hash }) => hash)])])) {
    await db
      .insertInto('modChunks')
      .values(hashes.map((hash) => ({ mod: id, hash })))
      .execute();
  }
  await db
    .insertInto('blobs')
    .values({ hash: id, bytes: manifest.signed })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const storedBytes = await unpaidBytesOf(call, manifest);
  await checkQuota(call, storedBytes);
  const dependencies = JSON.stringify(ranges);
  await db
    .insertInto('mods')
    .values({
      id,
      name,
      version,
      account: me.id,
      publisher,
      dependencies,
      bytes,
      storedBytes,
      isWhole: 0,
      atMs: call.nowMs,
    })
    .execute();
}

async function checkQuota({ db, me, backend }: Call, storedBytes: number): Promise<void> {
  const { bytes, bytesPerAccount } = backend.settings.modStorage;
  const usage = db
    .selectFrom('mods')
    .select((eb) => [eb.fn.countAll<number>().as('count'), eb.fn.sum<number | null>('storedBytes').as('sum')]);
  const [all, own] = [
    await usage.executeTakeFirstOrThrow(),
    await usage.where('account', '=', me.id).executeTakeFirstOrThrow(),
  ];
  checkRoom(own.count, MAX_VERSIONS_PER_ACCOUNT, 'versions of mods from one account');
  checkRoom((own.sum ?? 0) + storedBytes - 1, bytesPerAccount, 'bytes of mods from one account');
  checkRoom((all.sum ?? 0) + storedBytes - 1, bytes, 'bytes of mods on this hub');
}

/** One number for each chunk that the hub lacks. A hash whose size the manifest misstates is lacking for ever. */
async function missingOf({ db }: Work, { id, chunks }: Manifest): Promise<number[]> {
  const rows = await db
    .selectFrom('modChunks')
    .innerJoin('blobs', 'blobs.hash', 'modChunks.hash')
    .select((eb) => ['blobs.hash', eb.fn<number>('length', ['blobs.bytes']).as('size')])
    .where('mod', '=', id)
    .execute();
  const sizes = new Map(rows.map(({ hash, size }) => [hash, size]));
  const missing = new Set(chunks.flatMap(({ hash, bytes }) => (sizes.get(hash) === bytes ? [] : hash)));
  return [...chunks.keys()].filter((number) => missing.delete(chunks[number]!.hash));
}

/** What a published mod has is paid for. What an unfinished one has is not, since that mod can be withdrawn. */
async function unpaidBytesOf({ db }: Work, { id, signed, chunks }: Manifest): Promise<number> {
  const paid = await db
    .selectFrom('modChunks as own')
    .select('own.hash')
    .where('own.mod', '=', id)
    .where((eb) =>
      eb.exists(
        eb
          .selectFrom('modChunks')
          .innerJoin('mods', 'mods.id', 'modChunks.mod')
          .select('mods.id')
          .whereRef('modChunks.hash', '=', 'own.hash')
          .where('mods.isWhole', '=', 1),
      ),
    )
    .execute();
  const unpaid = new Map(chunks.map((chunk) => [chunk.hash, chunk]));
  for (const { hash } of paid) unpaid.delete(hash);
  return signed.length + bytesIn([...unpaid.values()]);
}

async function complete(work: Work, manifest: Manifest): Promise<{ id: string; missing: number[] }> {
  const missing = await missingOf(work, manifest);
  if (missing.length === 0)
    await work.db.updateTable('mods').set({ isWhole: 1 }).where('id', '=', manifest.id).execute();
  return { id: manifest.id, missing };
}
