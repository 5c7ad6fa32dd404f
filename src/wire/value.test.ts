import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeValue, encodeValue } from './value.js';

const seeded = { seed: 20, numRuns: 300 };
const anything = fc.anything({
  withBigInt: true,
  withMap: true,
  withSet: true,
  withTypedArray: true,
  withNullPrototype: true,
  stringUnit: 'binary',
  maxDepth: 3,
});
const encode = (value, options?) => encodeValue(value, 'data', options);
const roundTrip = (value) => decodeValue(encode(value)).value;

describe('a round trip', () => {
  test('keeps any plain value', () => {
    fc.assert(
      fc.property(anything, (value) => {
        expect(roundTrip(value)).toEqual(value);
        expect(encode(roundTrip(value))).toEqual(encode(value));
      }),
      seeded,
    );
  });

  test.each([0, -0, NaN, -Infinity, 2 ** 48, -(2 ** 48), 2 ** 48 + 1, 2 ** 53, 0n, -(2n ** 200n), '\ud800', undefined])(
    'keeps %s',
    (value) => expect(roundTrip(value)).toBe(value),
  );

  test('keeps holes, null prototypes and 64-bit arrays', () => {
    const sparse = Object.assign(new Array(4), { 1: undefined, 2: 5 });
    const value = [sparse, Object.create(null), BigInt64Array.of(-1n), BigUint64Array.of(1n)];
    const result = roundTrip(value);
    expect(result).toStrictEqual(value);
    expect(Object.getPrototypeOf(result[1])).toBe(null);
  });

  test('keeps shared references and cycles', () => {
    const shared = { bytes: new Uint8Array(1), map: new Map() };
    shared.map.set(shared, shared.bytes);
    const [first, second] = roundTrip([shared, shared]);
    expect(second).toBe(first);
    expect(first.map.get(first)).toBe(first.bytes);
  });

  test('keeps a list of 100,000 links', () => {
    let list = null;
    for (let count = 0; count < 100_000; count++) list = { next: list };
    let length = 0;
    for (let link = roundTrip(list); link; link = link.next) length++;
    expect(length).toBe(100_000);
  });

  test('keeps __proto__ and sparse integers as ordinary keys', () => {
    const json = '{"1000":1,"1073741824":2,"1073741825":3,"__proto__":{"admin":true},"constructor":4}';
    const result = roundTrip(JSON.parse(json));
    expect(JSON.stringify(result)).toBe(json);
    expect(result.admin).toBeUndefined();
  });

  test('copies only the elements of a view, and does not alias its input', () => {
    const bytes = Buffer.from(encode(Buffer.from([1, 2, 3, 4]).subarray(1, 3)));
    const { value } = decodeValue(bytes);
    bytes.fill(0);
    expect(value).toStrictEqual(Uint8Array.of(2, 3));
    expect(value.buffer.byteLength).toBe(2);
  });

  test('leaves external objects to the receiver', () => {
    const [mine, theirs] = [new Date(0), {}];
    const bytes = encode([mine], { externalId: (object) => (object === mine ? 0 : undefined) });
    expect(decodeValue(bytes, [theirs]).value[0]).toBe(theirs);
    expect(decodeValue(bytes)).toBeUndefined();
  });
});

describe('the encoding', () => {
  test('matches its test vector', () => {
    expect([...encode({ a: [-1, 'a', true] })]).toEqual([5, 1, 3, 1, 97, 21, 3, 9, 4, 24]);
  });

  test('has one NaN', () => {
    const odd64 = new Float64Array(Uint32Array.of(1, 0xfff80000).buffer);
    const odd32 = new Float32Array(Uint32Array.of(0xffc00001).buffer);
    expect(encode([odd64[0], odd64, odd32])).toEqual(encode([NaN, Float64Array.of(NaN), Float32Array.of(NaN)]));
  });

  test('ignores key order only when asked to', () => {
    const [one, other] = [
      { a: [1], b: { c: 2, d: 3 } },
      { b: { d: 3, c: 2 }, a: [1] },
    ];
    expect(encode(one)).not.toEqual(encode(other));
    expect(encode(one, { sortKeys: true })).toEqual(encode(other, { sortKeys: true }));
  });

  test.each(
    [
      [() => 0, 'data is a function'],
      [{ players: [0, { born: new Date(0) }] }, 'data.players[1].born is an instance of Date'],
      [{ 'a b': new Map([['k', Symbol()]]) }, 'data["a b"].get("k") is a symbol'],
      [new Set([1, new (class Stack extends Array {})()]), 'data.keys()[1] is an instance of Stack'],
      [[Object.create({})], 'data[0] is an object with a prototype of its own'],
      [{ view: new DataView(new ArrayBuffer(1)) }, 'data.view is an instance of DataView'],
      [{ ids: new Array(2 ** 30) }, 'data.ids is an array with over'],
    ].map(([value, message]) => ({ value, message })),
  )('says that $message', ({ value, message }) => {
    expect(() => encode(value)).toThrow(
      expect.objectContaining({ code: 'not-plain', message: expect.stringContaining(message) }),
    );
  });
});

describe('the decoder', () => {
  test('refuses bytes that are cut short or run on', () => {
    fc.assert(
      fc.property(anything, fc.nat(), (value, cut) => {
        const bytes = encode(value);
        expect(decodeValue(bytes.subarray(0, cut % bytes.length))).toBeUndefined();
        expect(decodeValue(Uint8Array.of(...bytes, 0))).toBeUndefined();
      }),
      seeded,
    );
  });

  test.each([
    ['a count beyond the input', [21, 255, 255, 255, 127]],
    ['a hole outside an array', [40]],
    ['a key that is no string', [5, 1, 1, 1]],
    ['a reference to nothing', [6]],
    ['half an element', [69, 1, 0]],
    ['a bigint with bad digits', [10, 1, 122]],
  ])('refuses %s', (_, bytes) => expect(decodeValue(Uint8Array.from(bytes))).toBeUndefined());

  test('refuses over 2^20 containers, which the encoder does not write either', () => {
    const lists = Array.from({ length: 2 ** 20 }, () => []);
    expect(() => encode(lists)).toThrow(expect.objectContaining({ code: 'too-large' }));
    // An array of that many arrays, and then their empty bodies.
    const bytes = new Uint8Array(4 + 2 * lists.length).fill(21, 0, 4 + lists.length);
    bytes.set([0x80, 0x80, 0x40], 1);
    expect(decodeValue(bytes) === undefined).toBe(true);
  });

  test('turns damaged bytes into plain data or nothing', () => {
    let accepted = 0;
    fc.assert(
      fc.property(
        anything,
        fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 }),
        (value, hits) => {
          const bytes = encode(value);
          for (const [position, byte] of hits) bytes[position % bytes.length] = byte;
          const decoded = decodeValue(bytes);
          if (decoded === undefined) return;
          accepted++;
          expect(encode(roundTrip(decoded.value))).toEqual(encode(decoded.value));
        },
      ),
      { ...seeded, numRuns: 2000 },
    );
    expect(accepted).toBeGreaterThan(100);
  });
});
