// Three hubs behind a balancer, while matches are played: the leader is killed, and then Redis is restarted.
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type Peer } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { coreOf } from '../src/peer/peer.js';
import { duel } from '../test/support/duel.js';
import { startBalancer, startPostgres, startRedis } from '../test/support/servers.js';
import { inLanes, metricOf, msUntil, Workshop } from './support/hubs.js';
import type { Report, Setting } from './support/report.js';

const MATCHES = 6;
const input = (): object => ({});

/** From now until two peers, who try until it works, have met under a new code and played by the hubs' relay. */
async function msUntilMeeting(pair: readonly Peer[], name: string): Promise<number> {
  let tries = 0;
  return msUntil(async () => {
    const options = { code: `${name} ${tries++}`, input, signal: AbortSignal.timeout(8000) };
    const joins = await Promise.allSettled(pair.map((peer) => joinMatch(peer, duel, options)));
    const matches = joins.flatMap((join) => (join.status === 'fulfilled' ? [join.value] : []));
    const haveMet =
      matches.length === 2 &&
      (await msUntil(() => matches.every(({ confirmedTicks }) => confirmedTicks > 0), 8000)) < Infinity;
    for (const match of matches) void match.leave();
    return haveMet && matches.every(({ roster }) => roster.length === 2);
  });
}

export function cluster({ peers: count = 300, progress }: Setting): Promise<Report> {
  return Workshop.run(async (workshop) => {
    const redis = workshop.keep(await startRedis());
    const env = { DATABASE_URL: await workshop.keep(await startPostgres()).database(), REDIS_URL: redis.url };
    const hubs = await Promise.all([0, 1, 2].map(() => workshop.hub([], env)));
    const { url } = workshop.keep(await startBalancer(hubs.map((hub) => hub.url)));
    const peers: Peer[] = [];
    workshop.keep({ close: () => Promise.all(peers.map((peer) => peer.close())) });
    await inLanes(Math.max(count, 2 * MATCHES), 1, async () =>
      progress('connecting', peers.push(await connect(url)), count),
    );

    const players = peers.slice(0, 2 * MATCHES);
    const matches = await Promise.all(
      players.map((peer, number) => joinMatch(peer, duel, { code: `game ${number >> 1}`, input })),
    );
    await msUntil(() => players.every((peer) => peer.links().every(({ path }) => path === 'direct')));
    let [noticed, longestPauseMs] = [0, 0];
    for (const match of matches) {
      let confirmedAtMs = Infinity;
      for (const name of ['away', 'leave', 'resync', 'desync', 'error'] as const) match.on(name, () => noticed++);
      match.on('confirmed', () => {
        longestPauseMs = Math.max(longestPauseMs, performance.now() - confirmedAtMs);
        confirmedAtMs = performance.now();
      });
    }

    const leading = await Promise.all(hubs.map((hub) => metricOf(hub.url, 'playmesh_leading')));
    const [leader] = hubs.splice(leading.indexOf(1), 1);
    const apart = await Promise.all(hubs.map((hub) => connect(hub.url, { relayOnly: true })));
    const orphans = await metricOf(leader!.url, 'playmesh_peers');
    const lost = new Set<Peer>();
    for (const peer of peers) coreOf(peer).hub.watch({ offline: () => lost.add(peer) });
    const all = [...peers];
    peers.push(...apart);
    void leader!.stop('SIGKILL');
    const [backMs, meetingMs] = await Promise.all([
      msUntil(() => lost.size >= orphans && all.every((peer) => coreOf(peer).hub.online)),
      msUntilMeeting(apart, 'after the kill'),
    ]);
    await sleep(3000);
    await redis.restart(() => sleep(3000));
    const healedMs = await msUntilMeeting(apart, 'after the restart');
    const ticks = matches.map(({ confirmedTicks }) => confirmedTicks);
    await sleep(3000);
    noticed += matches.filter(({ confirmedTicks }, number) => confirmedTicks === ticks[number]).length;
    return {
      figures: [
        { name: 'peers of the hub that was killed', value: orphans, unit: '', atLeast: 1 },
        { name: 'all are back after', value: backMs, unit: 'ms', atMost: 5000 },
        { name: 'peers on the other two start a new match after', value: meetingMs, unit: 'ms' },
        { name: 'the same, after Redis is back', value: healedMs, unit: 'ms', atMost: 30_000 },
        { name: 'events and stops in direct matches', value: noticed, unit: '', atMost: 0 },
        { name: 'their longest pause', value: longestPauseMs, unit: 'ms' },
      ],
      notes: [
        `${all.length} peers and ${MATCHES} matches, all in one process. The hub that is killed is the leader. Redis is away for 3 s.`,
      ],
    };
  });
}
