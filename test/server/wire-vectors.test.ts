// The mirrors' test vectors in docs/wire.md.
import { t } from 'playmesh';
import { InputSchema } from '../../src/game/input.js';
import { turnCodec } from '../../src/room/host/turn.js';
import { Motion } from '../../src/server/mirrors/council.js';
import { encode } from '../../src/wire/codec.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const schema = new InputSchema({ run: t.bool });
const moves = [{ seat: 2, lag: 5, input: schema.fromCodes([1], 0) }];
const turn = encode(turnCodec(schema), { changes: [{ type: 'away', seat: 1 }], moves, commands: [] });

testVectors('mirror', {
  ask: vectorOf(Motion, { type: 'ask', peer: '000102030405060708090a0b0c0d0e0f' }),
  ready: vectorOf(Motion, { type: 'ready', askedAt: 300 }),
  turn: vectorOf(Motion, { type: 'turn', turn }),
  check: vectorOf(Motion, { type: 'check', ticks: 128, hash: 0x07070707 }),
});
