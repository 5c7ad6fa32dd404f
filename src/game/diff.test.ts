import { describe, expect, it } from 'vitest';
import { Random } from '../base/random.js';
import { differences, differingPaths } from './diff.js';
import { GameState } from './state.js';
import { t } from './t.js';

const schema = {
  score: t.f64,
  over: t.bool,
  shots: t.table(100, { x: t.f32, hot: t.bool }),
  levels: t.constant(t.plain(() => [{ size: 1 }, { size: 1 }])),
  world: t.plain(() => ({ players: [{ hp: 1 }, { hp: 1 }, { hp: 1 }] })),
  physics: t.custom({
    create: () => [1, 2],
    save: (value) => Uint8Array.from(value),
    load: (): number[] => {
      throw new Error('A diff must not load.');
    },
  }),
};

type Loose = ReturnType<typeof JSON.parse>;
type Change = (values: Loose, state: GameState) => unknown;

function snapshotAfter(change: Change) {
  const state = new GameState(schema);
  state.sealConstants();
  change(state.values, state);
  const snapshot = state.createSnapshot();
  state.save(snapshot);
  return { state, snapshot };
}

function compare(first: Change, second: Change) {
  const [a, b] = [snapshotAfter(first), snapshotAfter(second)];
  const found = differences(a.state, a.snapshot, b.snapshot);
  expect(found.length > 0).toBe(a.snapshot.hash(0) !== b.snapshot.hash(0));
  return found;
}

const paths = (first: Change, second: Change = () => 0) => compare(first, second).map(({ path }) => path);
const holding =
  (value: unknown): Change =>
  (values) =>
    (values.world = value);

describe('differingPaths', () => {
  it('names scalars, cells, rows, custom fields and the generator', () => {
    expect(
      compare(
        (s) => (s.score = -0),
        () => 0,
      ),
    ).toEqual([{ path: 'score', a: '-0', b: '0' }]);
    expect(paths((s) => (s.over = true))).toEqual(['over']);
    expect(paths((s) => (s.shots.x[3] = 1))).toEqual(['shots.x[3]']);
    expect(paths((s) => (s.shots.row(s.shots.spawn(3)).x = 1))).toEqual(['shots[3]']);
    expect(paths((s) => s.shots.despawn(s.shots.spawn(70)))).toEqual(['shots[70]']);
    expect(paths((s) => s.physics.push(0))).toEqual(['physics']);
    expect(paths((_, state) => state.random.seed(1))).toEqual(['random()']);
    expect(paths((s) => (s.world.players[2].hp = 0))).toEqual(['world.players[2].hp']);
  });

  it('takes NaN as equal to itself', () => {
    const spoil: Change = (s) => (s.score = s.shots.x[0] = s.world.players[0].hp = NaN);
    expect(paths(spoil, spoil)).toEqual([]);
  });

  const shared = {};
  it.each<[string[], unknown, unknown]>([
    [['world.length'], [1], [1, 2]],
    [['world[0]'], new Array(1), [undefined]],
    [['world.a', 'world["b c"]'], { a: undefined }, { 'b c': 1 }],
    [['world[7]'], { 7: 1 }, { 7: 1n }],
    [['world'], { a: 1, b: 2 }, { b: 2, a: 1 }],
    [['world'], {}, Object.create(null)],
    [['world'], new Set([1, 2]), new Set([2, 1])],
    [['world.has("x")'], new Set(['x', NaN]), new Set([NaN])],
    [['world.get(4).hp'], new Map([[4, { hp: 1 }]]), new Map([[4, { hp: 2 }]])],
    [['world.values()[0]', 'world.keys()[0].id'], new Map([[{ id: 1 }, 1]]), new Map([[{ id: 2 }, 2]])],
    [['world[1]'], Float32Array.of(NaN, 0), Float32Array.of(NaN, -0)],
    [['world'], new Int8Array(1), new Uint8Array(1)],
    [['world[1]'], [shared, shared], [{}, {}]],
  ])('finds %j in plain values (%#)', (expected, a, b) => {
    expect(paths(holding(a), holding(b))).toEqual(expected);
    expect(paths(holding(b), holding(a)).sort()).toEqual([...expected].sort());
    expect(paths(holding(a), holding(a))).toEqual([]);
  });

  it('tells a constant from an equal one, and from a copy', () => {
    const first: Change = (s) => (s.world.level = s.levels[0]);
    expect(paths(first, first)).toEqual([]);
    expect(paths(first, (s) => (s.world.level = s.levels[1]))).toEqual(['world.level']);
    expect(paths(first, (s) => (s.world.level = { size: 1 }))).toEqual(['world.level']);
  });

  it('follows a long cycle and shortens the path', () => {
    const ring = (hp: number) => {
      const last = { hp, next: {} };
      let first: object = last;
      for (let link = 0; link < 30_000; link++) first = { next: first };
      return holding((last.next = first));
    };
    const [path, ...others] = paths(ring(1), ring(2));
    expect(others).toEqual([]);
    expect(path).toMatch(/^world\.next.*….*\.next\.hp$/);
    expect(path).toHaveLength(200);
  });

  it('gives at most 32 paths, and some to every field', () => {
    const found = paths((s) => [s.shots.x.fill(1), s.physics.pop(), (s.world.extra = 1)]);
    expect(found).toHaveLength(32);
    expect(found.slice(-2)).toEqual(['world.extra', 'physics']);
  });

  it('finds something in every altered snapshot that decodes, and leaves the live state alone', () => {
    const { state, snapshot } = snapshotAfter((s) => (s.world.more = [new Map([[1, 'a']]), new Set([s.levels])]));
    const bytes = state.encode(snapshot);
    const random = new Random(new Int32Array(4));
    random.seed(1);
    for (let index = 0; index < bytes.length; index++) {
      const altered = state.decode(bytes.map((byte, at) => (at === index ? byte ^ (1 << (8 * random.next())) : byte)));
      if (altered === undefined) continue;
      expect(differingPaths(state, snapshot, altered).length > 0).toBe(snapshot.hash(0) !== altered.hash(0));
    }
    const after = state.createSnapshot();
    state.save(after);
    expect(after.hash(0)).toBe(snapshot.hash(0));
  });
});
