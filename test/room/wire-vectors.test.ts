// The test vectors of docs/wire.md for rooms.
import { Knock, ToClient, ToHost } from '../../src/room/protocol.js';
import { applyDelta, deltaOf } from '../../src/room/replication/delta.js';
import { range } from '../support/messages.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const AA = Uint8Array.of(0xaa);
const base = Uint8Array.from(range(10));

testVectors('room', {
  knock: vectorOf(Knock, {
    visit: '0001020304050607',
    terms: [],
    profile: AA,
    predicts: true,
    standsBy: false,
    claim: undefined,
  }),
  heir: vectorOf(ToClient, { type: 'heir', peer: '000102030405060708090a0b0c0d0e0f' }),
  command: vectorOf(ToHost, { type: 'command', tick: 300, number: 2, name: 'a', data: AA }),
  delta: {
    value: Uint8Array.from(range(10).toSpliced(5, 0, 0xaa)),
    write: (target) => deltaOf(base, target),
    read: (delta) => applyDelta(base, delta, 100),
  },
});
