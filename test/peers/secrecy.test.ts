// What a relay can and cannot do with the envelopes that it carries.
import { describe, expect, test, vi } from 'vitest';
import { toHex } from '../../src/base/hex.js';
import { Random } from '../../src/base/random.js';
import { HUB } from '../../src/peer/relays.js';
import { decode, encode } from '../../src/wire/codec.js';
import { Envelope } from '../../src/wire/peer-protocol.js';
import { collect, numbered, range, record } from '../support/messages.js';
import { linkUp, pathsOf, withPair } from '../support/peer-pair.js';

/** Stands where a relay does: `meddle` gives the envelopes that `peer` gets in place of each one. */
function intercept(peer, meddle = (bytes) => [bytes]) {
  const { mailroom } = peer.connections;
  const take = mailroom.take.bind(mailroom);
  const seen = [];
  mailroom.take = (via, from, bytes) => {
    seen.push(bytes.slice());
    for (const each of meddle(bytes)) take(via, from, each);
  };
  return { seen, inject: take };
}

test('no relay sees a message, the name of its channel or a signal', () =>
  withPair({ realCrypto: true }, async (sim, a, b) => {
    sim.block(a, b);
    const taps = [intercept(a), intercept(b)];
    const numbers = collect(b, 'whispers');
    a.channel('whispers').send(b.id, numbered(7, 40));
    await sim.sleep(2000);
    const overheard = taps.flatMap(({ seen }) => seen.map(toHex)).join();
    expect(numbers).toEqual([7]);
    expect(overheard).toContain(a.player);
    // A simulated signal is padded with spaces.
    for (const secret of [numbered(7, 40).subarray(4), Buffer.from('whispers'), Buffer.from(' '.repeat(8))]) {
      expect(overheard).not.toContain(toHex(secret));
    }
  }));

test('altered and replayed envelopes are dropped and counted, from the handshake on', () =>
  withPair({ direct: false, realCrypto: true }, async (sim, a, b) => {
    const random = new Random().seed(1);
    const flip = (bytes) => {
      const place = 1 + random.below(bytes.length - 1);
      return bytes.map((byte, each) => (each === place ? byte ^ (1 << random.below(8)) : byte));
    };
    // A call with an altered certificate is refused, which for the hub is only another way of dropping it.
    const isCall = (bytes) => decode(Envelope, bytes).type === 'call';
    for (const peer of [a, b]) intercept(peer, (bytes) => [bytes, isCall(bytes) ? bytes : flip(bytes), bytes]);
    const numbers = collect(b, 'data', { delivery: 'unreliable' });
    await linkUp(sim, a, b);
    for (const number of range(200)) {
      a.channel('data', { delivery: 'unreliable' }).send(b.id, numbered(number, 50));
      await sim.sleep(10);
    }
    await sim.sleep(500);
    expect(numbers).toEqual(range(200));
    expect(b.dropped.duplicate).toBeGreaterThan(200);
    expect(b.dropped.forged + b.dropped.duplicate + b.dropped.unexpected + b.dropped.malformed).toBeGreaterThan(400);
  }));

test('a recorded conversation that is played again delivers nothing, and does not end the living link', () =>
  withPair({ direct: false }, async (sim, a, b) => {
    const { seen, inject } = intercept(b);
    const numbers = collect(b);
    a.channel('data').send(b.id, numbered(1));
    await sim.sleep(1000);
    const recording = seen.splice(0);
    const reloaded = await sim.connect({ as: a });
    await linkUp(sim, reloaded, b);
    const lost = record(reloaded.channel('greeting'), 'lost');
    for (const bytes of recording) {
      inject(HUB, a.id, bytes);
      await sim.sleep(10);
    }
    reloaded.channel('data').send(b.id, numbered(2));
    await sim.sleep(1000);
    expect([numbers, lost]).toEqual([[1, 2], []]);
  }));

test('a reset from a relay that the link does not depend on is ignored', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const tag = a.connections.to(b.id).line.session.theirTag;
    intercept(a).inject(HUB, b.id, encode(Envelope, { type: 'reset', tag }));
    expect([pathsOf(a), a.dropped.unexpected]).toEqual([['direct'], 1]);
  }));

test('on UDP, which anyone on the way can write to, only sealed packets count', () =>
  withPair({}, async (sim) => {
    const [a, b] = [await sim.connect({ direct: 'udp' }), await sim.connect({ direct: 'udp' })];
    const numbers = collect(b, 'data', { delivery: 'unreliable' });
    await linkUp(sim, a, b);
    const { link, line } = a.connections.to(b.id);
    const sent = vi.spyOn(line.dialler.pipe, 'send');
    const stop = vi.spyOn(line, 'transmit').mockImplementation((packet) => line.dialler.pipe.send(packet));
    a.channel('data', { delivery: 'unreliable' }).send(b.id, numbered(1));
    await sim.sleep(100);
    expect([sent.mock.calls.length > 0, b.dropped.forged + b.dropped.duplicate > 0, numbers]).toEqual([true, true, []]);
    stop.mockRestore();
    a.channel('data').send(b.id, numbered(2));
    await sim.sleep(100);
    expect([numbers, pathsOf(a), link.pendingBytes]).toEqual([[2], ['direct'], 0]);
  }));

describe('half-finished handshakes', () => {
  async function recordedCall(sim, from, to) {
    const { seen } = intercept(to, () => []);
    from.channel('data').send(to.id, numbered(0));
    await sim.sleep(60);
    sim.crash(from);
    delete to.connections.mailroom.take;
    return decode(Envelope, seen[0]);
  }

  test('make no link, keep within a budget, and expire', () =>
    withPair({}, async (sim, a, b) => {
      const call = await recordedCall(sim, a, b);
      const { mailroom } = b.connections;
      const sizes = [];
      for (const sender of [() => a.id, (tag) => tag.toString(16).padStart(32, '0')]) {
        for (const tag of range(2000)) mailroom.take(HUB, sender(tag), encode(Envelope, { ...call, tag }));
        sizes.push(mailroom.answers.size);
      }
      expect([sizes, b.connections.all()]).toEqual([[8, 512], []]);
      await linkUp(sim, await sim.connect(), b);
      expect(pathsOf(b)).toEqual(['direct']);
      await sim.sleep(11_000);
      expect(mailroom.answers.size).toBe(0);
    }));

  test('cost the callee no more than three times the bytes of the call', () =>
    withPair({}, async (sim, a, b) => {
      const call = encode(Envelope, await recordedCall(sim, a, b));
      const { bytesSent } = sim.traffic(b);
      b.connections.mailroom.take(HUB, a.id, call);
      await sim.sleep(20_000);
      expect(sim.traffic(b).bytesSent - bytesSent).toBeGreaterThan(call.length);
      expect(sim.traffic(b).bytesSent - bytesSent).toBeLessThan(3 * call.length);
    }));
});
