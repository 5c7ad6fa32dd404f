import { expect, test } from 'vitest';
import { InputSchema } from '../game/input.js';
import { FIRST_BUCKETS, Log, MAX_STINTS } from './log.js';
import { newStint } from './stint.js';

test('a log that is read in blocks, as a replay is, has room for any number of visitors', () => {
  const schema = new InputSchema({});
  const profile = new Uint8Array();
  const stints = [newStint({ id: 0, peer: 'founder', profile }, [0])];
  const log = new Log(
    schema,
    { seatCount: 2, holdTicks: 0, lateJoin: true },
    { tick: 0, stints, buckets: FIRST_BUCKETS },
  );
  for (let id = 1; id <= 2 * MAX_STINTS; id++) {
    const visitor = log.admit({ id, peer: `visitor ${id}`, profile, visit: id, seatCount: 1, wantedSeat: 1 }, 0);
    expect(visitor?.seats).toEqual([1]);
    visitor!.logs[0]!.append(schema.neutral);
    log.end(visitor!);
    for (let tick = 0; tick < 120; tick++) log.stints[0]!.logs[0]!.append(schema.neutral);
    log.settle();
    log.forget(log.completeTicks);
  }
});
