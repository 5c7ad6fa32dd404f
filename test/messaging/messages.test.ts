// Typed messages.
import { openMessages } from 'playmesh';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../src/wire/bytes.js';
import { range, record } from '../support/messages.js';
import { linkUp, withPair } from '../support/peer-pair.js';

const isChat = (value) => typeof value.text === 'string';
const schemaOf = (validate) => ({ '~standard': { version: 1, vendor: 'test', validate } });

test('plain data arrives as it was when it was sent, also from oneself', () =>
  withPair({}, async (sim, a, b) => {
    const data = { text: '<b>é</b>', items: new Map([[1, Float32Array.of(0.5)]]), gold: 10n ** 20n };
    const expected = structuredClone(data);
    for (const from of [b, a]) void openMessages(from, 'chat').send(b.id, data);
    const got = record(openMessages(b, 'chat'), 'message');
    data.items.clear();
    await sim.sleep(1000);
    expect(got).toEqual([b, a].map(({ id }) => ({ from: id, data: expected })));
  }));

test('a message may hold only so many objects, since each takes far more memory than bytes', () =>
  withPair({}, async (sim, a) => {
    const messages = openMessages(a, 'crowd');
    const got = record(messages, 'message');
    // The outer array counts too.
    for (const count of [2 ** 20 - 1, 2 ** 20]) {
      const writer = new ByteWriter();
      const newArray = 8 * 2 + 5;
      writer.varint(newArray);
      writer.varint(count);
      writer.raw(new Uint8Array(2 * count).fill(newArray, 0, count));
      await a.channel('crowd').send(a.id, writer.view());
    }
    await sim.sleep(10);
    expect([got.map(({ data }) => data.length), a.dropped.malformed]).toEqual([[2 ** 20 - 1], 1]);
    expect(() => messages.send(a.id, [got[0].data])).toThrow(/may hold 1048576 objects/);
  }));

test.each([
  ['ordered', { whole: true, inOrder: true }],
  ['unordered', { whole: true, inOrder: false }],
  ['latest', { whole: false, inOrder: true }],
  ['unreliable', { whole: false, inOrder: false }],
])('%s delivery is that of a channel', (delivery, expected) =>
  withPair({ network: { rttMs: 60, jitterMs: 20, loss: 0.1 } }, async (sim, a, b) => {
    const got = record(openMessages(b, 'count', { delivery }), 'message');
    await linkUp(sim, a, b);
    const counts = openMessages(a, 'count', { delivery });
    for (const count of range(200)) await counts.send(b.id, count).then(() => sim.sleep(5));
    await sim.sleep(5000);
    expect(got.length).toBeGreaterThan(20);
    const inOrder = got.every(({ data }, index) => index === 0 || data > got[index - 1].data);
    expect({ whole: got.length === 200, inOrder }).toEqual(expected);
  }),
);

test.each([
  ['guard', isChat, 'hi'],
  ['schema', schemaOf((value) => (isChat(value) ? { value: { text: 'HI' } } : { issues: [{}] })), 'HI'],
])('what a %s refuses or trips over is dropped and counted', (_, validate, text) =>
  withPair({}, async (sim, a, b) => {
    const errors = record(b, 'error');
    const got = record(openMessages(b, 'chat', { validate }), 'message');
    void a.channel('chat').send(b.id, Uint8Array.of(255));
    for (const data of [null, { text: 1 }, { text: 'hi' }]) void openMessages(a, 'chat').send(b.id, data);
    await sim.sleep(1000);
    expect(got).toEqual([{ from: a.id, data: { text } }]);
    expect([b.dropped.malformed, errors]).toEqual([3, []]);
  }),
);

test.each([async () => false, schemaOf(async () => ({ issues: [{}] }))])(
  'a promise is not taken for a yes',
  (validate) =>
    withPair({}, async (sim, a, b) => {
      const errors = record(b, 'error');
      const got = record(openMessages(b, 'chat', { validate }), 'message');
      void openMessages(a, 'chat').send(b.id, 1);
      await sim.sleep(1000);
      expect([got, errors]).toMatchObject([[], [{ code: 'bad-option' }]]);
    }),
);

test('listeners come and go, and hear of a lost link', () =>
  withPair({}, async (sim, a, b) => {
    const [mine, theirs] = [a, b].map((peer) => openMessages(peer, 'chat'));
    const lost = record(mine, 'lost');
    theirs.on('message', () => expect.unreachable())();
    const got = record(theirs, 'message');
    void mine.send(b.id, 1);
    await sim.sleep(1000);
    sim.crash(b);
    await sim.sleep(20_000);
    expect([got, lost]).toEqual([[{ from: a.id, data: 1 }], [{ to: b.id }]]);
  }));

test('mistakes are named', () =>
  withPair({}, async (sim, a, b) => {
    expect(() => openMessages(a, 'chat').send(b.id, { at: new Date() })).toThrow(/data\.at is an instance of Date/);
    expect(() => openMessages(a, 'chat', { validate: {} })).toThrow(/validate must be a function or a Standard/);
    expect(() => openMessages(a, 'chat', { check: isChat })).toThrow(/"check" is unknown/);
  }));
