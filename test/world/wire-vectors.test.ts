// The test vectors of docs/wire.md for worlds.
import { t } from 'playmesh';
import { frameCodec, Letter } from '../../src/world/protocol.js';
import { rulesOf } from '../../src/world/realm.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const rules = rulesOf({ name: 'a', width: 9, height: 9, avatar: { hat: t.u8 } });
const Frame = frameCodec(rules);
const news = { ageMs: 5, x: 1, y: 2, terms: [0, 0], avatar: rules.avatar.fromCodes([7], 0), stance: undefined };

testVectors('world', {
  report: vectorOf(Frame, { run: 1, clockMs: 300, messages: [{ type: 'report', handle: 0, news }] }),
  seek: vectorOf(Frame, {
    run: 1,
    clockMs: 0,
    messages: [{ type: 'seek', peer: '33'.repeat(16), x: 1, y: 2, hopsLeft: 255 }],
  }),
  single: vectorOf(Letter, { type: 'single', name: 'a', data: Uint8Array.of(0xaa) }),
});
