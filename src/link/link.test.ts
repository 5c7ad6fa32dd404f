// Two well-behaved links over a bad pipe.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { linkPair } from '../../test/support/link-pair.js';
import { ascending, numbered, range } from '../../test/support/messages.js';
import { BACKLOG_BYTES, MAX_LANES, MAX_RELIABLE_BYTES, MAX_UNRELIABLE_BYTES } from './limits.js';
import { DELIVERIES } from './packet.js';

const ROUGH = { jitterMs: 40, loss: 0.15, duplicate: 0.1 };

test('every delivery keeps its promise, both ways at once, whatever the pipe does and however it changes', () => {
  const share = (max) => fc.nat(max).map((percent) => percent / 100);
  const pipes = fc.record({
    seed: fc.nat(),
    rttMs: fc.nat(600),
    jitterMs: fc.nat(150),
    loss: share(40),
    duplicate: share(30),
    firstNumber: fc.constantFrom(0, 0xffff - 50, 2 ** 32 - 50),
  });
  const size = fc.oneof(
    fc.integer({ min: 4, max: 3000 }),
    fc.integer({ min: 4, max: 200 }),
    fc.constantFrom(4, 768, 769, 984, 985, 1968, 70_000),
  );
  const pause = fc.oneof(fc.constant(undefined), fc.nat(60));
  const newRttMs = fc.oneof({ arbitrary: fc.constant(undefined), weight: 9 }, fc.nat(600));
  const script = fc.array(fc.tuple(size, pause, newRttMs), { minLength: 20, maxLength: 40 });
  const property = fc.property(pipes, script, (conditions, sends) => {
    const { a, b, pipe, run } = linkPair(conditions);
    const lanes = [a, b].flatMap(({ link }) => DELIVERIES.map((delivery) => link.addLane(delivery, delivery, 0)));
    sends.forEach(([length, pauseMs, rttMs], number) => {
      for (const lane of lanes) lane.push(numbered(number, length));
      if (pauseMs !== undefined) run(pauseMs);
      if (rttMs === undefined) return;
      pipe.rttMs = rttMs;
      for (const { link } of [a, b]) link.pathChanged();
    });
    run(120_000);
    const all = range(sends.length);
    for (const end of [a, b]) {
      expect(end.numbers('ordered')).toEqual(all);
      expect(ascending(end.numbers('unordered'))).toEqual(all);
      expect(end.numbers('latest')).toEqual(all.filter((number) => end.numbers('latest').includes(number)));
      const unreliable = end.numbers('unreliable');
      expect(ascending(unreliable)).toEqual(all.filter((number) => unreliable.includes(number)));
      expect([end.link.pendingBytes, end.link.heldBytes]).toEqual([0, 0]);
      expect(end.drops.counts).toMatchObject({ malformed: 0, oversized: 0, unexpected: 0, overLimit: 0 });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 25, endOnFailure: true });
});

test("reordering shows in 'unordered' and 'unreliable', and costs 'latest' the stale messages", () => {
  const { a, b, run } = linkPair({ jitterMs: 40 });
  const lanes = DELIVERIES.map((delivery) => a.link.addLane(delivery, delivery, 0));
  for (const number of range(100)) {
    for (const lane of lanes) lane.push(numbered(number));
    run(10);
  }
  run(1000);
  for (const delivery of ['unordered', 'unreliable']) {
    expect(b.numbers(delivery)).not.toEqual(range(100));
    expect(ascending(b.numbers(delivery))).toEqual(range(100));
  }
  expect(b.numbers('latest').length).toBeLessThan(80);
  expect(b.numbers('latest').at(-1)).toBe(99);
});

describe.each(DELIVERIES)("an '%s' lane", (delivery) => {
  test('carries empty messages, before and after the other end has answered', () => {
    const { a, b, run } = linkPair();
    const lane = a.link.addLane('data', delivery, 0);
    for (let round = 0; round < 2; round++) {
      lane.push(new Uint8Array());
      run(500);
    }
    expect(b.delivered.map(({ data }) => data.length)).toEqual([0, 0]);
  });

  test('carries its largest message under its longest name', () => {
    const { a, b, run } = linkPair({ jitterMs: 5 });
    const name = '\uffff'.repeat(65);
    const lane = a.link.addLane(name, delivery, 0);
    lane.push(numbered(7, lane.reliable ? MAX_RELIABLE_BYTES : MAX_UNRELIABLE_BYTES));
    run(60_000);
    expect(b.numbers(name)).toEqual([7]);
    expect(b.link.heldBytes).toBe(0);
  });
});

test.each([0xffff - 50, 2 ** 31 - 50, 2 ** 32 - 50])('packet numbers go on past %i', (firstNumber) => {
  const { a, b, run } = linkPair({ ...ROUGH, firstNumber });
  const lane = a.link.addLane('data', 'ordered', 0);
  for (const number of range(300)) lane.push(numbered(number, 900));
  run(30_000);
  expect(b.numbers()).toEqual(range(300));
  expect(b.drops.counts.malformed).toBe(0);
});

test('an outage of more packets than a short number can count loses nothing reliable', () => {
  const { a, b, pipe, run } = linkPair();
  const [reliable, ticks] = [a.link.addLane('data', 'ordered', 0), a.link.addLane('ticks', 'latest', 0)];
  for (const number of range(70_100)) {
    pipe.loss = number > 20 && number < 70_000 ? 1 : 0;
    if (number % 1000 === 0) reliable.push(numbered(number / 1000));
    ticks.push(numbered(number));
    run(16);
  }
  run(100);
  expect(b.numbers()).toEqual(range(71));
  expect(b.numbers('ticks').slice(-100)).toEqual(range(100).map((number) => 70_000 + number));
  expect(Math.min(...a.sent.slice(-10).map(({ length }) => length))).toBe(7);
});

describe('lanes', () => {
  test('a number is reused without mixing up its uses', () => {
    const { a, b, run } = linkPair({ ...ROUGH, jitterMs: 200 });
    const used = new Set();
    for (const use of range(400)) {
      const lane = a.link.addLane(`use ${use}`, use % 2 ? 'unreliable' : 'ordered', 0);
      used.add(lane.lane);
      for (const pauseMs of [30, 0]) {
        lane.push(numbered(use));
        run(pauseMs);
      }
      lane.close();
    }
    run(20_000);
    expect(used.size).toBeLessThan(40);
    for (const use of range(400)) {
      const numbers = b.numbers(`use ${use}`);
      expect(numbers).toEqual(use % 2 ? numbers.slice(0, 2).map(() => use) : [use, use]);
    }
  });

  test('one that is closed and waits for its name is given up only when no other number is free', () => {
    const { a, b, run } = linkPair();
    b.unopened.add('data');
    const waiting = a.link.addLane('data', 'ordered', 0);
    waiting.push(numbered(0, 2 * BACKLOG_BYTES));
    waiting.close();
    run(2000);
    const numbers = range(MAX_LANES).map((use) => a.link.addLane(`use ${use}`, 'ordered', 0)?.lane);
    expect(numbers.slice(-3)).toEqual([MAX_LANES - 1, waiting.lane, undefined]);
  });

  test('a higher priority goes first, and equal ones take turns', () => {
    const { a, b, run } = linkPair();
    const lanes = [0, 0, 1].map((priority, index) => a.link.addLane(`${index}`, 'ordered', priority));
    for (const lane of lanes) for (const number of range(3)) lane.push(numbered(number, 700));
    run(1000);
    expect(b.delivered.map(({ name }) => name).join('')).toBe('222010101');
  });

  test('a bulk transfer does not hold up unreliable messages', () => {
    const { a, b, run, nowMs } = linkPair();
    a.link.addLane('bulk', 'ordered', 9).push(numbered(0, 2_000_000));
    run(500);
    a.link.addLane('data', 'latest', 0).push(numbered(1));
    const sentAtMs = nowMs();
    run(100);
    expect(b.delivered).toMatchObject([{ name: 'data', atMs: expect.closeTo(sentAtMs + 50, 0) }]);
  });

  test("a large message goes on as soon as another lane's has been acknowledged", () => {
    const { a, b, run } = linkPair({ rttMs: 10 });
    for (const name of ['one', 'two', 'three']) a.link.addLane(name, 'ordered', 0).push(numbered(0, 300_000));
    run(700);
    expect(b.delivered).toHaveLength(3);
  });
});

describe('before the other end opens the name', () => {
  function sendEarly(delivery, pipe, count, length) {
    const { a, b, run } = linkPair(pipe);
    b.unopened.add('data');
    const lane = a.link.addLane('data', delivery, 0);
    for (const number of range(count)) {
      lane.push(numbered(number, length));
      run(1);
    }
    run(20_000);
    expect(b.delivered).toEqual([]);
    expect(b.link.heldBytes).toBeLessThanOrEqual(BACKLOG_BYTES);
    b.unopened.clear();
    b.link.nameOpened('data');
    run(60_000);
    return b.numbers();
  }

  test.each([
    [5000, 4],
    [100, 3000],
    [2, 300_000],
  ])('%i reliable messages of %i bytes wait, and then arrive once', (count, length) => {
    expect(sendEarly('ordered', ROUGH, count, length)).toEqual(range(count));
    expect(ascending(sendEarly('unordered', ROUGH, count, length))).toEqual(range(count));
  });

  test("'latest' keeps the last message, and 'unreliable' those that fit", () => {
    expect(sendEarly('latest', {}, 500, 448)).toEqual([499]);
    expect(sendEarly('unreliable', {}, 500, 448)).toEqual(range(128));
  });
});

test('the estimate of loss follows the pipe within seconds', () => {
  const { a, b, pipe, run } = linkPair({ jitterMs: 20, duplicate: 0.1 });
  const lane = a.link.addLane('data', 'latest', 0);
  for (const loss of [0, 0.3, 0.1, 0]) {
    pipe.loss = loss;
    for (const tick of range(360)) {
      lane.push(numbered(tick));
      run(16);
    }
    expect(Math.abs(b.link.loss - loss)).toBeLessThan(0.02 + loss / 4);
  }
});

describe('timing', () => {
  test.each([0, 20, 250, 2000])('a round trip of %i ms is measured without the delay of acks', (rttMs) => {
    const { a, run } = linkPair({ rttMs });
    run(10_000);
    expect(Math.abs(a.link.roundTrip.meanMs - rttMs)).toBeLessThan(1);
  });

  test('the estimate follows a round trip that grows beyond the timeout', () => {
    const { a, pipe, run } = linkPair({ rttMs: 10 });
    const lane = a.link.addLane('data', 'ordered', 0);
    for (const tick of range(400)) {
      pipe.rttMs = tick < 100 ? 10 : 300;
      lane.push(numbered(tick));
      run(16);
    }
    expect(Math.abs(a.link.roundTrip.meanMs - 300)).toBeLessThan(3);
  });

  test('an idle link sends a heartbeat a second, and answers those of the other end', () => {
    const { a, run, nowMs } = linkPair();
    run(1000);
    a.sent.length = 0;
    run(60_000);
    expect(a.sent.length).toBeGreaterThanOrEqual(60);
    expect(a.sent.length).toBeLessThanOrEqual(121);
    expect(nowMs() - a.link.lastHeardMs).toBeLessThan(1001);
  });

  test('the first message after a quiet spell is resent within a round trip or two', () => {
    const { a, b, run } = linkPair({ rttMs: 20 });
    run(10_000);

    run(Math.max(0, a.link.lastHeardMs + 800 - 10_000));
    let losses = 1;
    a.tap = () => losses-- <= 0;
    a.link.addLane('data', 'ordered', 0).push(numbered(0));
    run(80);
    expect([losses < 0, b.numbers()]).toEqual([true, [0]]);
  });

  test('resends slow down in a long silence', () => {
    const { a, pipe, run } = linkPair({ rttMs: 10 });
    run(1000);
    pipe.loss = 1;
    a.sent.length = 0;
    a.link.addLane('data', 'ordered', 0).push(numbered(0));
    run(30_000);
    expect(a.sent.length).toBeLessThan(80);
  });
});
