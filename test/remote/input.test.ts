// The input half of remote play, in the simulator: who gets in, and what the game then reads.
import fc from 'fast-check';
import { defineGame, t } from 'playmesh';
import { localMatch } from 'playmesh/match';
import { hostStream, joinStream } from 'playmesh/remote';
import { hostRoom } from 'playmesh/room';
import { simulate } from 'playmesh/sim';
import { describe, expect, test } from 'vitest';
import { Guest } from '../../src/remote/guest.js';
import { InputBuffer } from '../../src/remote/input-buffer.js';
import { InputSender } from '../../src/remote/input-sender.js';
import { Changes, Receipt, termsOf, ToGuest, ToStreamer } from '../../src/remote/protocol.js';
import { Streamer } from '../../src/remote/streamer.js';
import { range, record } from '../support/messages.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const input = { move: t.int(-1, 1), fire: t.bool, aim: t.real(-1, 1, 8), mask: t.u8 };
const NEUTRAL = { move: 0, fire: false, aim: 0, mask: 0 };
const counter = defineGame({
  name: 'counter',
  tickRate: 20,
  maxPlayers: 1,
  input,
  state: { shots: t.u16, held: t.bool },
  step(state, [{ fire }]) {
    if (fire && !state.held) state.shots++;
    state.held = fire;
  },
});

const inSim = (scenario, options) => simulate({ seed: 1, network: { rttMs: 60 }, ...options }, scenario);
const failsWith = (promise, code) => expect(promise).rejects.toMatchObject({ name: 'PlaymeshError', code });

async function host(sim, options) {
  const peer = await sim.connect();
  const stream = new Streamer(peer, termsOf(counter, 'TV'), { ...options }, false);
  await stream.list();
  return { peer, stream, read: (slot = 0) => stream.inputs[slot](0) };
}

async function join(sim, { code = 'TV', game = { input }, peer, signal, ...options } = {}) {
  peer ??= await sim.connect();
  const controls = {};
  const play = new Guest(peer, termsOf(game, code), { input: () => controls, ...options });
  const closes = record(play, 'close');
  await play.join(signal);
  const press = (changes) => (Object.assign(controls, changes), play.sendInput());
  return { peer, play, press, endings: () => closes.map(({ error }) => error?.code) };
}

