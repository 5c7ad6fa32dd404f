// Request and reply.
import fc from 'fast-check';
import { openRequests, openTransfers } from 'playmesh';
import { expect, test } from 'vitest';
import { ToCallee, ToCaller } from '../../src/messaging/call.js';
import { coreOf } from '../../src/peer/peer.js';
import { encode } from '../../src/wire/codec.js';
import { encodeValue } from '../../src/wire/value.js';
import { range, record } from '../support/messages.js';
import { withPair } from '../support/peer-pair.js';

const isNumber = (value) => typeof value === 'number';
const never = () => new Promise(() => undefined);
const codeOf = (promise) => promise.catch(({ code }) => code);

test('each request gets its own reply, in both directions and from oneself, on a bad network', () =>
  withPair({ network: { rttMs: 80, jitterMs: 20, loss: 0.1, duplicate: 0.1 } }, async (sim, a, b) => {
    const [mine, theirs] = [a, b].map((peer) => openRequests(peer, 'double'));
    for (const each of [mine, theirs])
      each.handle(({ from, data }) => sim.sleep(500 - data).then(() => [from, 2 * data]));
    const ask = (requests, to) => Promise.all(range(50).map((number) => requests.request(to.id, number)));
    expect(await Promise.all([ask(mine, b), ask(theirs, a), ask(mine, a)])).toEqual(
      [a, b, a].map(({ id }) => range(50).map((number) => [id, 2 * number])),
    );
  }));

test.each([
  ['throws', () => Promise.reject(new Error('secret'))],
  ['returns what is not plain', () => ({ secret: new Date() })],
])('a handler that %s tells its own peer why, and the caller only that', (_, handler) =>
  withPair({}, async (sim, a, b) => {
    const errors = record(b, 'error');
    openRequests(b, 'trade').handle(handler);
    const error = await openRequests(a, 'trade')
      .request(b.id, 1)
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'handler-failed', message: expect.not.stringContaining('secret') });
    expect(errors).toMatchObject([{ code: 'handler-threw', message: expect.stringContaining('secret') }]);
  }),
);

test('both the request and the reply are validated', () =>
  withPair({}, async (sim, a, b) => {
    const seen = [];
    openRequests(b, 'n', { validate: isNumber }).handle(({ data }) => (seen.push(data), data === 1 ? 'one' : data));
    const requests = openRequests(a, 'n', { validateReply: isNumber });
    const outcomes = await Promise.all(['x', 1, 2].map((data) => codeOf(requests.request(b.id, data))));
    expect([outcomes, seen]).toEqual([
      ['invalid-data', 'invalid-data', 2],
      [1, 2],
    ]);
  }));

test.each([
  ['timeout', 10_000, () => undefined],
  ['aborted', 1000, ({ aborter }) => aborter.abort()],
  ['closed', 1000, ({ mine }) => mine.close()],
  ['closed', 1000, ({ a }) => a.close()],
  ['declined', 1025, ({ theirs }) => theirs.close()],
  ['link-lost', 16_000, ({ sim, a }) => sim.partition([a])],
])('an unanswered request ends as %s, and its handler is told', (code, afterMs, disturb) =>
  withPair({}, async (sim, a, b) => {
    const [mine, theirs] = [a, b].map((peer) => openRequests(peer, 'slow'));
    const aborter = new AbortController();
    const errors = record(b, 'error');
    let told = false;
    theirs.handle(({ signal }) => new Promise((_, reject) => (signal.onabort = () => reject((told = true)))));
    const startMs = sim.nowMs;
    const timeoutMs = code === 'link-lost' ? 60_000 : undefined;
    const outcome = codeOf(mine.request(b.id, 1, { signal: aborter.signal, timeoutMs }));
    await sim.sleep(1000);
    disturb({ sim, a, aborter, mine, theirs });
    expect(await outcome).toBe(code);
    expect(Math.abs(sim.nowMs - startMs - afterMs)).toBeLessThan(afterMs / 10);
    await sim.sleep(2000);
    expect([told, errors]).toEqual([true, []]);
  }),
);

