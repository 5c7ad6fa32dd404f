// Players who do not keep to the protocol cannot crash the others, or split them without a word.
import { simulate } from 'playmesh/sim';
import { afterEach, expect, test, vi } from 'vitest';
import { Random } from '../../src/base/random.js';
import { Door } from '../../src/match/door.js';
import { Exchange } from '../../src/match/exchange.js';
import { writeInputPacket } from '../../src/match/input-packet.js';
import { Opponent } from '../../src/match/opponent.js';
import { LOG_REACH_TICKS } from '../../src/sync/limits.js';
import { BitWriter } from '../../src/wire/bits.js';
import { encodeValue } from '../../src/wire/value.js';
import { disagreement, players, sit, watch } from '../support/tally.js';

afterEach(() => vi.restoreAllMocks());

/** Two honest players, and a third whose exchange is handed to `misbehave` each time that it sends. */
function withCheat(misbehave, judge, seed = 1) {
  return simulate({ seed, network: { rttMs: 60 } }, async (sim) => {
    const [a, b, cheat] = await players(sim, 3);
    await sim.sleep(500);
    const { sendInputs } = Exchange.prototype;
    const spy = vi.spyOn(Exchange.prototype, 'sendInputs').mockImplementation(function (...args) {
      if (this.venue.peer !== cheat.peer || misbehave(this, cheat) !== 'instead') sendInputs.apply(this, args);
    });
    await sim.sleep(12_000);
    spy.mockRestore();
    return judge(a, b, cheat);
  });
}

const packetOf = (exchange, header, stint = exchange.own) =>
  writeInputPacket(new BitWriter(), header, exchange.venue.stage.log.schema, stint).slice();

test('a command for another seat is not played', () =>
  withCheat(
    ({ present }) =>
      present.forEach((to) =>
        to.tell({ type: 'command', seat: 0, index: 0, name: 'forged', data: encodeValue(1, '') }),
      ),
    (a, b) => {
      expect(b.runs.commands.flat()).toEqual([]);
      expect(b.peer.dropped.malformed).toBeGreaterThan(0);
      expect(disagreement([a, b], 500)).toBeUndefined();
    },
  ));

test("inputs for another player's stint, who is still there, are not played", () =>
  withCheat(
    ({ present, venue }) => {
      const [a, b] = present;
      if (b === undefined) return;
      // No change from neutral, for the next forty ticks.
      const seats = [{ inputs: Uint8Array.of(0), commands: [] }];
      b.tell({
        type: 'tail',
        tail: { stint: a.stint.id, from: venue.stage.timeline.confirmedTicks, count: 40, ends: false, seats },
      });
      b.tell({ type: 'report', gone: [] });
    },
    (a, b) => expect(disagreement([a, b], 500)).toBeUndefined(),
  ));

test('inputs for the far future are dropped and counted', () =>
  withCheat(
    (exchange) => {
      for (const to of exchange.present) {
        to.sendInputs(packetOf(exchange, { from: to.ackedTicks, to: to.ackedTicks + 900, ack: to.stint.received }));
      }
      return 'instead';
    },
    (a, b) => {
      expect(a.peer.dropped.malformed).toBeGreaterThan(10);
      expect(a.saw('away')[0].seat).toBe(2);
      expect(disagreement([a, b], 300)).toBeUndefined();
    },
  ));

test('a player who is heard and never moves on is dropped', () =>
  withCheat(
    (exchange) => {
      for (const to of exchange.present)
        to.sendInputs(packetOf(exchange, { from: to.ackedTicks, to: to.ackedTicks, ack: to.stint.received }));
      return 'instead';
    },
    (a, b) => {
      expect(a.saw('away')[0].seat).toBe(2);
      expect(disagreement([a, b], 200)).toBeUndefined();
    },
  ));

test('a player who tells two others different inputs is named and put out, and they agree again', () =>
  withCheat(
    (exchange) => {
      const { schema } = exchange.venue.stage.log;
      const [log] = exchange.own.logs;
      const lie = schema.sample({ move: 77 }, 0, schema.neutral);
      const twin = { logs: [{ at: (tick) => (tick >= 100 ? lie : log.at(tick)) }] };
      for (const to of exchange.present) {
        const header = {
          from: to.ackedTicks,
          to: Math.max(to.ackedTicks, exchange.own.received),
          ack: to.stint.received,
        };
        to.sendInputs(packetOf(exchange, header, to.stint.seats[0] === 1 ? twin : exchange.own));
      }
      return 'instead';
    },
    (a, b) => {
      for (const { saw } of [a, b])
        expect(saw('desync')[0]).toEqual({ tick: 100, paths: expect.arrayContaining(['inputs[2]']) });
      const tick = Math.min(a.confirmed.length, b.confirmed.length) - 1;
      expect([tick > 600, a.runs.sums[tick], a.confirmed[tick][2].move]).toEqual([true, b.runs.sums[tick], 0]);
      expect(a.confirmed[tick][1]).toEqual(b.confirmed[tick][1]);
    },
  ));

