import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeValue } from '../../wire/value.js';
import { deepFreeze, PlainHeap } from './index.js';

const seeded = { seed: 7, numRuns: 300 };
const KEYS = ['x', 'y', 'z', '0', '7', '__proto__', 'toString', ''];
const PRIMITIVES = [0, -0, 1, 1.5, NaN, Infinity, -Infinity, '', 'x', '\udc00', true, false, null, undefined, 1n, -1n];
const CONTAINERS = [
  () => ({}),
  () => ({ x: 1, y: 2 }),
  () => [],
  () => [0.5, 1],
  () => new Map(),
  () => new Set(),
  () => new Uint8Array(3),
  () => new Float32Array(3),
];

/** Lists everything observable about a graph, numbering its containers depth first. */
function survey(roots) {
  const ids = new Map();
  const visit = (value) => {
    if (typeof value !== 'object' || value === null) return `${typeof value} ${Object.is(value, -0) ? '-0' : value}`;
    if (ids.has(value)) return ids.get(value);
    ids.set(value, ids.size);
    const entries = value instanceof Map || value instanceof Set ? [...value.entries()] : Object.entries(value);
    return [Object.prototype.toString.call(value), value.length, entries.map((entry) => entry.map(visit))];
  };
  return { text: JSON.stringify(roots.map(visit)), containers: [...ids.keys()] };
}
const picture = (roots) => survey(roots).text;

