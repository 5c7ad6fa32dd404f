import { beforeAll, expect } from 'vitest';
import { testInEachEngine } from '../support/engines.js';
import { ofEngine, ofPlaymesh } from './math-probe.js';

const probe = new URL('math-probe.ts', import.meta.url);
let expected;
beforeAll(() => void (expected = ofPlaymesh()));

testInEachEngine('every function of math gives the same bits on 100,000 inputs', async (run) => {
  expect(await run(probe, 'ofPlaymesh')).toEqual(expected);
});

testInEachEngine("the same inputs tell another engine's own Math from V8's", async (run, engine) => {
  const digests = await run(probe, 'ofEngine');
  if (engine === 'V8') expect(digests).toEqual(ofEngine());
  else expect(digests).not.toEqual(ofEngine());
});
