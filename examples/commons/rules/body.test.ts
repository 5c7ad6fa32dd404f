import { loadModel } from 'playmesh/motion';
import { expect, test } from 'vitest';
import { errorsOf, withoutImpacts } from '../../../src/motion/training/errors.js';
import motion from '../motion.json' with { type: 'json' };
import { tracks } from '../tracks.js';
import { Body, INPUTS } from './body.js';
import { FOUNTAIN, obstacleIn, PLOT, SIZE } from './map.js';

const unseen = [...tracks(5000, 10)];

test('nobody gets into an obstacle, in its own plot or the next', () => {
  const gaps = unseen.flat().flatMap(({ x, y }) => {
    const near = [-1, 0, 1].flatMap((across) =>
      [-1, 0, 1].flatMap((down) => obstacleIn(Math.floor(x / PLOT) + across, Math.floor(y / PLOT) + down) ?? []),
    );
    return Math.min(...[FOUNTAIN, ...near].map((each) => Math.hypot(each.x - x, each.y - y) - each.radius));
  });
  expect(Math.min(...gaps)).toBeCloseTo(0.5);
});

test.each([0, SIZE])('a kart bounces off the edge at %i', (edge) => {
  const outwards = edge === 0 ? -1 : 1;
  const body = Object.assign(new Body({ x: edge - 20 * outwards, y: SIZE / 2 }), { isDriving: true });
  body.heading = Math.acos(outwards);
  for (let frame = 0; frame < 100 && !body.impact; frame++) body.advance({ x: outwards, y: 0 }, 0.1);
  expect(body.impact).toEqual({ x: -outwards, y: 0 });
  expect(body.vx * outwards).toBeLessThan(-5);
});

test('whoever lets go comes to a complete stop', () => {
  const body = Object.assign(new Body({ x: 100, y: SIZE / 2 }), { isDriving: true });
  body.advance({ x: 1, y: 0 }, 2);
  body.advance({ x: 0, y: 0 }, 5);
  expect([Math.hypot(body.vx, body.vy), body.x > 115]).toEqual([0, true]);
});

test('motion.json fits this physics; if not, retrain it', () => {
  const model = loadModel(motion);
  expect(model.inputs).toEqual(INPUTS);
  const errors = errorsOf({ model, isNear: true }, unseen, 300);
  expect(errors.mean).toBeLessThan(0.18);
  expect(errors.afterImpact).toBeLessThan(
    errorsOf({ model, isNear: true, shows: withoutImpacts }, unseen, 300).afterImpact / 3,
  );
});
