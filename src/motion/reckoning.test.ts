import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../base/random.js';
import { constantTurn, firstOrder, isDue, Reckoner, Reporter, secondOrder } from './index.js';

const classics = [firstOrder, secondOrder, constantTurn];
const blank = () => ({ x: 0, y: 0, vx: 0, vy: 0 });
const line = (t) => ({ x: 3 + 5 * t, y: -2 * t });
const parabola = (t) => ({ x: 5 * t + 2 * t * t, y: -3 * t * t });
const circle = (t) => ({ x: 20 * Math.cos(1.5 * t), y: 20 * Math.sin(1.5 * t) });

function follow(model, path, timesMs) {
  const reporter = new Reporter(model);
  for (const atMs of timesMs) reporter.observe({ atMs, ...path(atMs / 1000) });
  return reporter;
}
const every = (stepMs, untilMs) => Array.from({ length: Math.floor(untilMs / stepMs) + 1 }, (_, n) => n * stepMs);

describe.each([
  [firstOrder, line],
  [secondOrder, parabola],
  [constantTurn, circle],
])('$id', (model, path) => {
  const random = new Random().seed(1);
  it.each([
    ['1,000 Hz', every(1, 2000)],
    ['10 Hz, each twice', every(100, 2000).flatMap((atMs) => [atMs, atMs])],
    ['uneven times', every(50, 2000).map((atMs) => atMs + random.between(0, 45))],
    ['2 Hz', every(500, 2000)],
  ])('is exact on its own kind of path at %s', (_, timesMs) => {
    const reporter = follow(model, path, timesMs);
    const sent = reporter.courseFor(true);
    const atMs = sent.atMs + 800;
    reporter.observe({ atMs, ...path(atMs / 1000) });
    expect(reporter.errorOf(sent)).toBeLessThan(1e-4);
  });

  it.each([1000, 1001, 1030, 1099])('has the exact velocity two observations after a corner at %i ms', (cornerMs) => {
    const corner = cornerMs / 1000;
    const bent = (t) => (t < corner ? { x: 5 * t, y: 0 } : { x: 5 * corner + 4 * (t - corner), y: 3 * (t - corner) });
    const [vx, vy, ...rest] = follow(model, bent, every(100, 1200)).courseFor(false).terms;
    expect([vx, vy]).toEqual([4, 3]);
    for (const term of rest) expect(term).toBeCloseTo(0);
  });

  it('does not take a teleport for speed', () => {
    const reporter = follow(model, path, every(100, 1000));
    reporter.jump();
    reporter.observe({ atMs: 1100, x: 900, y: 900 });
    expect(reporter.courseFor(true).terms.every((term) => term === 0)).toBe(true);
  });

  it('predicts finite numbers from any terms', () => {
    const property = fc.property(fc.array(fc.double()), fc.double(), (terms, atMs) => {
      const into = blank();
      model.predict({ atMs: 0, x: 1, y: 2, terms }, atMs, into);
      return Object.values(into).every(Number.isFinite);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a reporter', () => {
  it('is little disturbed by a clock that jitters', () => {
    const random = new Random().seed(2);
    const reporter = new Reporter(firstOrder);
    for (const atMs of every(4, 2000)) {
      reporter.observe({ atMs: atMs + random.between(0, 3), ...line(atMs / 1000) });
      if (atMs > 100) expect(Math.abs(reporter.courseFor(true).terms[0] - 5)).toBeLessThan(0.35);
    }
  });

  it('shows a model a short trail, with an impact that fell between its observations', () => {
    let seen;
    const reporter = new Reporter({ ...firstOrder, fit: (trail) => ((seen = trail), [0, 0]) });
    for (const atMs of every(1, 5000))
      reporter.observe({ atMs, x: 0, y: 0, impact: atMs === 4961 ? { x: 1, y: 0 } : undefined });
    expect(reporter.courseFor(true)).toBe(reporter.courseFor(true));
    expect(seen.map(({ impact }) => impact?.x)).toEqual([undefined, undefined, undefined, undefined, 1]);
  });

  it('is due when the receiver is wrong, later for a remote one, and after a silence in any case', () => {
    const thresholds = { distance: 1, maxSilenceMs: 3000, loosening: 4 };
    const firstDueMs = (vx, remoteness, more = {}) => {
      const reporter = new Reporter(firstOrder);
      return every(100, 9000).find((atMs) => {
        reporter.observe({ atMs, x: 0, y: 0 });
        return isDue(reporter, { atMs: 0, x: 0, y: 0, terms: [vx, 0] }, { ...thresholds, ...more }, remoteness);
      });
    };
    expect([0, 0.5, 1, 7].map((remoteness) => firstDueMs(2, remoteness))).toEqual([600, 1300, 2100, 2100]);
    expect(firstDueMs(0, 1)).toBe(3000);
    expect([0, 1].map((remoteness) => firstDueMs(99, remoteness, { minIntervalMs: 200 }))).toEqual([200, 800]);
  });

  it('says what a caller did wrong', () => {
    expect(() => new Reporter('first-order')).toThrow(/model must be a motion model/);
    expect(() => new Reporter(firstOrder).courseFor(true)).toThrow(/call observe\(\) first/);
    expect(() => new Reporter(firstOrder).observe({ atMs: 0, x: NaN, y: 0 })).toThrow(/x must be a finite number/);
  });
});

describe('a reckoner', () => {
  const at = (reckoner, nowMs) => {
    const into = blank();
    reckoner.at(nowMs, into);
    return into;
  };

  it.each(classics)('keeps position and velocity continuous through corrections with $id', (model) => {
    const random = new Random().seed(3);
    const some = () => random.between(-5, 5);
    const reckoner = new Reckoner(model, 200);
    reckoner.take({ atMs: 0, x: 0, y: 0, terms: [] }, 0, false);
    for (let nowMs = 50; nowMs < 5000; nowMs += random.between(20, 300)) {
      const before = at(reckoner, nowMs);
      reckoner.take({ atMs: nowMs - 50, x: some(), y: some(), terms: [some(), some(), some(), some()] }, nowMs, false);
      for (const [name, value] of Object.entries(at(reckoner, nowMs))) expect(value).toBeCloseTo(before[name], 9);
      for (const laterMs of [nowMs + 10, nowMs + 120, nowMs + 200]) {
        const slope = (at(reckoner, laterMs + 0.001).x - at(reckoner, laterMs - 0.001).x) / 2e-6;
        expect(slope).toBeCloseTo(at(reckoner, laterMs).vx, 3);
      }
    }
  });

  it('overshoots a sudden stop by little, ends on the course, and shows a jump at once', () => {
    const reckoner = new Reckoner(firstOrder, 200);
    reckoner.take({ atMs: 0, x: 0, y: 0, terms: [10, 0] }, 0, false);
    reckoner.take({ atMs: 1000, x: 10, y: 0, terms: [0, 0] }, 1000, false);
    expect(Math.max(...every(5, 200).map((ms) => at(reckoner, 1000 + ms).x))).toBeLessThan(10.22);
    expect(at(reckoner, 1200)).toEqual({ x: 10, y: 0, vx: 0, vy: 0 });
    reckoner.take({ atMs: 1300, x: 500, y: 0, terms: [0, 0] }, 1300, true);
    expect(at(reckoner, 1300).x).toBe(500);
  });
});
