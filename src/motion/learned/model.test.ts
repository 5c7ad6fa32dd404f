import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { Random } from '../../base/random.js';
import { constantTurn, firstOrder, loadModel, Reporter } from '../index.js';
import { MAX_TERMS } from '../terms.js';
import { errorsOf, withoutImpacts } from '../training/errors.js';
import { Gradient, LAYERS } from '../training/gradient.js';
import { lessonsOf, Loss } from '../training/lessons.js';
import { train, untrained } from '../training/train.js';
import { Pass } from './network.js';
import { MAX_INPUTS, shapeOf, termsOf } from './situation.js';

const inputs = ['heading', 'steer'];

/** A cart in a box. Its wheel follows the steering late, and a wall throws it back just after it is observed there. */
function drive(seed, unit = 1) {
  const random = new Random().seed(seed);
  let [x, y, heading, wheel, steer] = [0, 0, random.between(-3, 3), 0, 0];
  return Array.from({ length: 1200 }, (_, step) => {
    if (random.next() < 0.06) steer = random.between(-1, 1);
    wheel += 0.15 * (steer - wheel);
    heading += 0.1 * wheel;
    x += 0.5 * Math.cos(heading);
    y += 0.5 * Math.sin(heading);
    const facing = (at, speed) => (Math.abs(at) > 10 && at * speed > 0 ? -Math.sign(at) : 0);
    const wall = { x: facing(x, Math.cos(heading)), y: facing(y, Math.sin(heading)) };
    const seen = { atMs: 50 * step, x: x * unit, y: y * unit, inputs: [heading, steer] };
    if (wall.x) heading = Math.PI - heading;
    if (wall.y) heading = -heading;
    return wall.x || wall.y ? { ...seen, impact: wall } : seen;
  });
}

const tracks = Array.from({ length: 10 }, (_, seed) => drive(seed));
const unseen = [drive(100), drive(101)];
const file = train(tracks, { inputs, steps: 300 });
const model = loadModel(file);

function predicted(course, atMs, by = model) {
  const into = { x: 0, y: 0, vx: 0, vy: 0 };
  by.predict(course, atMs, into);
  return into;
}

function courseOf(observations, isNear = true) {
  const reporter = new Reporter(model);
  for (const observation of observations) reporter.observe(observation);
  return reporter.courseFor(isNear);
}

describe('training', () => {
  it('beats the classic models on movement that it has not seen, and more so with three states', () => {
    const error = (model, isNear) => errorsOf({ model, isNear }, unseen, 300).mean;
    expect(error(model, true)).toBeLessThan(0.8 * Math.min(error(firstOrder, true), error(constantTurn, true)));
    expect(error(model, true)).toBeLessThan(error(model, false));
  });

  it('learns a bounce only in the collision network', () => {
    const error = (shows) => errorsOf({ model, isNear: true, shows }, unseen, 300).afterImpact;
    expect(error()).toBeLessThan(0.5 * error(withoutImpacts));
  });

  it('repeats exactly, and learns alike in any unit of length', () => {
    const quickly = (unit, seed = 1) => loadModel(train([drive(1, unit)], { inputs, steps: 40, seed }));
    expect(quickly(1).id).toBe(quickly(1).id);
    expect(quickly(1).id).not.toBe(quickly(1, 2).id);
    const error = (unit) => errorsOf({ model: quickly(unit), isNear: true }, [drive(100, unit)], 300).mean / unit;
    expect(error(1000)).toBeCloseTo(error(1), 2);
  });

  it('learns a straight line from movement that has nothing else', () => {
    const line = Array.from({ length: 400 }, (_, step) => ({ atMs: 125 * step, x: step, y: 0 }));
    const straight = loadModel(train([line], { inputs: [], steps: 20 }));
    expect(errorsOf({ model: straight, isNear: true }, [line], 1000).p99).toBeLessThan(1e-6);
  });

  it('has the gradient that nudging each weight shows', () => {
    const random = new Random().seed(1);
    const [shape, lessons] = [shapeOf('near', inputs), lessonsOf('near', [tracks[0]], inputs)];
    const network = untrained(shape, lessons, random);
    network.output.set(network.output.map(() => random.between(-1, 1)));
    const [pass, loss, gradient] = [new Pass(shape), new Loss(lessons), new Gradient(network)];
    const slopes = new Float64Array(shape.outputs);
    const lossNow = () => loss.of(pass.run(network, lessons[50].features), lessons[50], slopes);
    const base = lossNow();
    gradient.add(pass, slopes);
    for (const name of LAYERS) {
      for (let index = 0; index < network[name].length; index += 7) {
        network[name][index] += 1e-7;
        expect(gradient[name][index]).toBeCloseTo((lossNow() - base) / 1e-7, 4);
        network[name][index] -= 1e-7;
      }
    }
  });
});

