// Large transfers.
import { createHash } from 'node:crypto';
import { openTransfers } from 'playmesh';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { ToCallee, ToCaller } from '../../src/messaging/call.js';
import { CHUNK_BYTES, Offer, ReadBytes, WINDOW_BYTES } from '../../src/messaging/transfer-format.js';
import { coreOf } from '../../src/peer/peer.js';
import { decode, encode } from '../../src/wire/codec.js';
import { encodeValue } from '../../src/wire/value.js';
import { numbered, numberOf, range, record } from '../support/messages.js';
import { linkUp, withPair } from '../support/peer-pair.js';
import { disagreement, players } from '../support/tally.js';

const codeOf = (promise) => promise.catch(({ code }) => code);

/** A source without end, which notes what is drawn from it. */
function endless() {
  const source = {
    drawnBytes: 0,
    closed: false,
    *[Symbol.iterator]() {
      try {
        for (;;) yield ((source.drawnBytes += 10_000), new Uint8Array(10_000));
      } finally {
        source.closed = true;
      }
    },
  };
  return source;
}

test('50 MB go to a slow reader during play: the sender waits, the bytes match, and inputs keep flowing', () =>
  simulate({ seed: 1, network: { rttMs: 60, jitterMs: 2 } }, async (sim) => {
    const [PIECE_BYTES, PIECES, READ_BYTES_PER_MS] = [100_000, 500, 1000];
    const group = await players(sim, 2);
    const [sent, read] = [createHash('sha256'), createHash('sha256')];
    let [readBytes, aheadBytes, worstLagTicks] = [0, 0, 0];
    for (const { match } of group) {
      match.on('confirmed', ({ tick }) => (worstLagTicks = Math.max(worstLagTicks, match.ticks - tick)));
    }
    openTransfers(group[1].peer, 'map').handle(async (transfer) => {
      for await (const chunk of transfer) {
        read.update(chunk);
        readBytes += chunk.length;
        await sim.sleep(chunk.length / READ_BYTES_PER_MS);
      }
    });
    function* source() {
      for (const index of range(PIECES)) {
        aheadBytes = Math.max(aheadBytes, index * PIECE_BYTES - readBytes);
        const piece = numbered(index, PIECE_BYTES);
        sent.update(piece);
        yield piece;
      }
    }
    const startMs = sim.nowMs;
    await openTransfers(group[0].peer, 'map').send(group[1].peer.id, source());
    expect([readBytes, read.digest('hex')]).toEqual([50e6, sent.digest('hex')]);
    expect(aheadBytes).toBeGreaterThan(WINDOW_BYTES / 2);
    expect(aheadBytes).toBeLessThanOrEqual(WINDOW_BYTES);
    expect(worstLagTicks).toBeLessThan(8);
    expect(group.flatMap(({ saw }) => saw('away'))).toEqual([]);
    expect(disagreement(group, (sim.nowMs - startMs) * 0.059)).toBeUndefined();
  }));

test.each([
  ['bytes', (data) => data, 300_000],
  ['an array', (data) => [data.subarray(0, 1), new Uint8Array(), data.subarray(1)], undefined],
  ['a stream', (data) => new ReadableStream({ start: (out) => (out.enqueue(data), out.close()) }), undefined],
  [
    'a generator',
    async function* (data) {
      yield data;
    },
    undefined,
  ],
])('%s arrives over a bad network, with progress at both ends', (_, sourceOf, size) =>
  withPair({ network: { rttMs: 80, jitterMs: 20, loss: 0.05, duplicate: 0.05 } }, async (sim, a, b) => {
    const [sending, reading] = [[], []];
    let got;
    openTransfers(b, 'file').handle(async ({ from, meta, size, bytes }) => {
      got = { from, meta, size, number: numberOf(await bytes({ onProgress: (each) => reading.push(each) })) };
    });
    const options = { meta: { name: 'a.map' }, onProgress: (each) => sending.push(each) };
    await openTransfers(a, 'file').send(b.id, sourceOf(numbered(7, 300_000)), options);
    expect(got).toEqual({ from: a.id, meta: options.meta, size, number: 7 });
    expect(sending).toEqual([{ bytes: 0, size }, ...reading]);
    expect(reading.length).toBeGreaterThan(2);
    expect(reading.at(-1)).toEqual({ bytes: 300_000, size });
  }),
);

