// Reliable messages among several peers, under faults that the seed picks.
import { expect, test } from 'vitest';
import { simulate } from 'playmesh/sim';
import { Random } from '../../src/base/random.js';
import { numbered, numberOf, range } from '../support/messages.js';

function strike(sim, random, peers) {
  const pick = (choices) => choices[random.below(choices.length)];
  const deaf = random.below(peers.length);
  pick([
    () => sim.block(pick(peers), pick(peers)),
    () => sim.partition([pick(peers)]),
    () => sim.suspend(pick(peers), pick([300, 3000, 25_000])),
    () => sim.stopHub(),
    () =>
      sim.setNetwork({
        rttMs: random.below(400),
        jitterMs: random.below(80),
        loss: random.next() / 4,
        duplicate: 0.05,
      }),
    () => sim.setNetwork((from, to) => ({ rttMs: 60, loss: to === deaf ? 1 : 0 })),
    () => sim.startHub(),
    () => sim.heal(),
    () => (sim.heal(), sim.startHub()),
  ])();
}

test.each(range(8))('each message arrives once and in order, unless its sender hears of the loss (seed %i)', (seed) =>
  simulate({ seed, network: { rttMs: 60 }, hubNetwork: { rttMs: 40, jitterMs: 10, loss: 0.01 } }, async (sim) => {
    const random = new Random().seed(seed);
    const peers = await Promise.all([true, true, false].map((direct) => sim.connect({ direct })));
    const errors = [];
    for (const peer of peers) peer.on('error', (error) => errors.push(error));
    const flows = peers.flatMap((from) => peers.filter((to) => to !== from).map((to) => ({ from, to })));
    for (const flow of flows) {
      Object.assign(flow, { sent: 0, received: [], restarts: [0] });
      flow.to
        .channel('data')
        .on('message', ({ from, data }) => from === flow.from.id && flow.received.push(numberOf(data)));
      flow.from.channel('data').on('lost', ({ to }) => to === flow.to.id && flow.restarts.push(flow.sent));
    }
    const sendAll = () => {
      for (const flow of flows)
        flow.from.channel('data').send(flow.to.id, numbered(flow.sent++, 4 + random.below(1500)));
    };

    for (const step of range(60)) {
      if (step % 3 === 0) strike(sim, random, peers);
      sendAll();
      await sim.sleep(random.below(2000));
    }
    sim.heal();
    sim.startHub();
    sim.setNetwork({ rttMs: 60 });
    await sim.sleep(60_000);
    sendAll();
    await sim.sleep(2000);

    expect(errors).toEqual([]);
    for (const { sent, received, restarts } of flows) {
      // Of what was sent on each link, a first part has arrived; of what was sent on the last, all.
      const expected = range(sent).filter(
        (number) => received.includes(number) && (restarts.includes(number) || received.includes(number - 1)),
      );
      expect(received).toEqual(expected);
      expect(received.at(-1)).toBe(sent - 1);
    }
  }),
);
