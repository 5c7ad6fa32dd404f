// `hostRegion`: one server's part of a partitioned world.
import { onAbort } from '../../base/abort.js';
import { checkOption } from '../../base/check.js';
import { PlaymeshError } from '../../base/errors.js';
import { toHex } from '../../base/hex.js';
import { termsOf } from '../../game/define.js';
import type { FieldType } from '../../game/t.js';
import type { Fields, Game, Scalars } from '../../game/types.js';
import { coreOf } from '../../peer/peer.js';
import type { Peer, PeerId } from '../../peer/types.js';
import { Simulation } from '../../room/host/simulation.js';
import { genesisOf, HOST_OPTIONS, openHosting } from '../../room/open.js';
import type { Room } from '../../room/types.js';
import { MAX_REGIONS } from './protocol.js';
import { Region } from './region.js';
import { type Plan, Rendezvous } from './rendezvous.js';
import type { Partition, HostRegionOptions } from './types.js';

const MAX_KEY_LENGTH = 256;
const OPTIONS = [
  ...HOST_OPTIONS.filter((name) => name !== 'input' && name !== 'profile'),
  'region',
  'regions',
  'partition',
  'serverKey',
];

/** Resolves when every region has a server. Players then come with `joinRoom`, as to any room. */
export async function hostRegion<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: HostRegionOptions<NoInfer<S>>,
): Promise<Room<I, S>> {
  const core = coreOf(peer);
  checkOption.object('The options of hostRegion', options, OPTIONS);
  const { code, region, regions, partition, serverKey: key, signal } = options;
  const { charter, seed } = genesisOf(core, game, options);
  checkOption.integer('regions', regions, 1, MAX_REGIONS);
  checkOption.integer('region', region, 0, regions - 1);
  checkOption.that(
    typeof key === 'string' && key !== '',
    'serverKey',
    'a secret that all the servers share',
    undefined,
  );
  checkOption.that(key.length <= MAX_KEY_LENGTH, 'serverKey', `at most ${MAX_KEY_LENGTH} characters`, undefined);
  checkPartition(game, partition);
  core.assertOpen();
  const layout = [{ name: 'regions', value: String(regions), stated: true }];
  const plan = { code, region, regions, key, terms: [...termsOf(game), ...layout], world: { charter, seed } };

  let rendezvous: Rendezvous | undefined;
  const cleanUps: (() => void)[] = [];
  try {
    const [servers, world] = await new Promise<[readonly PeerId[], Plan['world']]>((resolve, failed) => {
      rendezvous = new Rendezvous(core, plan, { met: (...meeting) => resolve(meeting), failed });
      const closed = (): void =>
        failed(new PlaymeshError('closed', 'The peer was closed before all regions had come.'));
      cleanUps.push(onAbort(signal, 'Waiting for the other regions', failed), core.beforeClose(closed));
    });
    const simulation = new Simulation(game, { ...world, seats: [] });
    const listing = { code, sharedKey: key, listedAs: toHex(core.env.randomBytes(8)), ...(signal && { signal }) };
    const { play } = await openHosting(core, simulation, listing, (hosting) => {
      new Region(hosting, partition, region, servers);
      hosting.watchers.add({ ticked: () => undefined, closed: () => rendezvous?.close() });
    }).catch(explainRefusal);
    return play as unknown as Room<I, S>;
  } catch (error) {
    rendezvous?.close();
    throw error;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

/** The hub does not say why it refuses a listing. */
function explainRefusal(error: unknown): never {
  if (!(error instanceof PlaymeshError) || error.code !== 'code-taken') throw error;
  throw new PlaymeshError(error.code, `${error.message} Or else the hub has a server key: give that as \`serverKey\`.`);
}

function checkPartition(game: Game, partition: Partition): void {
  checkOption.object('partition', partition, ['tables', 'regionOf', 'visibleIn', 'stepsGhosts']);
  const { tables, stepsGhosts = false } = partition;
  const { regionOf, visibleIn = regionOf } = partition as unknown as Record<string, unknown>;
  checkOption.that(
    Array.isArray(tables) && new Set(tables).size === tables.length,
    'partition.tables',
    'an array of different names',
    tables,
  );
  for (const field of tables) {
    const { label, constant } = (game.state[field] ?? {}) as Partial<FieldType>;
    checkOption.that(
      label === 'table' && !constant,
      'Each of partition.tables',
      'the name of a table that is not constant',
      field,
    );
  }
  checkOption.callback('partition.regionOf', regionOf);
  checkOption.callback('partition.visibleIn', visibleIn);
  checkOption.oneOf('partition.stepsGhosts', stepsGhosts, [true, false]);
}
