// The SelfAid ring: its size, its failures and its merges.
import { defineQueue, inspectRing } from 'playmesh/matchmaking';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { queueChaos } from '../support/queue-chaos.js';
import { connectMany, coordinatorsOf, doubleBookings, haveOneRing, seek, until } from '../support/queues.js';

const queue = defineQueue({ name: 'q', players: 2 });
const RTT_MS = 60;
const run = (scenario, seed = 1) => simulate({ seed, network: { rttMs: RTT_MS } }, scenario);
const statusOf = (peer) => inspectRing(peer, queue);
const inRing = (peers) => peers.filter((peer) => statusOf(peer).role !== 'none');
/** Tickets that wait until `pairUp` brings each a partner. */
const lonely = (sim, peers) =>
  peers.map((peer, index) => seek(sim, peer, queue, { attributes: { table: `${index}` } }));

async function pairUp(sim, waiting, living) {
  const partners = await connectMany(sim, waiting.length);
  const searches = [...waiting, ...lonely(sim, partners)];
  const alive = waiting.filter(({ peer }) => living.includes(peer));
  expect(await until(sim, 30_000, () => alive.every(({ found }) => found))).toBe(true);
  await sim.sleep(1000);
  expect(doubleBookings(searches, (peer) => living.includes(peer) || partners.includes(peer))).toBe(0);
}

async function oneByOne(sim, peers) {
  for (const peer of peers) {
    seek(sim, peer, queue);
    await sim.sleep(500);
  }
}

/** Keeps these peers searching, each again as soon as it is matched, until the result is called. */
function rush(sim, peers) {
  const search = (peer) => seek(sim, peer, queue, { attributes: { table: 'rush' } });
  const searches = peers.map(search);
  let isOn = true;
  void until(sim, Infinity, () => {
    for (const [index, { peer, found }] of searches.entries()) if (found && isOn) searches[index] = search(peer);
    return !isOn;
  });
  return () => (isOn = false);
}

test('the ring grows with the load, shares the work, and releases its youngest', () =>
  run(async (sim) => {
    const peers = await connectMany(sim, 14);
    const stop = rush(sim, peers);
    await sim.sleep(25_000);
    const [coordinator] = coordinatorsOf(peers, queue);
    const { members } = statusOf(coordinator);
    expect(members.length).toBeGreaterThan(3);
    expect(inRing(peers).filter((peer) => statusOf(peer).proposals > 3).length).toBeGreaterThan(2);
    stop();
    await sim.sleep(25_000);
    expect(statusOf(coordinator).members).toEqual(members.slice(0, 2));
    expect(haveOneRing(peers, queue)).toBe(true);
  }));

// A recruitment is an offer, its answer and the publishing of the new ring: half a round trip each.
const STEPS_MS = [0, 0.25, 0.75, 1.25, 1.75].map((roundTrips) => roundTrips * RTT_MS);

test.each(['member', 'recruit', 'coordinator'].flatMap((who) => STEPS_MS.map((ms) => [who, ms])))(
  'the ring mends, and keeps its tickets, when the %s crashes %i ms into a recruitment',
  (who, afterMs) =>
    run(async (sim) => {
      const peers = await connectMany(sim, 11);
      const waiting = lonely(sim, peers.slice(0, 3));
      await sim.sleep(3000);
      const [coordinator] = coordinatorsOf(peers, queue);
      const stop = rush(sim, peers.slice(3));
      expect(
        await until(sim, 30_000, () => statusOf(coordinator).members.length >= 2 && statusOf(coordinator).recruit, 2),
      ).toBe(true);
      const { members, recruit } = statusOf(coordinator);
      const victimId = { member: members[1], recruit, coordinator: members[0] }[who];
      await sim.sleep(afterMs);
      sim.crash(peers.find(({ id }) => id === victimId));
      stop();
      const living = peers.filter(({ id }) => id !== victimId);
      expect(await until(sim, 15_000, () => haveOneRing(living, queue))).toBe(true);
      expect(coordinatorsOf(living, queue)[0].id).toBe(members.find((id) => id !== victimId));
      await pairUp(sim, waiting, living);
    }, afterMs),
);

test('without the hub, the heir takes over and matching goes on', () =>
  run(async (sim) => {
    const peers = await connectMany(sim, 24);
    await oneByOne(sim, peers);
    await sim.sleep(15_000);
    const [coordinator] = coordinatorsOf(peers, queue);
    const heir = statusOf(coordinator).members[1];
    const living = peers.filter((peer) => peer !== coordinator);
    sim.stopHub();
    sim.crash(coordinator);
    const searches = living.slice(-6).map((peer) => seek(sim, peer, queue));
    expect(await until(sim, 10_000, () => searches.every(({ found }) => found))).toBe(true);
    await until(sim, 10_000, () => haveOneRing(living, queue));
    expect(coordinatorsOf(living, queue).map(({ id }) => id)).toEqual([heir]);
  }));

test.each([true, false])('when the whole ring dies, the seekers start another (hub: %s)', (hasHub) =>
  run(async (sim) => {
    const peers = await connectMany(sim, 8);
    await oneByOne(sim, peers);
    await sim.sleep(12_000);
    const doomed = inRing(peers);
    const living = peers.filter((peer) => !doomed.includes(peer));
    const early = seek(sim, living[0], queue);
    await sim.sleep(1000);
    if (!hasHub) sim.stopHub();
    for (const peer of doomed) sim.crash(peer);
    const late = seek(sim, living[1], queue);
    expect(await until(sim, 20_000, () => early.found && late.found)).toBe(true);
    expect(await until(sim, 10_000, () => haveOneRing(living, queue))).toBe(true);
  }),
);

test('the rings of two sides of a split merge under the elder, with their tickets', () =>
  run(async (sim) => {
    const peers = await connectMany(sim, 6);
    const waiting = lonely(sim, peers);
    await sim.sleep(8000);
    const [elder] = coordinatorsOf(peers, queue);
    sim.partition(peers.filter((peer) => !inRing(peers).includes(peer)).slice(0, 3));
    await sim.sleep(25_000);
    expect(coordinatorsOf(peers, queue)).toHaveLength(2);
    sim.heal();
    expect(await until(sim, 30_000, () => haveOneRing(peers, queue))).toBe(true);
    expect(coordinatorsOf(peers, queue)).toEqual([elder]);
    await pairUp(sim, waiting, peers);
  }));

test('a coordinator that closes hands over at once, and one who declines to serve is not recruited', () =>
  run(async (sim) => {
    const [first, unwilling, willing] = await connectMany(sim, 3);
    seek(sim, first, queue);
    await sim.sleep(1000);
    seek(sim, unwilling, queue, { serves: false });
    await sim.sleep(5000);
    expect(statusOf(first).members).toEqual([first.id]);
    seek(sim, willing, queue);
    await sim.sleep(3000);
    await first.close();
    await sim.sleep(RTT_MS);
    expect(statusOf(willing)).toMatchObject({ role: 'coordinator', members: [willing.id] });
  }));

test.each([1, 2])('under crashes and loss, nobody is in two matches and no ticket is lost (seed %i)', async (seed) => {
  const { matched, doubleBookings, lostTickets } = await queueChaos(seed);
  expect([matched > 6, doubleBookings, lostTickets]).toEqual([true, 0, 0]);
});