test('a peer can send to itself, and can send nothing', () =>
  withPair({}, async (sim, a) => {
    const lengths = [];
    const files = openTransfers(a, 'file');
    files.handle(async ({ bytes }) => lengths.push((await bytes()).length));
    for (const length of [3e6, 0]) await files.send(a.id, new Uint8Array(length));
    expect(lengths).toEqual([3e6, 0]);
  }));

test('transfers share a link evenly, past one that is not being read, and below a channel', () =>
  withPair({}, async (sim, _, b) => {
    const a = await sim.connect({ uploadBytesPerSecond: 500_000 });
    const readBytes = [0, 0, 0];
    openTransfers(b, 'file').handle(async (transfer) => {
      for await (const { length } of transfer) {
        readBytes[transfer.meta] += length;
        if (transfer.meta === 2) await sim.sleep(50_000);
      }
    });
    const files = openTransfers(a, 'file');
    for (const meta of range(3)) codeOf(files.send(b.id, endless(), { meta }));
    await sim.sleep(12_000);
    expect(Math.min(readBytes[0], readBytes[1])).toBeGreaterThan(1e6);
    expect(Math.abs(readBytes[0] - readBytes[1])).toBeLessThan(1e5);
    const before = readBytes[0];
    void a.channel('data').send(b.id, new Uint8Array(1e6));
    await new Promise((resolve) => b.channel('data').on('message', resolve));
    expect(readBytes[0] - before).toBeLessThan(2e5);
  }));

test.each([
  ['the sender aborts', 'aborted', 'declined', ({ aborter }) => aborter.abort()],
  ['the reader cancels', 'declined', 'aborted', ({ transfer }) => transfer.cancel()],
  ['the link is lost', 'link-lost', 'link-lost', ({ sim, a }) => sim.partition([a])],
  ['the sender closes', 'closed', 'declined', ({ a }) => a.close()],
])('when %s, both ends hear of it and the source is closed', (_, senderCode, readerCode, disturb) =>
  withPair({}, async (sim, a, b) => {
    const [source, aborter] = [endless(), new AbortController()];
    let transfer, reading;
    openTransfers(b, 'file').handle((offer) => (reading = codeOf((transfer = offer).bytes())));
    const sending = codeOf(openTransfers(a, 'file').send(b.id, source, { signal: aborter.signal }));
    await sim.sleep(800);
    disturb({ sim, a, aborter, transfer });
    expect([await sending, await reading, source.closed]).toEqual([senderCode, readerCode, true]);
  }),
);

test.each([
  ['returns', 'declined', () => undefined],
  ['never reads', 'timeout', () => new Promise(() => undefined)],
  ['wants less', 'declined', ({ bytes }) => bytes({ maxBytes: 10 })],
  ['throws', 'handler-failed', () => Promise.reject(new Error('disk full'))],
])('an offer whose handler %s costs a few bytes', (_, code, handler) =>
  withPair({}, async (sim, a, b) => {
    record(b, 'error');
    let signal;
    openTransfers(b, 'file').handle((transfer) => ((signal = transfer.signal), handler(transfer)));
    const source = endless();
    expect(await codeOf(openTransfers(a, 'file').send(b.id, source, { size: 1e12 }))).toBe(code);
    await sim.sleep(1000);
    expect([source.drawnBytes, signal.aborted]).toEqual([0, true]);
    expect(sim.traffic(b).bytesReceived).toBeLessThan(20_000);
  }),
);