function mutate(roots, [where, action, which, what]) {
  const { containers } = survey(roots);
  const pick = (choice) => {
    const index = choice >> 2;
    if (choice % 4 === 0 && containers.length > 0) return containers[index % containers.length];
    return choice % 4 === 1 ? CONTAINERS[index % CONTAINERS.length]() : PRIMITIVES[index % PRIMITIVES.length];
  };
  const value = pick(what);
  const target = containers[where % containers.length];
  const removes = action % 4 === 0;
  if (target === undefined || action === 39) roots[which % roots.length] = value;
  else if (action === 38 && !ArrayBuffer.isView(target)) Object.freeze(target);
  else if (Object.isFrozen(target)) return;
  else if (ArrayBuffer.isView(target)) target[which % 3] = typeof value === 'number' ? value : what;
  else if (target instanceof Map || target instanceof Set) {
    const key = action % 8 < 2 ? [...target.keys()][which % target.size] : pick(which);
    if (removes) target.delete(key);
    else if (target instanceof Map) target.set(key, value);
    else target.add(value);
  } else if (Array.isArray(target)) {
    if (action === 1) target.reverse();
    else if (action === 2) target.length = which % 6;
    else if (action === 3) delete target[which % 6];
    else if (removes) target.splice(which % 6, 1);
    else target[which % 6] = value;
  } else if (removes) delete target[KEYS[which % KEYS.length]];
  else {
    Object.defineProperty(target, KEYS[which % KEYS.length], {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}

function saved(heap, roots) {
  const snapshot = heap.createSnapshot();
  heap.save(roots, snapshot);
  return snapshot;
}
const hashOf = (...roots) => saved(new PlainHeap(roots.map(() => 'root')), roots).hash(0);
const notPlain = (text) => expect.objectContaining({ code: 'not-plain', message: expect.stringContaining(text) });

describe('random histories', () => {
  const choice = (max) => fc.noBias(fc.nat(max));
  const mutation = fc.tuple(choice(999), choice(39), choice(999), choice(999));
  const turn = fc.record({ mutations: fc.array(mutation, { maxLength: 8 }), slot: choice(3), restores: fc.boolean() });
  const history = fc.array(turn, { minLength: 10, maxLength: 30 });

  test('restore, copy, decode and hash as structuredClone says they should', () => {
    const pictureOfHash = new Map();
    fc.assert(
      fc.property(history, (turns) => {
        const heap = new PlainHeap(['a', 'b']);
        const slots = [];
        let roots = [{ x: [], y: new Map() }, [new Set(), {}]];
        for (const { mutations, slot, restores } of turns) {
          for (const each of mutations) mutate(roots, each);
          if (!restores || !slots[slot]) {
            slots[slot] = { snapshot: slots[slot]?.snapshot ?? heap.createSnapshot(), clone: structuredClone(roots) };
            heap.save(roots, slots[slot].snapshot);
            continue;
          }
          const { snapshot, clone } = slots[slot];
          const expected = picture(clone);
          const live = survey(roots);
          const copy = survey(heap.copy(snapshot));
          expect(copy.text).toBe(expected);
          expect(copy.containers.some((container) => live.containers.includes(container))).toBe(false);
          expect(picture(heap.decode(heap.encode(snapshot)))).toBe(expected);
          expect(picture(roots)).toBe(live.text);

          expect(snapshot.hash(0)).toBe(hashOf(...clone));
          // Among thousands of states, 32 bits alone would now and then collide by chance.
          const hash = `${snapshot.hash(0)} ${snapshot.hash(1)}`;
          expect(pictureOfHash.get(hash) ?? expected).toBe(expected);
          pictureOfHash.set(hash, expected);

          roots = heap.restore(snapshot);
          expect(picture(roots)).toBe(expected);
        }
      }),
      seeded,
    );
    expect(pictureOfHash.size).toBeGreaterThan(500);
  });
});

describe('restoring', () => {
  test('reuses the objects, frozen ones included', () => {
    const command = { cards: [NaN], by: new Map([[NaN, 0]]), to: new Set([1]) };
    deepFreeze(command);
    const world = { x: 0, command };
    const heap = new PlainHeap(['world']);
    const snapshot = saved(heap, [world]);
    world.x = -0;
    expect(heap.restore(snapshot)[0]).toBe(world);
    expect(world.x).toBe(0);
    expect(world.command).toBe(command);
  });

  test('keeps a null prototype, and the key order of a large table', () => {
    const table = Object.create(null);
    for (let id = 0; id < 50; id++) table[`unit${id}`] = id;
    const before = picture([table]);
    const heap = new PlainHeap(['table']);
    const snapshot = saved(heap, [table]);
    delete table.unit7;
    table.unit7 = 7;
    for (const roots of [heap.restore(snapshot), heap.copy(snapshot), heap.decode(heap.encode(snapshot))]) {
      expect(picture(roots)).toBe(before);
      expect(Object.getPrototypeOf(roots[0])).toBe(null);
    }
  });

  test('undoes a freeze', () => {
    const heap = new PlainHeap(['world']);
    const world = { hp: 1 };
    const snapshot = saved(heap, [world]);
    Object.freeze(world);
    const [restored] = heap.restore(snapshot);
    expect(restored).toEqual({ hp: 1 });
    expect(Object.isFrozen(restored)).toBe(false);
  });

  test('brings back a buffer that was transferred', () => {
    const heap = new PlainHeap(['tiles']);
    const tiles = Uint16Array.of(1, 2, 3);
    const snapshot = saved(heap, [tiles]);
    structuredClone(tiles, { transfer: [tiles.buffer] });
    expect(heap.restore(snapshot)).toEqual([Uint16Array.of(1, 2, 3)]);
  });

  test('ignores additions to Object.prototype', () => {
    const heap = new PlainHeap(['world']);
    const world = { x: 1, extra: 2, inner: {} };
    let snapshot;
    Object.prototype.extra = () => 0;
    try {
      snapshot = saved(heap, [world]);
      delete world.extra;
      heap.restore(snapshot);
    } finally {
      delete Object.prototype.extra;
    }
    expect(JSON.stringify(world)).toBe('{"x":1,"extra":2,"inner":{}}');
    expect(snapshot.hash(0)).toBe(hashOf(world));
  });

  test('is as exact for a crowd of like objects, whatever becomes of some of them', () => {
    const member = (id) => Object.fromEntries([...'abcdefghij'].map((key, index) => [key, id + index / 4]));
    const steps = fc.array(fc.tuple(fc.nat(), fc.nat(39), fc.nat(), fc.nat()), { maxLength: 20, size: 'max' });
    const property = fc.property(steps, steps, (before, after) => {
      const heap = new PlainHeap(['crowd']);
      const roots = [Array.from({ length: 120 }, (_, id) => member(id))];
      const [crowd] = roots;
      const disturb = (step) => {
        Reflect.set(Object(crowd[step[0] % 120]), 'abcdefghij'[step[2] % 10], PRIMITIVES[step[3] % PRIMITIVES.length]);
        mutate(roots, step);
      };
      const snapshot = heap.createSnapshot();
      heap.save(roots, snapshot);
      expect(snapshot.crowd.keys).toHaveLength(10);
      before.forEach(disturb);
      heap.save(roots, snapshot);
      const expected = picture(roots);
      after.forEach(disturb);
      expect(picture(heap.restore(snapshot))).toBe(expected);
    });
    fc.assert(property, { seed: 3, numRuns: 20 });
  });

  test('handles a list of 100,000 links', () => {
    const last = { next: null };
    let list = last;
    for (let count = 1; count < 100_000; count++) list = { next: list };
    const heap = new PlainHeap(['list']);
    const snapshot = saved(heap, [list]);
    last.next = () => 0;
    expect(() => saved(heap, [list])).toThrow(notPlain('.next….next'));
    heap.restore(snapshot);
    expect(last.next).toBe(null);
    expect(snapshot.byteSize).toBeGreaterThan(800_000);
  });
});

describe('the hash', () => {
  test('tells apart states that are nearly alike', () => {
    const shared = {};
    // prettier-ignore
    const states = [
      ...PRIMITIVES, '1', {}, Object.create(null), [], new Map(), new Set(), [undefined], new Array(1),
      { a: 1, b: 1 }, { b: 1, a: 1 }, { ab: 1 }, [shared, shared], [{}, {}], [[1], []], [[], [1]], ['a', 'b'], ['ab', ''],
      new Set([1, 2]), new Set([2, 1]), new Map([[1, 2]]), new Uint8Array(1), new Uint8Array(2), new Int8Array(1),
      Float64Array.of(0), Float64Array.of(-0),
    ];
    expect(new Set(states.map((state) => hashOf(state))).size).toBe(states.length);
  });

  test('ignores the bits of a NaN', () => {
    const odd64 = new Float64Array(Uint32Array.of(1, 0xfff80000).buffer);
    const odd32 = new Float32Array(Uint32Array.of(0xffc00001).buffer);
    expect(hashOf(odd64[0], odd64, odd32)).toBe(hashOf(NaN, Float64Array.of(NaN), Float32Array.of(NaN)));
  });

  test('depends on its seed', () => {
    const snapshot = saved(new PlainHeap([]), []);
    expect(snapshot.hash(1)).not.toBe(snapshot.hash(2));
  });
});

describe('constants', () => {
  function createPeer(width = 3) {
    const level = { rooms: [{ width }, { width }], doors: new Map([['a', {}]]), tiles: new Uint8Array(10_000) };
    const heap = new PlainHeap(['world']);
    return { level, heap, hash: heap.setConstants(['level'], [level]) };
  }

  test('are hashed, frozen and checked', () => {
    const { level, hash } = createPeer();
    expect(hash).toBe(createPeer().hash);
    expect(hash).not.toBe(createPeer(4).hash);
    expect(() => level.rooms[0].width++).toThrow(TypeError);
    expect(() => new PlainHeap([]).setConstants(['level'], [{ at: new Date(0) }])).toThrow(notPlain('level.at'));
  });

  test('are referred to, never copied', () => {
    const [here, there] = [createPeer(), createPeer()];
    const world = { level: here.level, room: here.level.rooms[1] };
    const snapshot = saved(here.heap, [world]);
    expect(snapshot.byteSize).toBeLessThan(100);
    expect(here.heap.copy(snapshot)[0].room).toBe(here.level.rooms[1]);

    const roots = there.heap.decode(here.heap.encode(snapshot));
    expect(roots[0].room).toBe(there.level.rooms[1]);
    expect(saved(there.heap, roots).hash(0)).toBe(snapshot.hash(0));

    world.room = here.level.rooms[0];
    expect(saved(here.heap, [world]).hash(0)).not.toBe(snapshot.hash(0));
    expect(here.heap.restore(snapshot)[0].room).toBe(here.level.rooms[1]);
  });

  test('keep their buffers to themselves', () => {
    const { heap, level } = createPeer();
    expect(() => saved(heap, [new Int8Array(level.tiles.buffer)])).toThrow(notPlain('world is a typed array'));
  });
});

describe('what is not plain', () => {
  const buffer = new ArrayBuffer(8);
  test.each([
    ['world.bad[0].sprite is an instance of Sprite', [{ sprite: new (class Sprite {})() }]],
    ['world.bad.get(3) is a function', new Map([[3, () => 0]])],
    ['world.bad is a symbol', Symbol()],
    ['world.bad is an instance of Buffer', Buffer.alloc(1)],
    [
      'world.bad has a getter or setter for "speed"',
      {
        get speed() {
          return 1;
        },
      },
    ],
    ['world.bad is a typed array that does not have its buffer to itself', new Uint8Array(4).subarray(1)],
    ['world.bad[1] is a typed array', [new Uint8Array(buffer), new Float64Array(buffer)]],
    ['world.bad.ids is an array with over', { ids: new Array(2 ** 30) }],
  ])('is refused, and does no harm: %s', (message, bad) => {
    const heap = new PlainHeap(['world']);
    const world = { good: [{ x: 1 }] };
    const [before, spoiled] = [saved(heap, [world]), saved(heap, [world])];
    world.bad = bad;
    expect(() => heap.save([world], spoiled)).toThrow(notPlain(message));
    expect(() => heap.save([world], spoiled)).toThrow(notPlain(message));
    heap.save(heap.restore(before), spoiled);
    expect(spoiled.hash(0)).toBe(hashOf({ good: [{ x: 1 }] }));
  });

  test('bytes without the right roots do not decode', () => {
    const heap = new PlainHeap(['a', 'b']);
    for (const roots of [[1], [1, 2, 3], 'ab']) expect(heap.decode(encodeValue(roots, 'roots'))).toBeUndefined();
    expect(heap.decode(Uint8Array.of(255))).toBeUndefined();
  });
});

test('deepFreeze reaches through collections and cycles, and may be repeated', () => {
  const [key, item] = [{}, []];
  const value = { map: new Map([[key, new Set([item])]]), bytes: new Uint8Array(1) };
  item.push(value);
  const before = picture([value]);
  deepFreeze(value);
  deepFreeze(value);
  expect([value, key, item].map(Object.isFrozen)).toEqual([true, true, true]);
  const set = value.map.get(key);
  for (const change of [() => value.map.set(1, 1), () => value.map.clear(), () => set.add(1), () => set.delete(item)]) {
    expect(change).toThrow(expect.objectContaining({ code: 'frozen' }));
  }
  expect(picture([structuredClone(value)])).toBe(before);
});