describe('input', () => {
  test.each(range(8))('every tap reaches a match once, on a bad network, with seed %i', (seed) =>
    inSim(
      async (sim) => {
        const { stream } = await host(sim);
        const { press } = await join(sim);
        const match = localMatch(counter, { input: stream.inputs, clock: sim });
        for (const burst of range(30)) {
          for (const tap of range(3)) {
            press({ fire: true, aim: Math.sin(burst + tap) });
            press({ fire: false });
          }
          await sim.sleep(450);
        }
        await sim.sleep(2000);
        expect(match.state.shots).toBe(90);
        await match.leave();
      },
      { seed, network: { rttMs: 120, jitterMs: 40, loss: 0.2, duplicate: 0.1 } },
    ),
  );

  test('it arrives in half a round trip, rounded and bounded', () =>
    inSim(async (sim) => {
      const { read } = await host(sim);
      const { press } = await join(sim);
      await sim.sleep(2000);
      press({ move: 7, fire: 'yes', aim: 0.3, mask: NaN, other: 1 });
      await sim.sleep(32);
      expect(read()).toEqual({ move: 1, fire: true, aim: 38 / 127, mask: 0 });
    }));

  test('a silent guest reads as neutral, is heard again, and in the end loses its slot', () =>
    inSim(async (sim) => {
      const { stream, read } = await host(sim);
      const { peer, press, endings } = await join(sim);
      press({ move: 1 });
      await sim.sleep(3000);
      expect(read().move).toBe(1);
      sim.suspend(peer, 2000);
      await sim.sleep(600);
      expect(read()).toEqual(NEUTRAL);
      await sim.sleep(2500);
      expect(read().move).toBe(1);
      sim.suspend(peer, 11_000);
      await sim.sleep(10_500);
      expect(stream.guests).toEqual([]);
      await sim.sleep(5000);
      expect(endings()).toEqual(['stream-lost']);
    }));

  /** What ticks read after these inputs have all come between two of them. */
  function readAfter(inputs, ticks, laterMs = 0) {
    const { schema } = termsOf(counter, 'TV');
    const [sender, buffer] = [new InputSender(schema), new InputBuffer(schema)];
    for (const each of inputs) {
      if (sender.sample(each)) expect(buffer.take(sender.packet(0), 0)).toBe(true);
    }
    return range(ticks).map(() => buffer.read(laterMs).values);
  }

  test.each([
    ['move', [-1, 0, 1], [-1, 0, 1, 1]],
    ['mask', [1, 3, 2, 0], [3, 0, 0]],
    ['mask', [4, 5, 4], [5, 4, 4]],
    ['aim', [0.5, 1, 0.5, 0], [1, 0, 0]],
    ['aim', [0.2, 1, 0.3, 0.6, 0.5, 0.9, 0.8, -1], [1, -1, -1]],
  ])('%s going %j between two ticks is read as %j', (field, sent, read) => {
    const inputs = sent.map((value) => ({ [field]: value }));
    expect(readAfter(inputs, read.length).map((values) => values[field])).toEqual(read);
  });

  test('a flood of taps is bounded, and taps that no game was there to read are dropped', () => {
    const taps = range(1000).map((index) => ({ fire: index % 2 === 0 }));
    expect(readAfter(taps, 100).filter(({ fire }) => fire)).toHaveLength(16);
    expect(readAfter(taps, 1, 2500)).toEqual([NEUTRAL]);
  });

  test('whatever bytes come, the game reads values of its schema', () => {
    const { schema } = termsOf(counter, 'TV');
    const packet = fc.record({ first: fc.nat(3), count: fc.nat(4), inputs: fc.uint8Array({ maxLength: 3 }) });
    let accepted = 0;
    const holds = (changes) => {
      const buffer = new InputBuffer(schema);
      if (buffer.take(changes, 0)) accepted++;
      const { values } = buffer.read(0);
      expect(schema.sample(values, 0, schema.neutral).values).toEqual(values);
    };
    fc.assert(fc.property(packet, holds), { seed: 1, numRuns: 5000 });
    expect(accepted).toBeGreaterThan(10);
  });

  test('bad messages, and input from a stranger, are dropped and counted', () =>
    inSim(async (sim) => {
      const { peer, read } = await host(sim);
      const { connections } = await sim.connect();
      const { names } = termsOf(counter, 'TV');
      const send = (name, ...bytes) => connections.to(peer.id).addLane(name, 'ordered', 0).push(Uint8Array.from(bytes));
      send(names.door, 9);
      send(names.changes, 0, 0, 0, 0, 0, 1, 1, 255);
      await sim.sleep(1000);
      expect([peer.dropped.malformed, peer.dropped.unexpected, read()]).toEqual([1, 1, NEUTRAL]);
    }));
});

