// The test vectors of docs/wire.md for join codes and matches.
import { t } from 'playmesh';
import { InputSchema } from '../../src/game/input.js';
import { Knock } from '../../src/match/door.js';
import { readInputPacket, writeInputPacket } from '../../src/match/input-packet.js';
import { Notice } from '../../src/match/notices.js';
import { Entry } from '../../src/sync/entries.js';
import { newStint, Stint } from '../../src/sync/stint.js';
import { BitWriter } from '../../src/wire/bits.js';
import { FromHub, ToHub } from '../../src/wire/hub-protocol.js';
import { decodeValue, encodeValue } from '../../src/wire/value.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const peer = '000102030405060708090a0b0c0d0e0f';
const nothing = Uint8Array.of(0);
const terms = [{ name: 'n', value: 'v', stated: true }];

testVectors('code', {
  join: vectorOf(ToHub, {
    type: 'join',
    ...{ request: 1, code: 'AB', terms, startsAt: 2, capacity: 4, invited: [] },
    ...{ settings: nothing, profile: nothing, seatCount: 1, playing: undefined },
  }),
  release: vectorOf(ToHub, { type: 'release', request: 1, ended: true }),
  waiting: vectorOf(FromHub, {
    type: 'waiting',
    request: 1,
    members: [{ seats: [0], peer, profile: nothing }],
    startsAt: 2,
  }),
  refused: vectorOf(FromHub, { type: 'refused', request: 1, reason: 'differs', term: terms[0] }),
});

const plain = (value) => ({ value, write: () => encodeValue(value, ''), read: (bytes) => decodeValue(bytes).value });
testVectors('value', { number: plain(-2), object: plain({ a: [true, 'a'] }) });

const schema = new InputSchema({ jump: t.bool, stick: t.int(-80, 80) });

/** The receiver has the first two ticks, which are neutral. */
function inputs(header, pressed) {
  const stintWith = (rows) => {
    const stint = new Stint(newStint({ id: 0, peer, profile: nothing }, [0]), schema, 0);
    for (const row of [{}, {}, ...rows]) stint.logs[0].append(schema.sample(row, 0, schema.neutral));
    return stint;
  };
  const fresh = [pressed.map((row) => schema.sample(row, 0, schema.neutral))];
  return {
    value: { lag: undefined, checkpoint: undefined, ...header, fresh },
    write: () => writeInputPacket(new BitWriter(), header, schema, stintWith(pressed)),
    read: (bytes) => readInputPacket(bytes, schema, stintWith([])),
  };
}

testVectors('match', {
  still: inputs({ from: 2, to: 5, ack: 3 }, [{}, {}, {}]),
  moving: inputs({ from: 2, to: 5, ack: 3 }, [{ jump: true }, { jump: true, stick: 3 }, { jump: true }]),
  extras: inputs({ from: 2, to: 2, ack: 2, lag: 1.5, checkpoint: { ticks: 0, hash: 0x01020304 } }, []),
  command: vectorOf(Notice, { type: 'command', seat: 1, index: 0, name: 'go', data: nothing }),
  tail: vectorOf(Notice, {
    type: 'tail',
    tail: { stint: 2, from: 7, count: 3, ends: false, seats: [{ inputs: nothing, commands: [] }] },
  }),
  report: vectorOf(Notice, { type: 'report', gone: [2] }),
  bucket: vectorOf(Entry, { type: 'bucket', ticks: 5 }),
  ask: vectorOf(Knock, { type: 'ask', attempt: 0, applicant: undefined, rank: 9, has: { ticks: 300, hash: 1 } }),
  beacon: vectorOf(Knock, { type: 'beacon', kind: 'call', slept: true, stints: [1], seats: [1] }),
});
