// What the backend plugs into the hub's core, which knows nothing of databases.
import type { HubPlugs } from '../../hub/hub.js';
import { type HubQueueOptions, matchmakingService, type Repute } from '../../matchmaking/hub-queues.js';
import { gameName } from '../../social/api/fields.js';
import { SOCIAL_SERVICE } from '../../social/events.js';
import { trackerService } from '../../social/mods/tracker.js';
import { isRanked, registerMatch } from './areas/matches.js';
import { findAccountOfDevice, mayPlay } from './areas/people.js';
import { ratingIn } from './areas/ratings.js';
import { LEAST_GOOD_REPUTATION, reputationOf } from './areas/reputation.js';
import type { Backend, Work } from './context.js';
import { Live } from './live.js';
import type { Settings } from './options.js';
import type { Tokens } from './tokens.js';

const MAX_AVOIDED = 64;

/** The backend is made after the core that it contains, hence the function. */
export function plugsOf(backend: () => Backend, settings: Settings, tokens: Tokens, queues: HubQueueOptions): HubPlugs {
  const attempt = <Result>(what: string, job: (work: Work) => Promise<Result>): Promise<Result | undefined> =>
    backend()
      .transact(job)
      .catch((error: unknown) => {
        backend().log.error({ err: error }, `${what} failed`);
        return undefined;
      });
  const reputeOf: HubQueueOptions['reputeOf'] = (player, ladder) =>
    attempt('looking up a seeker', (work) => lookUp(work, player, ladder));
  return {
    services: { ...matchmakingService({ ...queues, reputeOf }), ...trackerService },
    localServices: { [SOCIAL_SERVICE]: (host) => new Live(backend, tokens, host) },
    started: (match) => void (isRanked(match) && attempt('registering a match', (work) => registerMatch(work, match))),
    mayPlay: settings.requireProductKey
      ? (player) =>
          attempt('looking up a product key', async (work) =>
            mayPlay(work.backend, await findAccountOfDevice(work, player)),
          )
      : undefined,
    relayed: (player, bytes) => backend().usage.count(player, 'relayedBytes', bytes),
  };
}

async function lookUp(work: Work, player: string, ladder: string | undefined): Promise<Repute> {
  const { id } = (await findAccountOfDevice(work, player)) ?? {};
  const rating = ladder === undefined ? undefined : await ratingIn(work, gameName.safeParse(ladder).data ?? '', id);
  if (id === undefined) return { rating, isTrusted: true, avoid: [] };
  const blocks = work.db.selectFrom('relations').innerJoin('devices', 'devices.account', 'relations.other');
  const blocked = await blocks
    .select('player')
    .where('relations.account', '=', id)
    .where('kind', '=', 'blocked')
    .limit(MAX_AVOIDED)
    .execute();
  // Two devices of one account cannot play a ranked match together.
  const own =
    ladder === undefined
      ? []
      : await work.db.selectFrom('devices').select('player').where('account', '=', id).execute();
  return {
    rating,
    isTrusted: (await reputationOf(work, id)) >= LEAST_GOOD_REPUTATION,
    avoid: [...blocked, ...own].map((device) => device.player),
  };
}