describe('joining', () => {
  test('guests get slots of their own, up to the limit, and a freed slot is neutral and given again', () =>
    inSim(async (sim) => {
      const { stream, read } = await host(sim, { maxGuests: 2 });
      const [first, second] = [await join(sim), await join(sim, { profile: 'Bo' })];
      await failsWith(join(sim), 'stream-full');
      first.press({ move: -1 });
      second.press({ move: 1 });
      await sim.sleep(200);
      expect([read(0).move, read(1).move]).toEqual([-1, 1]);
      first.play.close();
      await sim.sleep(200);
      expect([read(0), first.endings()]).toEqual([NEUTRAL, [undefined]]);
      expect(stream.guests).toEqual([{ slot: 1, peer: second.peer.id, player: second.peer.player, profile: 'Bo' }]);
      expect((await join(sim, { peer: first.peer })).play.slot).toBe(0);
    }));

  test('a guest that reloads gets back into a full stream', () =>
    inSim(async (sim) => {
      const { read } = await host(sim);
      const { peer } = await join(sim);
      const { press } = await join(sim, { peer: await sim.connect({ as: peer }) });
      press({ move: 1 });
      await sim.sleep(200);
      expect(read().move).toBe(1);
    }));

  test('the streamer decides, may take its time, and can put a guest out', () =>
    inSim(async (sim) => {
      const answers = {
        no: () => false,
        throws: () => Promise.reject(new Error('oops')),
        never: () => sim.sleep(100_000),
        slow: () => sim.sleep(30_000).then(() => true),
      };
      const { peer, stream } = await host(sim, { admit: ({ profile }) => answers[profile]() });
      const errors = record(peer, 'error');
      for (const profile of ['no', 'throws', 'never']) await failsWith(join(sim, { profile }), 'stream-refused');
      expect(errors.map(({ code }) => code)).toEqual(['hook-threw']);
      const rivals = await Promise.allSettled(range(2).map(() => join(sim, { profile: 'slow' })));
      expect(rivals.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['stream-full']);
      const { value: guest } = rivals.find(({ value }) => value);
      stream.dismiss(guest.peer.id);
      await sim.sleep(200);
      expect([guest.endings(), stream.guests]).toEqual([['stream-refused'], []]);
    }));

  test('knocking again and again starts only so many calls of admit, and keeps nobody out for good', () =>
    inSim(async (sim) => {
      let calls = 0;
      await host(sim, { admit: ({ profile }) => profile === 'friend' || new Promise(() => calls++) });
      const pester = async (peer) => {
        for (let knocks = 0; knocks < 6; knocks++) {
          const joining = new AbortController();
          void sim.sleep(700).then(() => joining.abort());
          await expect(join(sim, { peer, signal: joining.signal })).rejects.toThrow();
        }
      };
      await pester(await sim.connect());
      expect(calls).toBe(4);
      await Promise.all(range(5).map(async () => pester(await sim.connect())));
      expect(calls).toBe(16);
      await sim.sleep(60_000);
      expect((await join(sim, { profile: 'friend' })).endings()).toEqual([]);
    }));

  test('each mistake has its own error, and a room may have the same code', () =>
    inSim(async (sim) => {
      await hostRoom(await sim.connect(), counter, { code: 'TV' });
      await failsWith(join(sim), 'stream-not-found');
      const { peer } = await host(sim, { admit: () => sim.sleep(2000).then(() => true) });
      await failsWith(host(sim), 'code-taken');
      await failsWith(host(sim, { maxGuests: 9 }), 'bad-option');
      await failsWith(join(sim, { peer }), 'already-joined');
      await failsWith(join(sim, { game: { input: { ...input, move: t.int(-2, 2) } } }), 'game-differs');
      await failsWith(join(sim, { game: input }), 'bad-schema');
      const joining = new AbortController();
      void sim.sleep(1000).then(() => joining.abort());
      await failsWith(join(sim, { signal: joining.signal }), 'aborted');
      const broken = await join(sim, { input: () => JSON.parse('{') });
      await sim.sleep(100);
      expect(broken.endings()).toEqual(['input-threw']);
      await failsWith(hostStream(peer, counter, { code: 'PC' }), 'browser-only');
      await failsWith(joinStream(peer, counter, { code: 'PC', input: () => ({}) }), 'browser-only');
    }));

  test('closing tells the guests, frees the code and stops the traffic; a crash is noticed', () =>
    inSim(async (sim) => {
      const first = await host(sim);
      const guest = await join(sim);
      first.stream.close();
      await sim.sleep(2000);
      const { packetsSent } = sim.traffic(guest.peer);
      await sim.sleep(5000);
      expect(sim.traffic(guest.peer).packetsSent - packetsSent).toBeLessThan(20);
      expect(guest.endings()).toEqual(['stream-closed']);
      const second = await host(sim);
      const again = await join(sim, { peer: guest.peer });
      sim.crash(second.peer);
      await sim.sleep(17_000);
      expect(again.endings()).toEqual(['stream-lost']);
    }));
});

testVectors('stream', {
  knock: vectorOf(ToStreamer, { type: 'knock', visit: 7, schema: 9, profile: Uint8Array.of(0) }),
  welcome: vectorOf(ToGuest, { type: 'welcome', visit: 7, slot: 2, hasSound: true }),
  farewell: vectorOf(ToGuest, { type: 'farewell', visit: 7, reason: 'closed' }),
  changes: vectorOf(Changes, { visit: 7, first: 0, count: 1, inputs: Uint8Array.of(0) }),
  receipt: vectorOf(Receipt, { visit: 7, received: 300 }),
});
