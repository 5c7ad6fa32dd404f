// `playmesh serve --region`: one server of a partitioned world.
import { PlaymeshError } from '../base/errors.js';
import { hostRegion, type Partition, type HostRegionOptions } from '../entry/server-node.js';
import type { Fields, Game } from '../game/types.js';
import type { Peer } from '../peer/types.js';
import { exportsOf } from '../platform/node/user-module.js';

export async function partitionOf(path: string): Promise<Partition> {
  const { partition } = await exportsOf(path);
  if (partition) return partition as Partition;
  throw new PlaymeshError('bad-option', `${path} exports no \`partition\`. Export one, such as gridPartition() gives.`);
}

/** A region has no saves and cannot start again alone, so there is nothing to drain. Resolves with the exit code. */
export async function serveRegion(
  peer: Peer,
  game: Game,
  options: HostRegionOptions<Fields>,
  log: { opened(): void; report(error: PlaymeshError): void },
): Promise<number> {
  const room = await hostRegion(peer, game, options);
  let exitCode = 0;
  room.on('error', (error) => {
    exitCode = 1;
    log.report(error);
  });
  const closed = new Promise((resolve) => room.on('close', resolve));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void room.leave());
  log.opened();
  await closed;
  await peer.close();
  return exitCode;
}