describe('a learned model', () => {
  const past = unseen[0].slice(0, 12);

  it('fits its terms in a course with the most inputs allowed', () => {
    const names = Array.from({ length: MAX_INPUTS }, String);
    expect(termsOf('near', past, names).length).toBeLessThanOrEqual(MAX_TERMS);
  });

  it('predicts the same for a receiver that has only the file and the course', () => {
    const course = courseOf(past);
    const other = loadModel(JSON.parse(file));
    expect(other.id).toBe(model.id);
    expect(predicted(structuredClone(course), 900, other)).toEqual(predicted(course, 900));
  });

  it('predicts the same whichever way the map is turned', () => {
    const turned = past.map(({ atMs, x, y, inputs }) => ({
      atMs,
      x: -y,
      y: x,
      inputs: [inputs[0] + Math.PI / 2, inputs[1]],
    }));
    const [a, b] = [predicted(courseOf(past), 1200), predicted(courseOf(turned), 1200)];
    expect(Math.hypot(b.x + a.y, b.y - a.x)).toBeLessThan(1e-3);
  });

  it('starts where the mover is, has no jolts, and goes straight on after a second', () => {
    const course = courseOf(past);
    expect(predicted(course, course.atMs)).toMatchObject({ x: course.x, y: course.y });
    for (let atMs = course.atMs - 100; atMs < course.atMs + 1500; atMs += 50) {
      const slope = (predicted(course, atMs + 0.001).x - predicted(course, atMs - 0.001).x) / 2e-6;
      expect(slope).toBeCloseTo(predicted(course, atMs).vx, 3);
    }
    const [soon, late] = [predicted(course, course.atMs + 1001), predicted(course, course.atMs + 60_000)];
    expect([late.vx, late.vy]).toEqual([soon.vx, soon.vy]);
    expect(Math.hypot(late.vx, late.vy)).toBeLessThan(15);
  });

  it('leaves whoever stands still in place', () => {
    const course = courseOf(past.map((observation) => ({ ...observation, x: 3, y: 4 })));
    expect(predicted(course, 60_000)).toEqual({ x: 3, y: 4, vx: 0, vy: 0 });
  });

  it('runs a network once for a course, however often it is shown', () => {
    const run = vi.spyOn(Pass.prototype, 'run');
    const course = courseOf(past);
    for (let frame = 0; frame < 60; frame++) predicted(course, 600 + frame);
    expect(run).toHaveBeenCalledOnce();
    run.mockRestore();
  });

  it('predicts finite numbers from any terms', () => {
    const terms = fc.array(fc.double(), { maxLength: 16, size: 'max' });
    const isFinite = (terms, atMs) =>
      Object.values(predicted({ atMs: 0, x: 1, y: 2, terms }, atMs)).every(Number.isFinite);
    fc.assert(fc.property(terms, fc.double(), isFinite), { seed: 1, numRuns: 1000 });
  });

  it('says what is wrong with a file', () => {
    const parsed = JSON.parse(file);
    const withNear = (near) => ({ ...parsed, networks: { ...parsed.networks, near } });
    for (const [bad, code, message] of [
      ['motion.json', 'bad-file', /not JSON/],
      [file.slice(0, -9), 'bad-file', /not JSON/],
      [null, 'bad-file', /other kind of data/],
      [{ ...parsed, version: 2 }, 'newer-format', /Update playmesh/],
      [{ ...parsed, inputs: ['a', 'a'] }, 'bad-file', /different names/],
      [{ ...parsed, inputs: [] }, 'bad-file', /networks.far.centers is not a list of 3 numbers/],
      [withNear(undefined), 'bad-file', /networks.near/],
      [withNear({ ...parsed.networks.near, output: parsed.networks.near.output.with(3, null) }), 'bad-file', /output/],
    ]) {
      expect(() => loadModel(bad)).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
    }
  });
});
