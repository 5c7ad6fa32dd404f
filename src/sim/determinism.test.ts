import RAPIER from '@dimforge/rapier2d-deterministic-compat';
import { describe, expect, it } from 'vitest';
import { PlaymeshError } from '../base/errors.js';
import { defineGame } from '../game/define.js';
import { math } from '../game/math/index.js';
import { t } from '../game/t.js';
import type { Game } from '../game/types.js';
import { DeterminismError } from './determinism-error.js';
import type { DeterminismOptions } from './determinism-script.js';
import { checkDeterminism } from './determinism.js';

type Loose = ReturnType<typeof JSON.parse>;
const input = { fire: t.bool, aim: t.angle(8), push: t.f32 };

function gameOf(step: Game<typeof input, Loose>['step'], state = {}, setup?: (state: Loose) => void): Game {
  return { name: 'test', maxPlayers: 3, input, state: { score: t.f64, ...state }, step, setup } as Loose;
}

function failure(game: Game, options?: DeterminismOptions): DeterminismError {
  try {
    checkDeterminism(game, options);
  } catch (error) {
    expect(error).toBeInstanceOf(PlaymeshError);
    expect(error).toMatchObject({ code: 'not-deterministic' });
    return error as DeterminismError;
  }
  throw new Error('The check passed.');
}

describe('an honest game', () => {
  it.each([1, 2, 3])('passes with every kind of field while players come and go (seed %i)', (seed) => {
    const seen = new Set<string>();
    let undisposed = 0;
    const made = (value: number[]) => (undisposed++, value);
    const game = defineGame({
      name: 'honest',
      maxPlayers: 4,
      input,
      state: {
        odd: t.f32,
        ships: t.table(4, { x: t.f64 }),
        level: t.constant(t.plain(() => ({ tiles: Uint8Array.of(1, 2) }))),
        world: t.plain(() => ({ shots: new Map<number, unknown>() })),
        tally: t.custom({
          create: () => made([0]),
          save: (value) => Uint8Array.from(value),
          load: (bytes) => made([...bytes]),
          dispose: () => undisposed--,
        }),
      },
      step(state, inputs, { tick, seats, away, joined, left, random, emit }) {
        for (const seat of left) state.ships.despawn(seat);
        for (const seat of joined) state.ships.spawn(seat);
        for (const seat of seats) {
          state.ships.row(seat).x += math.sin(inputs[seat]!.aim) * Math.sqrt(random());
          if (inputs[seat]!.fire) state.world.shots.set(tick % 7, [NaN, -0, state.level, new Date(tick).getTime()]);
          if (inputs[seat]!.fire) emit('shot', { seat });
        }
        state.odd = tick % 2 ? NaN : -0;
        state.tally[0] = (state.tally[0]! + 1) % 256;
        if (away.some((seat) => inputs[seat]!.fire)) throw new Error('An absent player fired.');
        for (const [what, list] of Object.entries({ away, joined, left })) if (tick && list.length) seen.add(what);
      },
    });
    const report = checkDeterminism(game, { seed, comeAndGo: true });
    expect(report.ticks).toBe(1000);
    expect(report.rollbacks).toBeGreaterThan(100);
    expect(report.restores).toBeGreaterThan(30);
    expect([...seen].sort()).toEqual(['away', 'joined', 'left']);
    expect(undisposed).toBe(0);
  });

  it('passes on a physics engine', async () => {
    await RAPIER.init();
    const world = t.custom({
      create: () => new RAPIER.World({ x: 0, y: -10 }),
      save: (value) => value.takeSnapshot(),
      load: (bytes) => RAPIER.World.restoreSnapshot(bytes),
      dispose: (value) => value.free(),
    });
    const stack = ({ world }: Loose) => {
      world.createCollider(RAPIER.ColliderDesc.cuboid(20, 0.5));
      for (let level = 1; level < 6; level++) {
        const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(0.3 * level, level));
        world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5), body);
      }
    };
    const game = gameOf((state) => state.world.step(), { world }, stack);
    expect(checkDeterminism(game, { ticks: 200 }).ticks).toBe(200);
  });

  it('is not stepped past its end', () => {
    const game = gameOf((state, _, { end }) => {
      if (++state.score > 20) throw new Error('Stepped past the end.');
      if (state.score === 20) end({ winner: 1 });
    });
    expect(checkDeterminism(game).ticks).toBe(20);
  });

  it('gets the recorded inputs, commands and settings', () => {
    const calls: unknown[] = [];
    const game = gameOf((_, inputs, { seats, commands, settings }) => {
      calls.push([inputs.map(({ fire }) => fire), seats, commands.map(({ data }) => data), settings]);
    });
    const commands = [1, 0].map((seat) => ({ tick: 1, seat, name: 'play', data: seat }));
    const inputs = [[{ fire: true }], [undefined, { fire: true }, { fire: true }]];
    expect(checkDeterminism(game, { inputs, commands, players: 2, settings: 'hard' }).ticks).toBe(2);
    expect(calls).toContainEqual([[true, false, false], [0, 1], [], 'hard']);
    expect(calls).toContainEqual([[false, true, false], [0, 1], [0, 1], 'hard']);
  });
});

