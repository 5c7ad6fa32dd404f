import { expect, test } from 'vitest';
import { InputSchema } from '../../game/input.js';
import { Candidate } from './candidate.js';

test('a candidate that reads no checkpoints is not sent one for each appointment', () => {
  const briefs = { pendingBytes: 24 * 2 ** 20 - 2500, push: ({ length }) => (briefs.pendingBytes += length) };
  const connection = { addLane: () => briefs, link: { addLane: () => ({ close: () => undefined }) } };
  const peer = { env: { nowMs: () => 0 }, connections: { listen: () => undefined } };
  const checkpoint = new Uint8Array(1000).map((_, index) => 1 + (index % 251));
  const genesis = { seed: 1, seats: [] };
  const simulation = { inputSchema: new InputSchema({}), genesis, tryCheckpoint: () => checkpoint };
  const candidate = new Candidate(peer as never, simulation as never, { connection, knock: {} } as never);
  for (let count = 0; count < 30; count++) candidate.appoint(false);
  expect(briefs.pendingBytes).toBeLessThan(24 * 2 ** 20 + 1100);
  expect(candidate.hasResigned).toBe(true);
});