test('a request waits for the first handler, unless it has timed out, and is declined after the last', () =>
  withPair({}, async (sim, a, b) => {
    const requests = openRequests(a, 'late');
    expect(await codeOf(requests.request(b.id, 'stale', { timeoutMs: 500 }))).toBe('timeout');
    const reply = requests.request(b.id, 'fresh');
    await sim.sleep(1000);
    const seen = [];
    const remove = openRequests(b, 'late').handle(({ data }) => seen.push(data));
    expect([await reply, seen]).toEqual([1, ['fresh']]);
    remove();
    expect(await codeOf(requests.request(b.id, 'more'))).toBe('declined');
  }));

test('a reply to an earlier use of a name is not taken for a new one', () =>
  withPair({}, async (sim, a, b) => {
    openRequests(b, 'echo').handle(({ data }) => data);
    const first = openRequests(a, 'echo');
    await first.request(b.id, 'warm');
    const old = codeOf(first.request(b.id, 'old'));
    await sim.sleep(40);
    first.close();
    const second = openRequests(a, 'echo');
    expect(await Promise.all([old, second.request(b.id, 1), second.request(b.id, 2)])).toEqual(['closed', 1, 2]);
  }));

test('requests are bounded at both ends, and a cancelled one counts until its handler returns', () =>
  withPair({}, async (sim, a, b) => {
    let running = 0;
    openRequests(b, 'slow').handle(() => (running++, sim.sleep(5000)));
    const requests = openRequests(a, 'slow');
    const outcomes = await Promise.all(range(65).map(() => codeOf(requests.request(b.id, 0, { timeoutMs: 1000 }))));
    expect(outcomes).toEqual([...Array(64).fill('timeout'), 'backlog-full']);
    expect([await codeOf(requests.request(b.id, 0)), running]).toEqual(['peer-busy', 64]);
    await sim.sleep(5000);
    await requests.request(b.id, 0);
    expect(running).toBe(65);
  }));

test('many callers together are bounded too', () =>
  withPair({}, async (sim, a, b) => {
    let running = 0;
    openRequests(b, 'slow').handle(() => (running++, never()));
    for (let callers = 0; callers < 17; callers++) {
      const requests = openRequests(await sim.connect(), 'slow');
      for (let count = 0; count < 64; count++) codeOf(requests.request(b.id, 0));
    }
    await sim.sleep(2000);
    expect([running, b.dropped.overLimit]).toEqual([1024, 64]);
  }));

test('nonsense on any lane throws nothing and spoils nothing', () =>
  withPair({}, async (sim, a, b) => {
    const errors = record(b, 'error');
    openRequests(b, 'x').handle(({ data }) => data);
    openTransfers(b, 'x').handle(({ bytes }) => bytes());
    const body = fc.oneof(fc.uint8Array(), fc.constantFrom(encodeValue(1, ''), Uint8Array.of(0, 1, 0)));
    const formed = (codec, ...types) =>
      fc.record({ type: fc.constantFrom(...types), id: fc.nat(9), body }).map((message) => encode(codec, message));
    const messages = fc.oneof(fc.uint8Array(), formed(ToCallee, 'call', 'more', 'cancel'), formed(ToCaller, 'reply'));
    for (const name of ['?x', '!x', '>x', '<x', 'time']) {
      const lane = coreOf(a).connections.to(b.id).addLane(name, 'ordered', 0);
      for (const message of fc.sample(messages, { seed: 1, numRuns: 300 }))
        await sim.sleep(5).then(() => lane.push(message));
    }
    expect(await openRequests(a, 'x').request(b.id, 7)).toBe(7);
    expect(b.dropped.malformed).toBeGreaterThan(300);
    expect(errors).toEqual([]);
  }));

test('mistakes are named', () =>
  withPair({}, async (sim, a, b) => {
    const requests = openRequests(a, 'x');
    expect(() => openRequests(a, 'x')).toThrow(/open already/);
    requests.handle(never);
    expect(() => requests.handle(never)).toThrow(/has a handler/);
    await expect(requests.request('bob', 1)).rejects.toThrow(/the id of a peer/);
    await expect(requests.request(b.id, new Uint8Array(300_000))).rejects.toThrow(/Use openTransfers/);
    expect(await codeOf(requests.request(b.id, 1, { signal: AbortSignal.abort() }))).toBe('aborted');
    expect(sim.traffic(a).packetsSent).toBeLessThan(4);
    requests.close();
    expect(await codeOf(requests.request(b.id, 1))).toBe('closed');
  }));