describe('a call to the outside', () => {
  const globals = () => [Date, Date.now, performance.now, Object.getOwnPropertyDescriptors(Math)];

  it.each<[string, () => unknown, string]>([
    ['Math.random', () => Math.random(), 'context.random()'],
    ['Date.now', () => Date.now(), 'context.tick'],
    ['new Date()', () => new Date(), 'context.tick'],
    ['Date()', () => Date(), 'context.tick'],
    ['performance.now', () => performance.now(), 'context.tick'],
    ['Math.sin', () => [1].map(Math.sin), 'math.sin'],
    ['Math.log2', () => Math.log2(3), 'math.log'],
  ])('%s is named with its tick, its caller and a remedy', (call, make, remedy) => {
    const before = globals();
    const game = gameOf((_, __, { tick }) => tick === 37 && make());
    const error = failure(game);
    expect(error).toMatchObject({ tick: 37, call, paths: [] });
    for (const part of ['tick 37', call, remedy, 'determinism.test.ts']) expect(error.message).toContain(part);
    expect(checkDeterminism(game, { allow: [call], ticks: 50 }).ticks).toBe(50);
    expect(globals()).toEqual(before);
    expect(Object.hasOwn(performance, 'now')).toBe(false);
  });

  it('is found in setup, and in the schema', () => {
    const inSetup = failure(
      gameOf(
        () => 0,
        {},
        () => Math.random(),
      ),
    );
    expect(inSetup).toMatchObject({ tick: -1, call: 'Math.random', message: expect.stringContaining('in setup') });
    expect(failure(gameOf(() => 0, { born: t.plain(() => Date.now()) })).call).toBe('Date.now');
  });

  it('leaves the globals as they were when step throws', () => {
    const before = globals();
    expect(() => checkDeterminism(gameOf((state) => state.missing.x))).toThrow(/threw at tick 0/);
    expect(globals()).toEqual(before);
  });
});