test('a reader stops a stream that outgrows its limit, or that it has had enough of', () =>
  withPair({}, async (sim, a, b) => {
    let reading;
    openTransfers(b, 'file', { validate: (meta) => typeof meta === 'boolean' }).handle(async (transfer) => {
      if (transfer.meta) reading = await codeOf(transfer.bytes({ maxBytes: 50_000 }));
      else for await (const chunk of transfer) return chunk;
    });
    const files = openTransfers(a, 'file');
    const outcomes = await Promise.all([true, false, 7].map((meta) => codeOf(files.send(b.id, endless(), { meta }))));
    expect([reading, outcomes]).toEqual(['too-large', ['declined', 'declined', 'invalid-data']]);
  }));

test.each([
  ['bad-message', [new Uint8Array(5)], 4],
  ['bad-message', [new Uint8Array(5)], 6],
  ['bad-message', ['text'], undefined],
  ['source-threw', new ReadableStream({ pull: (out) => out.error(new Error('gone')) }), undefined],
])('a bad source fails as %s, and its reader never takes a part for the whole', (code, source, size) =>
  withPair({}, async (sim, a, b) => {
    let reading;
    openTransfers(b, 'file').handle(({ bytes }) => (reading = codeOf(bytes())));
    expect(await codeOf(openTransfers(a, 'file').send(b.id, source, { size }))).toBe(code);
    expect(await reading).toBe('declined');
  }),
);

test.each([
  ['beyond the window', undefined, Array(2 + WINDOW_BYTES / CHUNK_BYTES).fill(CHUNK_BYTES)],
  ['beyond its size', 5, [3, 3]],
  ['less than its size', 5, [3, 0]],
])('a sender that sends %s is cut off', (_, size, lengths) =>
  withPair({}, async (sim, a, b) => {
    let signal;
    openTransfers(b, 'file').handle(async (transfer) => {
      signal = transfer.signal;
      for await (const chunk of transfer) await sim.sleep(10_000 * chunk.length);
    });
    const lane = coreOf(a).connections.to(b.id).addLane('>file', 'ordered', 0);
    lane.push(encode(ToCallee, { type: 'call', id: 1, body: encode(Offer, { size, meta: encodeValue(0, '') }) }));
    for (const length of lengths) {
      await sim.sleep(length === lengths[0] && signal ? 20 : 1000);
      lane.push(encode(ToCallee, { type: 'more', id: 1, body: new Uint8Array(length) }));
    }
    await sim.sleep(5000);
    expect(signal.reason).toMatchObject({ code: 'invalid-data' });
  }),
);

test('a reader that claims more than was sent is cut off', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const { connections } = coreOf(b);
    const lane = connections.to(a.id).addLane('<file', 'ordered', 0);
    connections.listen('>file', (_, data) => {
      lane.push(encode(ToCaller, { type: 'more', id: decode(ToCallee, data).id, body: encode(ReadBytes, 1e9) }));
      return true;
    });
    expect(await codeOf(openTransfers(a, 'file').send(b.id, endless()))).toBe('invalid-data');
  }));

test('lanes are given back, so a link carries any number of transfers', () =>
  withPair({}, async (sim, a, b) => {
    const numbers = [];
    openTransfers(b, 'file').handle(async ({ bytes }) => numbers.push(numberOf(await bytes())));
    const files = openTransfers(a, 'file');
    for (const number of range(300)) await files.send(b.id, numbered(number));
    expect(numbers).toEqual(range(300));
  }));

test('a transfer has its whole window in flight on a long, fast path', () =>
  withPair({ network: { rttMs: 100 } }, async (sim, a, b) => {
    let readBytes = 0;
    openTransfers(b, 'map').handle(async (transfer) => {
      for await (const chunk of transfer) readBytes += chunk.length;
    });
    await linkUp(sim, a, b);
    const sent = openTransfers(a, 'map').send(b.id, new Uint8Array(24 * WINDOW_BYTES));
    await sim.sleep(1500);
    const before = readBytes;
    await sim.sleep(1000);
    expect(readBytes - before).toBeGreaterThan(6 * WINDOW_BYTES);
    await sent;
  }));
