// Mistakes of a caller, and a neighbour that does not keep to the protocol.
import fc from 'fast-check';
import { t } from 'playmesh';
import { defineWorld, joinWorld } from 'playmesh/world';
import { describe, expect, test } from 'vitest';
import { toHex } from '../../src/base/hex.js';
import { Random } from '../../src/base/random.js';
import { decode, encode } from '../../src/wire/codec.js';
import { frameCodec, Letter } from '../../src/world/protocol.js';
import { rulesOf } from '../../src/world/realm.js';
import { range } from '../support/messages.js';
import { enter, expectOracle, field, inWorldSim, populate, stroll } from '../support/worlds.js';

const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });
const PAIR = [
  { x: 100, y: 100 },
  { x: 120, y: 100 },
];

describe('a caller', () => {
  test.each([
    [{ width: 0 }, 'width'],
    [{ avatar: { name: t.plain(() => '') } }, 'avatar.name'],
    [{ senses: ['a', 'a'] }, 'distinct'],
    [{ zones: { shape: 'circle', size: 10 } }, 'zones.shape'],
    [{ motion: { model: {} } }, 'playmesh/motion'],
    [{ maxSped: 1 }, 'maxSpeed'],
  ])('cannot define %j', (changes, text) => {
    expect(() => defineWorld({ ...field(), ...changes } as never)).toThrow(refusal('bad-schema', text));
  });

  test('is told what is wrong with a place, a range or an event, and nothing changes', () =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, PAIR);
      const [{ world, id }, other] = players;
      const peer = await sim.connect();
      for (const at of [
        { x: NaN, y: 0 },
        { x: 0, y: Infinity },
        { x: -1, y: 0 },
        { x: 0, y: 401 },
        { x: '1', y: 0 },
      ]) {
        expect(() => world.move(at)).toThrow(refusal('bad-option', 'from 0 to 400'));
        await expect(enter(peer, at)).rejects.toEqual(refusal('bad-option', 'from 0 to 400'));
      }
      for (const nimbus of [0, -1, NaN, {}, { sight: 0 }, null]) {
        await expect(enter(peer, PAIR[0], { nimbus })).rejects.toEqual(refusal('bad-option', 'nimbus'));
      }
      expect(() => world.setSenses({ nimbus: 5, aura: { radar: 1 } })).toThrow(refusal('bad-option', 'have sight'));
      expect(() => world.move({ x: 1, y: 1 }, { hat: NaN })).toThrow(refusal('bad-option', 'avatar.hat'));
      expect(() => world.send(id, 'a')).toThrow(refusal('bad-option', 'another peer'));
      expect(() => world.broadcast('a', new Uint8Array(20_000))).toThrow(refusal('too-large', 'at most'));
      expect(() => range(100).forEach(() => world.send(other.id, 'a', new Uint8Array(16_000)))).toThrow(
        refusal('backlog-full', 'Send less'),
      );
      await expect(enter(other.peer, PAIR[0])).rejects.toEqual(refusal('already-joined', 'Leave it first'));
      await sim.sleep(1000);
      expectOracle(players);
    }));

  test('is told why it cannot join', () =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, PAIR);
      const peer = await sim.connect();
      const join = (changes, signal?) => joinWorld(peer, field(changes), { at: PAIR[0], nimbus: 1, signal });
      await expect(join({ avatar: {} })).rejects.toEqual(refusal('game-differs', 'avatar'));
      await expect(join({}, AbortSignal.abort())).rejects.toEqual(refusal('aborted', 'Joining'));
      expect((await join({ avatar: {}, version: 2 })).neighbors()).toEqual([]);
      sim.stopHub();
      await expect(join({})).rejects.toEqual(refusal('hub-unreachable', 'No hub'));
      expectOracle(players);
    }));

  test('may throw or leave in a listener', () =>
    inWorldSim(async (sim) => {
      const [first] = await populate(sim, PAIR.slice(0, 1));
      first.world.on('enter', () => {
        void first.world.leave();
        throw new Error('on purpose');
      });
      const second = await enter(await sim.connect(), PAIR[1]);
      await sim.sleep(1000);
      expect([first.saw('error'), second.world.neighbors()]).toEqual([[refusal('listener-threw', 'on purpose')], []]);
    }));
});