describe('state that is not saved', () => {
  it('is found at the tick that sets a flag once and for all', () => {
    let fired = false;
    const game = gameOf((state, [first]) => {
      if (first!.fire && !fired) state.score++;
      fired ||= first!.fire;
    });
    const error = failure(game, { inputs: (tick) => ({ fire: tick >= 123 }) });
    expect(error).toMatchObject({ tick: 123, paths: ['score'], call: undefined });
    expect(error.message).toMatch(/tick 123.*\n {2}score was 1, and then 0/);
  });

  it('is found when a flag matters only before the tick that sets it', () => {
    let late = false;
    const game = gameOf((state, _, { tick }) => {
      if (tick === 5 && late) state.score++;
      late ||= tick === 500;
    });
    expect(failure(game)).toMatchObject({ tick: 5, paths: ['score'] });
  });

  it('is found by a rollback when each copy of the game has its own', () => {
    const held = new WeakSet();
    const game = gameOf((state, [first]) => {
      if (first!.fire && !held.has(state)) state.score++;
      if (first!.fire) held.add(state);
      else held.delete(state);
    });
    expect(failure(game)).toMatchObject({ paths: ['score'], message: expect.stringContaining('rollbacks') });
  });

  it('is found by a fresh restore when it hangs on an object', () => {
    const bonus = new WeakMap();
    const game = gameOf(
      ({ world }) => (world.hp += bonus.get(world) ?? 0),
      { world: t.plain(() => ({ hp: 0 })) },
      ({ world }) => bonus.set(world, 1),
    );
    expect(failure(game)).toMatchObject({ paths: ['world.hp'], message: expect.stringContaining('late joiner') });
  });

  it.each([0, 1 << 17])('is found in a custom field that loses something, beside %i rows', (rows) => {
    const body = t.custom({
      create: () => ({ x: 0, speed: 0 }),
      save: ({ x }) => Uint8Array.of(x),
      load: (bytes) => ({ x: bytes[0]!, speed: 0 }),
    });
    const step = ({ body }: Loose, _: unknown, { tick }: { tick: number }) => {
      if (tick === 60) body.speed = 1;
      body.x += body.speed;
    };
    const error = failure(gameOf(step, { body, ballast: t.table(rows + 1, { x: t.f64 }) }), { ticks: 80 });
    expect(error.paths).toEqual(['body']);
    expect(error.tick).toBeGreaterThan(60);
  });

  it('is found in effects, in the end, in a throw and in setup', () => {
    let calls = 0;
    expect(failure(gameOf((_, __, { emit }) => emit('beep', calls++))).paths).toEqual(['emit()']);
    expect(failure(gameOf((_, __, { end }) => end(calls++))).paths).toEqual(['end()']);
    const once = [{}];
    expect(failure(gameOf(() => once.pop()!.toString()))).toMatchObject({ paths: ['step()'], cause: {} });
    expect(failure(gameOf(() => 0, { id: t.plain(() => calls++) }))).toMatchObject({ tick: -1, paths: ['id'] });
    const constant = { id: t.constant(t.plain(() => [calls++])) };
    expect(failure(gameOf(() => 0, constant))).toMatchObject({ tick: -1, paths: ['id[0]'] });
  });

  it.each<[string, (state: Loose) => unknown]>([
    ['walls.x[2]', (state) => (state.walls.x[2] = 1)],
    ['walls.count', (state) => state.walls.spawn()],
    ['level.tiles[1]', (state) => state.level.tiles[1]++],
    ['mesh', (state) => state.mesh.push(1)],
  ])('is found in the constant %s', (path, write) => {
    const game = gameOf((state, _, { tick }) => tick === 9 && write(state), {
      walls: t.constant(t.table(4, { x: t.f64 })),
      level: t.constant(t.plain(() => ({ tiles: new Uint8Array(4) }))),
      mesh: t.constant(t.custom({ create: () => [0], save: (value) => Uint8Array.from(value), load: () => [0] })),
    });
    expect(failure(game)).toMatchObject({ tick: 9, paths: expect.arrayContaining([path]) });
  });
});

it.each<[Loose, RegExp]>([
  [{ tick: 5 }, /"tick" is unknown/],
  [{ players: 4 }, /players must be/],
  [{ inputs: [] }, /length of inputs/],
  [{ inputs: [{ fire: true }] }, /inputs\[0\] must be an array/],
  [{ commands: [{ tick: 0, seat: 3, name: 'x' }] }, /commands\[0\]\.seat/],
])('refuses the options %j', (options, message) => {
  expect(() =>
    checkDeterminism(
      gameOf(() => 0),
      options,
    ),
  ).toThrow(message);
});