test.each(['TEST', 'OTHER'])('a spectator who poses as a player under the code %s cannot end the match', (code) =>
  simulate({ seed: 1, network: { rttMs: 60 } }, async (sim) => {
    const [a, b] = await Promise.all([sit(await sim.connect()), sit(await sim.connect())]);
    const { peer, match } = await watch(await sim.connect());
    const { start } = match.gathering;
    const none = new Uint8Array();
    const terms = { terms: [], startsAt: 2, capacity: 2, invited: [], settings: none, profile: none, seatCount: 1 };
    await match.leave();
    const request = peer.hub.newRequest();
    peer.hub.send({ type: 'join', request, code, ...terms, playing: start });
    await sim.sleep(500);
    peer.hub.send({ type: 'release', request, ended: true });
    await sim.sleep(500);
    // As after a lost socket.
    a.match.gathering.hold.askAgain(() => undefined);
    await sim.sleep(500);
    expect([a, b].map((each) => each.match.gathering.hold.isOver)).toEqual([false, false]);
  }),
);

test('a desync that is claimed for a tick whose commands are forgotten harms nobody', () => {
  let hasClaimed = false;
  return withCheat(
    ({ present, venue }, cheat) => {
      const { confirmedTicks } = venue.stage.timeline;
      cheat.match.command('wave');
      if (hasClaimed || confirmedTicks < 600) return;
      hasClaimed = true;
      const hashes = Array(confirmedTicks).fill(0);
      for (const to of present) to.tell({ type: 'hashes', suspectTicks: confirmedTicks, firstTicks: 0, hashes });
    },
    (a, b) => {
      expect([a.saw('error'), b.saw('error'), a.saw('away'), b.saw('away')]).toEqual([[], [], [], []]);
      expect(a.match.confirmedTicks).toBeGreaterThan(700);
    },
  );
});

test('a spectator who asks for the oldest tick in reach does not stop its feeder', () =>
  simulate({ seed: 1, network: { rttMs: 60 } }, async (sim) => {
    const [a] = await players(sim, 1);
    const spectator = await watch(await sim.connect());
    for (let count = 0; count < 1200; count++) await sim.sleep(8, a.match.command('wave'));
    const { history } = a.match.stage.timeline;
    const ticks = history.ticks - LOG_REACH_TICKS + 1;
    const ask = { type: 'ask', attempt: 99, rank: 1, has: { ticks, hash: history.hashAt(ticks) } };
    a.match.feeds.ask(spectator.peer.id, ask, a.match.standing, a.match.clock.nowMs());
    // As after a late timer, the next frame computes several ticks.
    a.match.pacer.nextFrameMs -= 100;
    await sim.sleep(500);
    expect(a.saw('error')).toEqual([]);
  }));

test('damaged packets, notices and feeds never make a peer throw', async () => {
  const errors = [];
  for (let seed = 0; seed < 12; seed++) {
    const random = new Random().seed(seed);
    const damage = (value) => {
      if (value instanceof Uint8Array)
        return random.next() < 0.5 ? value.map((byte) => (random.next() < 0.05 ? random.uint32() : byte)) : value;
      if (typeof value === 'number')
        return random.next() < 0.1 ? [0, 1, value + 1, value + 600, 2 ** 31][random.below(5)] : value;
      if (Array.isArray(value)) return random.next() < 0.1 ? [...value, ...value].slice(1) : value.map(damage);
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, damage(item)]));
    };
    await simulate({ seed, network: { rttMs: 40 } }, async (sim) => {
      const sync = ['rollback', 'lockstep', 'bucket'][seed % 3];
      const group = await players(sim, 3, { options: () => ({ sync, commitReveal: seed === 1 }) });
      for (const [type, method] of [
        [Opponent, 'tell'],
        [Opponent, 'sendInputs'],
        [Door, 'tell'],
      ]) {
        const original = type.prototype[method];
        vi.spyOn(type.prototype, method).mockImplementation(function (...args) {
          original.apply(this, random.next() < 0.2 ? args.map(damage) : args);
        });
      }
      const spectator = watch(await sim.connect()).catch((error) => ({ saw: () => [error] }));
      for (let second = 0; second < 10; second++) {
        sim.suspend(group[random.below(3)].peer, random.below(2) * 1500);
        await sim.sleep(1000);
      }
      vi.restoreAllMocks();
      errors.push(...[...group, await spectator].flatMap(({ saw }) => saw('error')));
    });
  }
  expect(errors.filter(({ code }) => code === 'internal').map(({ cause, stack }) => cause?.stack ?? stack)).toEqual([]);
});
