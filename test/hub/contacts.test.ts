// The hub's lists of first contacts, and dialling through an introducer.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { FirstContacts } from '../../src/peer/contacts.js';
import { coreOf } from '../../src/peer/peer.js';
import { FromHub, ToHub } from '../../src/wire/hub-protocol.js';
import { testVectors, vectorOf } from '../support/vectors.js';

testVectors('contacts', {
  meet: vectorOf(ToHub, { type: 'meet', request: 3, name: 'A', isAnchor: true }),
  part: vectorOf(ToHub, { type: 'part', name: 'A' }),
  met: vectorOf(FromHub, { type: 'met', request: 3, peers: ['33'.repeat(16)] }),
});

const inSim = (scenario) => simulate({ seed: 1, network: { rttMs: 40 } }, scenario);

async function member(sim, name = 'A') {
  const peer = await sim.connect();
  const answers = [];
  const contacts = new FirstContacts(coreOf(peer).hub, name, (peers) => answers.push([...peers].sort()));
  await sim.sleep(100);
  return { peer, contacts, answers };
}

test('a newcomer is given those who are there under its name, also after the hub has restarted', () =>
  inSim(async (sim) => {
    const [first, second, gone] = [await member(sim), await member(sim), await member(sim)];
    await member(sim, 'B');
    gone.contacts.close();
    sim.stopHub();
    sim.startHub();
    await sim.sleep(5000);
    expect(first.answers[0]).toEqual([]);
    expect((await member(sim)).answers).toEqual([[first.peer.id, second.peer.id].sort()]);
  }));

test('anchors are given only other anchors, while those keep asking', () =>
  inSim(async (sim) => {
    const [first, second] = [await member(sim), await member(sim), await member(sim)];
    for (const [{ contacts }, waitMs] of [
      [first, 100],
      [second, 13_000],
      [second, 100],
    ] as const) {
      contacts.ask(true);
      await sim.sleep(waitMs);
    }
    expect([first.answers.slice(1), second.answers.slice(1)]).toEqual([[[]], [[first.peer.id], []]]);
  }));

test('a dial through an introducer spares the hub, and a link ends once neither end leases it', () =>
  inSim(async (sim) => {
    const [a, b, c] = [await sim.connect(), await sim.connect(), await sim.connect()].map(coreOf);
    for (const end of [a, c]) end.connections.to(b.id);
    await sim.sleep(2000);
    const { relayedBytes } = sim.hub.stats;
    const lease = { heartbeatMs: 3000, lost: () => undefined };
    const near = a.connections.findOrCreate(c.id, b.id);
    await sim.sleep(2000);
    expect([near.line.info.path, sim.hub.stats.relayedBytes]).toEqual(['direct', relayedBytes]);

    const far = c.connections.find(a.id);
    const release = far.lease(lease);
    near.retire();
    await sim.sleep(10_000);
    expect([near.closed, far.closed]).toEqual([false, false]);
    release();
    far.retire();
    await sim.sleep(200);
    expect([near.closed, far.closed]).toEqual([true, true]);
  }));