describe('a neighbour', () => {
  const stance = { nimbi: [100], auras: [100], leaps: 0, canLead: false, post: undefined };
  const news = { ageMs: 0, x: 110, y: 100, terms: [0, 0], avatar: rulesOf(field()).avatar.neutral, stance };
  const tell = (from, to, messages) =>
    from.world.overlay.run(() => messages.forEach((message) => from.world.overlay.ties.find(to.id)?.say(message)));

  test.each([
    { x: NaN },
    { y: Infinity },
    { x: 401 },
    { y: -1 },
    { terms: [NaN] },
    { stance: { ...stance, nimbi: [0] } },
    { stance: { ...stance, nimbi: [-1] } },
  ])('that reports %j is dropped and counted', (changes) =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, PAIR);
      tell(players[0], players[1], [{ type: 'report', handle: 0, news: { ...news, ...changes } }]);
      await sim.sleep(500);
      expect(players[1].peer.dropped.malformed).toBe(1);
      expectOracle(players);
    }),
  );

  test('cannot make a peer remember or dial without bound', () =>
    inWorldSim(async (sim) => {
      const [rogue, victim] = await populate(sim, PAIR);
      const random = new Random().seed(1);
      let handle = 1;
      for (let round = 0; round < 100; round++) {
        const stranger = () => toHex(random.bytes(16));
        tell(
          rogue,
          victim,
          range(50).map(() => ({ type: 'offer', handle: handle++, peer: stranger(), hops: 1, news })),
        );
        tell(
          rogue,
          victim,
          range(50).map(() => ({ type: 'seek', peer: stranger(), x: 120, y: 100, hopsLeft: 9 })),
        );
        // A feed that ends leaves its contact behind for a moment.
        tell(
          rogue,
          victim,
          range(40).map((back) => ({ type: 'end', handle: handle - 1 - back, hasLeft: false })),
        );
        await sim.sleep(100);
        expect(victim.world.overlay.contacts.size).toBeLessThan(400);
      }
      // The rogue's own, a burst of 44, and 2.1 a second, of the 10,000 that it named.
      expect(victim.world.inspect().linksMade).toBeLessThanOrEqual(66);
      expect(victim.peer.dropped.overLimit).toBeGreaterThan(4000);
    }));

  test('cannot break a peer with well-formed nonsense', () =>
    inWorldSim(async (sim) => {
      const [rogue, ...others] = await populate(sim, [...PAIR, { x: 110, y: 120 }, { x: 130, y: 90 }]);
      await sim.sleep(1000);
      const random = new Random().seed(2);
      const pick = (items) => items[random.below(items.length)];
      for (let round = 0; round < 600; round++) {
        const post = pick([undefined, { x: pick([100, 3e38]), y: 100, radius: pick([0, 100, 3e38]), isFull: false }]);
        const wild = {
          ...news,
          terms: pick([[], [3e38, -3e38]]),
          ...pick([{ avatar: undefined }, { stance: { ...stance, post, leaps: random.below(3) } }]),
        };
        const [handle, hops, peer] = [random.below(4), random.below(4), pick([rogue, ...others]).id];
        const [reach, corners] = [pick([0, 3e38]), pick([[], [{ x: -3e38, y: 0 }]])];
        const type = pick([
          'report',
          'offer',
          'rerouted',
          'end',
          'mute',
          'ask',
          'answered',
          'arrived',
          'seek',
          'subscribe',
          'dismiss',
          'appoint',
          'need',
        ]);
        const fields = {
          handle,
          hops,
          peer,
          news: wild,
          hasLeft: random.next() < 0.5,
          as: pick(['none', 'member', 'leader']),
          x: 0,
          y: 0,
          hopsLeft: 9,
        };
        tell(rogue, pick(others), [
          { type, ...fields, reach, margin: reach, watch: reach, corners, salt: 0, digest: [], room: 9 },
        ]);
        await sim.sleep(15);
      }
      await rogue.world.leave();
      await sim.sleep(8000);
      expect([rogue, ...others].flatMap((player) => player.saw('error'))).toEqual([]);
      expectOracle(others);
    }));

  test('is reported if it breaks the speed limit, and not if it keeps to it on a bad network', () =>
    inWorldSim(
      async (sim) => {
        const [judge, runner] = await populate(sim, PAIR, { realm: field({ maxSpeed: 20 }) });
        for (const x of [140, 120, 140, 120, 140, 120]) await stroll(sim, [runner], [{ x, y: 100 }], 1000);
        expect(judge.saw('suspect')).toEqual([]);
        await stroll(sim, [runner], [{ x: 120, y: 200 }], 2500);
        await sim.sleep(6000);
        runner.go({ x: 120, y: 150 }, 'teleport');
        await sim.sleep(2000);
        expect(judge.saw('suspect')).toEqual(['speed', 'teleport'].map((reason) => ({ peer: runner.id, reason })));
      },
      { network: { rttMs: 200, jitterMs: 60, loss: 0.05 } },
    ));

  test('meets decoders that never throw, and accept only what they can write again', () => {
    const small = fc
      .array(fc.oneof(fc.nat(4), fc.nat(15), fc.nat(255)), { maxLength: 48 })
      .map((bytes) => Uint8Array.from(bytes));
    const codecs = [frameCodec(rulesOf(field())), Letter] as never[];
    const property = fc.property(small, fc.constantFrom(...codecs), (bytes, codec) => {
      const value = decode(codec, bytes);
      if (value !== undefined) expect(decode(codec, encode(codec, value))).toEqual(value);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});
